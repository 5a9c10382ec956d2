"""Joins the drops of dot-matrix print, which stand too far apart to pass for letters."""

import math

import cv2
import numpy as np

from glyphwire.arrays import Mask, middle_of
from glyphwire.vision.outlines import Outlines

_LEAST_DOTS, _MOST_VOTERS = 16, 200
# More than a few rows of dots are a halftone.
_MOST_DOTS = 2500


def with_dots_joined(ink: Mask, outlines: Outlines) -> Mask | None:
    """None unless many of the outlines are round, of one size and evenly spaced."""
    left, top, right, bottom = outlines.upright
    narrow, long = np.minimum(right - left, bottom - top), np.maximum(right - left, bottom - top)
    is_round = long < 1.4 * narrow + 1
    if not _LEAST_DOTS <= is_round.sum() <= _MOST_DOTS:
        return None
    size = middle_of(long[is_round])
    centres = ((left + right) + 1j * (top + bottom))[is_round & (np.abs(long - size) < 1.1 + size / 4)] / 2
    # Small letters are round and evenly spaced too, but hollow.
    if (
        len(centres) < _LEAST_DOTS
        or (ink[centres.imag.round().astype(int), centres.real.round().astype(int)] > 0).mean() < 0.9
    ):
        return None
    voters = centres[:: 1 + len(centres) // _MOST_VOTERS]
    nearest = np.partition(np.abs(voters[:, None] - centres), 1)[:, 1]
    pitch = middle_of(nearest)
    if not 2 < pitch < 3 * size + 2 or np.mean(np.abs(nearest - pitch) < 0.25 * pitch + 0.5) < 0.5:
        return None
    # Enough for diagonal neighbours to touch, and too little to bridge the empty column between characters.
    return cv2.dilate(ink, np.ones((max(2, math.ceil(1.3 * pitch - 0.7 * size)),) * 2, np.uint8))
