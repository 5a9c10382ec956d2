"""From the detector's maps to quads: each stretch of centre line is one row or column of print."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from glyphwire.detect.maps import CENTRES, END_INSET, SHAPE_GAIN, SHAPES, USUAL_HEIGHT
from glyphwire.geometry import Floats, Grey, Int8, Quad

# A point this likely belongs to a stretch. A stretch counts if its points are on average this likely, and reading
# sorts out the weak ones, which lone characters and large print often are.
_LIKELY_POINT, _LIKELY_LINE, _STRONG_LINE = 0.3, 0.36, 0.55
# In heights. A longer stretch shows its own direction, and a much longer one its curve.
_SHOWS_DIRECTION, _SHOWS_CURVE = 2.5, 5
_LEAST_SAG = 0.12


class Found(NamedTuple):
    quad: Quad  # tight round the ink. Its direction is within a quarter turn of level, or downwards.
    score: float = 1
    is_column: bool = False  # of upright characters, one under another

    @property
    def is_weak(self) -> bool:
        return self.score < _STRONG_LINE


class Levels(NamedTuple):
    """What each byte of the graph's output stands for."""

    likelihood: Grey
    shape: Floats

    @classmethod
    def of(cls, scale: float, zero: int) -> "Levels":
        values = (np.arange(256, dtype=np.uint8).view(np.int8) - np.float32(zero)) * scale
        return cls((255 / (1 + np.exp(-values))).astype(np.uint8), values / SHAPE_GAIN)


def trace_centre_lines(cells: Int8, levels: Levels) -> list[Found]:
    """`cells` is the graph's output."""
    rows, columns, _ = cells.shape
    points = np.ascontiguousarray(cells[..., CENTRES]).view(np.uint32).transpose(0, 2, 1)
    centres = cv2.LUT(np.ascontiguousarray(points).view(np.uint8).reshape(4 * rows, 4 * columns), levels.likelihood)
    is_likely = cv2.threshold(centres, 255 * _LIKELY_POINT, 1, cv2.THRESH_BINARY)[1]
    at = is_likely.view(bool).ravel().nonzero()[0]
    if not len(at):
        return []
    stretch = cv2.connectedComponents(is_likely, ltype=cv2.CV_16U if centres.size < 2**18 else cv2.CV_32S)[1].take(at)
    at, counts = at[stretch.argsort(kind="stable")], np.bincount(np.asarray(stretch, np.intp))[1:]
    down, across = np.divmod(at, 4 * columns)
    ends, weight = counts.cumsum(), centres.take(at) / 255
    shapes = cells[..., SHAPES].reshape(rows, columns, 2, 2, 4)[down >> 2, across >> 2, down >> 1 & 1, across >> 1 & 1]
    # Places are complex numbers, so that one square holds a stretch's direction and length.
    places = (2 * across + 0.5) + 1j * (2 * down + 0.5)
    starts, values = ends - counts, np.array([weight, *levels.shape.take(shapes.view(np.uint8).T)])
    totals = np.add.reduceat(weight, starts)
    means = np.add.reduceat(values * weight, starts, axis=1) / totals
    moments = np.add.reduceat(np.array([places, places * places]) * weight, starts, axis=1) / totals
    lines = []
    for start, end, total, (score, octaves, cos, sin, column), (middle, squared) in zip(
        starts.tolist(), ends.tolist(), totals.tolist(), means.T.tolist(), moments.T.tolist(), strict=True
    ):
        height = USUAL_HEIGHT * 2**octaves
        if score > _LIKELY_LINE and total > height**2 / 250:
            spread = squared - middle**2
            shows_direction = 12 * abs(spread) > (_SHOWS_DIRECTION * height) ** 2
            angle = cmath.phase(spread if shows_direction else complex(cos, sin)) / 2
            quad = _outline(places[start:end], middle, angle + math.pi * (angle < -math.pi / 3), height)
            lines.append(Found(quad, score, column > 0))
    return lines


def _outline(places: Floats, middle: complex, angle: float, height: float) -> Quad:
    direction = cmath.rect(1, angle)
    level = (places - middle) / direction
    along = level.real
    first, last, _, _ = cv2.minMaxLoc(along)
    bend = lift = 0.0
    if last - first > _SHOWS_CURVE * height:
        squares = along * along
        second = float(squares.sum()) / len(along)
        fitted = float(squares.dot(level.imag) / (squares.dot(squares) - second**2 * len(along)))  # least squares
        if abs(fitted) * (last - first) ** 2 / 4 > _LEAST_SAG * height:
            bend, lift = fitted, -fitted * second
    centre = middle + complex((first + last) / 2, lift) * direction
    return Quad(centre.real, centre.imag, last - first + 2 + 2 * END_INSET * height, height, angle, bend)
