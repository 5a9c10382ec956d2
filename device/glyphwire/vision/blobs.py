"""Connected blobs of ink, boxed along the direction that the print runs."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from glyphwire.arrays import Floats, Ints, Mask, middle_of
from glyphwire.vision.outlines import Outlines, find_outlines

# A blob lower than this is a point, a dash or a speck.
LEAST_LETTER_HEIGHT = 5
_ALL_ROUND = np.radians(np.arange(0, 180, 2, dtype=np.float32))
_ANGLES = np.radians(np.arange(-20, 20.1, 1))
_FINE_ANGLES = np.radians(np.arange(-0.75, 0.76, 0.25))
_MOST_VOTERS, _MOST_CORNERS = 300, 900


@dataclass(frozen=True)
class Blobs:
    """Boxes in page coordinates: the frame turned about its origin until rows are level."""

    angle: float  # of the rows in the frame, in radians, clockwise
    left: Floats
    top: Floats
    right: Floats
    bottom: Floats

    def turned_over(self) -> "Blobs":
        return Blobs(self.angle + math.pi, -self.right, -self.bottom, -self.left, -self.top)


def find_blobs(ink: Mask) -> Blobs:
    """For print that is about level."""
    return blobs_along(find_outlines(ink), 0)


def blobs_along(outlines: Outlines, about: float) -> Blobs:
    """For print whose rows run within 20 degrees of the given angle."""
    boxes = outlines.boxes(about)
    skew = _skew(*boxes)
    return Blobs(about + skew, *(outlines.boxes(about + skew) if skew else boxes))


def directions(outlines: Outlines) -> list[float]:
    """Angles, up to a half turn, along which rows may run: those at which the most edges line up.

    Stems and bars line up as well as baselines do, so the angle square to the best is always given too.
    """
    left, top, right, bottom = outlines.upright
    size = np.maximum(right - left, bottom - top)
    letters = size > max(LEAST_LETTER_HEIGHT, 0.5 * _typical(size))
    if not letters.any():
        return []
    typical = middle_of(size[letters])
    letters &= size < 12 * typical
    # Perspective and curves spoil an alignment across the frame, so only one part of it votes.
    distance = np.hypot(left - middle_of(left[letters]), top - middle_of(top[letters]))
    voters = outlines.only(letters & (distance <= np.sort(distance[letters])[:_MOST_VOTERS][-1]))
    step = 1 + len(voters.x) // _MOST_CORNERS
    x, y = ((each[::step] - each.mean()) * np.float32(8 / typical) for each in (voters.x, voters.y))
    counts = _profiles(np.cos(_ALL_ROUND)[:, None] * y - np.sin(_ALL_ROUND)[:, None] * x)
    smooth = cv2.blur(counts.astype(np.float32), (3, 1))
    sharpness = ((smooth - cv2.blur(smooth, (17, 1))) ** 2).sum(axis=1)
    best = float(_ALL_ROUND[sharpness.argmax()])
    sharpness[np.abs(np.sin(2 * (_ALL_ROUND - best))) < 0.6] = 0
    return [best, best - math.pi / 2, float(_ALL_ROUND[sharpness.argmax()])]


def _typical(sizes: Floats) -> float:
    """Between the median and the mean, so that neither specks nor one frame decide it."""
    return math.sqrt(middle_of(sizes) * float(sizes.sum()) / len(sizes))


def _profiles(levels: Floats) -> Ints:
    """A histogram of each row of levels, in bins of 1."""
    bins = (levels - levels.min()).astype(np.intp)
    span = int(bins.max()) + 3
    bins += span * np.arange(len(bins))[:, None]
    return np.bincount(bins.ravel(), minlength=span * len(bins)).reshape(len(bins), span)


def _skew(left: Floats, top: Floats, right: Floats, bottom: Floats) -> float:
    """The angle at which the tops and the feet of letters line up best."""
    height, width = bottom - top, right - left
    letters = np.flatnonzero((height > LEAST_LETTER_HEIGHT) & (width < 3 * height) & (height < 8 * width))
    if len(letters) < 2:
        return 0
    # Large blobs outvote specks. Outlines come row by row, so a run of them covers whole rows.
    typical = _typical(height[letters])
    letters = letters[height[letters] > 0.55 * typical]
    letters = letters[max(0, len(letters) - _MOST_VOTERS) // 2 :][:_MOST_VOTERS]
    unit = max(1.5, typical / 7)
    middle, edges = (left + right)[letters] / unit, np.array([top[letters], bottom[letters]]) * (2 / unit)
    middle -= middle.mean()

    def best(angles: Floats) -> float:
        levels = edges - np.tan(angles).astype(np.float32)[:, None, None] * middle
        counts = _profiles(levels.reshape(2 * len(angles), -1)).reshape(len(angles), -1)
        pooled = counts[:, 2:] + 2 * counts[:, 1:-1] + counts[:, :-2]
        # Where the evidence is thin, as with two digits, level wins.
        return float(angles[(np.einsum("ij,ij->i", pooled, pooled) * (1 - 0.3 * np.abs(angles))).argmax()])

    angle = best(best(_ANGLES) + _FINE_ANGLES)
    return angle if abs(angle) > 1e-3 else 0
