"""Reads the frames of one source that can change an answer, and passes them to its tracker."""

from collections.abc import Callable

from glyphwire.presentations.change import ChangeDetector, halve
from glyphwire.presentations.tracker import Step, Tracker
from glyphwire.reader import Reader
from glyphwire.reading import Frame
from glyphwire.sight import Sight


class Scanner:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self._changes = ChangeDetector()
        self._time = self._offset = 0.0

    def look_again(self) -> None:
        """The next frame is read even if nothing has changed, as after a trigger or with a new model."""
        self._changes = ChangeDetector()

    def forget(self) -> None:
        self.tracker.forget()
        self.look_again()

    def see(self, frame: Frame, look: Callable[[Frame], Sight | None], voting: bool = True) -> Step:
        """Without `voting`, items are followed and nothing is decided."""
        # A source that is opened again may start its clock again.
        self._offset = max(self._offset, self._time - frame.time)
        self._time, half = frame.time + self._offset, halve(frame.pixels)
        if not (frame.still or self._changes.has_changed(half)):
            return self.tracker.unchanged(self._time, voting)
        if (sight := look(frame)) is None:  # there is no profile to read with
            return Step(was_read=False)
        return self.tracker.observe(self._time, half, sight.lines, sight.decide, frame.still, voting)


def settle_seconds(reader: Reader) -> dict[str, float]:
    return {each.name: each.description.settle_seconds for each in reader.profiles}
