"""Reads the boxes of a form, one character in each."""

from itertools import pairwise

from glyphwire.detect import boxes
from glyphwire.geometry import BoxRow, Grey, Quad
from glyphwire.reading import Character, Line
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.ctc import decode
from glyphwire.recognize.job import Job
from glyphwire.recognize.models import Model

# Shares of the paper's level: a box with no mark this dark is blank, and one needs a mark this dark to be read.
_BLANK_BOX, _LEGIBLE_BOX = 0.09, 0.13


def read_boxes(frame: Grey, job: Job) -> list[Line] | None:
    """Each row of boxes is a line. None if there is no box in view."""
    if not (found := boxes.find_boxes(frame)):
        return None
    job.trace("find", (frame, [cell for cells in found for cell in cells]))
    return [line for cells in found if (line := read_box_row(frame, cells, job.model)).text]


def read_box_row(frame: Grey, cells: list[Quad], model: Model) -> Line:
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


def _read_box(frame: Grey, cell: Quad, model: Model) -> Character:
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
