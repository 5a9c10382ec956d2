"""Lines as photos of goods hold them: shelf prices, sprayed dates, and codes on steel and plastic."""

import math
import string
from random import Random

import cv2
import numpy as np

from glyphwire.detect.columns import as_row
from glyphwire.geometry import Grey, Quad
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering import surfaces, texts
from glyphwire_training.rendering.camera import bend, loose_crop, on_paper, photograph
from glyphwire_training.rendering.fonts import CAP_HEIGHT, pick_face
from glyphwire_training.rendering.noise import smooth_noise
from glyphwire_training.rendering.shelf_prices import shelf_price
from glyphwire_training.rendering.signs import embolden
from glyphwire_training.rendering.typeset import (
    Print,
    add_surroundings,
    compose,
    glyphs_of,
    sprayed_print,
    typeset,
    wear,
)
from glyphwire_training.samples import Sample

_COLUMN = 44  # pixels across


def _cut(rng: Random, image: Grey, printed: Print, narrower: float = 1) -> Grey:
    crop = loose_crop(rng, image, printed.box, (0.03, rng.choice([0.2, 0.2, 0.32])), distort=0.8)
    return cv2.resize(crop, (max(4, round(crop.shape[1] * narrower)), len(crop)), interpolation=cv2.INTER_LINEAR)


def render_shelf_price(rng: Random) -> Sample:
    printed, text = shelf_price(rng)
    left, top, right, bottom = printed.box
    for row in (top - rng.randint(8, 14), bottom + rng.randint(2, 8)):
        if rng.random() < 0.35:  # the small print above and below
            at = rng.randint(left - 40, right - 20), row + 6
            cv2.putText(printed.ink, texts.till_row(rng), at, cv2.FONT_HERSHEY_SIMPLEX, 0.28, 255, 1, cv2.LINE_AA)
    image = on_paper(rng, printed.ink, copied=0)
    image = surfaces.framed(rng, image, printed.box) if rng.random() < 0.5 else image
    crop = _cut(rng, image, printed, rng.uniform(0.7, 1.4))
    return Sample(photograph(rng, cv2.bitwise_not(crop) if rng.random() < 0.1 else crop, 18), text)


def render_struck_amount(rng: Random) -> Sample:
    """A price that is struck through is no price. One that is underlined still is."""
    face = pick_face(rng, rng.choice(["sans", "sans", "serif", "mono"]))
    text, glyphs = glyphs_of(face, rng.choice(["", "", "$", "£", "€"]) + texts.number(rng))
    lead, leading = glyphs_of(face, rng.choice(["", "", "", "", "Was ", "RRP ", texts.word(rng) + " "]))
    printed = compose(leading + glyphs, face.cap_height)
    if len(text) < 3:
        return render_struck_amount(rng)
    left, (_, top, right, bottom) = printed.spans[len(lead)][0], printed.box
    if rng.random() < 0.75:
        surfaces.strike_through(rng, Print(printed.ink, (left, top, right, bottom), []))
        text = UNKNOWN * len(text.replace(" ", ""))
    else:
        printed.ink[bottom + rng.randint(0, 4) :, left:right][: rng.randint(1, 3)] = 255
    return Sample(photograph(rng, _cut(rng, on_paper(rng, printed.ink), printed), 16), lead + text)


def sprayed_row(rng: Random) -> tuple[Print, str]:
    """A date or a lot code from an inkjet or laser coder."""
    face = pick_face(rng, "pixel")
    if face.cap_height > 11:
        return sprayed_row(rng)
    text, glyphs = glyphs_of(face, texts.date_mark(rng))
    return sprayed_print(rng, compose(glyphs, face.cap_height, rng.choice([0, 0, 1, 1, 2])), face.cap_height), text


def render_sprayed_line(rng: Random) -> Sample:
    printed, text = sprayed_row(rng)
    printed = add_surroundings(rng, wear(rng, printed) if rng.random() < 0.4 else printed)
    ink = surfaces.wobble(rng, printed.ink, 1.5, 30) if rng.random() < 0.3 else printed.ink
    ink = _cut(rng, ink, printed, rng.uniform(0.7, 1.15))
    crop = on_paper(rng, bend(rng, ink, 4) if rng.random() < 0.4 else ink, copied=0)
    crop = surfaces.on_foil(rng, crop) if rng.random() < 0.5 else crop
    return Sample(photograph(rng, cv2.bitwise_not(crop) if rng.random() < 0.2 else crop, 15), text)


def container_number(rng: Random) -> str:
    """All or part of one. Its check digit is random, so that the model cannot lean on it."""
    owner, serial = "".join(rng.choices(string.ascii_uppercase, k=3)) + "U", texts.digits(rng, 6)
    check, size = texts.digits(rng, 1), texts.digits(rng, 2) + rng.choice("GGGRTU") + texts.digits(rng, 1)
    gap = " " * rng.randint(1, 3)
    whole, split = f"{owner}{gap}{serial} {check}", f"{serial[:3]} {serial[3:]} {check}"
    return rng.choice([whole, whole, whole, owner, f"{serial} {check}", f"{serial} {check}", split, size])


def painted_row(rng: Random, wanted: str) -> tuple[Print, str]:
    """Capitals on steel or plastic, widely set, at times through a stencil or with the last in a box."""
    face = pick_face(rng, rng.choices(["sans", "display", "mono", "ocr-a", "ocr-b"], [50, 15, 22, 7, 6])[0])
    (text, glyphs), heavier = glyphs_of(face, wanted), rng.choice([0, 0, 1, 2])
    if not text.strip():
        return painted_row(rng, wanted)
    printed = compose(glyphs, CAP_HEIGHT, heavier + rng.choice([rng.uniform(0, 4), rng.uniform(2, 14)]))
    ink, (left, top, right, bottom) = embolden(rng, printed.ink, heavier), printed.box
    if text[-2:-1] == " " and rng.random() < 0.65:
        middle, half, pad = sum(printed.spans[-1]) // 2, rng.randint(13, 18), rng.randint(3, 6)
        cv2.rectangle(ink, (middle - half, top - pad), (middle + half, bottom + pad), 255, rng.randint(1, 3))
        top, right, bottom = top - pad // 2, middle + half, bottom + pad // 2
    printed = Print(ink, (left, top, right, bottom), printed.spans)
    if rng.random() < 0.15:
        surfaces.stencil(rng, printed, text)
    return printed, text


def render_painted_line(rng: Random) -> Sample:
    printed, text = painted_row(rng, container_number(rng) if rng.random() < 0.75 else texts.plate_code(rng))
    printed = add_surroundings(rng, wear(rng, printed))
    for (left, right), character in zip(printed.spans, text, strict=True):
        if character == " " and rng.random() < 0.2:  # a door's locking rod
            printed.ink[:, left + 2 : right + rng.randint(4, 9)] = rng.randint(60, 255)
    image = on_paper(rng, printed.ink, copied=0)
    image = cv2.bitwise_not(image) if rng.random() < 0.7 else image
    image = surfaces.corrugated(rng, image, rng.uniform(30, 110)) if rng.random() < 0.5 else image
    return Sample(photograph(rng, _cut(rng, image, printed, rng.uniform(0.55, 1)), 16), text)


def render_column(rng: Random) -> Sample:
    """A number that runs down a door, at times under a vent, as the device sets it side by side."""
    printed, text = painted_row(rng, container_number(rng))
    (_, top, _, bottom), wider, gap = printed.box, rng.uniform(0.55, 1), rng.randint(4, 12)
    cells = [np.zeros((rng.randint(2, 20), _COLUMN), np.uint8)]
    for _ in range(rng.choice([0, 0, 1, 2])):
        vent = smooth_noise(rng, (rng.randint(18, 34), _COLUMN - 16), rng.choice([2, 6, 20]))
        cells += [np.pad(cv2.convertScaleAbs(vent, alpha=rng.uniform(0.3, 1.1)), ((0, gap), (8, 8)))]
    for number, (left, right) in enumerate(printed.spans):
        is_boxed = number == len(text) - 1 and printed.box[2] > right + 1
        left, right = (left + right - printed.box[2] - 2, printed.box[2] + 2) if is_boxed else (left - 1, right + 2)
        glyph = cv2.resize(printed.ink[top - 5 : bottom + 5, left : max(right, left + 4)], None, fx=wider, fy=1)
        glyph = glyph[glyph.any(axis=1), :_COLUMN] if text[number] != " " else glyph[:0, :_COLUMN]
        spare = _COLUMN - glyph.shape[1]
        cells += [np.pad(glyph, ((0, gap), (spare // 2, spare - spare // 2)))]
    door = cv2.bitwise_not(on_paper(rng, np.vstack(cells), copied=0))
    door = cv2.GaussianBlur(door, (0, 0), rng.uniform(0.4, 1.3))
    across = 32 * wider + rng.uniform(0, 10)
    column = Quad(_COLUMN / 2 + rng.gauss(0, 1), len(door) / 2, len(door), across, math.pi / 2)
    row = as_row(door, column)
    if row.shape[1] < 28 * len(text := text.replace(" ", "")):  # characters have run together, or are lost
        return render_column(rng)
    return Sample(photograph(rng, row, 20), text)


def render_embossed_line(rng: Random) -> Sample:
    face = pick_face(rng, rng.choice(["ocr-a", "ocr-a", "ocr-b", "mono", "sans", "sans"]))
    text, glyphs = glyphs_of(face, texts.plate_code(rng))
    printed = typeset(rng, face, glyphs)
    image = surfaces.embossed(rng, np.asarray(printed.ink))
    image = surfaces.on_foil(rng, image) if rng.random() < 0.3 else image
    return Sample(photograph(rng, _cut(rng, image, printed), 22), text)
