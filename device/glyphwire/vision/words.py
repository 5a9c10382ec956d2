"""Chains letters of like size into words, all blobs at once."""

from dataclasses import dataclass, field

import numpy as np

from glyphwire.arrays import Floats, Ints
from glyphwire.vision.blobs import LEAST_LETTER_HEIGHT, Blobs

# Two rows that touch make a blob twice a letter's height, which must not join either row.
_HEIGHT_RATIO = 1.7
_GAP_IN_HEIGHTS = 0.85
_SIZE_STAGGER, _LANE_STAGGER = np.array([[0, 0, 0.5, 0.5], [0, 0.5, 0, 0.5]])[:, :, None]


@dataclass(slots=True)
class Band:
    """A stretch of print in page coordinates. `top` and `bottom` hold at `anchor` and follow `slope` from there."""

    left: float
    right: float
    top: float
    bottom: float
    anchor: float
    slope: float
    letters: float  # about how many; 0 for a point, dash or speck
    blobs: int = 1
    height: float = field(init=False)

    def __post_init__(self) -> None:
        self.height = self.bottom - self.top

    def middle_at(self, x: float) -> float:
        return (self.top + self.bottom) / 2 + self.slope * (x - self.anchor)


def chain_words(blobs: Blobs) -> tuple[list[Band], Floats]:
    """The words, and the boxes (left, top, right, bottom) of the marks too low to be letters."""
    boxes = np.array([blobs.left, blobs.top, blobs.right, blobs.bottom])
    height, width = blobs.bottom - blobs.top, blobs.right - blobs.left
    is_letter = (height >= LEAST_LETTER_HEIGHT) & (width < 25 * height) & (height < 25 * width)
    marks = boxes[:, ~is_letter & (height < LEAST_LETTER_HEIGHT) & (width < 40)].T
    if not is_letter.any():
        return [], marks
    letters = boxes[:, is_letter].astype(np.float64)
    return _bands(letters, _first_of_chain(*letters)), marks


def _first_of_chain(left: Floats, top: Floats, right: Floats, bottom: Floats) -> Ints:
    """For each letter, the letter that its word starts with."""
    height, middle = bottom - top, (top + bottom) / 2
    before, after = _neighbours(left, middle, height)
    taller, lower = np.maximum(height[before], height[after]), np.minimum(height[before], height[after])
    gap, drift = left[after] - right[before], np.abs(middle[after] - middle[before])
    fits = (taller < _HEIGHT_RATIO * lower) & (drift < 0.36 * taller) & (gap < _GAP_IN_HEIGHTS * taller)
    fits &= left[after] > left[before]
    worst_first = np.flatnonzero(fits)[np.argsort(-(gap + 2 * drift)[fits])]
    first = np.arange(len(left))
    first[after[worst_first]] = before[worst_first]
    while not np.array_equal(further := first[first], first):
        first = further
    return first


def _neighbours(left: Floats, middle: Floats, height: Floats) -> tuple[Ints, Ints]:
    """Pairs of letters that may be side by side, found by one sort instead of comparing all with all.

    Letters go into lanes by size and level. Each is entered in two size classes and two staggered lanes,
    so that a pair on either side of one boundary still meets.
    """
    size = np.floor(np.log2(height) / 1.5 + _SIZE_STAGGER) - _SIZE_STAGGER
    lane = np.floor(middle / np.exp2(1.5 * size + 0.75) + _LANE_STAGGER)
    key = ((size * 4 + 2 * _LANE_STAGGER) * 2**20 + lane) * 2**20 + left
    order = np.argsort(key, axis=None) % len(left)
    return np.concatenate([order[:-1], order[:-2]]), np.concatenate([order[1:], order[2:]])


def _bands(letters: Floats, word: Ints) -> list[Band]:
    order = np.argsort(word)
    left, top, right, bottom = letters[:, order]
    counts = np.bincount(word)
    counts = counts[counts > 0]
    starts = counts.cumsum() - counts

    def mean(values: Floats) -> Floats:
        return np.add.reduceat(values, starts) / counts

    anchor, height = mean((left + right) / 2), mean(bottom - top)
    offset = (left + right) / 2 - anchor.repeat(counts)
    # Least squares through the letters' middles, drawn towards level where the word is too short to tell.
    slope = mean(offset * (top + bottom) / 2) / (mean(offset * offset) + 40 * height**2 / counts)
    rise = slope.repeat(counts) * offset
    # Letters that have run together count by their width, but one blob, which may be a dash, never makes a word.
    about = np.add.reduceat(np.minimum(np.maximum((right - left) / (bottom - top), 1), 2.5), starts)
    columns = (
        np.minimum.reduceat(left, starts),
        np.maximum.reduceat(right, starts),
        np.minimum.reduceat(top - rise, starts),
        np.maximum.reduceat(bottom - rise, starts),
        anchor,
        slope,
        about,
        counts,
    )
    return list(map(Band, *(column.tolist() for column in columns)))
