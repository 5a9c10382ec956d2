"""Pairs the rows of a photo with the rows of its text, so that no one has to draw boxes."""

import math
from functools import cache

import cv2

from glyphwire import Reader
from glyphwire.detect.framing import framed
from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.rows import by_direction, joined
from glyphwire.detect.sampling import sample
from glyphwire.geometry import Grey, Quad, spanning
from glyphwire.layout import in_rows
from glyphwire.reading import Line
from glyphwire.recognize.legibility import Legibility
from glyphwire_training.samples import Sample


def rows_of_photo(photo: Grey, text: str) -> list[Sample]:
    """Empty if the photo shows fewer rows than the text has. A crop of one line is given back as it is."""
    texts, found = text.split("\n"), _text_reader().detector.find(photo)
    if len(texts) == 1 and (not found or max(each.quad.height for each in found) > 0.5 * len(photo)):
        return [Sample(photo, text)]
    quads = [each.quad for group in by_direction(found)[:1] for each in joined(group, gap=0.9)]
    if quads and math.cos(quads[0].angle - _reading_direction(photo)) < 0:
        quads = [quad.turned_over() for quad in quads]
    rows = [[line.quad for line in row] for row in in_rows([Line([], framed(photo, quad), "") for quad in quads])]
    # The rest are specks and edges.
    fullest = sorted(range(len(rows)), key=lambda row: -sum(quad.width for quad in rows[row]))[: len(texts)]
    if len(fullest) < len(texts):
        return []
    return [
        Sample(_dark_crop(photo, spanning(rows[row])), each) for row, each in zip(sorted(fullest), texts, strict=True)
    ]


def _dark_crop(photo: Grey, row: Quad) -> Grey:
    crop = sample(photo, row, max(1, round(row.width)), max(1, round(row.height)))
    return cv2.bitwise_not(crop) if is_light_on_dark(crop) else crop


def _reading_direction(photo: Grey) -> float:
    """Level, unless the general model can read enough of the photo to show otherwise."""
    reader = _text_reader()
    threshold = reader.models["text"].thresholds.text
    lines = [line for line in reader.read(photo).lines if Legibility.of(line.characters, threshold).has_word(3)]
    return max(lines, key=lambda line: len(line.text)).quad.angle if lines else 0


@cache
def _text_reader() -> Reader:
    return Reader("text")
