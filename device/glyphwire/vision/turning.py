"""Lets a finder that knows only level things find turned ones."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from glyphwire.arrays import Grey
from glyphwire.vision.strips import Strip, shrunk, turned

# For each place in a frame, its framings, the likeliest first.
PlaceFinder = Callable[[Grey], Iterable[Iterable[Strip]]]
_VOTING_SIDE = 640
_ABOUT_LEVEL = math.radians(12)


def turned_places(find: PlaceFinder, frame: Grey, working_side: int) -> Iterator[Iterable[Iterable[Strip]]]:
    """The places for each direction that the frame's edges suggest, other than level."""
    small, shrink = shrunk(frame, working_side)
    square = _square_direction(shrunk(small, _VOTING_SIDE)[0])
    for angle in (square + math.pi / 2, square) if abs(square) > _ABOUT_LEVEL else (math.pi / 2,):
        yield _places_along(find, small, angle, shrink)


def _square_direction(image: Grey) -> float:
    """Within 45 degrees of level: the angle that the strongest edges run along, or square to."""
    across, down = (each[::2, ::2].astype(np.float32) for each in cv2.spatialGradient(np.ascontiguousarray(image)))
    squared = (across + 1j * down).ravel() ** 2
    return float(np.angle(np.dot(squared, squared))) / 4


def _places_along(find: PlaceFinder, small: Grey, angle: float, shrink: int) -> Iterator[Iterator[Strip]]:
    level, view = turned(small, angle)

    def in_frame(strip: Strip) -> Strip:
        x, y = view.point(strip.x - (view.width - 1) / 2, strip.y - (view.height - 1) / 2)
        return replace(strip, x=x, y=y, angle=strip.angle + angle).enlarged(shrink)

    return (map(in_frame, framings) for framings in find(level))
