"""The arrays that pass between stages, and the turned rectangle that says where a line is."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

# OpenCV's stubs do not carry element types through its calls, so these names document and do not enforce.
Grey: TypeAlias = NDArray[Any]  # uint8, (height, width)
Mask: TypeAlias = NDArray[Any]  # uint8, (height, width), non-zero where there is ink
Int8: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[Any]
Point = tuple[float, float]
Box = tuple[int, int, int, int]  # left, top, right, bottom
Fraction = Annotated[float, Meta(ge=0, le=1)]
Region = tuple[Fraction, Fraction, Fraction, Fraction]  # left, top, right and bottom, of a frame
# The room that a line's quad has above its print and below, in heights of the print.
MARGIN_ABOVE = 0.15


@dataclass(frozen=True, slots=True)
class Quad:
    """A turned rectangle of the frame, which may be bent as print is round a can."""

    x: float  # the centre, in frame pixels
    y: float
    width: float
    height: float
    angle: float = 0  # radians, clockwise
    bend: float = 0  # its middle line sinks by this times the square of the distance from the centre

    @classmethod
    def whole(cls, image: Grey) -> "Quad":
        height, width = image.shape
        return cls((width - 1) / 2, (height - 1) / 2, width, height)

    @classmethod
    def through(cls, corners: Floats) -> "Quad":
        """The rectangle nearest to four corners, which run clockwise from the top left of the text."""
        along = (corners[1] - corners[0] + corners[2] - corners[3]) / 2
        down = (corners[3] - corners[0] + corners[2] - corners[1]) / 2
        width = max(1, math.hypot(*along))
        height = max(1, abs(along[0] * down[1] - along[1] * down[0]) / width)
        x, y = corners.mean(axis=0).tolist()
        return cls(x, y, width, float(height), math.atan2(along[1], along[0]))

    @property
    def length(self) -> float:
        """In heights."""
        return self.width / self.height

    def point(self, along: float, down: float) -> Point:
        """The frame position of a point given in pixels from the centre."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        down += self.bend * along * along
        return self.x + along * cos - down * sin, self.y + along * sin + down * cos

    def locate(self, x: float, y: float) -> Point:
        """The inverse of `point`, but for the bend."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return (x - self.x) * cos + (y - self.y) * sin, (y - self.y) * cos - (x - self.x) * sin

    def holds(self, other: "Quad") -> bool:
        """Whether the other's centre lies within this one."""
        along, down = self.locate(other.x, other.y)
        return abs(along) < self.width / 2 and abs(down) < self.height / 2

    def part(self, start: float, end: float, taller: float = 1) -> "Quad":
        """The stretch between two distances from the centre, which may lie past the ends."""
        middle = (start + end) / 2
        return Quad(
            *self.point(middle, 0), end - start, taller * self.height, self.angle + 2 * self.bend * middle, self.bend
        )

    def moved(self, right: float, down: float) -> Self:
        return replace(self, x=self.x + right, y=self.y + down)

    def turned_over(self) -> Self:
        return replace(self, angle=self.angle + math.pi, bend=-self.bend)

    def enlarged(self, times: float) -> Self:
        """From a frame that was `shrunk` to the frame itself."""
        x, y = ((each + 0.5) * times - 0.5 for each in (self.x, self.y))
        return replace(self, x=x, y=y, width=self.width * times, height=self.height * times)

    def corners(self) -> tuple[Point, ...]:
        """Clockwise from the top left of the text."""
        signs = (-1, -1), (1, -1), (1, 1), (-1, 1)
        return tuple(self.point(along * self.width / 2, down * self.height / 2) for along, down in signs)


class BoxRow(Quad):
    """A quad that is a whole row of a form's boxes."""


def gap_between(first: Quad, second: Quad) -> float:
    """Along the first one's direction; negative where one reaches over or under the other."""
    return abs(first.locate(second.x, second.y)[0]) - (first.width + second.width) / 2


def spanning(quads: list[Quad]) -> Quad:
    """From the first end of the pieces of a row to the last, and as high as the longest piece."""
    main = max(quads, key=lambda quad: quad.width)
    ends = [quad.point(side * quad.width / 2, 0) for quad in quads for side in (-1, 1)]
    (x, y), (far_x, far_y) = (pick(ends, key=lambda end: main.locate(*end)) for pick in (min, max))
    turn = (math.atan2(far_y - y, far_x - x) - main.angle + math.pi) % math.tau - math.pi
    return Quad((x + far_x) / 2, (y + far_y) / 2, math.hypot(far_x - x, far_y - y), main.height, main.angle + turn)


def holding(quads: list[Quad], others: list[Quad]) -> np.ndarray:
    """(quads, others): whether each holds the other's centre."""
    x, y = np.array([[each.x, each.y] for each in others], np.float32).reshape(-1, 2).T
    rows = [[each.x, each.y, each.width, each.height, math.cos(each.angle), math.sin(each.angle)] for each in quads]
    middle_x, middle_y, width, height, cos, sin = np.array(rows, np.float32).reshape(-1, 6).T[:, :, None]
    x, y = x - middle_x, y - middle_y
    return np.asarray((np.abs(x * cos + y * sin) < width / 2) & (np.abs(y * cos - x * sin) < 0.47 * height))


def middle_of(values: np.ndarray) -> float:
    """A median for hot paths. numpy's own takes ten times as long on a small array, and 20 ms the first time."""
    return float(np.sort(values, axis=None)[values.size // 2])
