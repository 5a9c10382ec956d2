"""Adaptive binarization in integer arithmetic: ink is what is clearly darker than the paper around it."""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

import cv2
import numpy as np

from glyphwire.geometry import Grey, Ints, Mask

# Paper and contrast change slowly, so they are estimated on cells of CELL x CELL pixels.
CELL = 4
# Fractions in 1/256. Ink must be this much darker than its paper...
_LEAST_CONTRAST = 32
# ...and this far on the way to the darkest ink nearby, which keeps blurred strokes apart and faded ones whole.
_SHARE_OF_CONTRAST = 100
_LEAST_LEVELS = 8
_CLEAR_OF_GRAIN = 768
_MEND = np.ones((3, 1), np.uint8)
_LEVELS = np.arange(256)
_NEAR = np.ones((3, 5), np.uint8)
_TOUCHING = np.ones((3, 3), np.uint8)


def binarize(frame: Grey, mend: bool = False) -> Mask:
    """`mend` closes the gaps that a worn print head leaves across strokes."""
    height, width = frame.shape
    ink, whole = np.zeros(frame.shape, np.uint8), frame[: height - height % CELL, : width - width % CELL]
    if not whole.size:
        return ink
    half = cv2.resize(whole, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    means = cv2.resize(half, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    down_a_cell = reduce(cv2.min, (whole[row::CELL] for row in range(CELL)))
    darkest = reduce(cv2.min, cv2.split(down_a_cell.reshape(*means.shape, CELL)))

    # A closing wipes out strokes narrower than its window but keeps the edges of shadows and of the sheet.
    window = min(25, max(13, min(means.shape) // 14)) | 1
    paper = cv2.morphologyEx(means, cv2.MORPH_CLOSE, np.ones((window, window), np.uint8))
    # Beside such an edge, take the darker side, or the edge itself would be drawn as a stroke.
    paper = cv2.erode(paper, _TOUCHING)
    contrast = cv2.subtract(paper, darkest)
    nearby = cv2.dilate(contrast, _NEAR)

    # Print must stand well clear of noise somewhere nearby; its fainter strokes may then come closer to it.
    grain = _grain(contrast)
    clear = np.maximum(_LEVELS * _LEAST_CONTRAST >> 8, _LEAST_LEVELS + (grain * _CLEAR_OF_GRAIN >> 8))
    depth = cv2.LUT(nearby, _table(np.maximum(_LEVELS * _SHARE_OF_CONTRAST >> 8, grain * 3 >> 1)))
    levels = cv2.min(cv2.subtract(paper, depth), cv2.compare(nearby, cv2.LUT(paper, _table(clear)), cv2.CMP_GT))

    # Only the part of the frame that has print is compared at full size.
    levels = cv2.copyMakeBorder(levels, 0, 1, 0, 1, cv2.BORDER_REPLICATE)  # for the pixels past the last whole cell
    for left, top, right, bottom in busy_parts(levels, 4):
        part = np.s_[top * CELL : bottom * CELL, left * CELL : right * CELL]
        wide = cv2.merge([levels[top:bottom, left:right]] * CELL).reshape(bottom - top, -1)
        threshold = wide.repeat(CELL, axis=0)[: len(ink[part]), : ink[part].shape[1]]
        if threshold.size:
            cv2.compare(frame[part], threshold, cv2.CMP_LT, ink[part])
            if mend:
                cv2.morphologyEx(ink[part], cv2.MORPH_CLOSE, _MEND, ink[part])
    return ink


def busy_parts(mask: Mask, least_gap: int) -> Iterator[tuple[int, int, int, int]]:
    """Left, top, right and bottom of each stretch of rows that is not empty. Most of a scan or a counter is."""
    busy = mask.max(axis=1).nonzero()[0]
    gaps, rows = (busy[1:] - busy[:-1] > least_gap).nonzero()[0].tolist(), busy.tolist()
    for before, last in pairwise([-1, *gaps, len(rows) - 1]) if rows else ():
        top, bottom = rows[before + 1], rows[last] + 1
        left, _, width, _ = cv2.boundingRect(mask[top:bottom])
        yield left, top, left + width, bottom


def _grain(contrast: Grey) -> int:
    """The contrast that noise and texture have on their own. Even on a dense page, a third of the cells are bare."""
    some = contrast[::3, ::3].ravel()
    return int(np.searchsorted(np.bincount(some).cumsum(), len(some) // 3))


def _table(levels: Ints) -> Grey:
    return np.minimum(levels, 255).astype(np.uint8)
