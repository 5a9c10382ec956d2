"""Rendered lines for the general text model."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from glyphwire.models.alphabet import UNKNOWN
from glyphwire_training.rendering import texts
from glyphwire_training.rendering.camera import bend, loose_crop, on_paper, photograph
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.fonts import Face, Glyph, pick_face
from glyphwire_training.rendering.typeset import Print, add_surroundings, scaled, typeset, wear
from glyphwire_training.samples import Sample

ALPHABET = "".join(map(chr, range(32, 127))) + "£€¥¢" + UNKNOWN
_GROUPS = {"sans": 30, "serif": 20, "mono": 22, "pixel": 16, "display": 6, "ocr-a": 2, "ocr-b": 4}
_TYPOGRAPHIC = str.maketrans("“”‘’—–", "\"\"''--")
_CENTS = re.compile(r"([$£€]?\d{1,4})[.,](\d\d)")


def label(text: str) -> str:
    """How the model spells `text`: accents dropped, typographic marks as ASCII, the rest unknown."""
    spelled = (
        unicodedata.normalize("NFD", each)[0] if each.isalpha() else each for each in text.translate(_TYPOGRAPHIC)
    )
    return " ".join("".join(each if each in ALPHABET else UNKNOWN for each in spelled).split())


def any_face(rng: Random) -> Face:
    return pick_face(rng, rng.choices(list(_GROUPS), list(_GROUPS.values()))[0])


def glyphs_of(face: Face, text: str) -> tuple[str, list[Glyph]]:
    """As much of the text as the face can print, and its glyphs."""
    found = [(each, glyph) for each in (text if face.has_lower_case else text.upper()) if (glyph := face.glyph(each))]
    return "".join(each for each, _ in found), [glyph for _, glyph in found]


def raise_cents(rng: Random, glyphs: list[Glyph], cap_height: int) -> list[Glyph]:
    """A shelf price: its last two digits small and high, mostly with no point before them."""
    scale = rng.uniform(0.42, 0.68)
    cents = [scaled(glyph, scale, top=-cap_height) for glyph in glyphs[-2:]]
    cents[0] = replace(cents[0], left=cents[0].left + 2, advance=cents[0].advance + 2)
    return glyphs[: -3 if rng.random() < 0.75 else -2] + cents


def hide_one_end(rng: Random, printed: Print, text: str) -> str:
    """Wipes or covers about half of the first or last character, which then has no name."""
    first = rng.random() < 0.5
    left, right = printed.spans[0 if first else -1]
    cut = round(left + (right - left) * rng.uniform(0.4, 0.6))
    printed.ink[:, slice(0, cut) if first else slice(cut, None)] = rng.choice([0, rng.randint(60, 255)])
    return UNKNOWN + text[1:] if first else text[:-1] + UNKNOWN


def _blot_one(rng: Random, printed: Print, text: str) -> str:
    """Buries one character under a blot or a scribble."""
    place = rng.randrange(len(text))
    if not text[place].isalnum():
        return text
    (left, right), (_, top, _, bottom) = printed.spans[place], printed.box
    left, right, top, bottom = (
        left - rng.randint(0, 3),
        right + rng.randint(0, 3),
        top - rng.randint(0, 5),
        bottom + rng.randint(0, 5),
    )
    level, kind = rng.choice([255, rng.randint(110, 255)]), rng.random()
    if kind < 0.35:
        printed.ink[top:bottom, left:right] = level
    elif kind < 0.7:
        axes = (right - left) // 2 + 1, (bottom - top) // 2 + 1
        cv2.ellipse(printed.ink, ((left + right) // 2, (top + bottom) // 2), axes, 0, 0, 360, level, -1)
    else:
        points = [(rng.randint(left, right), rng.randint(top, bottom)) for _ in range(14)]
        cv2.polylines(printed.ink, [np.array(points, np.int32)], False, 255, 3)
    return text[:place] + UNKNOWN + text[place + 1 :]


def _box_last(rng: Random, printed: Print) -> None:
    """A container number's check digit stands in a frame."""
    (left, right), pad = printed.spans[-1], rng.randint(4, 6)
    cv2.rectangle(
        printed.ink, (left - pad, printed.box[1] - pad), (right + pad, printed.box[3] + pad), 255, rng.randint(1, 2)
    )


def _sign(rng: Random) -> Sample:
    """One word on a sign or a package: any face, bent, seen from aside, with an outline or a shadow."""
    face, word = pick_face(rng, rng.choice(["sans", "sans", "serif", "display"])), texts.word(rng)
    text, glyphs = glyphs_of(face, rng.choice([word.upper(), word.upper(), word.title(), word, texts.code(rng)[:8]]))
    if not text.strip():
        return _sign(rng)
    printed = add_surroundings(rng, typeset(rng, face, glyphs))
    ink = cv2.dilate(printed.ink, np.ones((rng.randint(1, 3), rng.randint(1, 4)), np.uint8))
    if (style := rng.random()) < 0.1:
        ink = cv2.morphologyEx(
            cv2.dilate(ink, np.ones((3, 3), np.uint8)), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)
        )
    elif style < 0.3:
        shadow = np.roll(ink, (rng.randint(0, 3), rng.randint(-3, 3)), (0, 1))
        ink = cv2.max(
            ink, cv2.convertScaleAbs(shadow, alpha=-rng.uniform(0.1, 0.35), beta=90) if style < 0.2 else shadow // 2
        )
    crop = bend(
        rng,
        loose_crop(rng, ink, printed.box, (0.02, rng.choice([0.15, 0.3, 0.45])), distort=1.3),
        rng.choice([1, 2, 5]),
    )
    crop = on_paper(rng, crop)
    return Sample(photograph(rng, cv2.bitwise_not(crop) if rng.random() < 0.4 else crop), label(text))


def render_text_line(rng: Random) -> Sample:
    if rng.random() < 0.1:
        return Sample(photograph(rng, clutter(rng)), "")
    if rng.random() < 0.09:
        return _sign(rng)
    face, roll = any_face(rng), rng.random()
    shelf_price = roll < 0.05 and not face.is_pixel
    wanted = f"{rng.choice(['', '', '$', '£', '€'])}{int(10 ** rng.uniform(-0.3, 3))}.{texts.digits(rng, 2)}"
    text, glyphs = glyphs_of(face, wanted if shelf_price else texts.any_text(rng))
    if not text.strip():
        return render_text_line(rng)
    if shelf_price and _CENTS.fullmatch(text):
        glyphs = raise_cents(rng, glyphs, face.cap_height)
    printed = typeset(rng, face, glyphs)
    if roll > 0.985 and len(text) > 2 and (text[0] + text[-1]).isalnum() and not set(text[0] + text[-1]) & set("1Iilj"):
        text = hide_one_end(rng, printed, text)
    elif 0.96 < roll < 0.985 and len(text) > 2:
        text = _blot_one(rng, printed, text)
    elif 0.1 < roll < 0.3 and text[-2:-1] == " " and text[-1].isdigit():
        _box_last(rng, printed)
    printed = add_surroundings(rng, wear(rng, printed))
    crop = loose_crop(rng, printed.ink, printed.box, (-0.02, rng.choice([0.15, 0.25, 0.4])), distort=1)
    # Short strings can be valid either way up, so only longer ones teach that upside down is unreadable.
    if 0.5 < roll < 0.525 and len(set(text) - set("0O689SNZHIXxzsonudpbq1l -/")) > 2:
        crop, text = cv2.rotate(crop, cv2.ROTATE_180), re.sub(r"\S", UNKNOWN, text[::-1])
    return Sample(photograph(rng, on_paper(rng, crop)), label(text))


def unreadable_line(rng: Random, is_foreign: Callable[[str], bool]) -> Sample:
    """Ordinary print, for a special model to learn what is not its own."""
    while True:
        line = render_text_line(rng)
        if sum(map(is_foreign, line.text)) > 0.6 * len(line.text) and len(line.text) < 14:
            return Sample(line.crop, UNKNOWN * sum(map(str.isalnum, line.text)))
