"""Reads one framed line: with the quick model, and then with the careful one if it is in doubt and matters."""

import re
from dataclasses import dataclass

import cv2

from glyphwire.detect.centre_lines import Found
from glyphwire.detect.columns import as_row
from glyphwire.detect.displays import without_housing
from glyphwire.detect.framing import MARGIN_BESIDE
from glyphwire.detect.large_print import large_print_crop
from glyphwire.detect.sampling import straighten
from glyphwire.geometry import Grey, Quad
from glyphwire.reading import Character, Line
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.contest import surest
from glyphwire.recognize.job import Job
from glyphwire.recognize.legibility import Legibility
from glyphwire.recognize.models import Model

# A line model needs a step for each character and one between two alike, so narrow print is drawn wider.
_LEAST_PITCH, _MOST_WIDER = 0.52, 1.4  # from one character to the next, in heights of the quad
_SHORT, _SHORT_WIDER = 2.2, 1.3  # a short line may be a price with small cents
_LEAST_LARGE, _LONGEST_LARGE = 40, 5  # pixels high and heights long, of a line for the large-print model
_CONTESTS_LARGE = 0.8  # how sure the general model must be to cast doubt on the large-print one
_LONG, _SURE, _LEAST_SURE = 8, 0.8, 0.4  # heights; a confidence; and sure characters in each height
_POINT = re.compile(r"\d[.,]\d")


@dataclass(frozen=True, slots=True)
class ReadLine:
    line: Line
    crop: Grey
    legibility: Legibility

    @property
    def telling(self) -> int:
        """How many of its characters show which way is up. A decimal point does as well as a 7."""
        return self.legibility.telling + bool(_POINT.search(self.line.text)) if self.legibility.worth else 0

    @property
    def looks_upside_down(self) -> bool:
        return 2 * self.line.text.count(UNKNOWN) > len(self.line.text.replace(" ", ""))


def crop_of(frame: Grey, quad: Quad, model: Model, wider: float = 1, is_column: bool = False) -> Grey:
    if is_column:
        return as_row(frame, quad)
    if model.info.finder == "display":
        return without_housing(straighten(frame, quad, model.height, wider))
    return straighten(frame, quad, model.height, wider if model.info.input == "line" else 1)


def read_line(frame: Grey, quad: Quad, job: Job, is_column: bool = False) -> ReadLine:
    return read_lines(frame, [Found(quad, 1, is_column)], job)[0]


def read_lines(frame: Grey, framed: list[Found], job: Job) -> list[ReadLine]:
    model = job.model
    crops = [crop_of(frame, quad, model, _first_width(quad, model), is_column) for quad, _, is_column in framed]
    firsts = model.quick.read_all(crops) if model.quick else list(map(model.read, crops))
    return [_settled(frame, *each, job) for each in zip(framed, crops, firsts, strict=True)]


def _is_drawn_by_pitch(model: Model) -> bool:
    return model.info.input == "line" and model.info.finder != "display"


def _first_width(quad: Quad, model: Model) -> float:
    return _SHORT_WIDER if quad.length < _SHORT and _is_drawn_by_pitch(model) else 1


def _settled(frame: Grey, found: Found, crop: Grey, characters: list[Character], job: Job) -> ReadLine:
    model, first, quad = job.model, job.model.quick or job.model, found.quad
    line = Line.of(characters, quad, found.is_column)
    is_print = any(each.text.isalnum() and each.confidence > 0.5 for each in characters) or not found.is_weak
    if characters and is_print and not is_settled(line, first, job):
        needed = min(_MOST_WIDER, _LEAST_PITCH * len(line.text) / max(0.1, quad.length - 0.4))
        is_narrow = needed > 1.05 * _first_width(quad, model) and _is_drawn_by_pitch(model) and not line.is_column
        large = large_print_model(line, job)
        if is_narrow or first is not model:
            crop = crop_of(frame, quad, model, needed) if is_narrow else crop
            line = Line.of(model.read(crop), quad, line.is_column)
        if large:
            readings = [line.characters, large.read(large_print_crop(frame, quad, large.height))]
            line = Line.of(surest(readings, _CONTESTS_LARGE), quad)
    return ReadLine(line, crop, Legibility.of(line.characters, model.thresholds.text))


def large_print_model(line: Line, job: Job) -> Model | None:
    """The job's model for large print, if the line may be a price with small cents."""
    quad = line.quad
    is_shaped = quad.length < _LONGEST_LARGE and quad.height > _LEAST_LARGE and not line.is_column
    return job.large_print if is_shaped and has_figures(line) else None


def has_figures(line: Line) -> bool:
    return any(each.isdigit() or each == UNKNOWN for each in line.text)


def is_settled(line: Line, read_by: Model, job: Job) -> bool:
    """Whether asking again is not worth the time."""
    if job.matters is None:
        return line.confidence >= read_by.thresholds.text
    return line.confidence >= read_by.thresholds.still or not job.matters(line.text) or _is_hopeless(line)


def _is_hopeless(line: Line) -> bool:
    """A long row of foreign or tiny print, of which no model will make a field."""
    sure = sum(each.confidence > _SURE for each in line.characters if each.text.isalnum())
    return line.quad.length > _LONG and sure < _LEAST_SURE * line.quad.length


def with_cut_ends(read: ReadLine, frame: Grey) -> list[Character]:
    """The line's characters, with a doubt at each end that runs into the frame's edge or into more ink."""
    crop, quad, quarter = read.crop, read.line.quad, len(read.crop) // 4
    darkest, lightest, _, _ = cv2.minMaxLoc(crop)

    def is_cut(side: int) -> bool:
        column = crop[:, 0 if side < 0 else -1].tolist()
        # A rule or the sheet's edge runs from top to bottom, and a letter does not.
        stands_out = max(
            min(abs(level - column[0]), abs(level - column[-1]))
            for level in (min(column[quarter:-quarter]), max(column[quarter:-quarter]))
        )
        last = side * (read.line.characters[-(side > 0)].position - 0.5) * quad.width
        x, y = quad.point(side * min(quad.width / 2 - 0.6 * MARGIN_BESIDE * quad.height, last + 0.8 * quad.height), 0)
        return 2 * stands_out > lightest - darkest or not (0 < x < frame.shape[1] - 1 and 0 < y < len(frame) - 1)

    if not read.line.characters:
        return []
    return [Character("", 0, 0)] * is_cut(-1) + read.line.characters + [Character("", 0, 1)] * is_cut(1)
