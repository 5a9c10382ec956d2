"""Finds boxes that may hold a character in a cluttered scene, from edges alone."""

import math

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask

# The published method enlarges its photos three times, takes Canny's edges at 0.62 of the strongest and keeps
# areas of 500 to 5,000 pixels. Here the areas are shares of the frame, and only a small frame is enlarged.
_WORKING_PIXELS = 900_000
_MOST_ENLARGEMENT = 3
_STRONG_EDGE, _WEAK_EDGE = 0.4, 0.2
_LEAST_AREA, _MOST_AREA = 1 / 9000, 1 / 10
_MOST_BOXES = 300
_PREWITT = np.array([[-1, 0, 1]] * 3, np.float32)


def find_edge_boxes(frame: Grey, operator: str) -> list[tuple[int, int, int, int]]:
    """Left, top, right and bottom of each, the largest first. `operator` is canny, sobel or prewitt."""
    scale = min(_MOST_ENLARGEMENT, math.sqrt(_WORKING_PIXELS / frame.size))
    size = [max(3, round(side * scale)) for side in frame.shape[::-1]]
    working = cv2.GaussianBlur(
        cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC), (3, 3), 0
    )
    outlines = cv2.dilate(_edges(working, operator), np.ones((2, 2), np.uint8))
    boxes = [
        (
            width * height,
            (int(left / scale), int(top / scale), math.ceil((left + width) / scale), math.ceil((top + height) / scale)),
        )
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(outlines)[2][1:].tolist()
        if _LEAST_AREA < width * height / working.size < _MOST_AREA and width < 2 * height
    ]
    return [box for _, box in sorted(boxes, reverse=True)[:_MOST_BOXES]]


def _edges(frame: Grey, operator: str) -> Mask:
    if operator == "prewitt":
        x, y = (cv2.filter2D(frame, cv2.CV_16S, kernel) for kernel in (_PREWITT, _PREWITT.T))
    else:
        x, y = cv2.spatialGradient(frame)
    strength = np.abs(x) + np.abs(y)
    strongest = max(120, int(strength.max()))
    if operator == "canny":
        return cv2.Canny(x, y, _WEAK_EDGE * strongest, _STRONG_EDGE * strongest)
    return np.asarray(strength > _STRONG_EDGE * strongest).view(np.uint8)
