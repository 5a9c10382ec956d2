"""Features of glyphs in integer arithmetic. Each takes many glyphs at once and gives a row for each."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import cv2
import numpy as np

from glyphwire.geometry import Ints, Mask
from glyphwire.recognize.glyphs import Glyph, centred

SIZE, BODY = 28, 20
UNIT_LENGTH = 200  # in int8 steps
ONE = 256  # in the features that are fractions
# Powers of x and y, for orders 3 to 6.
MOMENTS = [(order - q, q) for order in range(3, 7) for q in range(order + 1)]
HOG_SIZE, HOG_CELL, HOG_BINS = 64, 8, 8
TOPOLOGY = (
    "holes open_left open_right open_up open_down ends crossings ends_above horizontal vertical rising falling".split()
)


class Patches:
    """Glyphs centred by mass, since an offset of one pixel is enough to spoil any comparison of pixels."""

    def __init__(self, glyphs: Sequence[Glyph]) -> None:
        self.glyphs = glyphs

    @cached_property
    def grey(self) -> Mask:
        return np.stack([centred(each, SIZE, BODY) for each in self.glyphs])

    @cached_property
    def solid(self) -> Mask:
        return (self.grey >= 100).view(np.uint8)


def pixels(patches: Patches) -> Ints:
    return patches.grey.reshape(-1, SIZE * SIZE)


def matrix(patches: Patches) -> Ints:
    """12 rows of 9, each the ink of two by two pixels."""
    return _pooled(patches.grey[:, 2:26, 5:23], 2)


def zones(patches: Patches) -> Ints:
    """8 by 8 zones."""
    return _pooled(patches.grey[:, 2:26, 2:26], 3)


def _pooled(images: Mask, side: int) -> Ints:
    parts = (images[:, row::side, column::side].astype(np.int32) for row in range(side) for column in range(side))
    return np.asarray(sum(parts)).reshape(len(images), -1) // side**2


def moments(patches: Patches) -> Ints:
    """Central moments of orders 3 to 6, divided by the mass and by the spread along each axis, in 1/ONE.

    With distances in 1/32 of that spread, and at most 8 of it, the largest sum is below 2**48 * 2**14.
    """
    ink = patches.grey.astype(np.int64) >> 4
    mass = np.maximum(ink.sum(axis=(1, 2)), 1)[:, None]
    powers = []
    for profile in (ink.sum(axis=1), ink.sum(axis=2)):
        away = ONE * np.arange(SIZE) - ONE * (profile @ np.arange(SIZE))[:, None] // mass
        # A pixel's own width keeps the spread of a bare stroke above zero.
        spread = np.array(
            [[math.isqrt(each + ONE**2)] for each in ((profile * away**2).sum(axis=1) // mass[:, 0]).tolist()]
        )
        powers.append(((64 * away + spread) // (2 * spread)).clip(-255, 255)[:, :, None] ** np.arange(7))
    across = ink @ powers[0]
    sums = [(across[:, :, p] * powers[1][:, :, q]).sum(axis=1) // mass[:, 0] >> 5 * (p + q) - 8 for p, q in MOMENTS]
    return np.stack(sums, axis=1)


def shape(patches: Patches) -> Ints:
    """Circularity (4 pi area / perimeter squared), holes, and the level that halves the ink; fractions in 1/ONE."""
    rows = []
    for solid, ink in zip(patches.solid, patches.grey.sum(axis=2, dtype=np.int64).cumsum(axis=1), strict=True):
        outlines, holes = _outlines(solid)
        points = max(outlines, key=len, default=np.zeros((1, 1, 2), np.int32))[:, 0]
        steps = np.roll(points, -1, axis=0) - points
        twice_area = abs(int(points[:, 0] @ steps[:, 1] - points[:, 1] @ steps[:, 0]))
        perimeter = 70 * len(steps) + 29 * int(steps.all(axis=1).sum())  # 99 / 70 is the root of 2
        _, top, _, height = cv2.boundingRect(solid)
        median = int(np.searchsorted(2 * ink, ink[-1]))
        rows.append((ONE * 44 * 700 * twice_area // perimeter**2, holes, ONE * (median - top) // max(1, height)))
    return np.array(rows)


def _outlines(solid: Mask) -> tuple[list[Ints], int]:
    """The outer outlines, and how many holes there are."""
    outlines, links = cv2.findContours(solid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    outer = [each for each, link in zip(outlines, links[0] if outlines else (), strict=True) if link[3] < 0]
    return outer, len(outlines) - len(outer)


def topology(patches: Patches) -> Ints:
    """As TOPOLOGY names them: closed areas, pixels of open ones, and the skeleton's ends, crossings and strokes."""
    solid = patches.solid
    left, right, up, down = (
        np.flip(np.maximum.accumulate(np.flip(solid, flipped), axis), flipped)
        for axis in (2, 1)
        for flipped in ((), axis)
    )
    paper = 1 - solid
    bays = [
        paper & (1 - a) & b & c & d
        for a, b, c, d in (
            (left, right, up, down),
            (right, left, up, down),
            (up, down, left, right),
            (down, up, left, right),
        )
    ]
    bones = skeleton(solid)
    ring = _ring(bones)
    branches = _branches(ring) * bones
    ends = branches == 1
    strokes = [bones & ring[side] for side in (2, 0, 1, 3)]
    counted = [
        each.sum(axis=(1, 2), dtype=np.int64) for each in (*bays, ends, branches > 2, ends[:, : SIZE // 2], *strokes)
    ]
    return np.stack([np.array([_outlines(each)[1] for each in solid]), *counted], axis=1)


def skeleton(solid: Mask) -> Mask:
    """Zhang and Suen's thinning."""
    bones, before = solid.copy(), None
    while before != (before := int(bones.sum())):
        for first in (True, False):
            ring = north, _, east, _, south, _, west, _ = _ring(bones)
            neighbours = np.asarray(sum(ring))
            shielded = east & south & (north | west) if first else north & west & (east | south)
            bones &= ~((neighbours >= 2) & (neighbours <= 6) & (_branches(ring) == 1) & (shielded == 0))
    return bones


def _ring(images: Mask) -> list[Mask]:
    """Each pixel's eight neighbours, clockwise from the one above."""
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)))
    return [
        padded[:, row : row + SIZE, column : column + SIZE]
        for row, column in ((0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0))
    ]


def _branches(ring: list[Mask]) -> Mask:
    return np.asarray(sum((ring[side - 1] < ring[side]).view(np.uint8) for side in range(8)))


def hog(patches: Patches) -> Ints:
    """Histograms of gradient direction on a 64 by 64 patch: 8 by 8 cells of 8 directions round the circle.

    A gradient is shared between the two directions that enclose it, which takes only sums and differences.
    """
    rows = []
    cells = HOG_SIZE // HOG_CELL
    for start in range(0, len(patches.glyphs), 64):
        tall = np.vstack([centred(each, HOG_SIZE, HOG_SIZE - 10) for each in patches.glyphs[start : start + 64]])
        tall.reshape(-1, HOG_SIZE, HOG_SIZE)[:, [0, 1, -2, -1]] = 0  # so that no glyph touches the next
        x, y = cv2.spatialGradient(tall)
        zero = np.zeros_like(x)
        sides = [cv2.max(each, zero) for each in (x, y, -x, -y)]
        along, down = sides[0] + sides[2], sides[1] + sides[3]
        planes = []
        for number, side in enumerate(sides):
            straight, diagonal = (
                cv2.max(side - (along if number % 2 else down), zero),
                cv2.min(side, sides[(number + 1) % 4]),
            )
            planes += [straight, diagonal + (np.asarray(diagonal, side.dtype) * 13 >> 5)]  # 45 / 32 is the root of 2
        sums = [cv2.resize(each, (cells, len(tall) // HOG_CELL), interpolation=cv2.INTER_AREA) for each in planes]
        rows.append(np.stack(sums, axis=2).reshape(-1, cells * cells * HOG_BINS))
    return _ROOTS[np.vstack(rows)]


# The square root evens out strong and weak edges.
_ROOTS = np.array([math.isqrt(16 * each) for each in range(1500)], np.int32)


def place(patches: Patches) -> Ints:
    """Size and level in the line, which alone tell o from O and a comma from an apostrophe."""
    return np.array([each.place for each in patches.glyphs]).clip(-100, 127)


FEATURES: dict[str, Callable[[Patches], Ints]] = {
    each.__name__: each for each in (pixels, matrix, zones, moments, shape, topology, hog, place)
}


def extract(glyphs: Sequence[Glyph], names: Sequence[str]) -> Ints:
    """In blocks, so that memory does not grow with the number of glyphs."""
    blocks = (Patches(glyphs[start : start + 512]) for start in range(0, len(glyphs), 512))
    return np.vstack(
        [np.hstack([FEATURES[name](block).clip(-32767, 32767).astype(np.int16) for name in names]) for block in blocks]
    )


def to_int8(features: Ints, offsets: Ints, gains: Ints, unit_length: bool) -> Ints:
    """A graph's input. At unit length, the product of two rows is their likeness, whatever their weight of ink."""
    scaled = ((features - offsets) * gains + 2**15) >> 16
    if unit_length:
        lengths = np.array([[math.isqrt(each) or 1] for each in (scaled * scaled).sum(axis=1).tolist()])
        scaled = (2 * UNIT_LENGTH * scaled + lengths) // (2 * lengths)
    return scaled.clip(-128, 127).astype(np.int8)
