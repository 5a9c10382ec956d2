"""Fits the crop of a short, large line to its ink, and draws its small cents larger.

At a line model's height, raised cents are six pixels high, and a 0 cannot be told from a 9.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.sampling import sample
from glyphwire.geometry import Grey, Quad

# In heights of the large characters: how high small ones can be, and how high they are drawn.
_LEAST_SMALL, _MOST_SMALL, _DRAWN = 0.25, 0.72, 0.64
_ROOM = 0.1
_DOWN = np.ones((5, 1), np.uint8)
# The view that is fitted has this many rows for the line's frame, and this many more above it and below.
ROWS, EXTRA_ROWS = 48, 12


class _Blob(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def height(self) -> int:
        return self.bottom - self.top


def fitted_crop(frame: Grey, quad: Quad, wider: float) -> Grey:
    around = replace(quad, height=quad.height * (1 + 2 * EXTRA_ROWS / ROWS))
    return fitted(sample(frame, around, 8 * max(2, round(quad.length * wider * ROWS / 8)), ROWS + 2 * EXTRA_ROWS))


def fitted(view: Grey) -> Grey:
    """Each column of the view keeps its place."""
    levelled, ink = _levelled(view)
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, _DOWN)  # the segments of one digit
    blobs = [
        _Blob(x, y, x + width, y + height)
        for x, y, width, height, area in cv2.connectedComponentsWithStats(joined, connectivity=4)[2][1:].tolist()
        # What reaches the view's edge, or is a broad solid patch, is the label's housing.
        if 0 < y < y + height < len(view) and 0 < x < x + width < view.shape[1] and height > ROWS / 9
        if area < 0.78 * width * height or width < 0.5 * height or height < ROWS / 2
    ]
    large = [each for each in blobs if each.height > 0.5 * ROWS and each.top < len(view) / 2 < each.bottom]
    if not large:
        return levelled[EXTRA_ROWS:-EXTRA_ROWS]
    tallest = max(each.height for each in large)
    main = _around([each for each in large if each.height > _MOST_SMALL * tallest])
    unit, width = main.height, view.shape[1]
    crop = _rows(levelled, main.top - _ROOM * unit, (1 + 2 * _ROOM) * unit)
    small = [
        each
        for each in blobs
        if _LEAST_SMALL < each.height / unit < _DRAWN
        and main.right < (each.left + each.right) / 2
        and each.left < min(main.right + 2 * unit, width)
        and abs(each.top - main.top) < 0.2 * unit
    ]
    if small and (cents := _around(small)).height < _DRAWN * unit:
        lesser, split = cents.height / _DRAWN, max(cents.left - 1, (cents.left + main.right) // 2)
        crop[:, split:] = _rows(levelled[:, split:], cents.top - _ROOM * lesser, (1 + 2 * _ROOM) * lesser)
    return crop


def _levelled(view: Grey) -> tuple[Grey, Grey]:
    """The view as dark ink on paper, with nothing lighter than that paper, and the mask of its ink."""
    rim, width = EXTRA_ROWS + ROWS // 8, view.shape[1]
    middle = np.s_[rim:-rim, width // 6 : -width // 6]
    dark, paper, light = np.sort(view[middle], axis=None)[np.array([2, 50, 90]) * view[middle].size // 100].tolist()
    if light - paper > 2 * (paper - dark) and is_light_on_dark(view[EXTRA_ROWS:-EXTRA_ROWS, middle[1]]):
        view = cv2.bitwise_not(view)
    dark, paper = np.sort(view[middle], axis=None)[np.array([2, 75]) * view[middle].size // 100].tolist()
    levelled = cv2.threshold(view, paper + (paper - dark) // 6, 0, cv2.THRESH_TRUNC)[1]
    return levelled, cv2.threshold(view, (paper + dark) / 2, 1, cv2.THRESH_BINARY_INV)[1]


def _around(blobs: list[_Blob]) -> _Blob:
    lefts, tops, rights, bottoms = zip(*blobs, strict=True)
    return _Blob(min(lefts), min(tops), max(rights), max(bottoms))


def _rows(view: Grey, top: float, height: float) -> Grey:
    step = height / ROWS
    move = np.array([[1, 0, 0], [0, step, top + (step - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(view, move, (view.shape[1], ROWS), flags=flags, borderMode=cv2.BORDER_REPLICATE)
