"""The seven segments of a digit, and the joined-up digits of an electronic shelf label."""

from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Mask
from glyphwire.recognize.alphabet import UNKNOWN

# Segments a to f run clockwise from the top, and g is the middle. Makers differ on 6, 7 and 9.
LIT = {
    "0": ["abcdef"],
    "1": ["bc"],
    "2": ["abged"],
    "3": ["abgcd"],
    "4": ["fgbc"],
    "5": ["afgcd"],
    "8": ["abcdefg"],
    "6": ["afgecd"] * 4 + ["fgecd"],
    "7": ["abc", "abc", "fabc"],
    "9": ["abfgcd"] * 4 + ["abfgc"],
    "-": ["g"],
    " ": [""],
    UNKNOWN: ["afged", "afge", "fed", "fegbc", "abfge", "eg", "afed", "abcefg", "bcdeg", "cdeg", "fedcb"],
}
ENDS = {
    "a": (0, 0, 1, 0),
    "b": (1, 0, 1, 1),
    "c": (1, 1, 1, 2),
    "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2),
    "f": (0, 0, 0, 1),
    "g": (0, 1, 1, 1),
}


def rounded_digit(digit: str, width: float, height: float, stroke: float, rounding: float, rng: Random) -> Mask:
    """Its segments meet, and `rounding` is the share of its width that a corner takes."""
    ink, fine = np.zeros((4 * round(height), 4 * round(width)), np.uint8), 4 * stroke
    across, down = ink.shape[1] - fine, (len(ink) - fine) / 2
    lit = [ENDS[each] for each in rng.choice(LIT[digit])]
    corners: dict[tuple[int, int], list[np.ndarray]] = {}
    for x0, y0, x1, y1 in lit:
        start, end = (np.array([x * across, y * down]) + fine / 2 for x, y in ((x0, y0), (x1, y1)))
        inset = rounding * across * (end - start) / np.abs(end - start).sum()
        corners.setdefault((x0, y0), []).append(start + inset)
        corners.setdefault((x1, y1), []).append(end - inset)
        cv2.polylines(ink, [np.array([start + inset, end - inset], np.int32)], False, 255, round(fine))
    for (x, y), ends in corners.items():
        joint = ends if len(ends) > 1 else [*ends, np.array([x * across, y * down]) + fine / 2]
        cv2.polylines(ink, [np.array(joint, np.int32)], True, 255, round(fine))
    return cv2.resize(ink, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
