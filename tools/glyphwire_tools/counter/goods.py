"""Labels, slips, signs and displays, each with what the till should get for it."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw

from glyphwire import Reader
from glyphwire.system.images import as_grey
from glyphwire_tools.counter.stage import Good
from glyphwire_training.rendering.fonts import Face, built_in_face, pick_face
from glyphwire_training.rendering.segments import ENDS, LIT
from glyphwire_training.scoring.folders import labelled_images

PROFILES = ["price", "date"]
_NAMES = "Apples Butter Cheese Flour Honey Lemons Noodles Pepper Rice Soap Sugar Yoghurt".split()
_SMALL = 0.62  # of the height of an amount, that of words


def sheet(rows: Sequence[str], size: int = 28, face: Face | None = None, paper: int = 220, ink: int = 35) -> np.ndarray:
    """Centred rows. Those that end in a digit are `size` high, and the others smaller."""
    font = (face or built_in_face()).font
    fonts = [font.font_variant(size=size if row.rstrip()[-1].isdigit() else round(_SMALL * size)) for row in rows]
    width = max(each.getlength(row) for each, row in zip(fonts, rows, strict=True)) + 2.4 * size
    image = Image.new("L", (round(width), round(1.3 * size * len(rows) + size)), paper)
    for number, (each, row) in enumerate(zip(fonts, rows, strict=True)):
        ImageDraw.Draw(image).text((width / 2, 1.3 * size * number + 1.15 * size), row, ink, each, "mm")
    return np.array(image)


def display_window(
    value: str, width: int = 23, stroke: int = 5, slant: float = 0, levels: tuple[int, int] = (20, 235)
) -> np.ndarray:
    """Seven-segment digits, 44 pixels high. `levels` are those of the window and of a lit segment."""
    window, left = np.full((100, 360), levels[0], np.uint8), 315.0

    def fill(x0: float, y0: float, x1: float, y1: float) -> None:
        corners = [(x + slant * (22 - y), y + 28) for x, y in ((x0, y0), (x1, y0), (x1, y1), (x0, y1))]
        cv2.fillConvexPoly(window, (16 * np.array(corners)).astype(np.int32), levels[1], cv2.LINE_AA, 4)

    half, gap = (stroke - 1) / 2, stroke / 2 + 0.5
    for character in reversed(value):
        if character == ".":
            fill(left - 9 - half, 44 - half, left - 9 + half, 44 + half)
            continue
        left -= width + 18
        for x0, y0, x1, y1 in (ENDS[segment] for segment in LIT[character][0]):
            across, down = (-gap, half) if y0 == y1 else (half, -gap)
            fill(left + width * x0 - across, 22 * y0 - down, left + width * x1 + across, 22 * y1 + down)
    return window


class Goods:
    """Draws goods at random. No two in a row of a hundred have one price, unless that is asked for."""

    def __init__(self, rng: Random, real: Sequence[Good] = (), has_fonts: bool = False) -> None:
        self._rng, self._real, self._has_fonts = rng, real, has_fonts
        self._prices: list[str | None] = []

    def price(self) -> str:
        while (price := f"{10 ** self._rng.uniform(-0.7, 2.3):.2f}") in self._prices[-100:]:
            pass
        self._prices.append(price)
        return price

    def label(self) -> Good:
        rng = self._rng
        if self._real and rng.random() < 0.25 and (real := rng.choice(self._real)).value not in self._prices[-100:]:
            self._prices.append(real.value)
            return Good(real.image, real.value, real.is_legible)
        price = self.price()
        printed = rng.choice([price, price, f"${price}", price.replace(".", ",")])
        return Good(self._sheet([rng.choice(_NAMES), printed] if rng.random() < 0.8 else [printed]), price)

    def at_one_price(self) -> list[Good]:
        price = self.price()
        return [Good(self._sheet([name, price]), price) for name in self._rng.sample(_NAMES, 2)]

    def dated(self) -> Good:
        """It fits two profiles."""
        rng, price = self._rng, self.price()
        rows = [price, f"{rng.randint(13, 28)}/{rng.randint(1, 12):02}/{rng.randint(2026, 2035)}"]
        return Good(self._sheet(rng.sample(rows, 2)), price)

    def sign(self) -> Good:
        price = self.price()
        return Good(self._sheet(["Bags", price], 21), price)

    def ambiguous(self) -> Good:
        """A part of it would pass for a price."""
        rng, (first, second, third) = self._rng, (self.price() for _ in range(3))
        rows = rng.choice(
            [
                ["Now", first, "Was", second],
                ["Was", first],
                [f"Tea {first}", f"Cash {second}", f"Change {third}"],
                [first + " " * rng.randint(5, 9) + second],
                [f"{first} per kg"],
            ]
        )
        return Good(self._sheet(rows, 38 if "per" in rows[0] else None), None)

    def display(self, values: Sequence[str]) -> list[Good]:
        """One display, showing each value in turn."""
        rng = self._rng
        style = rng.randint(19, 26), rng.randint(4, 6), rng.choice([0, 0.12]), rng.choice([(20, 235), (190, 30)])
        return [Good(display_window(value, *style), value) for value in values]

    def _sheet(self, rows: list[str], size: int | None = None) -> np.ndarray:
        rng = self._rng
        face = pick_face(rng, "sans") if self._has_fonts else None
        paper, ink = (rng.randint(195, 240), rng.randint(15, 70)) if rng.random() < 0.9 else (25, 225)
        return sheet(rows, size or rng.randint(24, 31), face, paper, ink)


def real_labels(folder: Path) -> list[Good]:
    """Labels made of the cropped prices in a labelled folder. One is legible if it reads right as a flat still."""
    reader, labels = Reader("price"), []
    for each in labelled_images(folder):
        crop = as_grey(each.image)
        crop = cv2.resize(crop, None, fx=30 / len(crop), fy=30 / len(crop), interpolation=cv2.INTER_AREA)
        paper = int(np.percentile(crop, 75))
        image = cv2.convertScaleAbs(np.pad(np.minimum(crop, paper), 30, constant_values=paper), alpha=225 / paper)
        labels.append(Good(image, each.truth(), reader.read(image).value == each.truth()))
    return labels
