"""Frames the digits of a seven-segment display."""

from glyphwire.detect.ink import within_levels
from glyphwire.geometry import MARGIN_ABOVE, Grey, Quad

# In heights. A 1 or a minus sign is slim and stands far from the next digit, so the model is shown its place.
BEFORE, AFTER = 1.4, 0.6


def framed_display(frame: Grey, digits: Quad) -> Quad:
    half, unit = digits.width / 2, digits.height
    return digits.part(-half - BEFORE * unit, half + AFTER * unit, 1 + 2 * MARGIN_ABOVE)


def without_housing(crop: Grey) -> Grey:
    return within_levels(crop, BEFORE, AFTER)
