"""Waits for a value that changes in place, as on a scale's display, to hold."""

import re

from rapidfuzz.distance import LCSseq

from glyphwire.reading import Reading, Reason

_LEAST_SHARE = 0.6  # of the frames since a value first showed
# A value is not believed for this long after one with the same digits and more, and longer each time that comes back.
_SECONDS_OF_DOUBT, _MOST_RETURNS = 2, 5
_MOST_MISSED, _MOST_REMEMBERED = 2, 64
_LARGEST_DIVISION, _LEAST_DIGITS = 5, 3


class Settling:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._held: Reading | None = None
        self._last: Reading | None = None
        self._since = self._time = 0.0
        self._missed_since: float | None = None
        self._shown = self._frames = self._votes = 0
        self._is_vetoed = False
        self._recent: dict[str, tuple[float, int]] = {}  # when each value last showed, and how often it has come

    @property
    def has_evidence(self) -> bool:
        return self._held is not None or self._is_vetoed

    def vote(self, time: float, reading: Reading) -> None:
        self._is_vetoed |= reading.reason is Reason.VETOED
        self._votes += bool(self._held and reading.value == self._held.value) * (1 + reading.is_sure)
        self._see(time, reading)

    def repeat(self, time: float) -> None:
        if self._last:
            self._see(time, self._last)

    def winner(self) -> Reading | None:
        has_held = self._time - self._since >= self._seconds - 1e-6 and self._shown >= _LEAST_SHARE * self._frames
        if not (self._held and has_held and self._shows_held and self._votes >= 2) or self._is_vetoed:
            return None
        return None if self._may_lack_a_digit(self._held.value or "") else self._held

    @property
    def _shows_held(self) -> bool:
        return bool(self._held and self._last and self._last.value == self._held.value)

    def _see(self, time: float, reading: Reading) -> None:
        if shown := _shown(reading):
            is_back = not self._last or shown != _shown(self._last)
            self._recent[shown] = time, self._recent.pop(shown, (0, 0))[1] + is_back
            if len(self._recent) > _MOST_REMEMBERED:
                del self._recent[next(iter(self._recent))]
        self._last, self._time = reading, time
        if reading.value is not None and self._starts_anew(reading.value):
            self._held, self._since, self._votes = reading, time, 1 + reading.is_sure
            self._shown = self._frames = 0
        self._frames += 1
        if self._shows_held:
            self._held, self._shown, self._missed_since = reading, self._shown + 1, None
        elif self._missed_since is None:
            self._missed_since = time

    def _starts_anew(self, value: str) -> bool:
        """Frames that miss a digit or all of them do not break the wait, unless they go on."""
        if not self._held or (self._missed_since is not None and self._time - self._missed_since > self._seconds):
            return True
        return value != self._held.value and not is_part(value, self._held.value or "")

    def _may_lack_a_digit(self, value: str) -> bool:
        return any(
            self._time - seen_at < _SECONDS_OF_DOUBT * min(_MOST_RETURNS, times)
            and len(other) - len(value) <= _MOST_MISSED
            and is_part(value, other)
            for other, (seen_at, times) in self._recent.items()
        )


def _shown(reading: Reading) -> str:
    """Digits that were refused still tell that a later frame lacks one."""
    tallest = max(reading.lines, key=lambda line: line.quad.height, default=None)
    return reading.value or reading.guess or re.sub(r"[^-.\d]", "", tallest.text if tallest else "")


def is_part(part: str, whole: str) -> bool:
    """Whether it is the other with some characters left out."""
    return len(whole) > len(part) == LCSseq.similarity(part, whole)


def is_flicker(first: str, second: str) -> bool:
    """Whether two values lie as close as those between which a display's last digit wavers."""
    digits = [each.replace(".", "", 1).removeprefix("-") for each in (first, second)]
    if not all(each.isdecimal() and _LEAST_DIGITS <= len(each) < 20 for each in digits):
        return False
    counts = [int(each.replace(".", "", 1)) for each in (first, second)]
    return first[::-1].find(".") == second[::-1].find(".") and abs(counts[0] - counts[1]) <= _LARGEST_DIVISION
