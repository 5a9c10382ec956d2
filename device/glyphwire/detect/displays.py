"""Frames the digits of a seven-segment display."""

import cv2
import numpy as np

from glyphwire.geometry import MARGIN_ABOVE, Grey, Quad

# In heights. A 1 or a minus sign is slim and stands far from the next digit, so the model is shown its place.
BEFORE, AFTER = 1.4, 0.6
WIDER = 1.8  # a display is drawn this much wider, since its point may be one thirtieth of a digit high
_SLACK = 0.2


def framed_display(frame: Grey, digits: Quad) -> Quad:
    half, unit = digits.width / 2, digits.height
    return digits.part(-half - BEFORE * unit, half + AFTER * unit, 1 + 2 * MARGIN_ABOVE)


def behind_glass(crop: Grey) -> Grey:
    """A crop of its true shape, as the model takes it."""
    return without_housing(cv2.resize(crop, None, fx=WIDER, fy=1))


def without_housing(crop: Grey) -> Grey:
    """Limits the levels to those among the digits. Bright housing would leave dim segments no contrast."""
    (height, width), rim = crop.shape, len(crop) // 6
    start = min(round(BEFORE * height), 9 * width // 20)
    glass = crop[rim : height - rim, start : width - round(start * AFTER / BEFORE)]
    if not glass.size:
        return crop
    levels = np.sort(glass, axis=None, kind="stable")
    darkest, lightest = int(levels[0]), int(levels[len(levels) * 49 // 50])
    slack = round(_SLACK * (lightest - darkest))
    return np.clip(crop, max(0, darkest - slack), min(255, lightest + slack))
