"""Turns a grey crop into what a line model takes. Training calls this too."""

import cv2
import numpy as np

from glyphwire.detect.ink import MIN_CONTRAST, is_light_on_dark
from glyphwire.geometry import Grey, Int8

# A line model gives one column of scores for this many columns of pixels.
PIXELS_PER_STEP = 4


def natural_width(crop: Grey, height: int) -> int:
    """The width that keeps the crop's shape at `height`, in whole steps."""
    steps = round(crop.shape[1] * height / (crop.shape[0] * PIXELS_PER_STEP))
    return max(2, steps) * PIXELS_PER_STEP


def line_input(crop: Grey, width: int, height: int) -> Int8:
    """A (height, width) array with paper at -128 and full ink at 127, whichever of them is darker."""
    # Halving averages exactly and fast; linear sampling alone would skip thin strokes of large print.
    while crop.shape[0] >= 2 * height and crop.shape[1] >= 2:
        crop = cv2.resize(crop, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    line = crop if crop.shape == (height, width) else cv2.resize(crop, (width, height), interpolation=cv2.INTER_LINEAR)
    darkest, lightest, _, _ = cv2.minMaxLoc(line)
    gain = 255 / max(lightest - darkest, MIN_CONTRAST)
    slope, paper = (gain, darkest) if is_light_on_dark(line, (darkest, lightest)) else (-gain, lightest)
    return np.asarray(cv2.addWeighted(line, slope, line, 0, -slope * paper - 128, dtype=cv2.CV_8S))
