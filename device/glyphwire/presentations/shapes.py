"""The separate things in a frame. Print belongs together unless bare counter shows all round between."""

import cv2
import numpy as np

from glyphwire.geometry import Box
from glyphwire.presentations.ground import Ground
from glyphwire.presentations.marks import Mark

# In heights of the print: how far its sheet is taken to reach at least, and where no edge of it can be seen.
_MARGIN, _UNSEEN_MARGIN = 0.6, 6
_SPECK = np.ones((2, 2), np.uint8)


class Shapes:
    """Each has a number from 1. Boxes are in frame pixels."""

    def __init__(self, ground: Ground, marks: list[Mark]) -> None:
        self.ground, scale = ground, ground.scale
        mask = cv2.dilate(cv2.erode(ground.covered, _SPECK, anchor=(0, 0)), _SPECK, anchor=(1, 1))
        # The counter's own grain can read as a character or two, which must not tie items together.
        self.edgeless = {mark for mark in marks if len(mark.text) + mark.is_sure > 2 and not ground.sets_off(mark.box)}
        last = None
        for mark in marks:
            margin = _UNSEEN_MARGIN if mark in self.edgeless else _MARGIN
            # The stroke's round ends make up for this.
            half = mark.half_length * max(0, 1 - mark.height / 2 / abs(mark.half_length))
            start, end = (self._pixel(mark.at + side * half) for side in (-1, 1))
            cv2.line(mask, start, end, 255, min(999, max(2, round((1 + 2 * margin) * mark.height / scale))))
            if mark in self.edgeless:  # nothing shows that they are apart
                cv2.line(mask, start, last or start, 255, 2)
                last = start
        _, self._numbers = cv2.connectedComponents(mask, ltype=cv2.CV_16U)
        self._measured: dict[int, tuple[Box, int]] = {}

    def under(self, point: complex) -> int:
        x, y = self._pixel(point)
        return int(self._numbers[y, x])

    def largest_in(self, box: Box, but: set[int]) -> int:
        """The shape that fills most of the box, or 0."""
        counts = np.bincount(self._numbers[self.ground.part(box)].ravel()).tolist()
        return max(
            [(count, each) for each, count in enumerate(counts) if count and each and each not in but], default=(0, 0)
        )[1]

    def box(self, shape: int) -> Box:
        return self._measure(shape)[0]

    def area(self, shape: int) -> int:
        return self._measure(shape)[1]

    def sides_reached(self, shape: int) -> set[int]:
        """The sides of the frame that it runs out of, numbered as in a box."""
        (left, top, right, bottom), scale = self.box(shape), self.ground.scale
        height, width = self._numbers.shape
        gaps = left, top, width * scale - right, height * scale - bottom
        return {side for side, gap in enumerate(gaps) if gap < scale / 2}

    def _measure(self, shape: int) -> tuple[Box, int]:
        if shape not in self._measured:
            mask, scale = (self._numbers == shape).view(np.uint8), self.ground.scale
            left, top, width, height = (round(each * scale) for each in cv2.boundingRect(mask))
            self._measured[shape] = (left, top, left + width, top + height), round(cv2.countNonZero(mask) * scale**2)
        return self._measured[shape]

    def _pixel(self, point: complex) -> tuple[int, int]:
        (height, width), scale = self.ground.covered.shape, self.ground.scale
        return min(max(0, int(point.real / scale)), width - 1), min(max(0, int(point.imag / scale)), height - 1)
