"""Turns the loose outlines of labelled print into tight quads, as the detector is taught to give them."""

from dataclasses import replace

import cv2
import numpy as np

from glyphwire.detect.ink import ink_of
from glyphwire.detect.sampling import sample
from glyphwire.geometry import Grey, Quad

_ROWS = 40


def tightened(page: Grey, quad: Quad) -> Quad:
    """Shrunk to the ink that runs through its middle. Where the ink is unclear, it shrinks by a usual margin."""
    columns = max(8, round(quad.width * _ROWS / quad.height))
    ink = cv2.threshold(ink_of(sample(page, quad, columns, _ROWS)), 0, 1, cv2.THRESH_OTSU)[1]
    counts = ink.sum(axis=1)
    is_bare = counts < max(1, 0.12 * counts[_ROWS // 4 : -_ROWS // 4].mean())
    above, below = np.flatnonzero(is_bare[: _ROWS * 2 // 5]), np.flatnonzero(is_bare[_ROWS * 3 // 5 :])
    top, bottom = int(above[-1]) + 1 if len(above) else 2, int(below[0]) + _ROWS * 3 // 5 if len(below) else _ROWS - 2
    inked = np.flatnonzero(ink[top:bottom].any(axis=0))
    if bottom - top < 0.4 * _ROWS or not len(inked):
        return replace(quad, height=0.8 * quad.height)
    left, right = min(int(inked[0]), _ROWS // 2), max(int(inked[-1]) + 1, columns - _ROWS // 2)
    unit = quad.height / _ROWS
    x, y = quad.point((left + right - columns) * unit / 2, (top + bottom - _ROWS) * unit / 2)
    return Quad(x, y, max(right - left, 4) * unit, (bottom - top) * unit, quad.angle)
