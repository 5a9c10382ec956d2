"""Photos of codes in prints that the shipped models were not trained on, to try teaching with."""

from collections.abc import Callable
from random import Random

import cv2
import numpy as np
from PIL import ImageFont

from glyphwire.geometry import Grey
from glyphwire_training.rendering.scenes import INK, PAPER, Counter, Pose, print_slip

_SIZE, _CELL = 70, (70, 56)


def odd_photo(rng: Random, kind: str, text: str, font: ImageFont.FreeTypeFont | None = None) -> Grey:
    """A whole frame. Each print of a kind has its own small faults, size, tilt and light."""
    ink = np.hstack([_cell(each, font) for each in text])
    slip = PRINTS[kind](rng, np.pad(ink, ((45, 45), (70, 70))))
    pose = Pose(rng.uniform(560, 720), rng.uniform(300, 420), rng.uniform(-6, 6), rng.uniform(0.7, 1.05))
    return Counter(rng).frame(slip.clip(0, 255).astype(np.uint8), pose)


def _cell(character: str, font: ImageFont.FreeTypeFont | None) -> Grey:
    """The character's ink from 0 to 1, drawn out to fill a cell as in a coder's font."""
    ink = (PAPER - print_slip(character, _SIZE, font).astype(np.float32)) / (PAPER - INK)
    left, top, width, height = cv2.boundingRect((ink > 0.3).view(np.uint8))
    wide = min(40, round(width * 56 / height))
    shape = cv2.resize(ink[top : top + height, left : left + width], (wide, 56))
    return np.pad(shape, ((7, 7), ((40 - wide) // 16 * 8 + 8, _CELL[1] - wide - (40 - wide) // 16 * 8 - 8)))


def _dots(rng: Random, ink: Grey) -> Grey:
    """Five dots by seven, small, slanted and each a little off its place. Now and then one is missing."""
    slip, slant = np.full(ink.shape, PAPER, np.uint8), rng.uniform(0.2, 0.3)
    grid = cv2.resize(ink[4:, 6:], None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    for row, column in np.argwhere(grid > 0.36).tolist():
        x, y = 8 * column + 10 + slant * (80 - 8 * row) + rng.gauss(0, 0.7), 8 * row + 8 + rng.gauss(0, 0.7)
        if rng.random() > 0.015:
            cv2.circle(slip, (round(4 * x), round(4 * y)), rng.randint(9, 12), INK, -1, cv2.LINE_AA, 2)
    return slip


def _stencil(rng: Random, ink: Grey) -> Grey:
    """Heavy strokes with wide bridges down and across, sprayed unevenly."""
    heavy = cv2.dilate(ink, np.ones((rng.randint(4, 6),) * 2, np.uint8))
    heavy[:, (np.arange(ink.shape[1]) - 70 - 25) % _CELL[1] < 7] = 0
    heavy[66:71] = heavy[90:95] = 0
    spray = np.random.default_rng(rng.getrandbits(32)).normal(0, 0.5, ink.shape)
    return PAPER - (PAPER - INK) * (cv2.GaussianBlur(heavy, (0, 0), 1) * (0.85 + cv2.blur(spray, (2, 2)))).clip(0, 1)


def _embossed(rng: Random, ink: Grey) -> Grey:
    """Raised from brushed metal, with no ink, under a lamp that is always at about one side."""
    relief, lamp = cv2.GaussianBlur(ink, (0, 0), 1.8), rng.uniform(0.2, 1.0)
    down, across = np.gradient(relief)
    brushing = cv2.blur(np.random.default_rng(rng.getrandbits(32)).normal(0, 28, ink.shape), (25, 1))
    return np.asarray(165 + rng.uniform(220, 340) * (across * np.cos(lamp) + down * np.sin(lamp)) + brushing)


PRINTS: dict[str, Callable[[Random, Grey], Grey]] = {"dots": _dots, "stencil": _stencil, "embossed": _embossed}
