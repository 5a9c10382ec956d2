"""Rendered cheque code lines in E-13B. T is the transit symbol, A amount, U on-us and D dash."""

from functools import cache
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering import texts
from glyphwire_training.rendering.camera import bleed, loose_crop, on_paper, photograph
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.fonts import Glyph
from glyphwire_training.rendering.text_lines import hide_one_end, unreadable_line
from glyphwire_training.rendering.typeset import add_surroundings, compose, wear
from glyphwire_training.samples import Sample

ALPHABET = "0123456789TAUD" + UNKNOWN
HEIGHT = 27
# No Debian font has E-13B. Each character is drawn as bars (left, top, right, bottom) on its grid, 7 by 9.
_TOP_MIDDLE_FOOT = (0, 1), (4, 5), (8, 9)
_BARS: dict[str, list[tuple[float, float, float, float]]] = {
    "0": [(0.7, 0, 6.3, 1), (0.7, 8, 6.3, 9), (0, 0.7, 1, 8.3), (6, 0.7, 7, 8.3)],
    "1": [(0, 0, 2, 1.5), (1, 0, 2, 5), (0, 5, 4, 9)],
    "2": [*((0, a, 4, b) for a, b in _TOP_MIDDLE_FOOT), (3, 0, 4, 5), (0, 4, 1, 9)],
    "3": [*((0, a, 4, b) for a, b in _TOP_MIDDLE_FOOT), (3, 0, 4, 5), (3, 4.5, 5, 9)],
    "4": [(0, 0, 2, 7), (0, 6, 6, 7), (4, 5, 6, 9)],
    "5": [*((0, a, 5, b) for a, b in _TOP_MIDDLE_FOOT), (0, 0, 1, 5), (4, 4, 5, 9)],
    "6": [(0, 0, 4, 1), (3, 0, 4, 2.5), (0, 0, 1, 9), (0, 5, 6, 6), (5, 5, 6, 9), (0, 8, 6, 9)],
    "7": [(0, 0, 5, 1), (0, 0, 1, 3), (4, 0, 5, 4), (3, 3.4, 4.3, 4.4), (2, 4, 3, 9)],
    "8": [*((1, a, 6, b) for a, b in _TOP_MIDDLE_FOOT), (1, 0, 2, 5), (5, 0, 6, 5), (0, 4.5, 2, 9), (5, 4.5, 7, 9)],
    "9": [(0, 0, 6, 1), (0, 0, 1, 5), (0, 4, 6, 5), (5, 0, 6, 5), (4, 5, 6, 9)],
    "T": [(0, 1.5, 2, 7.5), (4, 0, 7, 3), (4, 6, 7, 9)],
    "A": [(0, 5, 2, 9), (3, 2.5, 4, 6.5), (5, 0, 7, 4)],
    "U": [(0, 1.5, 1, 7.5), (2, 1.5, 3, 7.5), (4, 0.5, 7, 4.5)],
    "D": [(0, 2.5, 2, 6.5), (3, 2.5, 5, 6.5), (6, 2.5, 7, 6.5)],
}


@cache
def drawn_glyph(character: str) -> Mask:
    fine = 12
    bars = (np.array(_BARS.get(character, [(0, 0, 0, 0)])) * fine).astype(int)
    ink = np.zeros((9 * fine, max(fine, bars[:, 2].max())), np.uint8)
    for left, top, right, bottom in bars:
        ink[top:bottom, left:right] = 255
    return cv2.resize(ink, None, fx=HEIGHT / len(ink), fy=HEIGHT / len(ink), interpolation=cv2.INTER_AREA)


def some_text(rng: Random) -> str:
    shapes = ["T{}T", "{}U", "U{}U", "A{}A", "{}D{}", "{}", "{}"]
    groups = [
        rng.choice(shapes).format(*(texts.digits(rng, rng.randint(1, 9)) for _ in "ab"))
        for _ in range(rng.randint(1, 2))
    ]
    return rng.choice([" ", "  ", ""]).join(groups) if rng.random() < 0.8 else "".join(rng.choices(ALPHABET[:-1], k=10))


def photograph_glyphs(rng: Random, text: str, inks: list[Mask]) -> Sample:
    """Glyphs of about HEIGHT, at the fixed pitch of a cheque or, at times, set close."""
    glyphs = [Glyph(ink, 0, -(HEIGHT + len(ink)) // 2, ink.shape[1] + 2) for ink in inks]
    close = rng.random() < 0.3 and " " not in text
    printed = (
        compose(glyphs, HEIGHT, rng.uniform(0, 8), 0)
        if close
        else compose(glyphs, HEIGHT, 0, HEIGHT * rng.uniform(0.9, 1.2))
    )
    text = text.replace(" ", "")
    if rng.random() < 0.015 and len(text) > 2:
        text = hide_one_end(rng, printed, text)
    printed = add_surroundings(rng, wear(rng, printed))
    ink = loose_crop(rng, printed.ink, printed.box, (-0.02, rng.choice([0.15, 0.3, 0.6])), distort=0.6)
    return Sample(bleed(rng, ink) if rng.random() < 0.1 else photograph(rng, on_paper(rng, ink), 15), text)


def compose_micr_line(rng: Random, stock: dict[str, list[Grey]]) -> Sample:
    """From images of real characters. Left as cut, they differ in size and level, like print on a creased cheque."""
    text, as_cut = some_text(rng), rng.random() < 0.4
    inks = [cv2.bitwise_not(rng.choice(stock[each])) if each in stock else drawn_glyph(each) for each in text]
    return photograph_glyphs(
        rng,
        text,
        [ink if as_cut or each not in stock else to_size(ink, each) for ink, each in zip(inks, text, strict=True)],
    )


def to_size(ink: Mask, character: str) -> Mask:
    left, top, width, height = cv2.boundingRect(cv2.threshold(ink, 127, 255, cv2.THRESH_BINARY)[1])
    scale = min(cv2.boundingRect(drawn_glyph(character))[3] / max(height, 1), HEIGHT / max(width, 1))
    return cv2.resize(ink[top : top + height + 1, left : left + width + 1], None, fx=scale, fy=scale)


def render_micr_line(rng: Random) -> Sample:
    roll = rng.random()
    if roll < 0.15:
        return Sample(photograph(rng, clutter(rng)), "") if roll < 0.05 else unreadable_line(rng, str.isalnum)
    text = some_text(rng)
    return photograph_glyphs(rng, text, [drawn_glyph(each) for each in text])
