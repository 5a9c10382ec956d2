"""Rendered seven-segment displays: liquid crystal behind reflecting glass, and light-emitting ones."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from glyphwire.detect.displays import without_housing
from glyphwire.geometry import Floats, Grey, Mask
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering import texts
from glyphwire_training.rendering.camera import expose, loose_crop, photograph
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.fonts import pick_face
from glyphwire_training.rendering.noise import smooth_noise, white_noise
from glyphwire_training.rendering.segments import ENDS, LIT
from glyphwire_training.rendering.text_lines import unreadable_line
from glyphwire_training.rendering.typeset import Print, compose, glyphs_of
from glyphwire_training.samples import Sample

ALPHABET = "0123456789.-:" + UNKNOWN
_HEIGHT = 40
_CORNERS = (1, 1), (-1, 1), (-1, -1), (1, -1)


def draw_segments(rng: Random, text: str) -> Print:
    """Digits in a made-up style: any width, slant, stroke, gap and size of point, with unlit segments faintly there."""
    width, stroke, slant = (
        _HEIGHT * rng.uniform(0.3, 0.58),
        _HEIGHT * rng.uniform(0.06, 0.17),
        rng.choice([0, rng.uniform(0, 0.2)]),
    )
    space, gap = (
        stroke * rng.uniform(1.4, 2) + _HEIGHT * rng.uniform(0.03, rng.choice([0.08, 0.2, 0.34])),
        rng.uniform(0, 1.8),
    )
    ghost = rng.choice([0, 0, 0, rng.randint(8, 45), rng.randint(15, 70)])
    point = max(1.0, stroke * rng.uniform(0.28, rng.choice([0.5, 0.85])))
    if is_meter := len(text) > 3 and rng.random() < 0.45:  # slim, crowded, and with a speck for a point
        width, stroke, gap = _HEIGHT * rng.uniform(0.27, 0.45), _HEIGHT * rng.uniform(0.05, 0.1), rng.uniform(0, 1)
        space, point = stroke + _HEIGHT * rng.uniform(0.08, 0.17), stroke * rng.uniform(0.25, 0.55)
        ghost = rng.choice([0, 0, 0, ghost // 3])
    aside, lower = rng.uniform(-0.2, 0.15) * space, rng.choice([0, rng.uniform(-0.3, 1.5) * point])
    style, comma, own_cell = rng.random(), rng.random() < 0.12 * (not is_meter), rng.random() < 0.1
    ink = np.zeros((3 * _HEIGHT, round((len(text) + 10) * (width + space))), np.uint8)
    unlit = rng.choice([0, 1, 2, 3, 4]) if ghost else 0  # places before the number
    pen, spans = (5 - unlit) * (width + space), []
    sunk = rng.choice([0, rng.uniform(0, 0.15) * _HEIGHT])
    last_scale = rng.uniform(0.42, 0.75) if text[-2:-1] == "." and rng.random() < 0.35 else 1

    def fill(points: list[tuple[float, float]], level: int) -> None:
        slanted = [(round(16 * (x + slant * (_HEIGHT - y))), round(16 * (y + _HEIGHT))) for x, y in points]
        cv2.fillConvexPoly(ink, np.array(slanted, np.int32), level, cv2.LINE_AA, 4)

    def mark(y: float, level: int, tail: float = 0) -> None:
        x = pen - space / 2 + aside + own_cell * 0.3 * space
        left, right = x - point, x + point
        fill([(left, y - point), (right, y - point), (right, y + point), (left, y + point + tail)], level)

    has_ghost_points, point_level = rng.random() < 0.7 and not own_cell, _HEIGHT + stroke / 2 - point + lower
    for place, character in enumerate(" " * unlit + text, -unlit):
        spans.append((round(pen), round(pen + width)))
        if character in ".:":
            for y in (point_level,) if character == "." else (0.3 * _HEIGHT, 0.7 * _HEIGHT):
                mark(y, 255, 2.5 * point * (comma and character == "."))
            pen += own_cell * 0.6 * space
            continue
        lit = rng.choice(LIT[character]) if character == UNKNOWN else LIT[character][int(style * len(LIT[character]))]
        scale = last_scale if place == len(text) - 1 else 1  # meters show their tenths smaller
        foot = _HEIGHT + sunk * (scale < 1)
        for segment in ENDS if ghost else lit:
            x0, y0, _, y1 = ENDS[segment]
            half, length = stroke / 2 / scale**0.5, width if y0 == y1 else _HEIGHT / 2
            outline = [
                (gap, 0),
                (gap + half, -half),
                (length - gap - half, -half),
                (length - gap, 0),
                (length - gap - half, half),
                (gap + half, half),
            ]
            outline = outline if y0 == y1 else [(y, x) for x, y in outline]
            points = [
                (pen + scale * (x0 * width + x), foot + scale * (y0 * _HEIGHT / 2 + y - _HEIGHT)) for x, y in outline
            ]
            fill(points, 255 if segment in lit else ghost)
        pen += scale * width + space
        if ghost and has_ghost_points:
            mark(point_level, ghost)
    spans = spans[unlit:]
    first = spans[0][0] + (0.9 * width if text[0] == "1" else 0)
    box = first - stroke, _HEIGHT - stroke / 2, pen - space + stroke + slant * _HEIGHT, 2 * _HEIGHT + stroke / 2
    return Print(ink, (round(box[0]), round(box[1]), round(box[2]), round(box[3])), spans)


def any_segments(rng: Random, text: str) -> Print:
    if rng.random() > 0.2 or UNKNOWN in text:
        return draw_segments(rng, text)
    face = pick_face(rng, "segment")
    if ":" in text or rng.random() < 0.45:
        return compose(glyphs_of(face, text)[1], face.cap_height, rng.uniform(0, 3))
    # In these faces a point takes no room, but for the one pixel that each glyph is given.
    places, (eight, point) = len(text.replace(".", "")), glyphs_of(face, "8.")[1]
    empty = [replace(eight, ink=np.zeros_like(eight.ink))] * rng.randint(0, 4)
    lit = compose(empty + glyphs_of(face, text)[1], face.cap_height)
    unlit = compose([replace(eight, advance=eight.advance - 1), point] * (len(empty) + places), face.cap_height).ink
    share = rng.uniform(0.04, 0.28)
    return replace(lit, ink=cv2.max(lit.ink, cv2.convertScaleAbs(cv2.resize(unlit, lit.ink.shape[::-1]), alpha=share)))


def any_reading(rng: Random) -> str:
    text = texts.digits(rng, rng.choice([1, 2, 2, 3, 3, 4, 4, 5, 6, 7])) + rng.choice(
        ["", *["." + texts.digits(rng, rng.choice([1, 1, 1, 2, 2, 3]))] * 4] * 6 + [":" + texts.digits(rng, 2)]
    )
    if len(text) > 4 and rng.random() < 0.15:
        text = "0" * (zeros := rng.randint(1, 3)) + text[zeros:]
    if rng.random() < 0.012:
        place = rng.randrange(len(text))
        text = text[:place] + UNKNOWN + text[place + 1 :]
    return "-" + text if rng.random() < 0.08 else text


def _recess(rng: Random, shape: tuple[int, ...]) -> Floats:
    """The share of the light that reaches each part of a window set deep in its housing."""

    def along(size: int, reach: float) -> Floats:
        steps = np.arange(size, dtype=np.float32)
        first, last = (1 - rng.uniform(0, 0.7) * np.exp(-steps / (rng.uniform(0.3, 1) * reach)) for _ in range(2))
        return first * last[::-1]

    return np.outer(along(shape[0], 0.35 * shape[0]), along(shape[1], 1.2 * shape[0]))


def _reflection(rng: Random, size: tuple[int, ...]) -> Floats:
    """Light on the glass, in units of the segments' contrast. A fine pattern is faint, or no one could read past it."""
    (height, width), kind = size, rng.random()
    if kind < 0.25:  # streaks and bands, whose dark gaps resemble a minus sign or a 1
        across, down = rng.choice([(rng.uniform(15, 60), rng.uniform(2, 7)), (rng.uniform(4, 25), 80)])
        coarse = white_noise(rng, (int(height / down) + 2, int(width / across) + 2))
        shape, strongest = cv2.convertScaleAbs(cv2.resize(coarse, (width, height)), alpha=1.6, beta=-40), 1.2
    elif kind < 0.6:
        box = (rng.uniform(0, width), rng.uniform(0, height)), (rng.uniform(8, 130), rng.uniform(4, 130))
        corners = cv2.boxPoints((*box, rng.gauss(0, 20))).astype(np.int32)
        shape, strongest = cv2.fillConvexPoly(np.zeros(size, np.uint8), corners, 255), 3
    else:
        grain = rng.choice([rng.uniform(4, 12), rng.uniform(7, 50)])
        shape = cv2.threshold(smooth_noise(rng, size, grain), rng.randint(130, 185), 255, cv2.THRESH_BINARY)[1]
        strongest = 0.4 + grain / 15
    if rng.random() < 0.55:  # the reflection of one thing, such as a face or a window, lies in one part
        start = rng.choice([rng.randrange(width), rng.randint(0, 50)])
        shape[:, : max(0, start - 30)] = shape[:, start + 30 :] = 0
        strongest *= 1.5
    blur = rng.choice([2, 3, 6, 15])
    return cv2.blur(shape, (blur, blur)) * np.float32(strongest * 10 ** rng.uniform(-0.9, 0) / 255)


def behind_glass(rng: Random, ink: Mask) -> Grey:
    """Dark or glowing segments under what the glass reflects, inside a rim of the housing."""
    ground = rng.choice([rng.uniform(25, 70), rng.uniform(60, 190), rng.uniform(60, 230)])
    contrast = (
        rng.uniform(40, 255 - ground)
        if ground < 190 and rng.random() < 0.25
        else -max(10, ground * rng.uniform(0.2, 0.9))
    )
    if contrast < 0 and rng.random() < 0.3:  # segments cast a shadow on the reflector behind them
        ink = cv2.max(ink, np.roll(ink, (rng.randint(0, 3), rng.randint(-3, 3)), (0, 1)) // rng.randint(3, 6))
    image = ground + ink.astype(np.float32) * (contrast / 255)
    image *= 1 + (smooth_noise(rng, ink.shape, rng.uniform(30, 150)).astype(np.float32) - 128) * rng.uniform(0, 0.004)
    if contrast < 0 and rng.random() < 0.6:
        image *= _recess(rng, ink.shape)
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
        image += _reflection(rng, ink.shape) * np.float32(min(abs(contrast), 50))
    for rim in (
        image[: rng.randint(1, 5)],
        image[-rng.randint(1, 4) :],
        image[:, : rng.randint(1, 7)],
        image[:, -rng.randint(1, 7) :],
    ):
        if rng.random() < 0.25:
            rim *= rng.choice([rng.uniform(0.3, 0.8), rng.uniform(1.2, 2.2)])
    for side in (1, -1):
        if rng.random() < 0.15:  # the side wall of the recess, as tall as the window and so no digit
            column = side * rng.randint(4, 11)
            image[:, column : column + rng.randint(1, 3)] *= rng.choice([0.55, 0.75, 1.3, 1.7])
    return image.clip(0, 255).astype(np.uint8)


def _keystoned(rng: Random, window: Grey) -> Grey:
    """As seen from one side, with one end smaller than the other and wedges of housing in the corners."""
    height, width = window.shape
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    inwards = [[across * rng.uniform(-0.04, 0.07), down * rng.uniform(-0.04, 0.09)] for across, down in _CORNERS]
    matrix = cv2.getPerspectiveTransform(corners, corners + np.array(inwards, np.float32) * height)
    border = rng.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE])
    return cv2.warpPerspective(window, matrix, (width, height), borderMode=border, borderValue=rng.randint(20, 230))


def _misframed(rng: Random, window: Grey) -> Grey:
    """A display that is a small part of the crop, or a sliver of one, among the shadows on its housing."""
    height, width = window.shape
    housing = cv2.convertScaleAbs(
        smooth_noise(rng, (8 * height, 4 * width), rng.uniform(60, 300)),
        alpha=rng.uniform(0.2, 2),
        beta=rng.uniform(-40, 90),
    )
    housing[4 * height : 5 * height, width : 2 * width] = window
    top = rng.randint(0, 5 * height) if rng.random() < 0.6 else rng.randint(int(4.7 * height), 5 * height)
    crop = housing[top : top + rng.randint(5 * height // 2, 5 * height), rng.randint(0, width) :]
    return cv2.resize(crop, (rng.randint(2, 5) * 48, 48), interpolation=cv2.INTER_AREA)


def render_display_line(rng: Random) -> Sample:
    roll = rng.random()
    if roll < 0.11:
        return Sample(photograph(rng, clutter(rng)), "") if roll < 0.05 else unreadable_line(rng, str.isalnum)
    text = any_reading(rng)
    printed = any_segments(rng, text)
    left, top, right, bottom = printed.box
    # A window is often wider than its number, which stands at the right.
    left = max(0, left - rng.choice([0, rng.randint(0, 110), rng.randint(20, 110)]))
    ink = loose_crop(
        rng, printed.ink, (left - 3, top, right + 5, bottom), (0.02, rng.choice([0.15, 0.25, 0.4])), distort=0.4
    )
    if roll > 0.96:
        ink, text = np.zeros_like(ink), ""
    image = _keystoned(rng, behind_glass(rng, ink))
    # Upside down, a point is at the top and a 3, 4 or 7 is no digit. Other numbers may be valid either way up.
    if 0.84 < roll <= 0.91 and set(text) & set(".347"):
        image, text = cv2.rotate(image, cv2.ROTATE_180), UNKNOWN * sum(each not in ".:" for each in text)
    if 0.91 < roll <= 0.96:
        image, text = _misframed(rng, image), ""
    scale = rng.uniform(24, 55) / len(image)
    image = cv2.resize(image, None, fx=scale * rng.uniform(0.7, 1.3), fy=scale, interpolation=cv2.INTER_AREA)
    image = expose(rng, image, 0.4 * len(image)) if rng.random() < 0.7 else image
    return Sample(without_housing(image) if rng.random() < 0.9 else image, text)
