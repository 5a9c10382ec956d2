"""Reading order: a receipt's item and price share a row, and a page's columns follow one another."""

import math
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from glyphwire.detect.rows import SAME_DIRECTION
from glyphwire.geometry import MARGIN_ABOVE, Quad
from glyphwire.reading import Line, Rows

_LEAST_COLUMN_LINES = 3
_LEAST_PROSE_LETTERS = 12
_CLOSE, _DOUBT_OF_SLOPE, _MOST_DOUBT = 4, 0.15, 0.25  # line heights


class Band(NamedTuple):
    """A line's print, on a page that is turned level."""

    left: float
    right: float
    x: float
    y: float
    height: float
    slope: float

    @classmethod
    def of(cls, quad: Quad, page: Quad) -> "Band":
        (x, y), half = page.locate(quad.x, quad.y), max(0.1 * quad.height, quad.width / 2 - 0.23 * quad.height)
        return cls(x - half, x + half, x, y, quad.height / (1 + 2 * MARGIN_ABOVE), math.tan(quad.angle - page.angle))

    def middle_at(self, x: float) -> float:
        return self.y + self.slope * (x - self.x)


def in_rows(lines: list[Line]) -> Rows:
    """Rows in reading order. Print that runs in another direction follows the main print."""
    rows: Rows = []
    while lines:
        page = max(lines, key=lambda line: len(line.text)).quad
        is_along = [math.cos(line.quad.angle - page.angle) > math.cos(SAME_DIRECTION) for line in lines]
        along, lines = (
            [line for line, each in zip(lines, is_along, strict=True) if each == wanted] for wanted in (True, False)
        )
        order = _arrange([Band.of(line.quad, page) for line in along], [line.text for line in along])
        rows += [[along[number] for number in row] for row in order]
    return rows


def _arrange(bands: list[Band], texts: list[str]) -> list[list[int]]:
    """Rows in reading order, each a list of line numbers from left to right."""
    prose = [_is_prose(text) for text in texts]
    rows: list[list[int]] = []
    waiting = [sorted(range(len(bands)), key=lambda line: bands[line].y)]
    while waiting:
        lines = waiting.pop()
        if parts := _split_at_gutter(lines, bands, prose):
            waiting += reversed(parts)
        else:
            rows += _rows(lines, bands)
    return rows


def _is_prose(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    return letters >= _LEAST_PROSE_LETTERS and letters > 0.7 * len(text) and " " in text


def _split_at_gutter(lines: list[int], bands: list[Band], prose: list[bool]) -> list[list[int]]:
    """What is above two columns of prose, left of their gutter, right of it and below; or nothing."""
    worded = [bands[line] for line in lines if prose[line]]
    if len(worded) < 2 * _LEAST_COLUMN_LINES:
        return []
    height, first_end = sorted(band.height for band in worded)[len(worded) // 2], min(band.right for band in worded)
    starts = Counter(round(band.left / height) for band in worded if band.left > first_end)
    for start, _ in starts.most_common(6):
        gutter = min(band.left for band in worded if round(band.left / height) == start) - 0.5 * height
        done = 0
        crossing = {line: bands[line].left < gutter < bands[line].right for line in lines}
        for crosses, group in groupby(lines, crossing.get):
            run = list(group)
            left = [line for line in run if bands[line].right <= gutter]
            right = [line for line in run if bands[line].left >= gutter]
            counts = [(sum(prose[line] for line in side), len(side)) for side in (left, right)]
            if not crosses and all(count >= max(_LEAST_COLUMN_LINES, total / 2) for count, total in counts):
                return [lines[:done], left, right, lines[done + len(run) :]]
            done += len(run)
    return []


def _rows(lines: list[int], bands: list[Band]) -> list[list[int]]:
    rows: list[list[int]] = []
    for line in lines:
        # Under perspective, the far end of one row can be lower than the near end of the next.
        offsets = [(_offset(bands[line], [bands[other] for other in row]), row) for row in rows[-2:]]
        offset, row = min(offsets, default=(1, []))
        if offset < 0.5:
            row.append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: bands[line].left) for row in rows]


def _offset(band: Band, row: list[Band]) -> float:
    """How far a line is from continuing the row, in line heights."""
    gaps = [other.left - band.right if other.left > band.left else band.left - other.right for other in row]
    nearest = row[gaps.index(min(gaps))]
    start, end = max(band.left, nearest.left), min(band.right, nearest.right)
    if end - start > band.height:
        return 1
    longer, shorter = (band, nearest) if band.right - band.left > nearest.right - nearest.left else (nearest, band)
    # On a curved label, two parts of a row meet at their facing ends and nowhere else.
    places = [shorter.x, start, end] if start - end < _CLOSE * shorter.height else [shorter.x]
    offset = min([abs(longer.middle_at(x) - shorter.middle_at(x)) for x in places]) / max(band.height, nearest.height)
    # The slope of a short word is known only roughly, and says less the further off the other is.
    return offset - min(_MOST_DOUBT, _DOUBT_OF_SLOPE * abs(longer.x - shorter.x) / (longer.right - longer.left))
