"""Handwritten numbers, composed of real or drawn digits that lean, crowd and touch, on cheque paper."""

from functools import cache
from itertools import pairwise
from random import Random

import cv2
import numpy as np

from glyphwire.detect.ink import ink_of
from glyphwire.geometry import Grey, Mask
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering import texts
from glyphwire_training.rendering.camera import guilloche, loose_crop, on_paper, photograph
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.fonts import Glyph, pick_face
from glyphwire_training.rendering.noise import smooth_noise
from glyphwire_training.rendering.pen import HEIGHT, STYLES, cross_out, pen_stroke
from glyphwire_training.rendering.surfaces import wobble
from glyphwire_training.rendering.text_lines import unreadable_line
from glyphwire_training.rendering.typeset import compose
from glyphwire_training.samples import Sample

ALPHABET = "0123456789.,-" + UNKNOWN


def _trimmed(ink: Mask) -> Mask:
    left, top, width, height = cv2.boundingRect(cv2.threshold(ink, 90, 255, cv2.THRESH_BINARY)[1])
    return ink[max(0, top - 1) : top + height + 1, max(0, left - 1) : left + width + 1]


@cache
def _drawn(character: str, style: int, width: int, variant: int) -> Mask:
    """Drawing is slow, so each style has a stock of variants, which the rest of the rendering varies further."""
    rng = Random(f"{character}{style}{width}/{variant}")
    return _trimmed(pen_stroke(rng, character, style, width + (character == ".") * rng.randint(1, 3)))


@cache
def _off_ridge(pixels: bytes, shape: tuple[int, ...]) -> Mask:
    """For a real digit at full size: 16 times how far each pixel of ink is from the middle of its stroke."""
    ink = _trimmed(ink_of(np.frombuffer(pixels, np.uint8).reshape(shape)))
    ink = np.pad(
        cv2.resize(ink, None, fx=HEIGHT / max(ink.shape), fy=HEIGHT / max(ink.shape), interpolation=cv2.INTER_CUBIC), 3
    )
    depth = cv2.distanceTransform(cv2.threshold(ink, 100, 255, cv2.THRESH_BINARY)[1], cv2.DIST_L2, 3)
    off_ridge = cv2.convertScaleAbs(cv2.dilate(depth, np.ones((5, 5), np.uint8)) - depth, alpha=16)
    return np.where(depth > 0, off_ridge, np.uint8(255))[3:-3, 3:-3]


def _with_pen(image: Grey, width: int) -> Mask:
    """A real digit with the writer's pen. Keeping the middle of each stroke thins thick ones and spares thin ones."""
    off_ridge = _off_ridge(image.tobytes(), image.shape)
    return cv2.addWeighted(off_ridge, -16, off_ridge, 0, 255 * (width / 2 + 0.7))


def _swayed(rng: Random, ink: Mask) -> Mask:
    """With its top, middle and foot each moved and sized a little, as a hurried hand leaves them."""
    padded = np.pad(ink, 12)
    (height, width), knots = padded.shape, np.array([[rng.gauss(0, 1) for _ in range(3)] for _ in range(6)], np.float32)
    across, down = (cv2.resize(each, (width, height), interpolation=cv2.INTER_CUBIC) for each in np.split(knots, 2))
    rows, columns = np.indices(padded.shape, np.float32)
    moved = _trimmed(cv2.remap(padded, columns + 3.2 * across, rows + 3.2 * down, cv2.INTER_LINEAR))
    return moved if min(moved.shape) > 2 else ink


def _number(rng: Random) -> str:
    if rng.random() < 0.2:
        return texts.digits(rng, 1)
    text = texts.digits(rng, rng.randint(2, 6))
    # Amounts start with a 1 more often than with anything else, and many are round.
    text = rng.choices([text, "1" + text[1:], text[:2] + "000"], [70, 20, 10])[0]
    if rng.random() < 0.4 and (place := len(text) - rng.choice([3, 3, 2])) > 0:
        text = text[:place] + rng.choice("...,") + text[place:]
    return rng.choices(["{}", "{}.", "{}-", "{}.-", "-{}"], [70, 9, 12, 6, 3])[0].format(text)


def compose_hand_line(rng: Random, stock: dict[str, list[Grey]]) -> Sample:
    text, habit, width = _number(rng), rng.random(), rng.choice([1, 2, 2, 2, 2, 3, 3, 4])
    gap, unrest, small_zeros = (
        rng.choice([rng.uniform(-5, 4), rng.uniform(0, 12)]),
        rng.uniform(0.03, 0.15),
        rng.random() < 0.25,
    )
    glyphs, broad, face = [], rng.uniform(0.85, 1.55), pick_face(rng, "hand") if rng.random() < 0.1 else None
    for each in text:
        is_real = each in stock and rng.random() < 0.62
        style = int(habit * 97 * ord(each)) % len(STYLES[each])
        ink = _with_pen(rng.choice(stock[each]), width) if is_real else _drawn(each, style, width, rng.randrange(150))
        if face and each.isdigit() and (glyph := face.glyph(each)):
            ink = _with_pen(cv2.bitwise_not(np.pad(glyph.ink, 6)), width)
        ink = _swayed(rng, ink) if each.isdigit() and rng.random() < 0.6 else ink
        scale = min(1.3, max(0.6, rng.gauss(1, unrest))) * (
            rng.uniform(0.45, 0.8) if each == "0" and small_zeros and len(text) > 1 else 1
        )
        ink = cv2.resize(
            ink, (max(2, round(ink.shape[1] * scale * broad * rng.uniform(0.8, 1.2))), max(2, round(len(ink) * scale)))
        )
        foot = {",": rng.uniform(3, 10), "-": -rng.uniform(0, 30)}.get(each, 0) + rng.gauss(0, 18 * unrest)
        spacing = rng.gauss(gap, 2.5) if each.isdigit() else rng.uniform(3, 10)
        glyphs.append(Glyph(ink, 4 * (not each.isdigit()), round(foot) - len(ink), max(8, ink.shape[1] + spacing)))
    printed = compose(glyphs, HEIGHT)
    ink, (_, top, _, bottom) = printed.ink, printed.box
    for (start, end), (following, _), pair in zip(printed.spans, printed.spans[1:], pairwise(text), strict=False):
        if pair[0] in "05" and pair[1].isdigit() and rng.random() < 0.25:  # the pen stays down
            level = top + int(np.argmax(ink[top:bottom, (start + end) // 2] > 100)) + 2
            cv2.line(
                ink, ((start + end) // 2, level), (following + 9, level + rng.randint(-3, 5)), 230, width, cv2.LINE_AA
            )
    if rng.random() < (0.12 if len(text) == 1 else 0.025) and text[place := rng.randrange(len(text))].isdigit():
        cross_out(rng, ink, printed.spans[place][0], top, printed.spans[place][1], bottom)
        text = text[:place] + UNKNOWN + text[place + 1 :]
    lean = rng.choice([rng.gauss(0.05, 0.12), rng.uniform(0, 0.55)])
    ink = cv2.warpAffine(ink, np.array([[1, -lean, lean * (top + bottom) / 2], [0, 1, 0]]), ink.shape[::-1])
    left, top, across, down = cv2.boundingRect(ink)
    if rng.random() < 0.3:
        row = top + down + rng.randint(-7, 5)
        cv2.line(ink, (0, row), (ink.shape[1], row + rng.randint(-4, 4)), rng.randint(70, 230), rng.randint(1, 2))
    most_margin = rng.choice([0.08, 0.15, 0.25, 0.6 if len(text) == 1 else 0.35])
    ink = wobble(
        rng,
        loose_crop(rng, ink, (left, top, left + across, top + down), (-0.04, most_margin), distort=0.8),
        rng.uniform(0, 1.6),
    )
    pressure = cv2.convertScaleAbs(
        smooth_noise(rng, ink.shape, rng.uniform(5, 25)), alpha=rng.uniform(0, 0.9), beta=150
    )
    ink = cv2.multiply(ink, pressure, scale=1 / 255)
    image = on_paper(rng, ink)
    if rng.random() < 0.5:
        image = cv2.addWeighted(image, 1, guilloche(rng, np.zeros_like(ink), 1.3), -int(np.ptp(image)) / 300, 0)
    return Sample(photograph(rng, image, 26) if rng.random() < 0.55 else image, text)


def render_hand_line(rng: Random) -> Sample:
    roll = rng.random()
    if roll < 0.1:
        return Sample(photograph(rng, clutter(rng)), "") if roll < 0.05 else unreadable_line(rng, str.isalpha)
    return compose_hand_line(rng, {})


def handwritten_ink(rng: Random) -> Mask:
    """A number in drawn strokes, with nothing round it."""
    width, gap = rng.randint(1, 4), rng.randint(0, 8)
    inks = [
        _drawn(each, rng.randrange(len(STYLES[each])), width, rng.randrange(9))
        for each in texts.digits(rng, rng.randint(1, 6))
    ]
    return compose([Glyph(ink, 0, rng.randint(-2, 2) - len(ink), ink.shape[1] + gap) for ink in inks], HEIGHT).trimmed()
