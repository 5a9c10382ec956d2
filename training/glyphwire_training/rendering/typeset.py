"""Sets text in a face and gives it the marks of a printer."""

from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Mask
from glyphwire_training.rendering.fonts import CAP_HEIGHT, Face, Glyph
from glyphwire_training.rendering.noise import NOISE_DEVIATION, NOISE_MEAN, smooth_noise, white_noise


@dataclass(frozen=True)
class Print:
    """Ink on an otherwise empty canvas, with room on every side."""

    ink: Mask
    box: tuple[int, int, int, int]  # left, top, right, bottom of the text
    spans: list[tuple[int, int]]  # left and right of each glyph

    def trimmed(self) -> Mask:
        left, top, right, bottom = self.box
        return self.ink[max(0, top) : bottom, max(0, left) : right]


def glyphs_of(face: Face, text: str) -> tuple[str, list[Glyph]]:
    """As much of the text as the face can print, and its glyphs."""
    found = [(each, glyph) for each in (text if face.has_lower_case else text.upper()) if (glyph := face.glyph(each))]
    return "".join(each for each, _ in found), [glyph for _, glyph in found]


def scaled(glyph: Glyph, scale: float, top: int | None = None) -> Glyph:
    height, width = glyph.ink.shape
    size = max(1, round(width * scale)), max(1, round(height * scale))
    ink = cv2.resize(glyph.ink, size, interpolation=cv2.INTER_AREA) if glyph.ink.size else glyph.ink
    return Glyph(
        ink, round(glyph.left * scale), round(glyph.top * scale) if top is None else top, glyph.advance * scale
    )


def compose(glyphs: list[Glyph], cap_height: int, tracking: float = 0, pitch: float = 0) -> Print:
    """Glyphs side by side, `tracking` pixels apart, or centred in cells `pitch` wide."""
    pen, placed = 2.0 * cap_height, []
    for glyph in glyphs:
        cell = max(pitch, glyph.ink.shape[1]) if pitch else glyph.advance
        placed.append(round(pen + ((cell - glyph.ink.shape[1]) / 2 if pitch else glyph.left)))
        pen += max(1, cell + tracking)
    baseline = 5 * cap_height // 2
    canvas = np.zeros((4 * cap_height, int(pen) + 3 * cap_height), np.uint8)
    for left, glyph in zip(placed, glyphs, strict=True):
        window = canvas[max(0, baseline + glyph.top) :, max(0, left) :][: glyph.ink.shape[0], : glyph.ink.shape[1]]
        np.maximum(window, glyph.ink[: window.shape[0], : window.shape[1]], out=window)
    left, top, width, height = cv2.boundingRect(canvas)
    if height < 0.6 * cap_height:  # a lone point or dash keeps its place in the line
        top, height = baseline - cap_height, max(cap_height, top + height - baseline + cap_height)
    spans = [(start, start + glyph.ink.shape[1]) for start, glyph in zip(placed, glyphs, strict=True)]
    return Print(canvas, (left, top, left + max(width, 1), top + height), spans)


def typeset(rng: Random, face: Face, glyphs: list[Glyph]) -> Print:
    """The glyphs with a random spacing; pixel faces come out as thermal or dot-matrix print."""
    if face.is_pixel:
        return _enlarge_dots(rng, compose(glyphs, face.cap_height, rng.choice([0, 0, 0, 1, 1, 2])), face.cap_height)
    tracking = rng.choices([0, rng.uniform(-2, 2), rng.uniform(2, 7)], [6, 4, 1])[0]
    pitch = CAP_HEIGHT * rng.uniform(0.75, 1) if rng.random() < 0.07 else 0
    return compose(glyphs, CAP_HEIGHT, tracking, pitch)


def _enlarge_dots(rng: Random, printed: Print, cap_height: int) -> Print:
    scale = max(2, round(CAP_HEIGHT / cap_height))
    if cap_height <= 9 and rng.random() < 0.4:
        ink = _sprayed(rng, printed.ink, scale := scale + 1)
    elif cap_height <= 11 and rng.random() < 0.6:
        ink = np.zeros((printed.ink.shape[0] * scale, printed.ink.shape[1] * scale), np.uint8)
        ink[scale // 2 :: scale, scale // 2 :: scale] = printed.ink
        across, down = (rng.randint(max(2, scale - 1), scale + extra) for extra in (2, 0))
        ink = cv2.GaussianBlur(cv2.dilate(ink, np.ones((down, across), np.uint8)), (3, 3), 0)
    else:
        blend = rng.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR])
        ink = cv2.resize(printed.ink, None, fx=scale, fy=scale, interpolation=blend)
    left, top, right, bottom = (scale * side for side in printed.box)
    return Print(ink, (left, top, right, bottom), [(scale * a, scale * b) for a, b in printed.spans])


def sprayed_print(rng: Random, dots: Print, cap_height: int) -> Print:
    """A pixel face as separate drops, or as drops that have run together."""
    pitch = round(CAP_HEIGHT / cap_height) + 1
    ink = _sprayed(rng, dots.ink, pitch)
    ink = cv2.dilate(ink, np.ones((rng.randint(1, 3), rng.randint(1, 3)), np.uint8))
    left, top, right, bottom = (pitch * side for side in dots.box)
    return Print(ink, (left, top, right, bottom), [(pitch * a, pitch * b) for a, b in dots.spans])


def _sprayed(rng: Random, dots: Mask, pitch: int) -> Mask:
    """An inkjet date: drops that stand apart, each a little off its place."""
    rows, columns = np.nonzero(dots)
    astray = (white_noise(rng, (2, len(rows))) - np.float32(NOISE_MEAN)) * rng.uniform(0, 0.5) / NOISE_DEVIATION
    ink = np.zeros((len(dots) * pitch, dots.shape[1] * pitch), np.uint8)
    ink[tuple(((np.stack([rows, columns]) + 0.5) * pitch + astray).astype(int))] = 255
    drop = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (rng.randint(max(2, pitch // 2), pitch),) * 2)
    return cv2.GaussianBlur(cv2.dilate(ink, drop), (3, 3), 0)


def wear(rng: Random, printed: Print) -> Print:
    """Spread or starved ink, dead heater dots and faded patches."""
    ink, roll = printed.ink, rng.random()
    if roll < 0.15:
        ink = cv2.dilate(ink, np.ones((rng.randint(1, 2), rng.randint(2, 3)), np.uint8))
    elif roll < 0.27:
        ink = cv2.addWeighted(cv2.erode(ink, np.ones((2, 2), np.uint8)), 0.75, ink, 0.25, 0)
    if rng.random() < 0.25:
        patches = smooth_noise(rng, ink.shape, rng.choice([2, 3, 5, 12, 40]))
        ink = cv2.multiply(ink, cv2.convertScaleAbs(patches, alpha=rng.uniform(0.9, 1.8), beta=45), scale=1 / 255)
    if rng.random() < 0.1:
        for _ in range(rng.randint(1, 2 + ink.shape[1] // 40)):
            column = rng.randrange(ink.shape[1])
            ink[:, column : column + rng.randint(1, 2)] //= rng.choice([2, 8])
    if rng.random() < 0.03:
        ink[rng.randrange(printed.box[1], printed.box[3])] //= 8
    return replace(printed, ink=ink)


def add_surroundings(rng: Random, printed: Print) -> Print:
    """What a crop catches besides its text: the rows above and below, rules, specks and pen strokes."""
    left, top, right, bottom = printed.box
    ink, height = printed.ink.copy(), bottom - top
    for side in (-1, 1):
        if rng.random() < 0.25:
            shift = side * round(height * rng.uniform(1.03, 1.5))
            move = np.array([[-1, 0, ink.shape[1] + rng.randint(-40, 40)], [0, 1, shift]], np.float32)
            ink = cv2.max(ink, cv2.warpAffine(printed.ink, move, ink.shape[::-1], flags=cv2.INTER_NEAREST))
        elif rng.random() < 0.06:
            row = max(0, (top - rng.randint(3, 9)) if side < 0 else (bottom + rng.randint(0, 7)))
            period = rng.choice([ink.shape[1] * 2, rng.randint(6, 24)])
            ink[row : row + rng.randint(1, 3), np.arange(ink.shape[1]) % period < period * 0.7] = 255
    if rng.random() < 0.03:
        column = rng.choice([left - rng.randint(5, 14), right + rng.randint(3, 12)])
        ink[:, column : column + rng.randint(1, 3)] = 255
    if rng.random() < 0.08:
        for _ in range(rng.randint(1, 8)):
            row, column = rng.randrange(ink.shape[0]), rng.randrange(ink.shape[1])
            ink[row : row + rng.randint(1, 2), column : column + rng.randint(1, 2)] = rng.randint(90, 255)
    if rng.random() < 0.03:
        start, end = ((rng.randint(left - 20, right + 20), row) for row in (0, ink.shape[0]))
        stroke = cv2.line(np.zeros_like(ink), start, end, rng.randint(70, 200), rng.randint(1, 2))
        ink = cv2.max(ink, stroke)
    return replace(printed, ink=ink)
