"""The binarizer's first look at a frame: whether it holds any ink, and where."""

import math

import cv2
import numpy as np

from glyphwire.detect.binarize import binarize
from glyphwire.detect.sampling import resized
from glyphwire.geometry import Box, Grey, Mask

_HALVED_ABOVE, _QUARTERED_ABOVE = 200_000, 3_000_000  # pixels
_MOST_OF_IT = 0.7
_AROUND = 24
_BUSY = 8  # grey levels from one row to the next, on average


def ink_of_frame(frame: Grey) -> Mask:
    """Dark ink, at reduced size if the frame is large, and light ink too unless the dark lies all over the frame."""
    small = resized(frame, 0.25 if frame.size > _QUARTERED_ABOVE else 0.5 if frame.size > _HALVED_ABOVE else 1)
    if len(small) > 1 and cv2.mean(cv2.absdiff(small[1:], small[:-1]))[0] > _BUSY:
        return np.full_like(small, 255)  # small print from edge to edge leaves no bare paper to tell it from grain
    dark = binarize(small)
    if math.prod(cv2.boundingRect(dark)[2:]) > _MOST_OF_IT * dark.size:
        return dark
    return cv2.bitwise_or(dark, binarize(cv2.bitwise_not(small)))


def inked_part(frame: Grey, ink: Mask) -> Box | None:
    left, top, width, height = (round(side * len(frame) / len(ink)) for side in cv2.boundingRect(ink))
    if width * height > _MOST_OF_IT * frame.size * 0.95:
        return 0, 0, frame.shape[1], len(frame)
    right, bottom = min(frame.shape[1], left + width + _AROUND), min(len(frame), top + height + _AROUND)
    return (max(0, left - _AROUND), max(0, top - _AROUND), right, bottom) if width else None
