"""Frames the digits of a seven-segment display."""

import numpy as np

from glyphwire.geometry import MARGIN_ABOVE, Grey, Quad

# In heights. A 1 or a minus sign is slim and stands far from the next digit, so the model is shown its place.
BEFORE, AFTER = 0.9, 0.4


def framed_display(frame: Grey, digits: Quad) -> Quad:
    half, unit = digits.width / 2, digits.height
    return digits.part(-half - BEFORE * unit, half + AFTER * unit, 1 + 2 * MARGIN_ABOVE)


def without_housing(crop: Grey) -> Grey:
    """Limits the levels to those of the glass. A sliver of bright housing would leave dim segments no contrast."""
    rim = len(crop) // 5
    glass = crop[rim : len(crop) - rim, rim : crop.shape[1] - rim]
    if not glass.size:
        return crop
    levels = np.sort(glass, axis=None, kind="stable")
    return np.clip(crop, levels[0], levels[len(levels) * 49 // 50])
