"""Parts lines that a hyphen has carried across the gutter between two columns of prose."""

from dataclasses import replace

import numpy as np

from glyphwire.arrays import Floats, Ints, middle_of
from glyphwire.vision.words import Band

PROSE_LETTERS = 14
_LEAST_LINES = 5
# In line heights: how well a column's lines start level, and how wide a gutter that can be bridged is.
_FLUSH, _NARROWEST, _WIDEST = 0.4, 0.7, 4
# A word with the left and right that it had before any mark was joined to it.
Span = tuple[Band, float, float]


def parted_at_gutters(lines: list[Band], words: list[Span], marks: Floats) -> list[Band]:
    prose = [each for each in lines if each.letters >= PROSE_LETTERS]
    if len(prose) < 2 * _LEAST_LINES:
        return lines
    left, right, heights = np.array([[each.left, each.right, each.height] for each in prose]).T
    height = middle_of(heights)
    # A column starts where many lines do, just after many others have ended.
    starting = _count_between(left, left, left + _FLUSH * height)
    ending = _count_between(right, left - _WIDEST * height, left - _NARROWEST * height)
    starts = np.sort(left[np.minimum(starting, ending) >= _LEAST_LINES])
    for start in starts[np.diff(starts, prepend=-np.inf) > _WIDEST * height].tolist():
        end = middle_of(right[(right > start - _WIDEST * height) & (right < start - _NARROWEST * height / 2)])
        # A line with ink in the gutter, such as a heading or a minus sign, is left whole.
        low, high = end + height / 5, start - height / 5
        across = [word.middle_at(start) for word, first, last in words if first < high and last > low]
        across += marks[(marks[:, 0] < high) & (marks[:, 2] > low), 1].tolist()
        lines = [part for line in lines for part in _parted(line, end, start, across)]
    return lines


def _count_between(values: Floats, lows: Floats, highs: Floats) -> Ints:
    ordered = np.sort(values)
    return ordered.searchsorted(highs, "right") - ordered.searchsorted(lows)


def _parted(line: Band, end: float, start: float, across: list[float]) -> list[Band]:
    if not (line.left < end - line.height and start + line.height < line.right and start - end > line.height / 2):
        return [line]
    if any(abs(level - line.middle_at(start)) < line.height / 2 for level in across):
        return [line]
    parts = [((b - a) / (line.right - line.left), a, b) for a, b in ((line.left, end), (start, line.right))]
    return [
        replace(line, left=left, right=right, letters=share * line.letters, blobs=max(1, round(share * line.blobs)))
        for share, left, right in parts
    ]
