"""The binarizer's first look at a frame: whether it holds any ink, and where."""

import cv2

from glyphwire.detect.binarize import binarize
from glyphwire.detect.sampling import resized
from glyphwire.geometry import Box, Grey, Mask

_HALVED_ABOVE = 500_000  # pixels
_AROUND = 24


def ink_of_frame(frame: Grey) -> Mask:
    """Dark ink and light ink together, at half size if the frame is large."""
    small = resized(frame, 0.5) if frame.size > _HALVED_ABOVE else frame
    return cv2.bitwise_or(binarize(small), binarize(cv2.bitwise_not(small)))


def inked_part(frame: Grey, ink: Mask) -> Box | None:
    left, top, width, height = (round(side * len(frame) / len(ink)) for side in cv2.boundingRect(ink))
    right, bottom = min(frame.shape[1], left + width + _AROUND), min(len(frame), top + height + _AROUND)
    return (max(0, left - _AROUND), max(0, top - _AROUND), right, bottom) if width else None
