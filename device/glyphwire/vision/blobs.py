"""Connected blobs of ink, boxed along the direction that the print runs."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from glyphwire.arrays import Floats, Mask
from glyphwire.vision.binarize import busy_parts

# A blob lower than this is a point, a dash or a speck.
LEAST_LETTER_HEIGHT = 5
# A full page has about 5,000 blobs. Past one blob in this many pixels, the rest are noise or halftone.
_PIXELS_PER_BLOB = 150
_ANGLES = np.radians(np.arange(-20, 20.1, 1))
_FINE_ANGLES = np.radians(np.arange(-0.75, 0.76, 0.25))
_MOST_VOTERS = 300


@dataclass(frozen=True)
class Blobs:
    """Boxes in page coordinates: the frame turned about its origin until rows are level."""

    angle: float  # of the rows in the frame, in radians, clockwise
    left: Floats
    top: Floats
    right: Floats
    bottom: Floats


def find_blobs(ink: Mask) -> Blobs:
    outlines = [
        outline
        for left, top, right, bottom in busy_parts(ink, 16)
        for outline in cv2.findContours(
            ink[top:bottom, left:right], cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top)
        )[0]
    ]
    if not outlines:
        return Blobs(0, *np.zeros((4, 0), np.float32))
    sizes = np.fromiter(map(len, outlines), np.intp, len(outlines))
    starts = sizes.cumsum() - sizes
    x, y = np.concatenate(outlines).reshape(-1, 2).T.astype(np.float32, order="C")
    # A hole's outline runs the other way round, which gives its area the other sign.
    following = np.arange(1, len(x) + 1)
    following[starts + sizes - 1] = starts
    kept = np.flatnonzero(np.add.reduceat((x + x[following]) * (y[following] - y), starts) <= 0)
    most = 1000 + ink.size // _PIXELS_PER_BLOB
    if len(kept) > most:
        kept = kept[np.argpartition(sizes[kept], -most)[-most:]]

    def boxes(across: Floats, down: Floats) -> list[Floats]:
        lows = [np.minimum.reduceat(each, starts)[kept] - 0.5 for each in (across, down)]
        return lows + [np.maximum.reduceat(each, starts)[kept] + 0.5 for each in (across, down)]

    upright = boxes(x, y)
    angle = _skew(*upright)
    cos, sin = math.cos(angle), math.sin(angle)
    return Blobs(angle, *(boxes(x * cos + y * sin, y * cos - x * sin) if angle else upright))


def _skew(left: Floats, top: Floats, right: Floats, bottom: Floats) -> float:
    """The angle at which the tops and the feet of letters line up best."""
    height, width = bottom - top, right - left
    letters = np.flatnonzero((height > LEAST_LETTER_HEIGHT) & (width < 3 * height) & (height < 8 * width))
    if len(letters) < 2:
        return 0
    # Large blobs outvote specks. Outlines come row by row, so a run of them covers whole rows.
    typical = math.sqrt(float(np.median(height[letters]) * np.mean(height[letters])))
    letters = letters[height[letters] > 0.55 * typical]
    letters = letters[max(0, len(letters) - _MOST_VOTERS) // 2 :][:_MOST_VOTERS]
    unit = max(1.5, typical / 7)
    middle, edges = (left + right)[letters] / (2 * unit), np.stack([top[letters], bottom[letters]]) / unit

    def best(angles: Floats) -> float:
        levels = edges - np.tan(angles).astype(np.float32)[:, None, None] * (middle - middle.mean())
        bins = (2 * (levels - levels.min())).astype(np.intp)
        span = int(bins.max()) + 3
        bins += span * np.arange(2 * len(angles)).reshape(-1, 2, 1)
        counts = np.bincount(bins.ravel(), minlength=2 * span * len(angles)).reshape(len(angles), -1)
        pooled = counts[:, 2:] + 2 * counts[:, 1:-1] + counts[:, :-2]
        # Where the evidence is thin, as with two digits, level wins.
        return float(angles[np.argmax((pooled * pooled).sum(axis=1) * (1 - 0.3 * np.abs(angles)))])

    angle = best(best(_ANGLES) + _FINE_ANGLES)
    return angle if abs(angle) > 1e-3 else 0
