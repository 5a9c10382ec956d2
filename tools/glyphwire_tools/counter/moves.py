"""How things move under the camera, as one Shot for each thirtieth of a second."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from glyphwire_tools.counter.stage import MIDDLE, Good, Placed, Shot

LEFT, RIGHT, ABOVE, BELOW = -1 + 0j, 1 + 0j, -1j, 1j
SIDES = LEFT, RIGHT, ABOVE, BELOW


def outside(good: Good, side: complex, level_with: complex = MIDDLE) -> complex:
    """The nearest place on that side at which none of the good shows."""
    reach = MIDDLE + 0.6 * good.size + 8 + 8j
    if side.real:
        return complex(MIDDLE.real + side.real * reach.real, level_with.imag)
    return complex(level_with.real, MIDDLE.imag + side.imag * reach.imag)


def slide(good: Good, start: complex, end: complex, frames: int, degrees: float = 0) -> list[Shot]:
    speed = (end - start) / frames
    return [Shot((Placed(good, start + speed * step, degrees, speed),)) for step in range(frames)]


def rest(good: Good, frames: int, at: complex = MIDDLE, degrees: float = 0) -> list[Shot]:
    return [Shot((Placed(good, at, degrees),))] * frames


def cross(good: Good, side: complex, frames: int, level_with: complex = MIDDLE, degrees: float = 0) -> list[Shot]:
    return slide(good, outside(good, side, level_with), outside(good, -side, level_with), frames, degrees)


def set_down(
    good: Good,
    sides: tuple[complex, complex] = (LEFT, RIGHT),
    frames: tuple[int, int, int] = (6, 6, 5),
    at: complex = MIDDLE,
    degrees: float = 0,
) -> list[Shot]:
    """It slides in from one side, rests, and slides out to another."""
    start, end = (outside(good, side, at) for side in sides)
    arrival, departure = slide(good, start, at, frames[0], degrees), slide(good, at, end, frames[2], degrees)
    return arrival + rest(good, frames[1], at, degrees) + departure


def belt(goods: Sequence[Good], side: complex, gap: float, speed: float) -> list[Shot]:
    """`gap` is the bare belt between two goods, and `speed` is in pixels a frame."""
    starts = [outside(goods[0], side)]
    for before, good in pairwise(goods):
        starts.append(starts[-1] + side * (abs(((before.size + good.size) / side).real) / 2 + gap))
    frames = int(abs(starts[-1] - outside(goods[-1], -side)) / speed) + 1
    return [
        Shot(
            tuple(
                Placed(good, at - side * speed * step, 0, side * speed) for good, at in zip(goods, starts, strict=True)
            )
        )
        for step in range(frames)
    ]


def over(shots: Sequence[Shot], *below: Placed) -> list[Shot]:
    return [replace(shot, placed=below + shot.placed) for shot in shots]


def carried(shots: Sequence[Shot]) -> list[Shot]:
    """A hand holds the topmost good by its lower edge."""
    return [replace(shot, hand=(top := shot.placed[-1]).at + 1j * (top.good.size.imag / 2 + 57)) for shot in shots]
