"""Decides which frames of one source are worth reading, and passes their readings to its tracker."""

from collections.abc import Callable
from dataclasses import dataclass

from glyphwire.presentations.agreement import TEXT_FRAMES
from glyphwire.presentations.change import ChangeDetector, halve
from glyphwire.presentations.tracker import Tracker
from glyphwire.reading import Frame, Reading, Reason

# Print that an unchanged scene has not yielded after this many readings is tried again only now and then.
_TRIES = TEXT_FRAMES + 2
_SECONDS_BETWEEN_LATE_TRIES = 0.5


@dataclass(frozen=True)
class FrameResult:
    reading: Reading | None = None  # None if the frame was not read
    message: Reading | None = None
    has_changed: bool = False
    shows_print: bool = False


class Scanner:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self._changes = ChangeDetector()
        self._tries, self._read_at, self._saw_print = 0, 0.0, True

    def look_again(self) -> None:
        """The next frames are read even if nothing has changed, as after a trigger or with a new model."""
        self._changes = ChangeDetector()

    def see(self, frame: Frame, read: Callable[[Frame], Reading], voting: bool = True) -> FrameResult:
        half = halve(frame.pixels)
        if has_changed := self._changes.has_changed(half) or frame.still:
            self._tries = 0
        elif not (voting and self._is_worth_another_try(frame.time)):
            self.tracker.unchanged(frame.time)
            return FrameResult(shows_print=self._saw_print)
        reading = read(frame)
        self._tries, self._read_at, self._saw_print = self._tries + 1, frame.time, reading.reason is not Reason.NO_TEXT
        message = self.tracker.observe(frame.time, halve(half), reading, frame.still, voting)
        return FrameResult(reading, message, has_changed, self._saw_print)

    def _is_worth_another_try(self, time: float) -> bool:
        is_due = self._tries < _TRIES or time - self._read_at >= _SECONDS_BETWEEN_LATE_TRIES
        return self._saw_print and is_due and self.tracker.is_deciding
