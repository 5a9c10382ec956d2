"""The line finder: gathers words, lone letters and marks into lines."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from glyphwire.arrays import Floats, Mask
from glyphwire.vision.blobs import find_blobs
from glyphwire.vision.gutters import PROSE_LETTERS, parted_at_gutters
from glyphwire.vision.outlines import turned_back
from glyphwire.vision.strips import Strip
from glyphwire.vision.words import Band, chain_words

CROWDED = 400  # words
_LEAST_LINE_HEIGHT = 7
# Paper added around a line, in line heights.
MARGIN_ABOVE, MARGIN_BESIDE = 0.13, 0.3
# A minus sign may stand this many line heights before its number.
_DASH_REACH = 3
_CELL_WIDTH, _CELL_HEIGHT, _CELLS_DOWN = 512, 32, 1 << 16


@dataclass(frozen=True, slots=True)
class FoundLine:
    strip: Strip  # in the frame, with its margins
    band: Band  # in page coordinates, for reading order
    page_angle: float
    is_light: bool = False  # its ink is lighter than its ground

    def band_on(self, page_angle: float) -> Band:
        """In the coordinates of a page that is turned a little differently."""
        if page_angle == self.page_angle:
            return self.band
        band, (x, y) = self.band, turned_back(self.strip.x, self.strip.y, page_angle)
        across, down, slope = (band.right - band.left) / 2, band.height / 2, math.tan(self.strip.angle - page_angle)
        return Band(x - across, x + across, y - down, y + down, x, slope, band.letters)


def find_lines(ink: Mask) -> list[FoundLine]:
    """For print that is about level."""
    blobs = find_blobs(ink)
    return gather_lines(*chain_words(blobs), blobs.angle)


def gather_lines(words: list[Band], marks: Floats, angle: float) -> list[FoundLine]:
    if len(words) > CROWDED:
        words, marks = _without_specks(words, marks)
    page, spans = _Page(), [(word, word.left, word.right) for word in words]
    # Real words come first, so that lines are set by them and not by a stroke of a pen or a picture.
    for word in sorted(words, key=lambda word: (word.letters < 3, -word.height)):
        page.place(word, reach=0.9)
    page.attach(marks)
    # With points and dashes in place, the parts of "12 . 50" are within reach of each other.
    joined = _Page()
    for line in sorted(page.lines, key=lambda line: line.left - line.right):
        joined.place(line, reach=1.5, takes_cents=True)
    lines = parted_at_gutters(joined.lines, spans, marks)
    return [found_line(line, angle) for line in lines if line.height >= _LEAST_LINE_HEIGHT]


def _without_specks(words: list[Band], marks: Floats) -> tuple[list[Band], Floats]:
    """In a crowd, a lone blob much lower than the words is only a mark, which costs far less to place."""
    least = 0.45 * median_low([word.height for word in words if word.letters > 3] or [0])
    specks = [
        [word.left, word.top, word.right, word.bottom] for word in words if word.letters < 3 and word.height < least
    ]
    words = [word for word in words if word.letters >= 3 or word.height >= least]
    return words, np.vstack([marks, specks]) if specks else marks


class _Page:
    """The lines so far, filed in a grid so that placing a word looks only at its surroundings."""

    def __init__(self) -> None:
        self._lines: dict[int, Band] = {}
        self._cells: dict[int, dict[int, Band]] = defaultdict(dict)

    @property
    def lines(self) -> list[Band]:
        return list(self._lines.values())

    def place(self, word: Band, reach: float, takes_cents: bool = False) -> None:
        """Joins the word to every line that it continues, or starts a line with it."""
        line, crossed, is_short = word, [], word.letters < 3
        for other in self._near(word):
            if _continues(other, line, reach) or (takes_cents and (_has_cents(other, line) or _has_cents(line, other))):
                is_inside = other.left <= word.left and word.right <= other.right and word.height < other.height
                if line is word and is_short and is_inside:
                    return  # a dot or a comma, which changes nothing
                del self._lines[id(other)]
                line = _joined(other, line)
            elif is_short and word.height > other.height and _crosses(word, other):
                crossed.append(other)
        if line is word and crossed:
            # Letters of two rows that touch belong to both. Anything larger is a frame, a stamp or a scribble.
            for other in crossed:
                if word.height < 2.8 * other.height and word.right - word.left < 2 * other.height:
                    other.left, other.right = min(other.left, word.left), max(other.right, word.right)
            return
        key = id(line)
        self._lines[key] = line
        for cell in _cells(line, _DASH_REACH * line.height):
            self._cells[cell][key] = line

    def attach(self, marks: Floats) -> None:
        """Lengthens lines over the points and dashes at their ends."""
        heights = sorted([line.height for line in self._lines.values()]) or [0]
        marks = marks[(marks[:, 2] - marks[:, 0]) * (marks[:, 3] - marks[:, 1]) > heights[len(heights) // 4] ** 2 / 120]
        cells = marks[:, 0] // _CELL_WIDTH * _CELLS_DOWN + marks[:, 1] // _CELL_HEIGHT
        for cell, (left, top, right, bottom) in zip(cells.astype(int).tolist(), marks.tolist(), strict=True):
            for key, line in self._cells[cell].items():
                gap = line.left - right if left < line.left else left - line.right if right > line.right else math.inf
                if gap < _DASH_REACH * (height := line.height) and key in self._lines:
                    is_near = gap < 1.1 * height or (right < line.left and _is_dash(right - left, bottom - top, height))
                    is_print = (right - left) * (bottom - top) > height * height / 120
                    if is_near and is_print and abs((top + bottom) / 2 - line.middle_at(left)) < 0.55 * height:
                        line.left, line.right = min(line.left, left), max(line.right, right)

    def _near(self, word: Band) -> list[Band]:
        near: dict[int, Band] = {}
        for cell in _cells(word, 0):
            near |= self._cells[cell]
        lines = self._lines
        return [line for key, line in near.items() if key in lines]


def _cells(band: Band, reach: float) -> Iterable[int]:
    sway = abs(band.slope) * (band.right - band.left) / 2
    top, bottom = int((band.top - sway) // _CELL_HEIGHT), int((band.bottom + sway) // _CELL_HEIGHT) + 1
    first, last = int((band.left - reach) // _CELL_WIDTH), int((band.right + reach) // _CELL_WIDTH)
    if first == last:
        return range(first * _CELLS_DOWN + top, first * _CELLS_DOWN + bottom)
    return [column * _CELLS_DOWN + row for column in range(first, last + 1) for row in range(top, bottom)]


def _continues(line: Band, word: Band, reach: float) -> bool:
    # This runs for every pair of neighbours, where calls to min and max would double its time.
    start = line.left if line.left > word.left else word.left
    end = line.right if line.right < word.right else word.right
    high, low = (line, word) if line.height > word.height else (word, line)
    height, between = high.height, (start + end) / 2
    if start - end > _DASH_REACH * height:
        return False
    rise = line.slope * (between - line.anchor) - word.slope * (between - word.anchor)
    drift = abs((line.top + line.bottom - word.top - word.bottom) / 2 + rise) / height
    # A word far lower than a band is print beside a picture. One blob may be the band's point or minus sign.
    if drift >= 0.56 or (height > 5 * low.height and low.blobs > 1 and low.height > _LEAST_LINE_HEIGHT):
        return False
    if low.right < high.left and _is_dash(low.right - low.left, low.height, height):
        reach = _DASH_REACH
    elif reach > 1 and (line.letters >= PROSE_LETTERS or word.letters >= PROSE_LETTERS):
        reach = 1  # the gutter between two columns of prose is hardly wider than a space
    if start - end > height * reach:
        return False
    if low.height > (0.72 if high.letters < 3 and low.letters > 5 else 0.58) * height:
        return drift < 0.38
    # Something much lower is a comma, a broken stroke or raised cents, unless it is a row of its own.
    return (low.letters < 3 or low.letters < high.letters / 2) and (high is line or high.letters >= 3)


def _has_cents(whole: Band, cents: Band) -> bool:
    height = whole.height
    is_beside = -0.2 < (cents.left - whole.right) / height < 0.35 and cents.letters < 5 and whole.letters < 6
    return is_beside and cents.height > height / 3 and abs(cents.top - whole.top) < height / 5


def _is_dash(width: float, height: float, line_height: float) -> bool:
    return max(1.25 * height, 0.25 * line_height) < width < 1.2 * line_height and height < 0.3 * line_height


def _crosses(word: Band, line: Band) -> bool:
    inside = min(word.right, line.right) - max(word.left, line.left) > -0.4 * line.height
    return inside and word.top < line.middle_at(word.anchor) < word.bottom


def _joined(first: Band, second: Band) -> Band:
    left, right = min(first.left, second.left), max(first.right, second.right)
    high, low = (first, second) if first.height > second.height else (second, first)
    if low.height < 0.58 * high.height and low.letters < high.letters + 4:
        # A comma or a speck says nothing about where the line runs.
        return Band(left, right, high.top, high.bottom, high.anchor, high.slope, high.letters, high.blobs)
    letters = first.letters + second.letters
    anchor = (first.anchor * first.letters + second.anchor * second.letters) / letters
    # The least-squares slope of both parts together, from each part's own slope and their two middles.
    run, weight = second.anchor - first.anchor, first.letters * second.letters / letters
    rise = (second.top + second.bottom - first.top - first.bottom) / 2
    spread = first.letters * (first.right - first.left) ** 2 / 12
    other = second.letters * (second.right - second.left) ** 2 / 12
    slope = spread * first.slope + other * second.slope + weight * run * rise
    slope /= spread + other + weight * run * run + 20 * high.height**2
    shifts = slope * (anchor - first.anchor), slope * (anchor - second.anchor)
    top = min(first.top + shifts[0], second.top + shifts[1])
    bottom = max(first.bottom + shifts[0], second.bottom + shifts[1])
    return Band(left, right, top, bottom, anchor, slope, letters, first.blobs + second.blobs)


def found_line(line: Band, angle: float) -> FoundLine:
    middle = (line.left + line.right) / 2
    x, y = turned_back(middle, line.middle_at(middle), -angle)
    width = line.right - line.left + 2 * MARGIN_BESIDE * line.height
    return FoundLine(
        Strip(x, y, width, line.height * (1 + 2 * MARGIN_ABOVE), angle + math.atan(line.slope)), line, angle
    )
