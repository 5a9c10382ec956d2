"""Grey print as levels of ink: paper 0, full ink 255, whichever of them is darker."""

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask

# Contrast is stretched from no less than this many grey levels, so bare paper stays bare.
MIN_CONTRAST = 24


def is_light_on_dark(crop: Grey, levels: tuple[float, float] | None = None) -> bool:
    """`levels` are the crop's darkest and lightest, if the caller has them."""
    mean = cv2.mean(crop)[0]
    if 2 * mean > sum(levels or cv2.minMaxLoc(crop)[:2]):
        return False
    # Heavy dark print is mostly dark too, but its top and bottom rows are lighter than the rest.
    return cv2.mean(crop[:: max(1, len(crop) - 1)])[0] < mean


def ink_of(crop: Grey) -> Mask:
    """For a crop of one line or one character. Uneven light and the grain of the paper are taken out."""
    dark_on_light = cv2.bitwise_not(crop) if is_light_on_dark(crop) else crop
    ink = cv2.morphologyEx(dark_on_light, cv2.MORPH_BLACKHAT, np.ones((len(crop) | 1,) * 2, np.uint8))
    grain = int(np.searchsorted(np.bincount(ink[::2, ::2].ravel().astype(np.intp)).cumsum(), ink[::2, ::2].size // 3))
    gain = 255 / max(int(ink.max()) - grain, MIN_CONTRAST)
    return cv2.addWeighted(ink, gain, ink, 0, -gain * grain)


def within_levels(crop: Grey, before: float, after: float) -> Grey:
    """Limits the levels to those among the print, which has this many heights before it and after it.

    Bright housing would leave dim print no contrast.
    """
    (height, width), rim = crop.shape, len(crop) // 6
    start = min(round(before * height), 9 * width // 20)
    middle = crop[rim : height - rim, start : width - round(start * after / before)]
    if not middle.size:
        return crop
    levels = np.sort(middle, axis=None, kind="stable")
    darkest, lightest = int(levels[0]), int(levels[len(levels) * 49 // 50])
    slack = (lightest - darkest) // 5
    return np.clip(crop, max(0, darkest - slack), min(255, lightest + slack))
