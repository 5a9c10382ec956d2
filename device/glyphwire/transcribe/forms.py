"""Reads the boxes of a form, one character in each."""

from dataclasses import replace
from itertools import pairwise

from glyphwire.arrays import Grey
from glyphwire.models.alphabet import UNKNOWN
from glyphwire.models.ctc import Character, decode
from glyphwire.models.runtime import Model
from glyphwire.reading import Line, Rows
from glyphwire.transcribe.job import Job
from glyphwire.transcribe.lines import read_lines
from glyphwire.vision import boxes
from glyphwire.vision.strips import Strip

# Shares of the paper's level: a box with no mark this dark is blank, and one needs a mark this dark to be read.
_BLANK_BOX, _LEGIBLE_BOX = 0.09, 0.13
# More blobs than this in one frame are print, never handwriting.
_MOST_STROKES = 2000


class BoxRow(Strip):
    """A strip that is a whole row of boxes."""


def read_boxes(frame: Grey, job: Job) -> Rows:
    """Each row of boxes is a line. With no box in view, the writing is taken to be free."""
    found = boxes.find_boxes(frame)
    if not found:
        return (
            read_lines(frame, replace(job, upright=True, most_blobs=_MOST_STROKES))
            if job.model.info.input == "line"
            else []
        )
    job.trace("find", (frame, [cell for cells in found for cell in cells]))
    lines = (read_box_row(frame, cells, job.model) for cells in found)
    return [[line] for line in lines if line.text]


def read_box_row(frame: Grey, cells: list[Strip], model: Model) -> Line:
    first, last = cells[0], cells[-1]
    width = first.locate(last.x, last.y)[0] + first.width
    row = BoxRow((first.x + last.x) / 2, (first.y + last.y) / 2, width, first.height, first.angle)
    read = [
        _read_box(frame, cell, model)._replace(position=0.5 + row.locate(cell.x, cell.y)[0] / width) for cell in cells
    ]
    inked = [place for place, each in enumerate(read) if each.text != " "]
    for before, after in pairwise(inked):
        # A blank between two words is a space. In a number it may be a digit that was left out.
        if not (read[before].text + read[after].text).isalpha():
            read[before + 1 : after] = [each._replace(text=UNKNOWN) for each in read[before + 1 : after]]
    return Line.of(read[inked[0] : inked[-1] + 1] if inked else [], row)


def _read_box(frame: Grey, cell: Strip, model: Model) -> Character:
    inside, darkness = boxes.writing_in(frame, cell)
    if darkness < _LEGIBLE_BOX:
        return Character(" " if darkness < _BLANK_BOX else UNKNOWN, 1, 0)
    return one_character(boxes.trimmed_to_ink(inside), model)


def one_character(crop: Grey, model: Model) -> Character:
    seen = decode(model.probabilities_of_one(crop), model.alphabet)
    shown = [each for each in seen if each.text.strip()]
    return (
        shown[0]._replace(confidence=min(each.confidence for each in seen))
        if len(shown) == 1
        else Character(UNKNOWN, 1, 0)
    )
