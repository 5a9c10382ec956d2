"""Cuts out a short, large line for the model that reads such lines at twice the usual height.

At the usual height, raised cents are six pixels high, and a 0 cannot be told from a 9.
"""

from glyphwire.detect.ink import within_levels
from glyphwire.detect.sampling import straighten
from glyphwire.geometry import Grey, Quad

WIDER = 1.25  # small cents need steps of their own
_RIM = 0.3  # heights at each end


def large_print_crop(frame: Grey, quad: Quad, height: int, wider: float = 1) -> Grey:
    return without_holder(straighten(frame, quad, height, WIDER * wider))


def without_holder(crop: Grey) -> Grey:
    return within_levels(crop, _RIM, _RIM)
