"""Pairs the rows of a photo with the rows of its text, so that no one has to draw boxes."""

import math
from functools import cache

import cv2
import numpy as np

from glyphwire import Reader
from glyphwire.arrays import Grey
from glyphwire.legibility import CLEAN, Legibility, roughness
from glyphwire.vision.binarize import binarize
from glyphwire.vision.ink import is_light_on_dark
from glyphwire.vision.layout import arrange
from glyphwire.vision.lines import FoundLine, find_lines
from glyphwire.vision.strips import Strip, sample, straighten, turned
from glyphwire_training.samples import Sample

_LEVEL = math.cos(math.radians(18))


def rows_of_photo(photo: Grey, text: str) -> list[Sample]:
    """Empty if the photo shows fewer rows than the text has. A crop of one line is given back as it is."""
    photo = _level_and_dark(photo)
    texts, found = text.split("\n"), find_lines(binarize(photo))
    rows = [[found[number] for number in row] for row in arrange([each.band for each in found], [""] * len(found))]
    if len(texts) == 1 and (not found or max(each.strip.height for each in found) > 0.6 * len(photo)):
        return [Sample(photo, text)]
    # The rest are specks and edges.
    weights = [sum(_weight(photo, each) for each in row) for row in rows]
    fullest = sorted(range(len(rows)), key=lambda row: -weights[row])[: len(texts)]
    if len(fullest) < len(texts):
        return []
    strips = [_spanning([each.strip for each in rows[row]]) for row in sorted(fullest)]
    crops = (sample(photo, strip, max(1, round(strip.width)), round(strip.height)) for strip in strips)
    return [Sample(crop, row) for crop, row in zip(crops, texts, strict=True)]


def _weight(photo: Grey, line: FoundLine) -> float:
    """How much print a line seems to hold. A texture is faint, and has no clean paper at its ends."""
    crop = straighten(photo, line.strip, 24)
    return line.band.letters * line.band.height * float(np.ptp(crop)) * (1 if roughness(crop) < CLEAN else 0.2)


def _level_and_dark(photo: Grey) -> Grey:
    """Turned or inverted, if the general model can read enough of the photo to show that it should be."""
    reader = _text_reader()
    threshold = reader.models["text"].thresholds.text
    lines = [line for line in reader.read(photo).lines if Legibility.of(line.characters, threshold).has_word(3)]
    if not lines:
        return photo
    strip = max(lines, key=lambda line: len(line.text)).strip
    photo = cv2.bitwise_not(photo) if is_light_on_dark(straighten(photo, strip, 24)) else photo
    return photo if math.cos(strip.angle) > _LEVEL else turned(photo, strip.angle)[0]


@cache
def _text_reader() -> Reader:
    return Reader("text")


def _spanning(strips: list[Strip]) -> Strip:
    main = max(strips, key=lambda strip: strip.width)
    ends = [
        main.locate(*corner)[0]
        for strip in strips
        if 0.6 < strip.height / main.height < 1.6
        for corner in strip.corners()
    ]
    return Strip(*main.point((min(ends) + max(ends)) / 2, 0), max(ends) - min(ends), main.height, main.angle)
