"""Finds large ink that no line accounts for. A price that the detector missed must still outrank a small one."""

import cv2
import numpy as np

from glyphwire.detect.centre_lines import Found
from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.rows import joined
from glyphwire.detect.sampling import sample
from glyphwire.geometry import Grey, Quad

# The view has the known line this many pixels high, and reaches this many of its heights sideways, and up and down.
_UNIT, _ACROSS, _DOWN = 10, 14, 8
_TALLER, _MOST_LINES = 1.15, 3


def taller_ink(frame: Grey, line: Quad, known: list[Quad]) -> list[Found]:
    """Rows of shapes like characters, near a framed line and taller than it, that lie in none of the known lines."""
    unit = line.height / _UNIT
    width, height = round(line.width / unit) + 2 * _ACROSS * _UNIT, 2 * _DOWN * _UNIT
    around = Quad(line.x, line.y, width * unit, height * unit, line.angle)
    view = sample(frame, around, width, height)
    own = view[(height - _UNIT) // 2 : (height + _UNIT) // 2, _ACROSS * _UNIT : -_ACROSS * _UNIT]
    if not own.size:
        return []
    if is_light_on_dark(own):
        view[:] = cv2.bitwise_not(view)
    # Larger print on the same paper is at least as dark as this line.
    dark, paper = np.sort(own, axis=None)[[own.size // 20, 3 * own.size // 4]].tolist()
    ink = cv2.threshold(view, (dark + paper) / 2, 1, cv2.THRESH_BINARY_INV)[1]
    ink = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))  # the segments of one digit
    shapes = []
    for left, top, across, down, area in cv2.connectedComponentsWithStats(ink)[2][1:].tolist():
        is_inside = left > 0 and top > 0 and left + across < width and top + down < height
        if is_inside and down > _TALLER * _UNIT and 0.2 < across / down < 1.8 and 0.25 < area / (across * down) < 0.8:
            x, y = around.point((left + (across - width) / 2) * unit, (top + (down - height) / 2) * unit)
            shape = Quad(x, y, across * unit, down * unit, line.angle)
            if not any(_accounts_for(each, shape) for each in known):
                shapes.append(Found(shape))
    return sorted(joined(shapes, gap=0.5), key=lambda row: -row.quad.width * row.quad.height)[:_MOST_LINES]


def _accounts_for(line: Quad, shape: Quad) -> bool:
    """The shape is part of the line, or is the line run together with something, such as the bars over it."""
    is_as_tall = line.height > 0.6 * shape.height
    return (is_as_tall and line.holds(shape)) or ((is_as_tall or line.length > 3) and shape.holds(line))
