"""For each `finder`, which of the detected lines are read and how they are framed."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Protocol

from glyphwire.detect.bars import digit_rows
from glyphwire.detect.centre_lines import Found
from glyphwire.detect.displays import framed_display
from glyphwire.detect.framing import framed
from glyphwire.detect.rows import SAME_DIRECTION, by_direction, joined
from glyphwire.detect.unread_ink import taller_ink
from glyphwire.geometry import Grey, holding
from glyphwire.reading import Line
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.forms import read_boxes
from glyphwire.recognize.job import Job
from glyphwire.recognize.lines import ReadLine, has_figures, read_line
from glyphwire.recognize.orientation import Framing, finished_lines, read_group
from glyphwire.recognize.scenes import read_edge_boxes


class Detect(Protocol):
    """Gives the frame's detected lines. It is a call, since some finders never need them, or not the small ones."""

    def __call__(self, small_print: bool = True) -> list[Found]: ...


_ROW_GAP = 0.9  # heights
_SURELY_PRINT = 0.7  # the detector's score for a line that counts even if it cannot be read
# A passport's zone is two rows of 36 or 44 characters or three of 30, with no space in them.
_ZONE_LENGTH, _ZONE_ROW, _MOST_OF_A_ZONE = 15, 25, 64
_MOST_DISPLAYS, _LONGEST_DISPLAY, _LIKE_SIZE = 3, 14, 1.4
_SHORTEST_CODE = 8
_AMOUNT, _LONGEST_AMOUNT = re.compile(r"\d\D?\d"), 4  # and its length in heights
_SURE, _LIKELY = 0.95, 0.3


def _read_rows(frame: Grey, lines: list[Found], job: Job, framing: Framing = framed) -> list[Line]:
    groups = [joined(group, _ROW_GAP) for group in by_direction(lines)]
    groups[1:] = [group for group in groups[1:] if not all(each.is_weak for each in group)]
    if job.upright:
        groups = [each for each in groups if each[0].is_column or abs(each[0].quad.angle) < SAME_DIRECTION]
    pairs = [pair for group in groups for pair in read_group(frame, group, job, framing)]
    reads = [read for found, read in pairs if _is_print(found, read, job)]
    reads += _unread_amounts(frame, reads, job) if job.wants_tallest and framing is framed else []
    job.trace("straighten", [each.crop for each in reads])
    return finished_lines(frame, _without_parts(reads), job)


def _is_print(found: Found, read: ReadLine, job: Job) -> bool:
    is_lone = read.legibility.sure.isalnum() and not read.legibility.doubtful
    if job.wants_tallest and has_figures(read.line) and found.quad.length < _LONGEST_AMOUNT and not found.is_weak:
        return True
    return read.legibility.has_word(2) or is_lone or (found.score > _SURELY_PRINT and bool(read.line.text))


def _unread_amounts(frame: Grey, reads: list[ReadLine], job: Job) -> list[ReadLine]:
    """Figures in ink that the detector missed, if they are taller than every amount that it found."""
    amounts = [each.line.quad for each in reads if _AMOUNT.search(each.line.text)]
    if not amounts:
        return []
    missed = taller_ink(frame, max(amounts, key=lambda quad: quad.height), [each.line.quad for each in reads])
    read = (read_line(frame, framed(frame, row.quad), job) for row in missed)
    return [each for each in read if sum(map(str.isdigit, each.line.text)) > sum(map(str.isalpha, each.line.text))]


def _without_parts(reads: list[ReadLine]) -> list[ReadLine]:
    """A line that ink has carried on may have taken in another, such as its own small cents."""
    quads = [each.line.quad for each in reads]
    parts = {
        inner
        for outer, inner in zip(*holding(quads, quads).nonzero(), strict=True)
        if quads[inner].width < quads[outer].width
        and reads[inner].legibility.worth <= reads[outer].legibility.worth
        and abs(quads[outer].locate(quads[inner].x, quads[inner].y)[1]) < 0.36 * quads[outer].height
    }
    return [each for number, each in enumerate(reads) if number not in parts]


def _read_print(frame: Grey, detect: Detect, job: Job) -> list[Line]:
    return _read_rows(frame, detect(), job)


def _read_zone(frame: Grey, detect: Detect, job: Job) -> list[Line]:
    """The long rows alone, if they read as a zone."""
    rows = [row for group in by_direction(detect()) for row in joined(group, 2) if row.quad.length > _ZONE_LENGTH]
    zone = [
        line
        for line in _read_rows(frame, rows, job)
        if sum(each.confidence > _SURE for each in line.characters) >= _ZONE_ROW
    ]
    return zone if sum(len(line.text) for line in zone) >= _MOST_OF_A_ZONE else _read_print(frame, detect, job)


def _read_displays(frame: Grey, detect: Detect, job: Job) -> list[Line]:
    rows = [row._replace(is_column=False) for group in by_direction(detect(False)) for row in joined(group, 1.2)]
    rows = [row for row in rows if row.quad.length < _LONGEST_DISPLAY]
    likeliest = sorted(rows, key=lambda row: -row.quad.height * row.score * min(2, row.quad.length))[:_MOST_DISPLAYS]
    lines: list[Line] = []
    least = 0.0
    for row in likeliest:
        # Once a number is read, only a plain row of like size can be a second one.
        if least and (row.quad.height < least or row.is_weak or any(line.quad.holds(row.quad) for line in lines)):
            continue
        for line in _read_rows(frame, [row], job, framed_display):
            digits = sum(map(str.isdigit, line.text))
            lines += [line] if digits > bool(least) else []
            if job.wants_tallest and digits > max(1, line.text.count(UNKNOWN)):
                least = max(least, row.quad.height / _LIKE_SIZE)
    return lines


def _read_bars(frame: Grey, detect: Detect, job: Job) -> list[Line]:
    """Each likely reading of a row is a line. One that is sure needs no other framing: its check digit is the test."""
    lines = _read_under_bars(frame, detect(False), job)
    is_sure = any(line.confidence > _SURE and len(line.text) > _SHORTEST_CODE for line in lines)
    return lines if is_sure else _read_under_bars(frame, detect(), job) or lines


def _read_under_bars(frame: Grey, found: list[Found], job: Job) -> list[Line]:
    rows = [row for group in by_direction(found) for row in joined(group, 2)]
    lines: list[Line] = []
    for framings in digit_rows(frame, rows):
        reads = []
        for quad in framings:
            if job.upright and math.cos(quad.angle) < math.cos(SAME_DIRECTION):
                break
            reads.append(read_line(frame, quad, job))
            if reads[-1].line.confidence > _SURE:
                break
        job.trace("straighten", [each.crop for each in reads])
        read = sorted(
            (each.line for each in reads if any(map(str.isdigit, each.line.text))), key=lambda line: line.confidence
        )
        lines += {line.text: line for line in read if line.confidence > _LIKELY or line is read[-1]}.values()
    return lines


def _read_form(frame: Grey, detect: Detect, job: Job) -> list[Line]:
    """With no box in view, the writing is taken to be free."""
    lines = read_boxes(frame, job)
    if lines is None and job.model.info.input == "line":
        return _read_print(frame, detect, Job(job.model, True, job.matters, job.trace))
    return lines or []


def _read_edges(operator: str, frame: Grey, detect: Detect, job: Job) -> list[Line]:
    return read_edge_boxes(operator, frame, job)


FINDERS: dict[str, Callable[[Grey, Detect, Job], list[Line]]] = {
    "lines": _read_print,
    "zone": _read_zone,
    "bars": _read_bars,
    "display": _read_displays,
    "boxes": _read_form,
    **{operator: partial(_read_edges, operator) for operator in ("canny", "sobel", "prewitt")},
    "none": lambda frame, detect, job: [],
}
