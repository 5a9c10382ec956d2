"""One message for each item's stay in view. A pure state machine on frame time."""

from collections import deque
from dataclasses import dataclass

from glyphwire.geometry import Grey
from glyphwire.presentations.agreement import SAME_TEXT, Agreement
from glyphwire.presentations.appearance import Appearance, Presence
from glyphwire.presentations.marked_text import has_sure_change, likeness
from glyphwire.reading import Reading

# A frame speaks for at most this long, so that missing frames do not count as time out of view.
_LONGEST_FRAME = 0.2
_EARLY_FRAMES = 120


@dataclass
class _Item:
    """What was sent last, while it may still be in view."""

    reading: Reading
    appearance: Appearance
    presence: Presence = Presence.SAME
    absent_for: float = 0


class Tracker:
    def __init__(self, gone_seconds: float = 0.5, send_doubtful: bool = False) -> None:
        self.gone_seconds, self.send_doubtful = gone_seconds, send_doubtful
        self._agreement = Agreement()
        self._item: _Item | None = None
        self._time: float | None = None
        # The frames since a restart, each with how long it lasted, until the first value is agreed.
        self._early: deque[tuple[Grey, float]] | None = None

    @property
    def holds(self) -> Reading | None:
        return self._item.reading if self._item else None

    @property
    def is_deciding(self) -> bool:
        """Whether another reading of an unchanged scene could lead to a message."""
        return self._agreement.is_open or self._item is None

    def forget(self) -> None:
        """Whatever is in view counts as new, as after a trigger."""
        self._item, self._early = None, None
        self._agreement.clear()

    def distrust_view(self) -> None:
        """After a restart or a lost camera, what is already in view may have been sent."""
        self._early = deque(maxlen=_EARLY_FRAMES)
        self._agreement.clear()

    def unchanged(self, time: float) -> None:
        """A frame that shows what the last one did. It lets time pass and is no vote."""
        self._pass_time(time)

    def observe(
        self, time: float, thumbnail: Grey, reading: Reading, still: bool = False, voting: bool = True
    ) -> Reading | None:
        """A freshly read frame. Gives the reading to send, if this frame completes one."""
        if self._item:
            self._follow(self._item, thumbnail, reading)
        if self._early is not None:
            self._early.append((thumbnail, 0))
        self._pass_time(time, still)
        if reading.value is None or not voting:
            return None
        if self._item and not _differs(self._item, reading):
            self._agreement.clear()
            return None
        agreed = self._alone(reading) if still else self._agreement.vote(time, reading, self.send_doubtful)
        if agreed is None or (self._item and not _differs(self._item, agreed)):
            return None
        is_new = self._early is None or self._came_later(self._early, thumbnail, agreed)
        self.forget()
        self._item = _Item(agreed, Appearance(thumbnail, agreed.place))
        return agreed if is_new else None

    def _alone(self, reading: Reading) -> Reading | None:
        return reading if self.send_doubtful or not reading.is_doubtful else None

    def _follow(self, item: _Item, thumbnail: Grey, reading: Reading) -> None:
        sent = item.reading
        is_same_text = sent.identity is None and likeness(sent.text, reading.text) > SAME_TEXT
        if reading.place and (is_same_text or reading.guess == sent.value):
            item.appearance, item.presence = Appearance(thumbnail, reading.place), Presence.SAME
            return
        item.presence = item.appearance.look(thumbnail)
        if item.presence is Presence.ABSENT and (is_same_text or (sent.text and sent.text in reading.text)):
            item.presence = Presence.ALIKE

    def _pass_time(self, time: float, still: bool = False) -> None:
        # Stills come seconds apart, so one that shows the place empty is enough.
        elapsed = (
            self.gone_seconds if still else min(_LONGEST_FRAME, time - (time if self._time is None else self._time))
        )
        self._time = time
        if self._early:
            self._early[-1] = self._early[-1][0], self._early[-1][1] + elapsed
        if item := self._item:
            if item.presence is Presence.ABSENT:
                item.absent_for += elapsed
            elif item.presence is not Presence.HIDDEN:
                item.absent_for = 0
            if item.absent_for >= self.gone_seconds - 1e-6:
                self._item = None

    def _came_later(self, early: deque[tuple[Grey, float]], thumbnail: Grey, reading: Reading) -> bool:
        """Follows the item back in time: it is new if it was absent at the start, or long enough since."""
        appearance, absent_for, presence = Appearance(thumbnail, reading.place), 0.0, Presence.SAME
        for earlier, lasted in reversed(early):
            if (seen := appearance.look(earlier)) is not Presence.HIDDEN:
                presence = seen
                absent_for = absent_for + lasted if seen is Presence.ABSENT else 0
            if absent_for >= self.gone_seconds:
                break
        return presence is Presence.ABSENT


def _differs(item: _Item, reading: Reading) -> bool:
    sent = item.reading
    if reading.profile != sent.profile:
        # One label can fit two profiles. It is another item only once the first one's print has left its place.
        return item.presence is Presence.ABSENT
    if reading.identity is None:
        return has_sure_change(sent.value or "", reading.value or "")
    return reading.identity != sent.identity
