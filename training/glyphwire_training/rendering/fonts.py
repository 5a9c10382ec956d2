"""Finds the recorded font packages and caches their glyphs as bitmaps."""

import re
import subprocess
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import cast

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from glyphwire.errors import InputError
from glyphwire.geometry import Mask

CAP_HEIGHT = 28
_OUTLINE_FILE = re.compile(r"\.(ttf|otf)$", re.IGNORECASE)
_PIXEL_FILE = re.compile(r"/((\d+x\d+B?)|ter-u\d+[nb]_unicode)\.pcf\.gz$")
_SLANTED_FILE = re.compile(r"ital|obli|it\.|(?-i:I)\.", re.IGNORECASE)
# Faces whose letters are symbols, ornaments, hairlines or small capitals.
_UNSUITABLE = re.compile(
    r"math|symbol|ding|marlett|initials|keyboard|chorus|hair|thin|ultralight|extralight|outline|smallcaps|(?-i:SC)\b"
    r"|_[IK]\.|STIX(?!General-|-)|OCRB[EFX]|KarlaTamil|4x6|12x13ja|18x18|weather|arrow|icons|fixedsys|courier\.ttf"
    r"|/(system|small|ms_sans)|cmun(ci|u\.|ui)|allsc|DSEG14|7SEGG",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Glyph:
    ink: Mask
    left: int  # from the pen
    top: int  # from the baseline, negative above it
    advance: float


class Face:
    """One font file. Outline fonts are drawn with capitals CAP_HEIGHT high, pixel fonts at their own size."""

    def __init__(self, path: Path, font: ImageFont.FreeTypeFont | None = None) -> None:
        self.path = path
        self.is_pixel = path.suffix == ".gz"
        self.font = _open_pixel_font(path) if self.is_pixel else _at_cap_height(font or _open(path, 100))
        self._glyphs: dict[str, Glyph | None] = {}
        self._missing = self._draw("\U0010fffd").ink
        self.cap_height = self._draw("H").ink.shape[0] if self.is_pixel else CAP_HEIGHT
        # Some faces draw capitals for small letters too; those must never be labelled as small letters.
        small_p = self._draw("p")
        self.has_lower_case = small_p.top + small_p.ink.shape[0] > 0.1 * self.cap_height

    def glyph(self, character: str) -> Glyph | None:
        """None where the face has no such character."""
        if character not in self._glyphs:
            drawn = self._draw(character)
            absent = np.array_equal(drawn.ink, self._missing) or not drawn.ink.size
            # Japanese faces put the yen sign where the backslash belongs.
            absent |= character == "\\" and np.array_equal(drawn.ink, self._draw("¥").ink)
            self._glyphs[character] = None if absent and character != " " else drawn
        return self._glyphs[character]

    def _draw(self, character: str) -> Glyph:
        size = int(self.font.size)
        canvas = Image.new("L", (4 * size, 4 * size))
        ImageDraw.Draw(canvas).text((size, 2 * size), character, 255, self.font, anchor="ls")
        left, top, right, bottom = canvas.getbbox() or (size, 2 * size, size, 2 * size)
        ink = np.asarray(canvas)[top:bottom, left:right].copy()
        return Glyph(ink, left - size, top - 2 * size, self.font.getlength(character))


@cache
def built_in_face() -> Face:
    """Pillow's own, which needs nothing installed."""
    return Face(Path("built-in"), cast(ImageFont.FreeTypeFont, ImageFont.load_default(100)))


def _open(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def _at_cap_height(font: ImageFont.FreeTypeFont) -> ImageFont.FreeTypeFont:
    return font.font_variant(size=100 * CAP_HEIGHT / max(30, -font.getbbox("H", anchor="ls")[1]))


def _open_pixel_font(path: Path) -> ImageFont.FreeTypeFont:
    # A pixel font opens only at its own size, which is the last number in its name.
    return _open(path, int(re.findall(r"\d+", path.name)[-1]))


@cache
def packages() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("font_packages.toml").read_text())


@cache
def package_files(package: str) -> list[Path]:
    listing = subprocess.run(["dpkg", "--listfiles", package], capture_output=True, text=True)
    if listing.returncode:
        raise InputError(
            f"the Debian package {package} is not installed; `make fonts` installs all that training needs"
        )
    return sorted(Path(line) for line in listing.stdout.splitlines())


@cache
def _font_files(package: str) -> list[Path]:
    wanted = _PIXEL_FILE if package in packages()["pixel"] else _OUTLINE_FILE
    return [path for path in package_files(package) if wanted.search(str(path)) and not _UNSUITABLE.search(str(path))]


@cache
def _face(path: Path) -> Face:
    return Face(path)


def pick_face(rng: Random, group: str) -> Face:
    paths = _font_files(rng.choice(packages()[group]))
    # Half of a family's files are italic, and far less than half of real print is.
    return _face(min(rng.choices(paths, k=3), key=lambda path: bool(_SLANTED_FILE.search(path.name))))
