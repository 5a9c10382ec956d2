"""Rendered digit rows of product codes, with the foot of their bars.

The label marks the layout: `[` and `]` are the guards at each end of the bars, and `|` is a centre guard that
reaches down between the digits. Bars of any other symbology get no marks.
"""

from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from glyphwire.geometry import Mask, Quad
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering import texts
from glyphwire_training.rendering.camera import bend, loose_crop, on_paper, photograph
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.fonts import Face, pick_face
from glyphwire_training.rendering.text_lines import unreadable_line
from glyphwire_training.samples import Sample

ALPHABET = "0123456789[|]" + UNKNOWN
MODULE = 3  # pixels
QUIET_MODULES = 60
# Digits left of the bars, symbols in each half, and digits right of the bars.
_LAYOUTS = {"ean13": (1, (6, 6), 0), "upca": (1, (6, 6), 1), "ean8": (0, (4, 4), 0), "upce": (1, (6,), 1)}
_SYMBOLS = "3211 2221 2122 1411 1132 1231 1114 1312 1213 3112".split()


class Code(NamedTuple):
    ink: Mask
    label: str
    modules: int  # the width of its bars
    digits: Quad


def _runs(rng: Random, symbols: int) -> list[int]:
    """Widths of bars and spaces in turn. They encode random digits, so the model cannot learn to read them."""
    return [int(width) for _ in range(symbols) for width in rng.choice(_SYMBOLS)[:: rng.choice([1, -1])]]


def _stamp(ink: Mask, face: Face, character: str, middle: float, foot: int, height: float, widest: float) -> None:
    glyph = face.glyph(character)
    if glyph is not None:
        scale = height * MODULE / face.cap_height
        size = (
            max(2, round(min(glyph.ink.shape[1] * scale * widest / 6, widest * MODULE))),
            max(2, round(len(glyph.ink) * scale)),
        )
        window = ink[max(0, foot - size[1]) : foot, round(middle * MODULE - size[0] / 2) :][:, : size[0]]
        np.maximum(window, cv2.resize(glyph.ink, size, interpolation=cv2.INTER_AREA)[-len(window) :], out=window)


def draw_code(
    rng: Random,
    layout: str,
    number: str,
    bar_height: int,
    guards: bool = True,
    ean: bool = True,
    face: Face | None = None,
) -> Code:
    """A product code with bars `bar_height` pixels high."""
    before, halves, after = _LAYOUTS[layout]
    parts = [([1, 1, 1] if ean else [2, 1, 1, 2, 3], True), (_runs(rng, halves[0]), False)]
    if len(halves) == 2:
        parts += [([1] * 5 if ean else [2, 1, 3, 1, 2], True), (_runs(rng, halves[1]), False)]
    parts.append(([1] * (3 if len(halves) == 2 else 6) if ean else [2, 3, 3, 1, 1, 1, 2][len(halves) % 2 :], True))
    modules = sum(sum(widths) for widths, _ in parts)
    ink = np.zeros((bar_height + 22 * MODULE, (modules + 2 * QUIET_MODULES) * MODULE), np.uint8)
    height, gap = (
        rng.choice([rng.uniform(7, 9.5), rng.uniform(5, 10)]),
        rng.choice([rng.uniform(0.2, 1.5), rng.uniform(0, 3)]),
    )
    drop, at, is_bar = round(rng.uniform(2.5, height + gap) * MODULE) * guards, QUIET_MODULES, True
    long_ends = layout == "upca" and rng.random() < 0.85
    for widths, is_guard in parts:
        for width in widths:
            reaches = is_guard or (long_ends and not 10 <= at - QUIET_MODULES < modules - 10)
            ink[: bar_height + drop * reaches, at * MODULE : (at + width) * MODULE] = 255 * is_bar
            at, is_bar = at + width, not is_bar

    face = face or pick_face(
        rng, rng.choices(["ocr-b", "sans", "mono", "serif", "ocr-a", "pixel"], [50, 27, 10, 5, 4, 4])[0]
    )
    foot, widest = bar_height + round((gap + height) * MODULE), rng.uniform(4.6, 6.4)
    bars = ink.copy()

    def finished(label: str) -> Code:
        left, _, width, _ = cv2.boundingRect(cv2.subtract(ink, bars))
        return Code(ink, label, modules, Quad(left + width / 2, foot - height * MODULE / 2, width, height * MODULE))

    if not guards:
        pitch = rng.uniform(0.72, 1.02) * modules / len(number)
        for place, digit in enumerate(number):
            middle = QUIET_MODULES + modules / 2 + (place - (len(number) - 1) / 2) * pitch
            _stamp(ink, face, digit, middle, foot, height, min(widest, pitch - 0.6))
        return finished(f"[{number}]" if ean else number)
    inner = number[before : len(number) - after]
    count, pitch = len(inner) // len(halves), rng.choice([7, 7, rng.uniform(5.6, 7)])
    groups = [inner[start : start + count] for start in range(0, len(inner), count)]
    for half, group in enumerate(groups):
        inward = (3.5 - 7 * half) * (layout == "upca")
        centre = QUIET_MODULES + 3.5 + halves[0] * 3.5 + half * (halves[0] * 7 + 4) + inward
        for place, digit in enumerate(group):
            _stamp(ink, face, digit, centre + (place - (count - 1) / 2) * pitch, foot, height, min(widest, pitch - 0.6))
    small = rng.uniform(0.62, 1) if after else 1
    outer_foot, away = foot - rng.choice([0, 0, 0, rng.randint(0, 3 * MODULE)]) * after, rng.uniform(3.6, 8)
    last = number[-1] if after else rng.choice(["", "", "", ">"])
    for character, middle in ((number[0] if before else rng.choice(["", "", "<"]), -away), (last, modules + away)):
        if character:
            _stamp(ink, face, character, QUIET_MODULES + middle, outer_foot, height * small, widest)
    return finished(f"{number[:before]}[{'|'.join(groups)}]{number[len(number) - after :]}")


def _add_neighbours(rng: Random, ink: Mask, bar_height: int, modules: int) -> None:
    """An add-on code, the label's edge, and the next row of print."""
    at = QUIET_MODULES + modules + rng.randint(7, 13)
    if rng.random() < 0.45 and not ink[:, (at - 2) * MODULE :].any():
        foot = bar_height + rng.randint(0, 7 * MODULE)
        for place, width in enumerate([1, 1, 2, *_runs(rng, rng.choice([1, 2, 6]))]):
            ink[:foot, at * MODULE : (at + width) * MODULE] = 255 * (place % 2 == 0)
            at += width
    for side in (ink, ink[:, ::-1]):
        beyond = side[:, : (QUIET_MODULES - rng.randint(11, 22)) * MODULE]
        if (roll := rng.random()) < 0.25:
            beyond[:] = rng.randint(50, 255)
        elif roll < 0.4:
            beyond[:] = cv2.resize(clutter(rng), beyond.shape[::-1])
    below = cv2.boundingRect(ink[:, QUIET_MODULES * MODULE : -QUIET_MODULES * MODULE])[3] + rng.randint(1, 12)
    if rng.random() < 0.35:
        ink[below : below + rng.choice([2, 4, 99, 99])] = rng.randint(60, 255)
    elif rng.random() < 0.25:
        cv2.putText(ink, texts.code(rng) * 3, (rng.randint(0, 150), below + 24), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 2)


def render_gtin_line(rng: Random) -> Sample:
    roll = rng.random()
    if roll < 0.07:
        return Sample(photograph(rng, clutter(rng)), "") if roll < 0.05 else unreadable_line(rng, str.isalpha)
    layout = rng.choices(list(_LAYOUTS), [40, 35, 13, 12])[0]
    length = {"ean13": 13, "upca": 12}.get(layout, 8)
    guards, bar_height = roll > 0.22, 12 * MODULE
    ink, text, modules, _ = draw_code(rng, layout, texts.digits(rng, length), bar_height, guards, ean=roll > 0.12)
    digits_end = cv2.boundingRect(ink)[3]
    _add_neighbours(rng, ink, bar_height, modules)
    if rng.random() < 0.35:
        spread = rng.choice([cv2.dilate, cv2.erode])(ink, np.ones((2, 2), np.uint8))
        ink = cv2.addWeighted(spread, 0.7, ink, 0.3, 0)
    if rng.random() < 0.3:
        ink = bend(rng, ink, 14)
    left, right = (
        QUIET_MODULES - rng.uniform(10, 26),
        QUIET_MODULES + modules + rng.uniform(10, rng.choice([22, 22, 55])),
    )
    top, bottom = bar_height - rng.uniform(0.3, 5) * MODULE, digits_end + rng.uniform(-0.5, 5) * MODULE
    if roll > 0.94:  # a framing that misses half of the digits must not be guessed at
        bottom, text = bar_height + (digits_end - bar_height) * rng.uniform(0, 0.55), UNKNOWN * 3
        top = max(0, bottom - rng.uniform(11, 16) * MODULE)
    crop = loose_crop(rng, ink, (left * MODULE, top, right * MODULE, bottom), (0, 0.02), distort=0.55)
    if 0.9 < roll <= 0.94:
        crop, text = cv2.flip(crop, rng.choice([0, -1])), UNKNOWN * 3
    return Sample(photograph(rng, on_paper(rng, crop), 16), text)
