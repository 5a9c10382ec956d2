"""Rendered lines for the general text model."""

import re
import unicodedata
from collections.abc import Callable
from random import Random

import cv2
import numpy as np

from glyphwire.recognize.alphabet import OTHER_CURRENCY, SAME_UPSIDE_DOWN, UNKNOWN
from glyphwire_training.rendering import marked_lines, texts
from glyphwire_training.rendering.camera import bend, bleed, guilloche, loose_crop, on_paper, photograph, starve
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.fonts import Face, Glyph, pick_face
from glyphwire_training.rendering.signs import sign
from glyphwire_training.rendering.typeset import Print, add_surroundings, compose, glyphs_of, scaled, typeset, wear
from glyphwire_training.samples import Sample

ALPHABET = "".join(map(chr, range(32, 127))) + "£€¥¢" + UNKNOWN + OTHER_CURRENCY
_GROUPS = {"sans": 30, "serif": 15, "mono": 24, "pixel": 22, "display": 4, "ocr-a": 2, "ocr-b": 4, "hand": 3}
_TYPOGRAPHIC = (
    dict.fromkeys(map(ord, texts.OTHER_CURRENCIES), OTHER_CURRENCY)
    | str.maketrans("“”‘’—–", "\"\"''--")
    | str.maketrans({"ﬁ": "fi", "ﬂ": "fl"})
)
_MARKED = {
    marked_lines.render_shelf_price: 25,
    marked_lines.render_sprayed_line: 24,
    marked_lines.render_painted_line: 17,
    marked_lines.render_column: 7,
    marked_lines.render_embossed_line: 9,
    marked_lines.render_struck_amount: 7,
}


def label(text: str) -> str:
    """How the model spells `text`: accents dropped, typographic marks as ASCII, the rest unknown."""
    spelled = (
        unicodedata.normalize("NFD", each)[0] if each.isalpha() else each for each in text.translate(_TYPOGRAPHIC)
    )
    return " ".join("".join(each if each in ALPHABET else UNKNOWN for each in spelled).split())


def any_face(rng: Random) -> Face:
    return pick_face(rng, rng.choices(list(_GROUPS), list(_GROUPS.values()))[0])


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


def _shows_its_way_up(face: Face, text: str) -> bool:
    one = face.glyph("1")
    has_flag = one is not None and one.ink.shape[1] > 0.3 * face.cap_height
    return bool(set(text) - SAME_UPSIDE_DOWN) or ("1" in text and has_flag)


def _in_small_capitals(rng: Random, text: str, glyphs: list[Glyph]) -> list[Glyph]:
    """Capitals that do not begin a word are set smaller."""
    scale, follows = rng.uniform(0.68, 0.85), zip(" " + text, text, glyphs, strict=False)
    return [scaled(glyph, scale) if before.isalpha() and each.isupper() else glyph for before, each, glyph in follows]


def _render_sign(rng: Random) -> Sample:
    face = pick_face(rng, rng.choices(["sans", "serif", "display", "script", "mono"], [40, 27, 22, 8, 3])[0])
    word = texts.word(rng) if rng.random() < 0.4 else texts.rare_word(rng)
    other = rng.choice([texts.code(rng)[:8], texts.digits(rng, rng.randint(1, 4)), texts.amount(rng), word + "!"])
    text, glyphs = glyphs_of(face, rng.choices([word.upper(), word.title(), word, other], [45, 23, 14, 18])[0])
    if not text.strip():
        return _render_sign(rng)
    glyphs = _in_small_capitals(rng, text, glyphs) if rng.random() < 0.12 else glyphs
    return Sample(photograph(rng, sign(rng, glyphs), least_height=24), label(text))


def _render_book_line(rng: Random) -> Sample:
    """Tightly set prose with ligatures, mostly as a document scanner delivers it."""
    face, words = pick_face(rng, rng.choice(["serif", "serif", "serif", "sans"])), texts.prose(rng)
    small_capitals = rng.random() < 0.08
    if face.has_lower_case and face.glyph("ﬁ") and face.glyph("ﬂ") and not small_capitals:
        words = words.replace("fi", "ﬁ").replace("fl", "ﬂ")
    text, glyphs = glyphs_of(face, words.upper() if small_capitals else words)
    if not text.strip():
        return _render_book_line(rng)
    glyphs = _in_small_capitals(rng, text, glyphs) if small_capitals else glyphs
    printed = add_surroundings(rng, compose(glyphs, face.cap_height, rng.uniform(-2.2, 0.5)))
    ink = loose_crop(rng, printed.ink, printed.box, (0, 0.25), distort=0.6)
    return Sample(bleed(rng, ink, 1.3) if rng.random() < 0.6 else photograph(rng, on_paper(rng, ink)), label(text))


def render_text_line(rng: Random) -> Sample:
    if rng.random() < 0.06:
        return Sample(photograph(rng, clutter(rng)), "")
    if rng.random() < 0.31:
        marked = rng.choices(list(_MARKED), list(_MARKED.values()))[0](rng)
        return Sample(marked.crop, label(marked.text))
    if (kind := rng.random()) < 0.33:
        return _render_sign(rng) if kind < 0.26 else _render_book_line(rng)
    face, roll = any_face(rng), rng.random()
    is_gs1 = rng.random() < 0.025
    face = pick_face(rng, "ocr-b") if is_gs1 and rng.random() < 0.4 else face
    text, glyphs = glyphs_of(face, texts.element_string(rng) if is_gs1 else texts.any_text(rng))
    if not text.strip():
        return render_text_line(rng)
    printed = typeset(rng, face, glyphs)
    if roll > 0.985 and len(text) > 2 and (text[0] + text[-1]).isalnum() and not set(text[0] + text[-1]) & set("1Iilj"):
        text = hide_one_end(rng, printed, text)
    elif 0.96 < roll < 0.985 and len(text) > 2:
        text = _blot_one(rng, printed, text)
    printed = add_surroundings(rng, wear(rng, printed))
    crop = loose_crop(rng, printed.ink, printed.box, (-0.02, rng.choice([0.15, 0.15, 0.25, 0.25, 0.4, 0.55])), 1)
    # Upside down is unreadable, unless the print is just as valid that way up.
    if 0.5 < roll < 0.56 and len(text) > 1 and _shows_its_way_up(face, text):
        crop, text = cv2.rotate(crop, cv2.ROTATE_180), re.sub(r"\S", UNKNOWN, text[::-1])
    if (surface := rng.random()) < 0.14:
        crop = bend(rng, crop, 4) if surface < 0.05 else guilloche(rng, crop) if surface < 0.09 else starve(rng, crop)
        return Sample(photograph(rng, on_paper(rng, crop, copied=0), least_height=20), label(text))
    return Sample(photograph(rng, on_paper(rng, crop), least_height=11), label(text))


def unreadable_line(rng: Random, is_foreign: Callable[[str], bool]) -> Sample:
    """Ordinary print, for a special model to learn what is not its own."""
    while True:
        line = render_text_line(rng)
        if sum(map(is_foreign, line.text)) > 0.6 * len(line.text) and len(line.text) < 14:
            return Sample(line.crop, UNKNOWN * sum(map(str.isalnum, line.text)))
