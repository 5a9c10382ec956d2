"""Valid values for every built-in profile, printed as they are met at a counter."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from glyphwire.fields.checks import Check, Kind, checker
from glyphwire.geometry import Grey, Mask
from glyphwire_training.rendering import gtin_lines, micr_lines
from glyphwire_training.rendering.display_lines import draw_segments
from glyphwire_training.rendering.fonts import Face, Glyph, pick_face
from glyphwire_training.rendering.scenes import INK, PAPER, print_slip
from glyphwire_training.rendering.typeset import compose

_GOODS = ["Whole Milk", "Rye Bread", "Ground Coffee", "Olive Oil", "Green Tea", "Dish Soap", "Oak Table"]
_VIN_CHARACTERS = "ABCDEFGHJKLMNPRSTUVWXYZ"


@dataclass(frozen=True)
class Label:
    image: Grey
    value: str  # what the profile must send


def _digits(rng: Random, count: int) -> str:
    return "".join(rng.choices(string.digits, k=count))


def _letters(rng: Random, count: int, pool: str = string.ascii_uppercase) -> str:
    return "".join(rng.choices(pool, k=count))


def with_check(kind: Kind, template: str) -> str:
    """Fills the template's {} with the check digits that pass, or gives "" if none do."""
    options = [f"{n:02}" for n in range(2, 99)] if kind == "iban" else string.digits + "X" * (kind == "vin")
    passes = checker(Check(kind))
    return next((template.format(each) for each in options if passes(template.format(each))), "")


def _grouped(text: str) -> str:
    return " ".join(text[start : start + 4] for start in range(0, len(text), 4))


def _price(rng: Random) -> tuple[str, str]:
    whole, cents = int(10 ** rng.uniform(-0.3, 3.4)), _digits(rng, 2)
    european = f"{whole:,}".replace(",", ".") + f",{cents}"
    printed = rng.choice([f"{whole}.{cents}", f"${whole:,}.{cents}", european, f"EUR {european}"])
    name = rng.choice(_GOODS)
    return rng.choice(
        [printed, f"{name}\t{printed}", f"{name} 500 g\n{printed}", f"TOTAL\t{printed}"]
    ), f"{whole}.{cents}"


def _date(rng: Random) -> tuple[str, str]:
    day, month, year, mark = rng.randint(1, 28), rng.randint(1, 12), rng.randint(2020, 2039), rng.choice("./-")
    printed = rng.choice([f"{day:02}{mark}{month:02}{mark}{year}", f"{year}-{month:02}-{day:02}"])
    return rng.choice(["", "EXP ", "Best before\n"]) + printed, printed


def _isbn(rng: Random) -> tuple[str, str]:
    number = with_check("isbn", "978" + _digits(rng, 9) + "{}")
    return f"ISBN {number[:3]}-{number[3]}-{number[4:7]}-{number[7:12]}-{number[12]}", number


def _luhn(rng: Random) -> tuple[str, str]:
    number = with_check("luhn", "6" + _digits(rng, 14) + "{}")
    return rng.choice([number, _grouped(number)]), number


def _iban(rng: Random) -> tuple[str, str]:
    accounts = "DE{}" + _digits(rng, 18), "GB{}" + _letters(rng, 4) + _digits(rng, 14), "CH{}" + _digits(rng, 17)
    number = with_check("iban", rng.choice(accounts))
    return rng.choice(["", "IBAN "]) + _grouped(number), number


def _vin(rng: Random) -> tuple[str, str]:
    mixed = _VIN_CHARACTERS + string.digits
    number = with_check(
        "vin",
        rng.choice("125J")
        + _letters(rng, 2, _VIN_CHARACTERS)
        + _letters(rng, 5, mixed)
        + "{}"
        + _letters(rng, 2, mixed)
        + _digits(rng, 6),
    )
    return rng.choice(["", "VIN "]) + number, number


def _container(rng: Random) -> tuple[str, str]:
    number = with_check("container", _letters(rng, 3) + "U" + _digits(rng, 6) + "{}")
    return f"{number[:4]} {number[4:10]} {number[10]}", number


def _s10(rng: Random) -> tuple[str, str]:
    number = with_check(
        "s10", rng.choice("RCEL") + _letters(rng, 1) + _digits(rng, 8) + "{}" + rng.choice(["GB", "DE", "CN", "US"])
    )
    return rng.choice([number, f"{number[:2]} {number[2:5]} {number[5:8]} {number[8:11]} {number[11:]}"]), number


def _esr(rng: Random) -> tuple[str, str]:
    amount, reference, account = (
        with_check("esr", head + _digits(rng, count) + "{}") for head, count in (("010000", 6), ("1", 25), ("01", 6))
    )
    return f"{amount}>{reference}+ {account}>", f"{amount}>{reference}+{account}>"


def _mrz(rng: Random) -> tuple[str, str]:
    number, born, expires = (
        with_check("icao", each + "{}")
        for each in (_letters(rng, 2, _VIN_CHARACTERS) + _digits(rng, 7), _digits(rng, 6), _digits(rng, 6))
    )
    overall = with_check("icao", number + born + expires + "<" * 14 + "0{}")[-1]
    rows = (
        f"P<UTOSPECIMEN<<{_letters(rng, 7)}".ljust(44, "<")
        + f"\n{number}UTO{born}{rng.choice('MF')}{expires}{'<' * 14}0{overall}"
    )
    return rows, rows


# Text and value, for the profiles that are printed in an ordinary font.
PRINTED: dict[str, Callable[[Random], tuple[str, str]]] = {
    "price": _price,
    "date": _date,
    "isbn": _isbn,
    "luhn": _luhn,
    "iban": _iban,
    "vin": _vin,
    "container": _container,
    "s10": _s10,
    "esr": _esr,
    "mrz": _mrz,
}


def _on_paper(ink: Mask, margin: int, paper: int = PAPER) -> Grey:
    left, top, width, height = cv2.boundingRect(ink)
    return cv2.addWeighted(
        padded := np.pad(ink[top : top + height, left : left + width], margin), (INK - paper) / 255, padded, 0, paper
    )


def shelf_label(rng: Random, font: ImageFont.FreeTypeFont) -> Label:
    """A name, a unit price in small print, and the price with its cents raised."""
    whole, cents, size = int(10 ** rng.uniform(0, 2.3)), _digits(rng, 2), rng.randint(80, 120)
    label = Image.new("L", (620, 300), PAPER)
    draw, large, small = ImageDraw.Draw(label), font.font_variant(size=size), font.font_variant(size=size * 0.55)
    draw.text((40, 55), f"{rng.choice(_GOODS)} 750 g", INK, font.font_variant(size=30), anchor="ls")
    draw.text((40, 270), f"{whole * 1.33:.2f}/kg", INK, font.font_variant(size=22), anchor="ls")
    draw.text((400, 200), rng.choice(["", "$"]) + str(whole), INK, large, anchor="rs")
    draw.text(
        (404, 200 + large.getbbox("8", anchor="ls")[1] - small.getbbox("8", anchor="ls")[1]),
        cents,
        INK,
        small,
        anchor="ls",
    )
    return Label(np.array(label), f"{whole}.{cents}")


def product_code(rng: Random, layout: str, number: str, face: Face | None = None) -> Label:
    return Label(_on_paper(gtin_lines.draw_code(rng, layout, number, rng.randint(70, 160), face=face)[0], 40), number)


def cheque_line(rng: Random) -> Label:
    text = f"T{with_check('aba', '0' + _digits(rng, 7) + '{}')}T {_digits(rng, rng.randint(6, 10))}U {_digits(rng, 4)}"
    inks = [micr_lines.drawn_glyph(each) for each in text]
    line = compose([Glyph(ink, 0, -len(ink), 0) for ink in inks], micr_lines.HEIGHT, pitch=29)
    return Label(_on_paper(line.ink, 70), text.replace(" ", ""))


def display(rng: Random) -> Label:
    text = rng.choice(["", "", "", "-"]) + f"{rng.randint(0, 999)}.{_digits(rng, rng.randint(1, 2))}"
    window = _on_paper(np.pad(draw_segments(rng, text).ink, 1), 10, paper=125)
    window = np.pad(window, ((0, 0), (rng.randint(10, 60), 10)), constant_values=125)
    return Label(cv2.resize(np.pad(window, 45, constant_values=PAPER), None, fx=2, fy=2), text)


def any_label(rng: Random, profile: str, face: Face | None = None) -> Label:
    """With no `face`, it needs the font packages."""
    if profile == "gtin":
        layout, length = rng.choice([("ean13", 13), ("ean13", 13), ("upca", 12), ("ean8", 8)])
        return product_code(
            rng, layout, with_check("gtin", rng.choice("123456789") + _digits(rng, length - 2) + "{}"), face
        )
    if profile in ("micr", "display"):
        return cheque_line(rng) if profile == "micr" else display(rng)
    face = face or pick_face(
        rng, "ocr-b" if profile in ("mrz", "esr") else rng.choice(["sans", "sans", "mono", "serif"])
    )
    if profile == "price" and rng.random() < 0.3:
        return shelf_label(rng, face.font)
    text, value = PRINTED[profile](rng)
    return Label(print_slip(text, round(face.font.size), face.font, margin=2), value)
