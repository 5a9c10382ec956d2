"""One word on a sign, a shelf or a package: heavy or thin, on an arc, seen from aside, outlined or embossed."""

import math
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask
from glyphwire_training.rendering.camera import loose_crop, on_paper
from glyphwire_training.rendering.fonts import CAP_HEIGHT, Glyph
from glyphwire_training.rendering.noise import NOISE_MEAN, smooth_noise
from glyphwire_training.rendering.typeset import Print, add_surroundings, compose


def sign(rng: Random, glyphs: list[Glyph]) -> Grey:
    """A clean crop of the glyphs as a sign writer sets them."""
    heavier = rng.choices([0, 1, 2, 3], [5, 3, 2, 1])[0]
    tracking = heavier + rng.choices([0, rng.uniform(-3, 1), rng.uniform(2, 16)], [4, 4, 2])[0]
    if rng.random() < 0.1:
        glyphs = [replace(glyph, top=glyph.top + rng.randint(-2, 2)) for glyph in glyphs]
    printed = compose(glyphs, CAP_HEIGHT, tracking)
    printed = replace(printed, ink=embolden(rng, printed.ink, heavier))
    ink, box = _seen_from_aside(rng, _decorate(rng, add_surroundings(rng, printed).ink), printed)
    crop = on_paper(
        rng, loose_crop(rng, ink, box, (-0.03, rng.choice([0.05, 0.12, 0.25, 0.4])), distort=1.25), copied=0
    )
    if rng.random() < 0.2:  # brick, wood, cloth or a picture behind the word
        depth, grain = (
            rng.uniform(0.08, 0.3) * np.ptp(crop) / 128,
            smooth_noise(rng, crop.shape, rng.choice([2, 5, 25])),
        )
        crop = cv2.addWeighted(crop, 0.8, grain, depth, 20 - depth * NOISE_MEAN)
    return cv2.bitwise_not(crop) if rng.random() < 0.4 else crop


def embolden(rng: Random, ink: Mask, pixels: int) -> Mask:
    """Thickens strokes, but keeps the counters of a face that is heavy already open."""
    bold = cv2.dilate(ink, np.ones((rng.randint(0, pixels) + 1, pixels + 1), np.uint8))
    counters = cv2.morphologyEx(ink, cv2.MORPH_BLACKHAT, np.ones((pixels + 2,) * 2, np.uint8))
    return cv2.subtract(bold, counters) if pixels else ink


def _decorate(rng: Random, ink: Mask) -> Mask:
    style, square = rng.random(), np.ones((3, 3), np.uint8)
    if style < 0.05:
        return cv2.morphologyEx(cv2.dilate(ink, square), cv2.MORPH_GRADIENT, square)
    if style > 0.3:
        return ink
    behind = cv2.dilate(ink, square, iterations=2) if style < 0.1 else ink
    behind = np.roll(behind, (rng.randint(0, 3), rng.randint(-3, 3)), (0, 1))
    # A shadow is on the ink's side of the paper's grey, and a rim or a highlight is on the other.
    return cv2.max(ink, cv2.convertScaleAbs(behind, alpha=rng.uniform(-0.35, 0.15), beta=90))


def _seen_from_aside(rng: Random, ink: Mask, printed: Print) -> tuple[Mask, tuple[float, ...]]:
    """On an arc, tilted and in perspective. The box is the upright one around the word."""
    left, top, right, bottom = printed.box
    half, height = (right - left) / 2, bottom - top
    strength = rng.choices([0.1, 0.4, 1], [4, 3, 3])[0]
    tilt = rng.uniform(-1, 1) * strength * min(0.3, 0.45 * height / half)
    curve = rng.choice([0, 1]) * rng.uniform(-1, 1) * strength * min(1.6 * height / half**2, 0.5 / max(half, height))
    taper = rng.uniform(-0.25, 0.25) * strength / half
    across = np.arange(ink.shape[1], dtype=np.float32) - (left + right) / 2
    down = np.arange(len(ink), dtype=np.float32)[:, None] - (top + bottom) / 2
    slope, rise = tilt + curve * across, tilt * across + curve * (across**2 - half**2 / 2) / 2
    level = (down - rise) / np.maximum(0.3, 1 + taper * across)
    # Letters either turn with the arc or stay upright on it.
    columns = across + (left + right) / 2 + level * slope * rng.choice([0, 1, 1])
    bent = cv2.remap(ink, columns, level + (top + bottom) / 2, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    reach, middle = height / 2 * (1 + taper * across[left:right]), rise[left:right] + (top + bottom) / 2
    lean = height * math.hypot(tilt, curve * half) / 2
    return bent, (left - lean, float((middle - reach).min()), right + lean, float((middle + reach).max()))
