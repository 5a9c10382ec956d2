"""For each finder, the way from a frame to rows of read characters, and the test that a field is whole."""

from collections.abc import Callable
from functools import partial

import cv2

from glyphwire.arrays import Grey
from glyphwire.fields.decide import as_one_row
from glyphwire.fields.field import Field
from glyphwire.legibility import Legibility
from glyphwire.models.alphabet import UNKNOWN
from glyphwire.models.ctc import decode
from glyphwire.models.runtime import Model
from glyphwire.reading import Line, Rows
from glyphwire.transcribe.forms import BoxRow, read_box_row, read_boxes
from glyphwire.transcribe.job import Job
from glyphwire.transcribe.lines import read_lines
from glyphwire.transcribe.places import read_bars, read_displays
from glyphwire.transcribe.scenes import read_edge_boxes
from glyphwire.transcribe.second_look import second_look
from glyphwire.vision import boxes
from glyphwire.vision.displays import is_whole_display, without_housing
from glyphwire.vision.margins import has_margins
from glyphwire.vision.strips import Strip

# A line that is shorter than this many heights is worth a second look if a character is less sure than this.
_SHORT, _DOUBTFUL = 8, 0.9

TRANSCRIBERS: dict[str, Callable[[Grey, Job], Rows]] = {
    "lines": read_lines,
    "zone": partial(read_lines, zone_first=True),
    "bars": read_bars,
    "display": read_displays,
    "boxes": read_boxes,
    **{operator: partial(read_edge_boxes, operator) for operator in ("canny", "sobel", "prewitt")},
    "none": lambda frame, job: [],
}


def read_crop(crop: Grey, model: Model, field: Field | None) -> Rows:
    """An image of one line, which for a handwriting model may be a row of boxes."""
    if model.info.finder == "boxes" and crop.shape[1] > 2 * len(crop) and len(found := boxes.find_boxes(crop)) == 1:
        line = read_box_row(crop, found[0], model)
    else:
        line = read_one_line(crop, model)
    if not line.text:
        return []
    return [[as_one_row(line, field) if field and field.pattern.has_rows else line]]


def read_one_line(crop: Grey, model: Model) -> Line:
    """The crop is turned over only if it is unreadable as it is, and a word that way."""
    crop = without_housing(crop) if model.info.finder == "display" else crop
    line = Line.of(decode(model.probabilities(crop), model.alphabet), Strip.whole(crop))
    if 2 * line.text.count(UNKNOWN) > len(line.text.replace(" ", "")) > 2:
        over = decode(model.probabilities(cv2.rotate(crop, cv2.ROTATE_180)), model.alphabet)
        if Legibility.of(over, model.thresholds.text).worth > 2:
            return Line.of(over, line.strip.turned_over())
    is_doubtful = line.text and (line.confidence < _DOUBTFUL or UNKNOWN in line.text)
    if is_doubtful and model.info.finder == "lines" and crop.shape[1] < _SHORT * len(crop):
        return second_look(crop, line, model, views=1)
    return line


def is_whole(frame: Grey, finder: str, strip: Strip, positions: list[float], width: float) -> bool:
    """Whether nothing can be hiding more of a field. Bars need no test: their guards and check digit are one."""
    test = (
        boxes.has_both_ends if isinstance(strip, BoxRow) else is_whole_display if finder == "display" else has_margins
    )
    return finder == "bars" or test(frame, strip, positions, width)
