"""Rendered rows of machine-readable zones, mostly in OCR-B, on security paper."""

import string
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering import texts
from glyphwire_training.rendering.camera import bleed, guilloche, loose_crop, on_paper, photograph
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.fonts import CAP_HEIGHT, pick_face
from glyphwire_training.rendering.text_lines import hide_one_end, unreadable_line
from glyphwire_training.rendering.typeset import add_surroundings, compose, glyphs_of, wear
from glyphwire_training.samples import Sample

ALPHABET = string.digits + string.ascii_uppercase + "<" + UNKNOWN


def any_row(rng: Random) -> str:
    """A row with the look of a real one. Its check digits are random, so the model cannot lean on them."""

    def letters(count: int) -> str:
        return "".join(rng.choices(string.ascii_uppercase + "O", k=count))

    def serial(count: int) -> str:
        head = rng.choice([0, 1, 2, 2, 3])
        mixed = "".join(rng.choices(string.ascii_uppercase + string.digits * 3, k=count))
        return mixed if rng.random() < 0.3 else letters(head) + texts.digits(rng, max(0, count - head))

    def name() -> str:
        return "<".join(texts.word(rng).upper() if rng.random() < 0.7 else letters(5) for _ in range(rng.randint(1, 2)))

    country = rng.choice([letters(3)] * 7 + ["D<<"])
    kind = rng.choice(["P<", "P<", "V<", "ID", "I<", letters(2)])
    number = serial(rng.choice([7, 8, 9, 9])).ljust(9, "<") + texts.digits(rng, 1)
    dates = texts.digits(rng, 7) + rng.choice("MFMF<X") + texts.digits(rng, 7)
    extra = serial(rng.randint(1, 14)) if rng.random() < 0.5 else ""
    row = rng.choice(
        [
            f"{kind}{country}{name()}<<{name()}".ljust(36, "<"),
            f"{name()}<<{name()}".ljust(26, "<"),
            (number + country + dates + extra).ljust(42, "<") + texts.digits(rng, 2),
            (kind + country + number + extra).ljust(30, "<"),
            (dates + country + extra).ljust(29, "<") + texts.digits(rng, 1),
            "".join(rng.choices(ALPHABET[:-1], k=20)),
        ]
    )
    return "".join(each for each in row if each in ALPHABET)


def render_mrz_line(rng: Random) -> Sample:
    roll = rng.random()
    if roll < 0.04:
        return Sample(photograph(rng, clutter(rng)), "") if roll < 0.02 else unreadable_line(rng, str.islower)
    row, length = any_row(rng), rng.randint(5, 22)
    start = min(max(0, rng.randint(-length // 2, len(row) - length // 2)), max(0, len(row) - length))
    face = pick_face(rng, rng.choices(["ocr-b", "mono", "sans", "serif"], [88, 8, 3, 1])[0])
    text, glyphs = glyphs_of(face, row[start : start + length])
    if len(text) < 3:
        return render_mrz_line(rng)
    printed = compose(glyphs, CAP_HEIGHT, pitch=CAP_HEIGHT * rng.uniform(0.82, 1.15))
    if roll > 0.985:
        text = hide_one_end(rng, printed, text)
    printed = add_surroundings(rng, wear(rng, printed))
    ink = loose_crop(rng, printed.ink, printed.box, (-0.04, rng.choice([0.12, 0.25, 0.4])), distort=0.6)
    if 0.04 < roll < 0.065:
        ink, text = cv2.rotate(ink, cv2.ROTATE_180), UNKNOWN * len(text)
    if rng.random() < 0.35:
        return Sample(_scanned(rng, ink), text)
    before, after = (round(len(ink) * rng.uniform(0.2, 2.5)) if rng.random() < 0.1 else 0 for _ in range(2))
    ink = np.pad(ink, ((0, 0), (before, after)))
    crop = on_paper(rng, guilloche(rng, ink), copied=0) if rng.random() < 0.3 else on_paper(rng, ink, copied=0.05)
    for margin in filter(np.size, (crop[:, :before], crop[:, ::-1][:, :after])):
        _show_page_edge(rng, margin)
    return Sample(photograph(rng, crop, 9), text)


def _scanned(rng: Random, ink: Mask) -> Grey:
    """Forced to black and white, often from a small picture that was enlarged, and often drawn narrow."""
    size = max(4, round(ink.shape[1] * rng.choice([1, rng.uniform(0.6, 1)]))), len(ink)
    if rng.random() < 0.5:
        share = rng.uniform(10, 18) / len(ink)
        small = cv2.resize(
            guilloche(rng, ink, rng.uniform(0.5, 1.2)), None, fx=share, fy=share, interpolation=cv2.INTER_AREA
        )
        return bleed(rng, cv2.resize(small, size, interpolation=cv2.INTER_CUBIC), most_blur=1)
    return cv2.resize(bleed(rng, ink), size, interpolation=cv2.INTER_AREA)


def _show_page_edge(rng: Random, margin: Grey) -> None:
    """A zone runs nearly to the page's edge and its round corner, so a quad often takes in what lies beyond."""
    rows, columns = np.ogrid[: len(margin), : margin.shape[1]]
    corner = rng.choice([0, rng.uniform(0, 0.05)]) * (rows - rng.uniform(0, len(margin))) ** 2
    margin[columns + corner < rng.uniform(0.2, 0.9) * margin.shape[1]] = rng.choice([255, rng.randint(0, 255)])
