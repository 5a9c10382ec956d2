"""Rendered things with print on them, and where each row of it is: pages, labels, doors, displays and bars."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask, Quad
from glyphwire_training.rendering import display_lines, gtin_lines, marked_lines, micr_lines, mrz_lines, surfaces, texts
from glyphwire_training.rendering.camera import guilloche, on_paper, starve
from glyphwire_training.rendering.fonts import Face, Glyph, pick_face
from glyphwire_training.rendering.hand_lines import handwritten_ink
from glyphwire_training.rendering.noise import smooth_noise
from glyphwire_training.rendering.shelf_prices import shelf_price
from glyphwire_training.rendering.signs import embolden
from glyphwire_training.rendering.text_lines import any_face
from glyphwire_training.rendering.typeset import compose, glyphs_of, typeset


@dataclass
class Sheet:
    image: Grey
    rows: list[Quad] = field(default_factory=list)
    columns: list[Quad] = field(default_factory=list)  # of upright characters; their direction is downwards
    ignored: list[Quad] = field(default_factory=list)
    is_scene: bool = False  # it fills the view, and does not lie on something else
    subject: Quad | None = None  # the print that most views should show
    text: str = ""  # of the subject, where that is a display or a price

    @classmethod
    def blank(cls, width: int, height: int) -> "Sheet":
        return cls(np.zeros((height, width), np.uint8))

    def put(self, ink: Mask, left: float, top: float, height: float = 0, wider: float = 1) -> Quad | None:
        """Draws ink at this height, if it fits and the place is empty. Gives where."""
        height = round(height) or len(ink)
        width, left, top = max(2, round(ink.shape[1] * wider * height / max(1, len(ink)))), round(left), round(top)
        place = self.image[max(0, top) : top + height, max(0, left) : left + width]
        if not ink.size or place.shape != (height, width) or cv2.countNonZero(place):
            return None
        place[:] = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA if 2 * height < len(ink) else 1)
        return Quad(left + (width - 1) / 2, top + (height - 1) / 2, width, height)

    def write(self, ink: Mask, left: float, top: float, height: float = 0, wider: float = 1) -> Quad | None:
        if quad := self.put(ink, left, top, height, wider):
            self.rows.append(quad)
        return quad


def _row(rng: Random, face: Face, text: str) -> Mask:
    _, glyphs = glyphs_of(face, " ".join(text.split()))
    return typeset(rng, face, glyphs).trimmed() if any(each.ink.size for each in glyphs) else np.zeros((1, 0), np.uint8)


def _words(rng: Random, most: int = 22) -> Mask:
    face = pick_face(rng, rng.choices(["sans", "serif", "display", "script", "hand", "mono"], [50, 18, 14, 5, 5, 8])[0])
    text = texts.any_text(rng)[:most]
    return _row(rng, face, text.upper() if rng.random() < 0.4 else text)


def _bars(rng: Random, width: int, height: int) -> Mask:
    if rng.random() < 0.25:
        cells = cv2.threshold(smooth_noise(rng, (rng.randint(14, 30),) * 2, 1), 128, 255, cv2.THRESH_BINARY)[1]
        return cv2.resize(cells, (2 * height, 2 * height), interpolation=cv2.INTER_NEAREST)
    runs = rng.choices([1, 1, 2, 3, 4], k=rng.randrange(25, 61, 2))
    return cv2.resize(np.repeat(np.resize(np.uint8([255, 0]), len(runs)), runs).repeat(4)[None], (width, height))


def _finished(rng: Random, sheet: Sheet, light: float = 0.25) -> Sheet:
    """From ink to grey levels."""
    ink, roll = sheet.image, rng.random()
    ink = guilloche(rng, ink) if roll < 0.05 else starve(rng, ink) if roll < 0.09 else ink
    sheet.image = on_paper(rng, ink, copied=0.04)
    if rng.random() < 0.15 and sheet.rows:  # a band of the other polarity
        row = rng.choice(sheet.rows)
        band = sheet.image[max(0, round(row.y - 0.75 * row.height)) : round(row.y + 0.75 * row.height)]
        band[:] = int(band.min()) + int(band.max()) - band.astype(int)
    sheet.image = surfaces.on_foil(rng, sheet.image) if rng.random() < 0.15 else sheet.image
    sheet.image = cv2.bitwise_not(sheet.image) if rng.random() < light else sheet.image
    return sheet


def page(rng: Random) -> Sheet:
    """A receipt, a table or prose."""
    sheet, face, is_prose = (
        Sheet.blank(rng.randint(380, 760), rng.randint(120, 420)),
        any_face(rng),
        rng.random() < 0.25,
    )
    scale, wider, pitch = (
        18 / 28,
        rng.uniform(0.7, 1.15),
        18 * rng.choice([rng.uniform(1.35, 1.7), rng.uniform(1.4, 2.6)]),
    )
    (height, width), top, is_upper = sheet.image.shape, rng.uniform(6, 40), rng.random() < 0.5
    pitch *= 0.85 if is_upper and not is_prose else 1
    kinds = [texts.amount, texts.amount, texts.number, texts.till_row, texts.code, texts.date, texts.lone_character]
    while top < height - 20:
        left, roll = rng.choice([12, 12, rng.uniform(8, width / 2)]), rng.random()
        if roll < 0.08:
            period = rng.choice([width * 2, rng.randint(6, 16)])
            sheet.image[round(top) + 8 :][: rng.randint(1, 3), np.arange(width) % period < 0.7 * period] = 255
        for number in range(0 if roll < 0.13 else 1 if is_prose else 4):
            text = (
                f"{texts.prose(rng)} {texts.prose(rng)}"
                if is_prose
                else rng.choice(kinds if number else [texts.till_row, texts.prose])(rng)
            )
            ink = _row(rng, face, (text.upper() if is_upper and not is_prose else text)[: width // 14])
            if not (quad := sheet.write(ink, left, top, len(ink) * scale, wider)):
                break
            left += quad.width + rng.uniform(34, rng.choice([60, 220]))
        top += pitch
    return _finished(rng, sheet, 0.15)


def label(rng: Random) -> Sheet:
    """A large price among small print and bars, in a frame."""
    sheet = Sheet.blank(width := rng.randint(300, 520), height := rng.randint(150, 260))
    price, sheet.text = shelf_price(rng)
    ink, tall, wider = price.trimmed(), height * rng.uniform(0.22, 0.6), rng.uniform(0.55, 1.1)
    room = width - ink.shape[1] * wider * tall / len(ink)
    left = rng.choice([room - rng.uniform(3, 25), rng.uniform(0, max(0, room))])
    sheet.subject = sheet.write(ink, left, rng.uniform(0.15 * height, 0.9 * height - tall), tall, wider)
    if sheet.subject and rng.random() < 0.5:  # the unit price, in the same style, close by
        unit, share = shelf_price(rng)[0].trimmed(), rng.uniform(0.3, 0.55)
        before = left - unit.shape[1] * wider * share * tall / len(unit) - tall * rng.uniform(0.3, 1)
        sheet.write(unit, before, sheet.subject.y + tall * rng.uniform(-0.1, 0.3), share * tall, wider)
    sheet.put(_bars(rng, rng.randint(70, 170), rng.randint(16, 45)), rng.uniform(5, 40), rng.uniform(0.3, 0.7) * height)
    sheet.write(_words(rng), rng.uniform(2, 20), rng.uniform(2, 10), height * rng.uniform(0.08, 0.16), 0.8)
    _scatter(rng, sheet, rng.choice([4, 8, 20]), (9, 28))
    if rng.random() < 0.2:  # liquid crystal
        sheet.image = display_lines.behind_glass(rng, sheet.image)
        return _in_housing(rng, sheet)
    _finished(rng, sheet, 0.12)
    if rng.random() < 0.45:  # electronic paper, which is dull beside its white frame
        sheet.image = cv2.convertScaleAbs(sheet.image, alpha=rng.uniform(0.2, 0.75), beta=rng.uniform(0, 25))
        return _in_housing(rng, sheet, rng.randint(200, 255))
    return _in_housing(rng, sheet) if rng.random() < 0.4 else sheet


def _scatter(rng: Random, sheet: Sheet, tries: int, heights: tuple[float, float]) -> None:
    height, width = sheet.image.shape
    for _ in range(tries):
        ink, tall = _words(rng, rng.choice([4, 10, 22])), math.exp(rng.uniform(*map(math.log, heights)))
        left, top = rng.choice([6, rng.uniform(3, 0.8 * width)]), rng.uniform(3, height - tall)
        around = sheet.image[max(0, round(top - 2)) : round(top + tall + 2), max(0, round(left - 1.3 * tall)) :]
        if not around[:, : round((ink.shape[1] / len(ink) + 2.6) * tall)].any():
            sheet.write(ink, left, top, tall, rng.uniform(0.7, 1))


def _in_housing(rng: Random, sheet: Sheet, level: int | None = None) -> Sheet:
    rim, level = rng.randint(8, 70), rng.choice([255, rng.randint(0, 255)]) if level is None else level
    framed = Sheet(np.pad(sheet.image, rim, constant_values=level), [each.moved(rim, rim) for each in sheet.rows])
    framed.text, framed.subject = sheet.text, sheet.subject and sheet.subject.moved(rim, rim)
    return framed


def package(rng: Random) -> Sheet:
    """Words of many sizes, and a date from a coder."""
    sheet, top, left = Sheet.blank(520, 320), rng.uniform(20, 200), rng.uniform(10, 100)
    for _ in range(rng.choice([0, 1, 2, 2])):
        sheet.subject = (
            sheet.write(marked_lines.sprayed_row(rng)[0].trimmed(), left, top, 30, rng.uniform(0.7, 1)) or sheet.subject
        )
        top += rng.uniform(36, 52)
    _scatter(rng, sheet, rng.randint(3, 12), (12, 75))
    if rng.random() < 0.3:
        sheet.image = embolden(rng, sheet.image, rng.randint(1, 3))
    return _finished(rng, sheet, 0.4)


def slip(rng: Random) -> Sheet:
    """One to three rows alone: a code, a zone, a cheque's line, handwriting or a few characters."""
    roll, count = rng.random(), rng.choice([1, 1, 2, 3])
    if roll < 0.25:
        face = pick_face(rng, "ocr-b")
        inks = [
            compose(glyphs_of(face, mrz_lines.any_row(rng))[1], face.cap_height, rng.uniform(-2, 1)).trimmed()
            for _ in range(count)
        ]
    elif roll < 0.35:
        drawn = [micr_lines.drawn_glyph(each) for each in f"T{texts.digits(rng, 9)}T {texts.digits(rng, 6)}U"]
        inks = [compose([Glyph(ink, 0, -len(ink), 0) for ink in drawn], micr_lines.HEIGHT, pitch=29).trimmed()]
    elif roll < 0.45:
        inks = [handwritten_ink(rng)]
    elif roll < 0.65:
        inks = [marked_lines.painted_row(rng, texts.plate_code(rng))[0].trimmed() for _ in range(count)]
    else:
        inks = [
            _row(rng, any_face(rng), rng.choice([texts.amount, texts.lone_character, texts.any_text])(rng))
            for _ in range(count)
        ]
    margin, pitch = rng.randint(10, 90), rng.randint(42, 60)
    sheet = Sheet.blank(
        max(ink.shape[1] * 30 // len(ink) for ink in inks) + 2 * margin + 2, pitch * len(inks) + 2 * margin
    )
    for number, ink in enumerate(inks):
        sheet.write(ink, margin, margin + number * pitch, 30)
    if 0.45 < roll < 0.55:
        sheet.image = surfaces.embossed(rng, sheet.image)
        return sheet
    return _finished(rng, sheet)


def door(rng: Random) -> Sheet:
    """A container's side or door, with its number in rows or down a column."""
    sheet, wider = Sheet.blank(620, 620), rng.uniform(0.55, 1)
    left, top = rng.uniform(30, 200), rng.uniform(15, 60)
    for number in range(rng.randint(1, 2) if rng.random() < 0.65 else 0):
        printed, text = marked_lines.painted_row(rng, marked_lines.container_number(rng))
        pitch, at, quads = 30 * rng.uniform(1.1, 1.55), top, []
        for (start, end), character in zip(printed.spans, text, strict=True):
            glyph = printed.ink[printed.box[1] : printed.box[3], start - 1 : end + 1]
            if character != " ":
                quads.append(
                    sheet.put(glyph, left + 110 * number - glyph.shape[1] * wider * 15 / len(glyph), at, 30, wider)
                )
            at += pitch * (rng.uniform(0.1, 0.5) if character == " " else 1)
        if len(placed := [each for each in quads if each]) > 1:
            first, last = placed[0], placed[-1]
            across = max(each.width for each in placed)
            sheet.columns.append(
                Quad(first.x, (first.y + last.y) / 2, last.y - first.y + 30, max(20, across), math.pi / 2)
            )
    left += 230 if sheet.columns else -20
    for _ in range(rng.randint(1, 3)):
        ink = marked_lines.painted_row(rng, " ".join(marked_lines.container_number(rng).split()))[0].trimmed()
        sheet.write(ink, left, top, 30, wider)
        top += rng.uniform(38, 60)
    sheet.subject = (sheet.columns + sheet.rows + [None])[0]
    _scatter(rng, sheet, 5, (12, 90))
    for _ in range(rng.choice([0, 2, 4])):  # locking rods
        rod = sheet.image[:, (at := rng.randrange(600)) : at + rng.randint(4, 10)]
        rod[:] = rng.randint(70, 255) if cv2.countNonZero(rod) < 120 else rod
    image = on_paper(rng, sheet.image, copied=0)
    sheet.image = surfaces.corrugated(
        rng, cv2.bitwise_not(image) if rng.random() < 0.75 else image, rng.uniform(30, 120)
    )
    return sheet


def display(rng: Random) -> Sheet:
    printed = display_lines.any_segments(rng, text := display_lines.any_reading(rng))
    ink = printed.trimmed()
    left, top = rng.choice([8, rng.randint(8, 160)]), rng.choice([rng.randint(4, 14), rng.randint(5, 40)])
    sheet = Sheet.blank(
        left + ink.shape[1] + rng.choice([8, 60, 80, rng.randint(6, 70)]), len(ink) + top + rng.choice([top, 30])
    )
    sheet.image[:] = _window(printed.ink, printed.box[0] - left, printed.box[1] - top, sheet.image.shape)
    sheet.subject = Quad(left + ink.shape[1] / 2, top + len(ink) / 2, ink.shape[1], len(ink))
    sheet.rows.append(sheet.subject)
    sheet.text = text
    if rng.random() < 0.6:  # a unit close after the number, or over its small last digit
        units = ["kWh", "kW h", "KWh", "kW", "kg", "g", "L", "V", "lb", "m3", "C"]
        unit, share = _row(rng, pick_face(rng, "sans"), rng.choice(units)), rng.uniform(0.22, 0.5)
        level = top + len(ink) * (1 - share) * rng.choice([0, 1, rng.random()])
        for gap in (-rng.uniform(4, 14), rng.uniform(1, 10)):
            if sheet.write(unit, left + ink.shape[1] + gap, level, share * len(ink), rng.uniform(0.6, 1)):
                break
    if rng.random() < 0.3:
        _legends(rng, sheet, left - rng.uniform(4, 22), top, len(ink))
    for _ in range(rng.choice([0, 3, 8])):
        place = rng.uniform(0, sheet.image.shape[1]), rng.uniform(0, len(sheet.image))
        is_beside = not (left - 24 < place[0] < left + ink.shape[1] and top - 18 < place[1] < top + len(ink))
        if is_beside:
            sheet.write(_words(rng, rng.choice([1, 3])), *place, len(ink) * rng.uniform(0.2, 0.42))
    sheet.image = display_lines.behind_glass(rng, sheet.image)
    return _in_housing(rng, sheet, rng.choice([rng.randint(150, 255), rng.randint(0, 255)]))


def _legends(rng: Random, sheet: Sheet, right: float, top: float, height: int) -> None:
    """Short marks one under another before a number, as for a meter's phases, at times in solid boxes."""
    face, tall, is_boxed = pick_face(rng, "sans"), height * rng.uniform(0.3, 0.48), rng.random() < 0.5
    for number in range(rng.randint(1, 3)):
        mark = _row(rng, face, rng.choice(["L1", "L2", "I1", "I2", "R", "Y", "B", "T1", "En", "NET", "AC", "P"]))
        mark = cv2.bitwise_not(np.pad(mark, 4)) if is_boxed else mark
        sheet.put(mark, right - 0.7 * mark.shape[1] * tall / len(mark), top + 1.2 * number * tall, tall, 0.7)


def _window(image: Mask, left: int, top: int, shape: tuple[int, ...]) -> Mask:
    return cv2.warpAffine(image, np.array([[1.0, 0, -left], [0, 1, -top]]), shape[::-1])


def product_code(rng: Random) -> Sheet:
    layout, length = rng.choice([("ean13", 13), ("ean13", 13), ("upca", 12), ("upca", 12), ("ean8", 8), ("upce", 8)])
    bars = rng.randint(40, 200)
    code = gtin_lines.draw_code(rng, layout, texts.digits(rng, length), bars, rng.random() < 0.85)
    sheet = Sheet(np.pad(code.ink, ((50, 0), (0, 0))), [code.digits.moved(0, 50)])
    sheet.subject = sheet.rows[0]
    _scatter(rng, sheet, rng.choice([0, 6]), (14, 30))
    return _finished(rng, sheet, 0.03)


_KINDS: dict[Callable[[Random], Sheet], int] = {
    page: 15, label: 26, package: 14, slip: 11, door: 15, display: 14, product_code: 9,
}  # fmt: skip


def any_sheet(rng: Random) -> Sheet:
    return rng.choices(list(_KINDS), list(_KINDS.values()))[0](rng)
