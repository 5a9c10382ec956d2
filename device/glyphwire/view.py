"""One frame and the rows read from it, worked out once however many profiles ask."""

from functools import partial

from glyphwire.arrays import Grey
from glyphwire.fields.decide import MarginTest
from glyphwire.fields.profile import Description, Region
from glyphwire.models.runtime import Model
from glyphwire.reading import Reading, Rows
from glyphwire.transcribe.finders import TRANSCRIBERS, is_whole
from glyphwire.transcribe.job import Job, Trace
from glyphwire.transcribe.second_look import second_look


class View:
    def __init__(self, frame: Grey, trace: Trace) -> None:
        self._frame, self._trace = frame, trace
        self._rows: dict[tuple[str, Region | None, bool, Model], Rows] = {}

    def look(self, profile: Description, model: Model) -> tuple[Rows, MarginTest]:
        finder = profile.finder or model.info.finder
        key = finder, profile.region, profile.upright, model
        if key not in self._rows:
            part, left, top = crop_region(self._frame, profile.region)
            rows = TRANSCRIBERS[finder](part, Job(model, profile.upright, self._trace))
            self._rows[key] = [[line.moved(left, top) for line in row] for row in rows] if left or top else rows
            self._trace("read", self._rows[key])
        return self._rows[key], partial(is_whole, self._frame, finder)

    def look_closer(self, reading: Reading, profile: Description, model: Model) -> Rows | None:
        """The rows with a second look at a field that lacks only confidence, or None if there is no such field."""
        finder = profile.finder or model.info.finder
        if reading.value is not None or not reading.guess or finder not in ("lines", "zone"):
            return None
        return [
            [
                second_look(self._frame, line, model) if any(map(line.strip.holds, reading.place)) else line
                for line in row
            ]
            for row in reading.rows
        ]


def crop_region(frame: Grey, region: Region | None) -> tuple[Grey, int, int]:
    """The region's pixels, and its left and top in the frame."""
    if region is None:
        return frame, 0, 0
    left, top, right, bottom = (int(share * side) for share, side in zip(region, frame.shape[::-1] * 2, strict=True))
    return frame[top : max(bottom, top + 1), left : max(right, left + 1)], left, top
