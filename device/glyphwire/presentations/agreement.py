"""Weighs an item's readings of free text together, character by character."""

from collections import deque
from dataclasses import replace

from glyphwire.presentations.marked_text import likeness, settle
from glyphwire.reading import DOUBT_MARK, Reading

_FRAMES = 6
_SAME_TEXT = 0.6
_SHORT, _MORE = 8, 2  # characters


class Agreement:
    def __init__(self) -> None:
        self._texts: deque[str] = deque(maxlen=_FRAMES - 1)
        self._last: Reading | None = None
        self._repeats = 0
        self._settled: Reading | None = None  # the fullest, since an item shows less and less as it leaves
        self._final: Reading | None = None  # with doubts that more frames will not lift

    @property
    def has_evidence(self) -> bool:
        return bool(self._settled or self._final)

    def vote(self, reading: Reading) -> None:
        self._last, self._repeats = reading, 0
        self._weigh(reading)

    def repeat(self) -> None:
        """Unchanged frames leave the last reading to stand alone in the end, as a still does."""
        if self._last and self._repeats < _FRAMES:
            self._repeats += 1
            self._weigh(self._last)

    def winner(self, is_alone: bool, send_doubtful: bool) -> Reading | None:
        if is_alone:
            last = self._last
            return last if last and last.value and (send_doubtful or not last.is_doubtful) else None
        return self._settled or (self._final if send_doubtful else None)

    def _weigh(self, reading: Reading) -> None:
        if (newest := reading.value) is None:
            return
        alike = [text for text in self._texts if len(newest) < _SHORT or likeness(text, newest) > _SAME_TEXT]
        self._texts.append(newest)
        if _size(self._settled) + _MORE <= _size(reading):
            self._settled = None
        if _size(self._final) + _MORE <= _size(reading):
            self._final = None
        if not alike:
            return
        merged = replace(reading, value=settle(newest, alike))
        if not merged.is_doubtful:
            self._settled = merged if _size(merged) >= _size(self._settled) else self._settled
        elif (len(alike) == _FRAMES - 1 or alike[-1] == newest) and _size(merged) >= max(1, _size(self._final)):
            self._final = merged


def _size(reading: Reading | None) -> int:
    return sum(not each.isspace() and each != DOUBT_MARK for each in reading.value or "") if reading else 0
