"""Turns pixels of any depth, with or without transparency, into 8-bit grey."""

import cv2
import numpy as np

from glyphwire.geometry import Grey

# Levels by which a pixel must stand out to be part of a stroke, and how many such a window holds of two
# characters at the smallest size (20 or more); the corners of large print give fewer.
_FAINTEST_STROKE, _WINDOW, _CROWD = 14, (6, 6), 15
_BAND_ROWS = 256


def from_deep(pixels: np.ndarray) -> Grey:
    """Deep files rarely fill their range (a 10-bit sensor in 16 bits), so they are scaled by what is there."""
    deep = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
    # The median passes over hot pixels. It passes over thin strokes too, so room is left beyond it.
    # Its rim is left out, where it counts the edge's pixels several times.
    usual = cv2.medianBlur(deep, 5)
    low, high = cv2.minMaxLoc(usual[2:-2, 2:-2] if min(usual.shape) > 4 else usual)[:2]
    darkest, lightest = cv2.minMaxLoc(deep)[:2]
    black = min(0, max(darkest, 1.5 * low))
    span = min(lightest - black, 1.5 * (high - black)) or lightest - black or 1
    np.clip(deep, black, black + span, out=deep)
    return cv2.convertScaleAbs(deep, alpha=255 / span, beta=-255 * black / span)


def from_rgba(rgba: np.ndarray) -> Grey:
    """Lays a transparent picture on white. If all that shows of it is light, that is its ink."""
    grey, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY), cv2.extractChannel(rgba, 3)
    is_light = cv2.minMaxLoc(grey, alpha)[0] > 160 and alpha.min() < 128
    return cv2.bitwise_not(cv2.multiply(grey if is_light else cv2.bitwise_not(grey), alpha, scale=1 / 255))


def has_fine_detail(grey: Grey) -> bool:
    """Whether strokes or gaps under three pixels wide crowd together anywhere, as those of small print do."""
    square = np.ones((3, 3), np.uint8)
    for top in range(0, len(grey), _BAND_ROWS):
        band = grey[top : top + _BAND_ROWS + 2 * _WINDOW[1]]
        closed, opened = (cv2.morphologyEx(band, each, square) for each in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
        thin = cv2.subtract(closed, opened)
        crowd = cv2.boxFilter((thin >= _FAINTEST_STROKE).view(np.uint8), -1, _WINDOW, normalize=False)
        if crowd.max() >= _CROWD:
            return True
    return False
