"""What one item sends: one message, and another only if a new value takes the very place of the last."""

from collections import deque

from glyphwire.presentations.evidence import Evidence, Rules
from glyphwire.presentations.field_votes import View, printed_value
from glyphwire.presentations.marked_text import has_sure_change
from glyphwire.presentations.settling import is_flicker, is_part
from glyphwire.reading import Reading

# Frames that must agree: on an item's value, and on one that replaces it, since a misreading looks just like that.
_FRAMES, _FRAMES_TO_REPLACE = 2, 4


class Decision:
    def __init__(self, is_silent: bool = False) -> None:
        """A silent item may have been sent already, so its first value is only noted."""
        self.is_silent = is_silent
        self.sent: deque[Reading] = deque(maxlen=8)
        self.evidence = Evidence()
        self.shows_display = False
        self._printed: list[str] = []  # the characters of each field of the last message
        self._rivals: deque[str] = deque(maxlen=16)  # values that it was read as before its message
        self._spots: list[complex] = []  # where on the item the value was last seen

    @property
    def is_made(self) -> bool:
        return self.is_silent or bool(self.sent)

    def vote(self, time: float, reading: Reading, view: View, rules: Rules, is_still: bool) -> None:
        settles = [bool(rules.settle_seconds.get(name)) for name in reading.attempts]
        self.shows_display |= not is_still and (all(settles) or (settles[-1] and reading.value is not None))
        counts = self.shows_display or not self.sent or self._may_replace(reading, view, rules)
        if is_still or not counts:
            self.evidence = Evidence()
        if counts:
            self.evidence.vote(time, reading, view, {} if is_still else rules.settle_seconds)
        if reading.identity is not None and not self.sent and reading.identity not in self._rivals:
            self._rivals.append(reading.identity)
        if reading.value is not None and (not self.sent or reading.value == self.sent[-1].value):
            self._spots = [view.spot(quad) for quad in reading.place]

    def has_sent(self, reading: Reading) -> bool:
        return any(_is_the_same(each, reading) for each in self.sent)

    def take(self, rules: Rules, is_still: bool) -> Reading | None:
        """The message that is due, if any. Call it once the item has shown all that it will."""
        frames = 1 if is_still else _FRAMES_TO_REPLACE if self.sent else _FRAMES
        won = self.evidence.winner(frames, rules.send_doubtful)
        if won is None or not self._is_new(won, rules):
            return None
        self.sent.append(won)
        self._printed = _printed_fields(won)
        if not self.shows_display:
            self.evidence = Evidence()
        was_silent, self.is_silent = self.is_silent, False
        return None if was_silent else won

    def _is_new(self, reading: Reading, rules: Rules) -> bool:
        if not self.sent:
            return True
        last = self.sent[-1]
        if self.shows_display:
            return reading.value != last.value and not is_flicker(last.value or "", reading.value or "")
        # What was sent before the last may have lain under it.
        return not (_is_the_same(last, reading) if rules.is_a_picture_an_item else self.has_sent(reading))

    def _may_replace(self, reading: Reading, view: View, rules: Rules) -> bool:
        """Not if the value is other print of the same item, or what a cover has left of the last one."""
        last = self.sent[-1]
        if reading.value in (None, last.value):
            return False
        if rules.is_a_picture_an_item or (reading.identity is None and reading.profile == last.profile):
            return True
        is_in_place = bool(reading.place) and all(
            any(abs(view.spot(quad) - spot) < quad.height + quad.width / 4 for spot in self._spots)
            for quad in reading.place
        )
        is_remnant = any(each and is_part(each, old) for each in _printed_fields(reading) for old in self._printed)
        return reading.profile == last.profile and is_in_place and not (is_remnant or reading.identity in self._rivals)


def _is_the_same(old: Reading, new: Reading) -> bool:
    if old.identity is None and new.identity is None:
        return not has_sure_change(old.value or "", new.value or "")
    return old.identity == new.identity


def _printed_fields(reading: Reading) -> list[str]:
    return [printed_value(each) for each in reading.parts.values() or [reading] if each.identity is not None]
