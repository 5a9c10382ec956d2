"""What print stands on and how it is made: stencils, embossing, foil, ribbed steel and a label's frame."""

from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask
from glyphwire_training.rendering.noise import NOISE_MEAN, smooth_noise
from glyphwire_training.rendering.typeset import Print


def wobble(rng: Random, ink: Mask, pixels: float, grain: float = 14) -> Mask:
    """Moves each part of the writing a little, as no hand repeats itself."""
    rows, columns = np.indices(ink.shape, np.float32)
    across, down = ((smooth_noise(rng, ink.shape, grain) - np.float32(128)) * np.float32(pixels / 40) for _ in "xy")
    return cv2.remap(ink, columns + across, rows + down, cv2.INTER_LINEAR)


def stencil(rng: Random, printed: Print, text: str) -> None:
    """Cuts the bridges that hold a stencil's islands."""
    gap = rng.randint(1, 3)
    for (left, right), character in zip(printed.spans, text, strict=True):
        if character not in "1IT.,-/ ":
            middle = (left + right - gap) // 2
            printed.ink[:, middle : middle + gap] = 0


def strike_through(rng: Random, printed: Print) -> None:
    left, top, right, bottom = printed.box
    height, past = bottom - top, rng.randint(0, 8)
    middle, rise = (
        top + height * rng.uniform(0.42, 0.6),
        rng.choice([0, 0, 0, 1, 1, -1]) * height * rng.uniform(0.2, 0.5),
    )
    level, width = rng.choice([255, rng.randint(130, 255)]), rng.randint(1, 3)
    for side in (1, -1) if rise and rng.random() < 0.25 else (1,):
        ends = (left - past, round(middle + side * rise)), (right + past, round(middle - side * rise))
        np.maximum(printed.ink, cv2.line(np.zeros_like(printed.ink), *ends, level, width, cv2.LINE_AA), out=printed.ink)


def embossed(rng: Random, ink: Mask) -> Grey:
    """Raised or punched characters of the ground's own colour, lit from one side, at times with tinted tops."""
    soft, strength = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.6, 1.3)), rng.uniform(0.15, 0.5)
    light = rng.choice([(1, 1), (1, 1), (1, -1), (2, 1), (1, 2), (-1, 1), (-1, -1), (2, -1)])
    lit, shaded = (np.roll(soft, (side * light[0], side * light[1]), (0, 1)) for side in (-1, 1))
    relief = cv2.addWeighted(lit, strength, shaded, -strength, rng.uniform(70, 180))
    return cv2.addWeighted(relief, 1, ink, rng.choice([0, rng.uniform(-0.3, 0.3)]), 0)


def on_foil(rng: Random, image: Grey) -> Grey:
    """Creases and glints, stretched along one direction."""
    height, width = image.shape
    coarse = smooth_noise(rng, (height // rng.choice([6, 12, 30]) + 2, width // rng.choice([8, 20, 60]) + 2), 1)
    light = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    depth = rng.uniform(0.15, 0.55) * float(np.ptp(image)) / 160
    return cv2.addWeighted(image, 0.85, light, depth, 20 - depth * NOISE_MEAN)


def corrugated(rng: Random, image: Grey, period: float) -> Grey:
    wave = np.sin(np.arange(image.shape[1]) * 6.28 / period + rng.uniform(0, 6)) * rng.uniform(1, 4)
    light = 200 + rng.uniform(5, 50) * wave.clip(-1, 1)
    return cv2.multiply(image, np.tile(light.astype(np.uint8), (len(image), 1)), scale=1 / 215)


def framed(rng: Random, image: Grey, box: tuple[int, int, int, int]) -> Grey:
    """The edge of the label or of its holder, close to the print on some sides."""
    left, top, right, bottom = box
    image, level, height = image.copy(), rng.choice([255, rng.randint(0, 255), rng.randint(0, 60)]), bottom - top
    depth = rng.choice([999, 999, rng.randint(1, 3)])
    sides = (image[:, right:].T, 0.6), (image[:, :left].T[::-1], 0.3), (image[bottom:], 0.3), (image[:top][::-1], 0.2)
    for beyond, chance in sides:
        if rng.random() < chance:
            beyond[round(height * rng.uniform(0.08, 0.5)) :][:depth] = level
    return image
