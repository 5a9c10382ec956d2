"""Frames a found line for its model: ink settles where it ends, and margins go round it."""

import re

import cv2
import numpy as np

from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.sampling import sample
from glyphwire.geometry import MARGIN_ABOVE, Grey, Quad

MARGIN_BESIDE = 0.3
# The ink is viewed with the print this many pixels high, with this many rows more above it and below.
_UNIT, _ABOVE = 12, 3
_BEFORE, _AFTER = 44, 26  # columns
# Each column of the view is one letter: paper, a dash, other ink, or a wall that runs from top to bottom.
# Its rows are weighted so that one sum tells which: the top and bottom ones, those of a dash, and the rest.
_ROW_WEIGHTS = np.array([64, 0, 0, *[7] * 4, *[1] * 6, 7, 7, 0, 0, 128], np.uint8)
_LETTERS = bytes(ord("W" if n >= 192 else "i" if n % 64 > 6 else "-" if n % 64 else ".") for n in range(256))
# From a line's end outwards. Ink carries the line on if it stops within the view; a minus sign may stand far off.
_GOES_ON = re.compile(rb"[-i]*(?:\.{1,7}[-i]+)*(?=\.{8}|\.+W)")
_TO_A_WALL = re.compile(rb"[-i]?\.*(?=WW)")
_MINUS = re.compile(rb"\.+-{3,16}(?=\.{4})")


def framed(frame: Grey, quad: Quad) -> Quad:
    unit = quad.height / _UNIT
    own = max(2, round(quad.width / unit))
    around = quad.part(-quad.width / 2 - _BEFORE * unit, quad.width / 2 + _AFTER * unit, 1 + 2 * _ABOVE / _UNIT)
    columns = _columns(sample(frame, around, _BEFORE + own + _AFTER, _UNIT + 2 * _ABOVE))
    before, after = columns[_BEFORE::-1], columns[-_AFTER - 1 :]
    back, forth = (quad.width / 2 + each * unit for each in (_reach(before, True), _reach(after, False)))
    return quad.part(-back, forth, 1 + 2 * MARGIN_ABOVE)


def _reach(columns: bytes, is_start: bool) -> float:
    """How many columns past one end of a line its frame goes. The margin stops short of a label's edge."""
    ink = found.end() if (found := _GOES_ON.match(columns[:_AFTER])) else 0
    if is_start and (minus := _MINUS.match(columns, ink)):
        ink = minus.end()
    wall = found.end() if (found := _TO_A_WALL.match(columns, ink)) else len(columns)
    return max(0, ink - 1) + min(MARGIN_BESIDE * _UNIT, max(1.5, wall - ink - 0.5))


def _columns(view: Grey) -> bytes:
    own = view[:, _BEFORE:-_AFTER]
    darkest, lightest, _, _ = cv2.minMaxLoc(own[_ABOVE:-_ABOVE])
    contrast = lightest - darkest
    # A housing that is much brighter than the paper is no paper either.
    if is_light_on_dark(own, (darkest, lightest)):
        paper = cv2.inRange(view, darkest - max(30, contrast / 2), darkest + 0.4 * contrast)
    else:
        paper = cv2.inRange(view, lightest - 0.4 * contrast, lightest + max(30, contrast / 2))
    return bytes(_ROW_WEIGHTS.dot(paper + 1).tobytes()).translate(_LETTERS)
