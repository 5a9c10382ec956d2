"""Seeded noise fields, cut from one bank because drawing fresh numbers would dominate rendering."""

from functools import cache
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey

_BANK_SIZE = 1 << 22
NOISE_MEAN, NOISE_DEVIATION = 128, 40


@cache
def _bank() -> Grey:
    return np.random.default_rng(0).normal(NOISE_MEAN, NOISE_DEVIATION, _BANK_SIZE).clip(0, 255).astype(np.uint8)


def white_noise(rng: Random, shape: tuple[int, ...]) -> Grey:
    size = shape[0] * shape[1]
    start = rng.randrange(_BANK_SIZE - size)
    return _bank()[start : start + size].reshape(shape)


def smooth_noise(rng: Random, shape: tuple[int, ...], grain: float) -> Grey:
    """Noise whose blobs are about `grain` pixels across."""
    coarse = white_noise(rng, (int(shape[0] / grain) + 2, int(shape[1] / grain) + 2))
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR)
