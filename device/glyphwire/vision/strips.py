"""A strip: a turned rectangle of the frame that holds one line, and its straightened crop."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from glyphwire.arrays import Grey

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Strip:
    x: float  # the centre, in frame pixels
    y: float
    width: float
    height: float
    angle: float = 0  # radians, clockwise

    @classmethod
    def whole(cls, image: Grey) -> "Strip":
        height, width = image.shape
        return cls((width - 1) / 2, (height - 1) / 2, width, height)

    def point(self, along: float, down: float) -> Point:
        """The frame position of a point given in pixels from the centre."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos - down * sin, self.y + along * sin + down * cos

    def locate(self, x: float, y: float) -> Point:
        """The inverse of `point`."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return (x - self.x) * cos + (y - self.y) * sin, (y - self.y) * cos - (x - self.x) * sin

    def corners(self) -> tuple[Point, ...]:
        """Clockwise from the top left of the text."""
        signs = (-1, -1), (1, -1), (1, 1), (-1, 1)
        return tuple(self.point(along * self.width / 2, down * self.height / 2) for along, down in signs)


def gap_between(first: Strip, second: Strip) -> float:
    """Along the first one's direction; negative where one reaches over or under the other."""
    return abs(first.locate(second.x, second.y)[0]) - (first.width + second.width) / 2


def straighten(frame: Grey, strip: Strip, height: int) -> Grey:
    """The strip's pixels, level, `height` high or a power of two times that for large print."""
    while 2 * height <= strip.height:
        height *= 2
    width = min(32000, max(8, 4 * round(strip.width * height / strip.height / 4)))
    return sample(frame, strip, width, height)


def sample(frame: Grey, strip: Strip, width: int, height: int) -> Grey:
    """The strip on a grid of the given size. Past the frame's edge, the edge repeats."""
    cos, sin = math.cos(strip.angle), math.sin(strip.angle)
    along, down = strip.width / width, strip.height / height
    x, y = strip.point((along - strip.width) / 2, (down - strip.height) / 2)
    to_frame = np.array([[along * cos, -down * sin, x], [along * sin, down * cos, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, to_frame, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
