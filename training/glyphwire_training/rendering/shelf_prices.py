"""The large price on a shelf label: heavy, slanted or hand-drawn, with small cents and signs."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering import texts
from glyphwire_training.rendering.camera import sheared
from glyphwire_training.rendering.fonts import CAP_HEIGHT, Face, Glyph, pick_face
from glyphwire_training.rendering.segments import rounded_digit
from glyphwire_training.rendering.signs import embolden
from glyphwire_training.rendering.surfaces import strike_through, wobble
from glyphwire_training.rendering.typeset import Print, compose, glyphs_of, scaled

_GROUPS = {"sans": 40, "display": 20, "script": 14, "hand": 18, "serif": 6, "mono": 2}
_PLAIN_FORMS = [
    *["{w}{p}{c}"] * 4, "{s}{w}{p}{c}", "{s}{w}{p}{c}", "{w}{p}{c} {s}", "kr {w},{c}", "{w}{p}–", "{w}{p}-", "{w}:-",
    "{c}p", "{c}¢", "{s}.{c}", "{w}€{c}", "{w}{c}", "{w}{c}", "{w}", "{s}{w}", "2/{s}{w}", "-{c}%",
    "{w}{p}{c}-", "{w}{p}{c}-", "-{w}{p}{c}",
]  # fmt: skip


def shelf_price(rng: Random) -> tuple[Print, str]:
    """The print, and its text. Small cents are spelled with a point, whether or not one is printed."""
    printed, text = _price(rng)
    if rng.random() < 0.05:
        strike_through(rng, printed)
        text = UNKNOWN * len(text.replace(" ", ""))
    return printed, text


def _price(rng: Random) -> tuple[Print, str]:
    face = pick_face(rng, rng.choices(list(_GROUPS), list(_GROUPS.values()))[0])
    whole = str(int(10 ** rng.uniform(-0.2, rng.choice([2, 2, 3.2]))))
    cents = rng.choice([texts.digits(rng, 2)] * 6 + [texts.digits(rng, 1) + rng.choice("0095"), "00", "99"])
    sign, point = rng.choice("$$$££€€€" + rng.choice(texts.OTHER_CURRENCIES)), rng.choice("..,")
    if rng.random() < 0.2:
        return _in_segments(rng, whole, cents), f"{whole}.{cents}"
    if rng.random() < 0.66:
        text, glyphs = _with_small_cents(rng, face, sign, whole, point, cents)
    else:
        text, glyphs = glyphs_of(face, rng.choice(_PLAIN_FORMS).format(w=whole, p=point, c=cents, s=sign))
    if not text.strip():
        return _price(rng)
    heavier = rng.choice([0, 0, 1, 2, 3])
    printed = compose(glyphs, CAP_HEIGHT, heavier * 0.6 + rng.uniform(-2.5, 1.5))
    ink = embolden(rng, printed.ink, heavier)
    ink = sheared(wobble(rng, ink, 1.2, 20) if rng.random() < 0.3 else ink, rng.choice([0, rng.uniform(-0.3, 0)]))
    left, top, width, height = cv2.boundingRect(cv2.threshold(ink, 60, 255, cv2.THRESH_BINARY)[1])
    return (replace(printed, ink=ink, box=(left, top, left + width, top + height)), text) if height else _price(rng)


def _in_segments(rng: Random, whole: str, cents: str) -> Print:
    """As a liquid crystal label shows it: narrow, with raised cents and no point."""
    width, stroke = CAP_HEIGHT * rng.uniform(0.34, 0.62), CAP_HEIGHT * rng.uniform(0.075, 0.15)
    rounding, space, scale = rng.uniform(0, 0.35), rng.uniform(1, 4), rng.uniform(0.45, 0.7)
    large, little = (
        [
            Glyph(ink, 0, -CAP_HEIGHT, ink.shape[1] + space)
            for each in digits
            for ink in [rounded_digit(each, width * share**0.7, CAP_HEIGHT * share, stroke * share, rounding, rng)]
        ]
        for digits, share in ((whole, 1), (cents, scale))
    )
    printed = compose([*large, *_under_the_cents(rng, pick_face(rng, "sans"), little, 0), *little], CAP_HEIGHT)
    return replace(printed, box=(cv2.boundingRect(printed.ink)[0], *printed.box[1:]))


def _with_small_cents(
    rng: Random, face: Face, sign: str, whole: str, point: str, cents: str
) -> tuple[str, list[Glyph]]:
    scale, is_raised = rng.uniform(0.33, 0.68), rng.random() < 0.85

    def small(text: str, raised: bool) -> tuple[str, list[Glyph]]:
        shown, glyphs = glyphs_of(face, text)
        return shown, [scaled(each, scale, top if raised else None) for each in glyphs]

    top = -CAP_HEIGHT + rng.randint(-2, 1)
    before, signs = small(sign, rng.random() < 0.7) if rng.random() < 0.7 else glyphs_of(face, sign)
    before, signs = (before, signs) if rng.random() < 0.3 else ("", [])
    (units, large), (fraction, little) = glyphs_of(face, whole), small(cents, is_raised)
    if units != whole or fraction != cents:
        return "", []
    roll, away = rng.random(), rng.randint(0, 4)
    mark, marks = glyphs_of(face, point) if roll < 0.22 else small("€", is_raised) if roll < 0.27 else ("", [])
    if is_raised and roll < 0.1 and marks:  # the point stands under the cents
        marks = [replace(marks[0], advance=0)]
    little[0] = replace(little[0], left=little[0].left + away, advance=little[0].advance + away)
    return before + whole + (mark or ".") + cents, [
        *signs,
        *large,
        *marks,
        *(_under_the_cents(rng, face, little, away) if is_raised else []),
        *little,
    ]


def _under_the_cents(rng: Random, face: Face, cents: list[Glyph], away: int) -> list[Glyph]:
    """A rule or a tiny word, neither of which is part of the price. It takes no room in the row."""
    roll, width = rng.random(), max(2, round(sum(each.advance for each in cents)) - away)
    if roll < 0.12:
        return [Glyph(np.full((2, width), 255, np.uint8), away + 1, cents[0].top + len(cents[0].ink) + 2, 0)]
    if roll > 0.38:
        return []
    word = compose(glyphs_of(face, rng.choice(["ea", "each", "Pr stk", "kr", "Kr", "EA", "Stk", "EUR"]))[1], CAP_HEIGHT)
    tiny = cv2.resize(
        word.trimmed(), (max(2, round(width * rng.uniform(0.5, 1))), rng.randint(4, 6)), interpolation=cv2.INTER_AREA
    )
    return [Glyph(tiny, away + 2, -len(tiny) + rng.randint(0, 3), 0)]
