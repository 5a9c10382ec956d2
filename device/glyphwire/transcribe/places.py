"""Reads the digits under bars, and displays: a few places, each with several framings."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain

from glyphwire.arrays import Grey
from glyphwire.legibility import is_a_thing, reads_otherwise
from glyphwire.models.alphabet import UNKNOWN
from glyphwire.models.ctc import decode
from glyphwire.reading import Line, Rows
from glyphwire.transcribe.job import Job
from glyphwire.vision import bars, displays
from glyphwire.vision.displays import Window, without_housing
from glyphwire.vision.strips import Strip, straighten
from glyphwire.vision.turning import PlaceFinder, turned_places

_SURE, _CLEAR, _LIKELY = 0.95, 0.7, 0.3
_ReadStrip = Callable[[Strip], Line]


def read_bars(frame: Grey, job: Job) -> Rows:
    return _read_places(frame, job, bars.find_digit_rows, bars.WORKING_SIDE, _as_framed)


def read_displays(frame: Grey, job: Job) -> Rows:
    read_place = _as_framed if job.upright else _right_way_up
    return _read_places(frame, job, displays.find_displays, displays.WORKING_SIDE, read_place)


def _read_places(
    frame: Grey, job: Job, find: PlaceFinder, side: int, read_place: Callable[[Strip, _ReadStrip], Line]
) -> Rows:
    """Each likely reading of a place is a row. Other directions are tried only while there is none."""
    tried: list[tuple[Strip, Grey]] = []

    def read(strip: Strip) -> Line:
        crop = straighten(frame, strip, job.model.height)
        tried.append((strip, without_housing(crop) if isinstance(strip, Window) else crop))
        return Line.of(decode(job.model.probabilities(tried[-1][1]), job.model.alphabet), strip)

    best: list[Line] = []
    for places in chain([find(frame)], () if job.upright else turned_places(find, frame, side)):
        lines: list[Line] = []
        for framings in places:
            lines += _readings(frame, framings, lambda strip: read_place(strip, read), lines)
        best = max(best, lines, key=lambda each: max(map(_merit, each), default=0))
        if any(_merit(line) > 2 for line in best):
            break
    job.trace("find", (frame, [strip for strip, _ in tried]))
    job.trace("straighten", [crop for _, crop in tried])
    return [[line] for line in best]


def _readings(frame: Grey, framings: Iterable[Strip], read: _ReadStrip, others: list[Line]) -> list[Line]:
    windows = [
        each.strip
        for each in others
        if isinstance(each.strip, Window) and each.confidence > _LIKELY and _merit(each) > 1
    ]
    lines = []
    for strip in framings:
        if any(window.holds(strip) for window in windows):
            break  # a part of a display that was read whole
        line = read(strip)
        if any(map(str.isdigit, line.text)) and not is_a_thing(line.characters, strip, frame):
            lines.append(line)
            # A sure product code needs no second look: its check digit is one. A display has none.
            if line.confidence > _SURE and "]" in line.text:
                break
    lines.sort(key=lambda line: line.confidence)
    distinct = {line.text: line for line in lines if line.confidence > _LIKELY or line is lines[-1]}
    return list(reversed(distinct.values()))


def _merit(line: Line) -> float:
    digits = sum([each.confidence for each in line.characters if each.text.isdigit()])
    return digits - line.text.count(UNKNOWN)


def _as_framed(strip: Strip, read: _ReadStrip) -> Line:
    return read(strip)


def _right_way_up(strip: Strip, read: _ReadStrip) -> Line:
    line = read(strip)
    if _shows_way_up(line) or not line.text:
        return line
    over = read(strip.turned_over())
    if _shows_way_up(over) and over.confidence > _CLEAR and _merit(over) > _merit(line) - 1:
        return over
    return replace(line, is_reversible=reads_otherwise(line.characters, over.characters))


def _shows_way_up(line: Line) -> bool:
    """Most segment digits are digits upside down too. A point is not, and a number stands at its window's right."""
    shown = [each for each in line.characters if each.text]
    if not shown or UNKNOWN in line.text:
        return False
    spare = (shown[0].position + shown[-1].position - 1) * line.strip.width / line.strip.height
    is_at_the_right = isinstance(line.strip, Window) and spare > 0.6
    return is_at_the_right or any(each.text in ".347" and each.confidence > _CLEAR for each in shown)
