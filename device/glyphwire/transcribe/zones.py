"""A shortcut to a passport's machine-readable zone, which spares reading the rest of the page."""

from glyphwire.arrays import Floats, Grey
from glyphwire.transcribe.direction import Attempt, read_any_way
from glyphwire.transcribe.job import Job
from glyphwire.transcribe.sighting import Sighting
from glyphwire.vision.blobs import blobs_along
from glyphwire.vision.lines import FoundLine
from glyphwire.vision.outlines import Outlines
from glyphwire.vision.words import Band

# A zone is two rows of 36 or 44 characters or three of 30, with no space in them.
_SHORTEST_ROW, _LONGEST_ROW, _MOST_OF_A_ZONE = 25, 50, 64
_HALF_A_ROW, _MOST_ROWS = 15, 8


def sight_zone(frame: Grey, outlines: Outlines, job: Job) -> list[Sighting]:
    """The zone's rows, or nothing unless they all read well."""
    first = _LongRows(frame, job.model, blobs_along(outlines, 0), is_light=False)
    rows = read_any_way(first, outlines, may_turn=not job.upright, is_late=False)
    worths = [each.legibility.worth for each in rows]
    return rows if sum(each for each in worths if each >= _SHORTEST_ROW) >= _MOST_OF_A_ZONE else []


class _LongRows(Attempt):
    def find_words(self) -> tuple[list[Band], Floats]:
        """The longest words and all that is level with them, since a row can break at a narrow letter."""
        words, marks = super().find_words()
        long = [each for each in words if each.blobs >= _HALF_A_ROW]
        rows = sorted(long, key=lambda each: each.left - each.right)[:_MOST_ROWS]
        return [word for word in words if any(_is_level(word, row) for row in rows)], marks[:0]

    def find_lines(self) -> list[FoundLine]:
        return [each for each in super().find_lines() if _SHORTEST_ROW <= each.band.blobs <= _LONGEST_ROW]


def _is_level(word: Band, row: Band) -> bool:
    return abs(row.middle_at(word.anchor) - word.middle_at(word.anchor)) < row.height / 2
