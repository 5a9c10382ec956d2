"""Grey print as levels of ink: paper 0, full ink 255, whichever of them is darker."""

import cv2
import numpy as np

from glyphwire.arrays import Grey, Mask

# Contrast is stretched from no less than this many grey levels, so bare paper stays bare.
MIN_CONTRAST = 24
_MOST_LETTERS = 100


def is_light_on_dark(crop: Grey, levels: tuple[float, float] | None = None) -> bool:
    """`levels` are the crop's darkest and lightest, if the caller has them."""
    mean = cv2.mean(crop)[0]
    if 2 * mean > sum(levels or cv2.minMaxLoc(crop)[:2]):
        return False
    # Heavy dark print is mostly dark too, but its top and bottom rows are lighter than the rest.
    return cv2.mean(crop[:: max(1, len(crop) - 1)])[0] < mean


def has_light_letters(crop: Grey, darkest: float, lightest: float) -> bool:
    """Whether a mostly dark crop holds light shapes of one size side by side, as a band with print on it does."""
    middle = (darkest + lightest) / 2
    if cv2.mean(crop)[0] > middle:
        return False
    light = cv2.threshold(crop, middle, 255, cv2.THRESH_BINARY)[1]
    boxes = map(cv2.boundingRect, cv2.findContours(light, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])
    letters = [(left, top + tall, tall) for left, top, wide, tall in boxes if tall > max(5, len(crop) / 12, wide / 3)]
    if len(letters) < 3:
        return False
    left, foot, height = np.array(letters[:_MOST_LETTERS]).T
    apart = np.abs([each[:, None] - each for each in (left / 3, foot / 0.3, height / 0.35)]).max(axis=0)
    return bool(((apart < height).sum(axis=0) > 2).any())


def ink_of(crop: Grey) -> Mask:
    """For a crop of one line or one character. Uneven light and the grain of the paper are taken out."""
    dark_on_light = cv2.bitwise_not(crop) if is_light_on_dark(crop) else crop
    ink = cv2.morphologyEx(dark_on_light, cv2.MORPH_BLACKHAT, np.ones((len(crop) | 1,) * 2, np.uint8))
    grain = int(np.searchsorted(np.bincount(ink[::2, ::2].ravel()).cumsum(), ink[::2, ::2].size // 3))
    gain = 255 / max(int(ink.max()) - grain, MIN_CONTRAST)
    return cv2.addWeighted(ink, gain, ink, 0, -gain * grain)
