"""A strip: a turned rectangle of the frame that holds one line, and its straightened crop."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from glyphwire.arrays import Floats, Grey

Point = tuple[float, float]
# Print that is any larger has strokes too heavy for sampling to miss.
_MOST_ROWS = 200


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

    def holds(self, other: "Strip") -> bool:
        """Whether the other's centre lies within this one."""
        along, down = self.locate(other.x, other.y)
        return abs(along) < self.width / 2 and abs(down) < self.height / 2

    def moved(self, right: float, down: float) -> Self:
        return replace(self, x=self.x + right, y=self.y + down)

    def turned_over(self) -> Self:
        return replace(self, angle=self.angle + math.pi)

    def enlarged(self, times: float) -> Self:
        """From a frame that was `shrunk` to the frame itself."""
        x, y = ((each + 0.5) * times - 0.5 for each in (self.x, self.y))
        return replace(self, x=x, y=y, width=self.width * times, height=self.height * times)

    def corners(self) -> tuple[Point, ...]:
        """Clockwise from the top left of the text."""
        signs = (-1, -1), (1, -1), (1, 1), (-1, 1)
        return tuple(self.point(along * self.width / 2, down * self.height / 2) for along, down in signs)


def gap_between(first: Strip, second: Strip) -> float:
    """Along the first one's direction; negative where one reaches over or under the other."""
    return abs(first.locate(second.x, second.y)[0]) - (first.width + second.width) / 2


def holding(strips: list[Strip], x: Floats, y: Floats) -> np.ndarray:
    """(strips, points): whether each holds each."""
    rows = [[each.x, each.y, each.width, each.height, math.cos(each.angle), math.sin(each.angle)] for each in strips]
    middle_x, middle_y, width, height, cos, sin = np.array(rows, np.float32).reshape(-1, 6).T[:, :, None]
    x, y = x - middle_x, y - middle_y
    return np.asarray((np.abs(x * cos + y * sin) < width / 2) & (np.abs(y * cos - x * sin) < 0.47 * height))


def shrunk(frame: Grey, longest_side: int) -> tuple[Grey, int]:
    """The frame, made smaller by a whole number until it fits, and that number."""
    times = min(math.ceil(max(frame.shape) / longest_side), min(frame.shape))
    whole = frame[: len(frame) // times * times, : frame.shape[1] // times * times]
    return cv2.resize(
        whole, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA
    ) if times > 1 else frame, times


def turned(frame: Grey, angle: float) -> tuple[Grey, Strip]:
    """All of the frame, with rows that ran at this angle now level, and the strip that it shows."""
    whole, cos, sin = Strip.whole(frame), abs(math.cos(angle)), abs(math.sin(angle))
    width, height = round(whole.width * cos + whole.height * sin), round(whole.height * cos + whole.width * sin)
    view = Strip(whole.x, whole.y, width, height, angle)
    is_square = angle == math.pi / 2  # which needs no resampling
    return cv2.rotate(frame, cv2.ROTATE_90_COUNTERCLOCKWISE) if is_square else sample(frame, view, width, height), view


def straighten(frame: Grey, strip: Strip, height: int, wider: float = 1, few_widths: bool = False) -> Grey:
    """The strip's pixels, level, `height` high or a power of two times that for large print."""
    width = wider * strip.width * height / strip.height
    # Within a twentieth, which a model does not mind. The runtime is faster for having fewer widths to lay out.
    step = 4 * max(1, 2 ** round(math.log2(max(1, width) / 56))) if few_widths else 4
    width = max(8, step * round(width / step))
    while 2 * height <= min(strip.height, _MOST_ROWS):
        width, height = 2 * width, 2 * height
    return sample(frame, strip, min(32000, width), height)


def sample(frame: Grey, strip: Strip, width: int, height: int) -> Grey:
    """The strip on a grid of the given size. Past the frame's edge, the edge repeats."""
    cos, sin = math.cos(strip.angle), math.sin(strip.angle)
    along, down = strip.width / width, strip.height / height
    x, y = strip.point((along - strip.width) / 2, (down - strip.height) / 2)
    to_frame = np.array([[along * cos, -down * sin, x], [along * sin, down * cos, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, to_frame, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
