"""The outlines of the blobs in a mask of ink, from which their boxes follow for print in any direction."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from glyphwire.arrays import Floats, Ints, Mask
from glyphwire.vision.binarize import busy_parts
from glyphwire.vision.strips import Strip

# A full page has about 5,000 blobs. Past one blob in this many pixels, the rest are noise or halftone.
_PIXELS_PER_BLOB = 90
_COARSE = 4


@dataclass(frozen=True)
class Outlines:
    x: Floats  # the corners of all outlines, end to end
    y: Floats
    sizes: Ints  # how many corners each outline has

    def __len__(self) -> int:
        return len(self.sizes)

    def boxes(self, angle: float) -> Floats:
        """Left, top, right and bottom of each blob, in the frame turned back by `angle` about its origin."""
        return self._extents(*turned_back(self.x, self.y, angle)) if angle else self.upright

    @cached_property
    def upright(self) -> Floats:
        return self._extents(self.x, self.y)

    def only(self, wanted: np.ndarray) -> "Outlines":
        corners = wanted.repeat(self.sizes)
        return Outlines(self.x[corners], self.y[corners], self.sizes[wanted])

    def outside(self, strips: list[Strip], shape: tuple[int, ...]) -> "Outlines":
        """Without the blobs that lie within one of the strips."""
        if not (strips and len(self)):
            return self
        taken = np.zeros([side // _COARSE + 1 for side in shape], np.uint8)
        for strip in strips:
            cv2.fillConvexPoly(taken, (np.array(strip.corners()) / _COARSE).astype(np.int32), 1)
        corners = taken[(self.y / _COARSE).astype(np.intp), (self.x / _COARSE).astype(np.intp)]
        return self.only(2 * np.add.reduceat(corners, self._starts, dtype=np.intp) < self.sizes)

    @cached_property
    def _starts(self) -> Ints:
        return self.sizes.cumsum() - self.sizes

    def _extents(self, across: Floats, down: Floats) -> Floats:
        lows = [np.minimum.reduceat(each, self._starts) - 0.5 for each in (across, down)]
        return np.stack(lows + [np.maximum.reduceat(each, self._starts) + 0.5 for each in (across, down)])


def turned_back(x: Floats, y: Floats, angle: float) -> tuple[Floats, Floats]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos + y * sin, y * cos - x * sin


def find_outlines(ink: Mask) -> Outlines:
    found = [
        outline
        for left, top, right, bottom in busy_parts(ink, 16)
        for outline in cv2.findContours(
            ink[top:bottom, left:right], cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top)
        )[0]
    ]
    if not found:
        return Outlines(np.zeros(0, np.float32), np.zeros(0, np.float32), np.zeros(0, np.intp))
    sizes = np.fromiter(map(len, found), np.intp, len(found))
    starts = sizes.cumsum() - sizes
    x, y = np.concatenate(found).reshape(-1, 2).T.astype(np.float32, order="C")
    # A hole's outline runs the other way round, which gives its area the other sign.
    following = np.arange(1, len(x) + 1)
    following[starts + sizes - 1] = starts
    kept = np.add.reduceat((x + x[following]) * (y[following] - y), starts) <= 0
    most = 1000 + ink.size // _PIXELS_PER_BLOB
    if len(kept) > most:
        kept[np.argpartition(sizes * kept, -most)[:-most]] = False
    return Outlines(x, y, sizes).only(kept)
