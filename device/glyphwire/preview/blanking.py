"""Blanks a frame outside a region. It keeps its size, so that a profile with that region still fits it."""

import cv2
import numpy as np

from glyphwire.detect.sampling import crop_region
from glyphwire.geometry import Grey, Region, middle_of

_SMOOTHING = 61


def blank_outside(frame: Grey, region: Region | None) -> Grey:
    part, left, top = crop_region(frame, region)
    # A flat grey would make a stroke of any dark sliver at the region's edge, so its edges are drawn out and smoothed.
    around = (top, len(frame) - top - len(part)), (left, frame.shape[1] - left - part.shape[1])
    smooth = cv2.medianBlur(np.pad(part, around, "edge"), _SMOOTHING)
    # The binarizer takes the noise from the whole frame, so the blank has as much as the region.
    noise = 1.5 * middle_of(np.abs(part - cv2.blur(part.astype(np.float32), (5, 5))))
    blank = (smooth + np.random.default_rng(0).normal(0, noise, frame.shape)).clip(0, 255).round().astype(np.uint8)
    crop_region(blank, region)[0][:] = part
    return blank
