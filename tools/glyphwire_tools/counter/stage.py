"""Draws what the camera sees. Points are complex numbers, in pixels."""

from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey
from glyphwire_training.rendering.noise import NOISE_DEVIATION, NOISE_MEAN, smooth_noise, white_noise

# Small, so that ten thousand presentations take minutes. Print is as high in it as in a much larger frame.
WIDTH, HEIGHT = 512, 320
MIDDLE = complex(WIDTH, HEIGHT) / 2
_SHUTTER = 0.06  # of the time between two frames: 2 ms
_SHADOW = 0.8


@dataclass(frozen=True, eq=False)
class Good:
    """Something with print on it."""

    image: Grey = field(repr=False)
    value: str | None  # what the till should get for it
    is_legible: bool = True  # if not, the till may also get nothing

    @property
    def size(self) -> complex:
        return complex(*self.image.shape[::-1])


@dataclass(frozen=True)
class Placed:
    good: Good
    at: complex = MIDDLE
    degrees: float = 0
    speed: complex = 0  # pixels a frame, which blurs it

    @property
    def is_in_view(self) -> bool:
        away, reach = self.at - MIDDLE, MIDDLE + self.good.size / 2
        return abs(away.real) < reach.real and abs(away.imag) < reach.imag


@dataclass(frozen=True)
class Shot:
    placed: tuple[Placed, ...] = ()  # the lowest first
    hand: complex | None = None  # the middle of its palm; the arm comes from below
    light: float = 1
    defocus: float = 0


class Stage:
    """One counter, lamp, camera and cashier."""

    def __init__(self, rng: Random, counter_level: float | None = None) -> None:
        shape, self._rng = (HEIGHT, WIDTH), rng
        level = rng.uniform(35, 165) if counter_level is None else counter_level
        grain = cv2.addWeighted(smooth_noise(rng, shape, 90), 0.1, smooth_noise(rng, shape, 3), 0.08, 0)
        self._counter = cv2.convertScaleAbs(grain, beta=level - 0.18 * NOISE_MEAN)
        self._lamp = cv2.convertScaleAbs(smooth_noise(rng, shape, 400), alpha=0.25, beta=rng.uniform(175, 205))
        self._focus, self._noise, self._flicker = rng.uniform(0.4, 0.8), rng.uniform(1, 3), rng.uniform(0, 0.02)
        # A hand that is as grey as the counter could be told from it by nothing but its outline.
        self._skin = rng.choice([each for each in range(50, 200, 5) if not 0.75 < each / level < 1.33])
        self._last: tuple[Shot, Grey] | None = None

    def frame(self, shot: Shot) -> Grey:
        if self._last is None or self._last[0] != shot:
            self._last = shot, self._lit(shot)
        gain, grain = shot.light * (1 + self._rng.uniform(-1, 1) * self._flicker), self._noise / NOISE_DEVIATION
        noise = white_noise(self._rng, (HEIGHT, WIDTH))
        return cv2.addWeighted(self._last[1], gain, noise, grain, -grain * NOISE_MEAN)

    def _lit(self, shot: Shot) -> Grey:
        scene = self._counter.copy()
        for each in shot.placed:
            if each.is_in_view:
                _lay(scene, each)
        if shot.hand is not None:
            x, y = round(shot.hand.real), round(shot.hand.imag)
            cv2.rectangle(scene, (x - 45, y), (x + 45, y + 2 * HEIGHT), self._skin, -1)
            cv2.ellipse(scene, (x, y), (85, 65), 0, 0, 360, self._skin, -1, cv2.LINE_AA)
        return cv2.multiply(cv2.GaussianBlur(scene, (0, 0), self._focus + shot.defocus), self._lamp, scale=1 / 240)


def _lay(scene: Grey, placed: Placed) -> None:
    image, smear = placed.good.image, placed.speed * _SHUTTER
    if abs(smear) > 1.5:
        image = cv2.blur(image, (max(1, round(abs(smear.real))), max(1, round(abs(smear.imag)))))
    middle = placed.good.size / 2
    matrix = np.array(cv2.getRotationMatrix2D((middle.real, middle.imag), placed.degrees, 1), np.float64)
    matrix[:, 2] += (placed.at - middle).real, (placed.at - middle).imag
    # A thin shadow is all that shows the edge of one sheet on another.
    corners = cv2.transform(np.array([[[0, 0], [1, 0], [1, 1], [0, 1]]]) * [[image.shape[::-1]]] * 1.0, matrix)
    level = _SHADOW * float(image[0, 0])
    cv2.warpAffine(image, matrix, (WIDTH, HEIGHT), scene, borderMode=cv2.BORDER_TRANSPARENT)
    cv2.polylines(scene, [corners.round().astype(np.int32)], True, level, 1, cv2.LINE_AA)
