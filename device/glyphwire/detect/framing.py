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
_COLUMNS = np.frombuffer(b".-iiiiWW", np.uint8)
# From a line's end outwards. Ink carries the line on if it stops within the view; a minus sign may stand far off.
_GOES_ON = re.compile(rb"[-i]*(?:\.{1,7}[-i]+)*(?=\.{8}|\.+W)")
_MINUS = re.compile(rb"\.+-{3,16}(?=\.{4})")


def framed(frame: Grey, quad: Quad) -> Quad:
    unit = quad.height / _UNIT
    own = max(2, round(quad.width / unit))
    around = quad.part(-quad.width / 2 - _BEFORE * unit, quad.width / 2 + _AFTER * unit, 1 + 2 * _ABOVE / _UNIT)
    columns = _columns(sample(frame, around, _BEFORE + own + _AFTER, _UNIT + 2 * _ABOVE))
    before, after = columns[_BEFORE::-1], columns[-_AFTER - 1 :]
    start, end = (found.end() if (found := _GOES_ON.match(side[:_AFTER])) else 0 for side in (before, after))
    if minus := _MINUS.match(before, start):
        start = minus.end()
    back, forth = (quad.width / 2 + max(0, each - 1) * unit + MARGIN_BESIDE * quad.height for each in (start, end))
    return quad.part(-back, forth, 1 + 2 * MARGIN_ABOVE)


def _columns(view: Grey) -> bytes:
    own = view[:, _BEFORE:-_AFTER]
    darkest, lightest, _, _ = cv2.minMaxLoc(own[_ABOVE:-_ABOVE])
    if is_light_on_dark(own):
        ink = cv2.threshold(view, 0.6 * darkest + 0.4 * lightest, 1, cv2.THRESH_BINARY)[1]
    else:
        ink = cv2.threshold(view, 0.4 * darkest + 0.6 * lightest, 1, cv2.THRESH_BINARY_INV)[1]
    _, upper, middle, lower, _ = np.maximum.reduceat(ink, [0, _ABOVE, _ABOVE + 4, _ABOVE + 10, _ABOVE + _UNIT])
    return bytes(_COLUMNS[middle + 2 * (upper | lower) + 4 * (ink[0] & ink[-1])].tobytes())
