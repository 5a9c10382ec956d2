"""From the detector's maps to quads: each stretch of centre line is one row or column of print."""

from typing import NamedTuple

import cv2
import numpy as np

from glyphwire.detect.maps import CENTRES, END_INSET, SHAPE_GAIN, SHAPES, USUAL_HEIGHT
from glyphwire.geometry import Floats, Int8, Quad

# A point this likely belongs to a stretch, and a stretch counts if its points are on average this likely.
_LIKELY_POINT, _LIKELY_LINE = 0.35, 0.55
# In heights. A longer stretch shows its own direction, and a much longer one its curve.
_SHOWS_DIRECTION, _SHOWS_CURVE = 2.5, 5
_LEAST_SAG = 0.12


class Found(NamedTuple):
    quad: Quad  # tight round the ink. Its direction is within a quarter turn of level, or downwards.
    score: float = 1
    is_column: bool = False  # of upright characters, one under another


def trace_centre_lines(cells: Int8, levels: Floats) -> list[Found]:
    """`cells` is the graph's output, and `levels` the value of each of its bytes."""
    rows, columns, _ = cells.shape
    likelihood = (255 / (1 + np.exp(-levels))).astype(np.uint8)
    points = np.ascontiguousarray(cells[..., CENTRES]).view(np.uint32).transpose(0, 2, 1)
    centres = cv2.LUT(np.ascontiguousarray(points).view(np.uint8).reshape(4 * rows, 4 * columns), likelihood)
    is_likely = cv2.threshold(centres, 255 * _LIKELY_POINT, 1, cv2.THRESH_BINARY)[1]
    at = np.flatnonzero(is_likely.view(bool))
    if not len(at):
        return []
    stretch = cv2.connectedComponents(is_likely)[1].ravel()[at]
    order = stretch.argsort(kind="stable")
    at, stretch = at[order], stretch[order] - 1
    down, across = np.divmod(at, 4 * columns)
    starts = np.flatnonzero(np.diff(stretch, prepend=-1))
    weight = centres.ravel()[at] / np.float32(255)
    total = np.add.reduceat(weight, starts)

    def means(*values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(np.array(values) * weight, starts, axis=1) / total)

    shapes = cells[..., SHAPES].reshape(rows, columns, 2, 2, 4)[down >> 2, across >> 2, down >> 1 & 1, across >> 1 & 1]
    xs, ys = 2 * across + 0.5, 2 * down + 0.5
    x, y, score, octaves, cos, sin, column = means(xs, ys, weight, *(levels[shapes.view(np.uint8)].T / SHAPE_GAIN))
    height, xs, ys = USUAL_HEIGHT * 2**octaves, xs - x[stretch], ys - y[stretch]
    xx, yy, xy = means(xs * xs, ys * ys, xs * ys)
    length = np.sqrt(12 * np.hypot(xx - yy, 2 * xy))
    angle = np.where(length > _SHOWS_DIRECTION * height, np.arctan2(2 * xy, xx - yy), np.arctan2(sin, cos)) / 2
    angle = np.where(angle < -np.pi / 3, angle + np.pi, angle)
    cos, sin = np.cos(angle), np.sin(angle)
    along, off = xs * cos[stretch] + ys * sin[stretch], ys * cos[stretch] - xs * sin[stretch]
    first, last = np.minimum.reduceat(along, starts), np.maximum.reduceat(along, starts)
    second, fourth, curving = means(along**2, along**4, along**2 * off)
    bend = curving / (fourth - second**2 + 1e-6)  # least squares
    bend *= (length > _SHOWS_CURVE * height) & (np.abs(bend) * length**2 / 4 > _LEAST_SAG * height)
    middle, lift = (first + last) / 2, -bend * second
    width = last - first + 2 + 2 * END_INSET * height
    table = np.array(
        [x + middle * cos - lift * sin, y + middle * sin + lift * cos, width, height, angle, bend, score, column]
    )
    is_line = (score > _LIKELY_LINE) & (total > 1.5 + height**2 / 130)
    return [Found(Quad(*row[:6]), row[6], row[7] > 0) for row in table.T[is_line].tolist()]
