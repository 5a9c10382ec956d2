"""The outlines of the blobs in a mask of ink, from which their boxes follow for print in any direction."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import cv2
import numpy as np

from glyphwire.arrays import Floats, Ints, Mask
from glyphwire.vision.binarize import busy_parts
from glyphwire.vision.strips import Strip, holding

# A full page has about 5,000 blobs. Past one blob in this many pixels, the rest are noise or halftone.
_PIXELS_PER_BLOB = 90
_AT_ONCE = 32
_Place = TypeVar("_Place", float, Floats)


@dataclass(frozen=True)
class Outlines:
    x: Floats  # the corners of all outlines, end to end
    y: Floats
    sizes: Ints  # how many corners each outline has
    pixel: float = 1  # the size of the mask's pixels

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
        return Outlines(self.x[corners], self.y[corners], self.sizes[wanted], self.pixel)

    def enlarged(self, times: float) -> "Outlines":
        if times == 1:
            return self
        return Outlines((self.x + 0.5) * times - 0.5, (self.y + 0.5) * times - 0.5, self.sizes, self.pixel * times)

    def outside(self, strips: list[Strip]) -> "Outlines":
        """Without the blobs that lie within one of the strips."""
        if not (strips and len(self)):
            return self
        middles = (self.upright[:2] + self.upright[2:]) / 2
        sides = self.upright[2:] - self.upright[:2]
        within = np.zeros(len(self), bool)
        for start in range(0, len(strips), _AT_ONCE):
            some = strips[start : start + _AT_ONCE]
            fits = sides.min(axis=0) < np.array([[each.height] for each in some], np.float32)
            within |= (holding(some, *middles) & fits).any(axis=0)
        return self.only(~within)

    @cached_property
    def _starts(self) -> Ints:
        return self.sizes.cumsum() - self.sizes

    def _extents(self, across: Floats, down: Floats) -> Floats:
        lows = [np.minimum.reduceat(each, self._starts) - self.pixel / 2 for each in (across, down)]
        return np.array(lows + [np.maximum.reduceat(each, self._starts) + self.pixel / 2 for each in (across, down)])


def turned_back(x: _Place, y: _Place, angle: float) -> tuple[_Place, _Place]:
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
