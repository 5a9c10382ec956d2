"""Things that are not text and that a line finder picks up all the same."""

from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask
from glyphwire_training.rendering.camera import loose_crop, on_paper
from glyphwire_training.rendering.noise import smooth_noise


def _bars(rng: Random, ink: Mask) -> None:
    column, unit = rng.randint(0, 8), rng.randint(1, 3)
    top, bottom = rng.randint(0, 5), ink.shape[0] - rng.randint(0, 5)
    while column < ink.shape[1]:
        width = unit * rng.randint(1, 4)
        ink[top:bottom, column : column + width] = 255
        column += width + unit * rng.randint(1, 4)


def _squares(rng: Random, ink: Mask) -> None:
    cells = smooth_noise(rng, (rng.randint(6, 16), max(4, ink.shape[1] // 3)), 1)
    ink[:] = cv2.resize(
        cv2.threshold(cells, 128, 255, cv2.THRESH_BINARY)[1], ink.shape[::-1], interpolation=cv2.INTER_NEAREST
    )


def _blobs(rng: Random, ink: Mask) -> None:
    blobs = smooth_noise(rng, ink.shape, rng.choice([1, 2, 3, 6, 12, 25]))
    ink[:] = blobs if rng.random() < 0.5 else cv2.threshold(blobs, rng.randint(120, 190), 255, cv2.THRESH_BINARY)[1]


def _strokes(rng: Random, ink: Mask) -> None:
    height, width = ink.shape
    for _ in range(rng.randint(1, 4)):
        centre = rng.randint(-20, width + 20), rng.randint(-40, height + 40)
        axes = rng.randint(25, 200), rng.randint(25, 90)
        cv2.ellipse(ink, centre, axes, rng.uniform(0, 180), 0, 360, 255, rng.choice([1, 2, 3, 5, -1]))


def _edge(rng: Random, ink: Mask) -> None:
    height, width = ink.shape
    across = (-9, rng.randrange(height)), (width + 9, rng.randrange(height))
    down = (rng.randrange(width), -9), (rng.randrange(width), height + 9)
    start, end = across if width > 2 * height else down
    cv2.line(ink, start, end, 255, rng.choice([1, 2, 4, 9, 25]))


def _speck(rng: Random, ink: Mask) -> None:
    height, width = ink.shape
    for _ in range(rng.randint(1, 3)):
        centre = width // 2 + rng.randint(-7, 7), height // 2 + rng.randint(-6, 6)
        cv2.ellipse(ink, centre, (rng.randint(5, 13), rng.randint(6, 13)), rng.uniform(0, 180), 0, 360, 255, -1)


def _dashes(rng: Random, ink: Mask) -> None:
    period, middle, half = rng.randint(25, 90), ink.shape[0] // 2, rng.randint(8, 14)
    ink[middle - half : middle + half, np.arange(ink.shape[1]) % period < period * rng.uniform(0.6, 0.9)] = 255


def _grain(rng: Random, ink: Mask) -> None:
    """A patch of noise, enlarged as a low quad is, and darkest in the middle, where the finder saw something."""
    grain = smooth_noise(rng, ink.shape, rng.uniform(2.5, 9))
    _speck(rng, ink)
    ink[:] = cv2.addWeighted(grain, 1, cv2.blur(ink, (15, 15)), rng.uniform(0, 0.3), -60)


def _stain(rng: Random) -> Grey:
    """One or two ragged spots, framed as the line finder frames them."""
    spots = cv2.compare(
        smooth_noise(rng, (70, 110), rng.uniform(7, 22)),
        np.full((70, 110), rng.randint(140, 175), np.uint8),
        cv2.CMP_GT,
    )
    outlines = cv2.findContours(spots, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    left, top, width, height = (
        cv2.boundingRect(np.concatenate(rng.choices(outlines, k=rng.choice([1, 1, 2])))) if outlines else (0, 0, 9, 9)
    )
    box = left + 40, top + 40, left + width + 40, top + max(7, height) + 40
    return on_paper(rng, loose_crop(rng, np.pad(spots, 40), box, (0.08, 0.2), distort=0.5), least_ink=255)


def clutter(rng: Random) -> Grey:
    """A crop with no text in it."""
    if rng.random() < 0.3:
        return _stain(rng)
    ink = np.zeros((36, rng.choice([rng.randint(20, 60), rng.randint(25, 70), rng.randint(40, 300)])), np.uint8)
    if rng.random() < 0.9:
        rng.choice([_bars, _squares, _blobs, _blobs, _strokes, _strokes, _edge, _speck, _dashes, _grain, _grain])(
            rng, ink
        )
    return on_paper(rng, ink, least_ink=255)
