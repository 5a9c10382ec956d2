"""Pairs the rows of a photo with the rows of its text, so that no one has to draw boxes."""

import math
from functools import cache

import cv2
import numpy as np
from rapidfuzz.distance import Indel

from glyphwire import Reader
from glyphwire.detect.framing import framed
from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.rows import by_direction, joined
from glyphwire.detect.sampling import sample
from glyphwire.geometry import Floats, Grey, Quad, spanning
from glyphwire.layout import in_rows
from glyphwire.reading import Line
from glyphwire_training.samples import Sample

_FILLS_A_CROP = 0.6  # print this share of an image's height is a line that has been cut out already
_USUAL_PITCH = 0.6  # from one character to the next, in heights of a framed row
_PLAINLY_BETTER = 0.25


def rows_of_photo(photo: Grey, text: str) -> list[Sample]:
    """Empty if the photo shows fewer rows than the text has. A crop of one line is given back as it is."""
    texts, found = text.split("\n"), _text_reader().detector.find(photo)
    if len(texts) == 1 and (not found or max(each.quad.height for each in found) > _FILLS_A_CROP * len(photo)):
        return [Sample(photo, text)]
    quads = [each.quad for group in by_direction(found)[:1] for each in joined(group, gap=0.9)]
    ways = sorted(
        [quads, [quad.turned_over() for quad in quads]], key=lambda way: bool(way) and -math.cos(way[0].angle)
    )
    (level_fit, level), (other_fit, other) = (_matched(photo, way, texts) for way in ways)
    return other if other_fit > level_fit + _PLAINLY_BETTER * len(texts) else level


def _matched(photo: Grey, quads: list[Quad], texts: list[str]) -> tuple[float, list[Sample]]:
    """The rows that best fit the texts, in order, and how well. The rest are specks, edges and other print."""
    rows = in_rows([Line([], framed(photo, quad), "") for quad in quads])
    if len(rows) < len(texts):
        return 0, []
    crops = [_dark_crop(photo, spanning([line.quad for line in row])) for row in rows]
    fits = np.array([_fits(crop, texts) for crop in crops])
    # best[r, t] is for the first t texts among the first r rows.
    best = np.full((len(rows) + 1, len(texts) + 1), -np.inf)
    best[:, 0] = 0
    for row, fit in enumerate(fits):
        best[row + 1, 1:] = np.maximum(best[row, 1:], best[row, :-1] + fit)
    samples, end = [], len(rows)
    for number in range(len(texts), 0, -1):
        end = int(best[: end + 1, number].argmax()) - 1
        samples.append(Sample(crops[end], texts[number - 1]))
    return float(best[-1, -1]), samples[::-1]


def _fits(crop: Grey, texts: list[str]) -> Floats:
    """By what the general model makes of the row, and by its length, which still tells when that is nothing."""
    read = "".join(each.text for each in _text_reader().models["text"].read(crop))
    lengths = np.array([_USUAL_PITCH * len(text) + 0.4 for text in texts])
    likeness = [Indel.normalized_similarity(read.upper(), text.upper()) for text in texts]
    return np.asarray(likeness - 0.3 * np.abs(np.log(lengths * len(crop) / crop.shape[1])))


def _dark_crop(photo: Grey, row: Quad) -> Grey:
    crop = sample(photo, row, max(1, round(row.width)), max(1, round(row.height)))
    return cv2.bitwise_not(crop) if is_light_on_dark(crop) else crop


@cache
def _text_reader() -> Reader:
    return Reader("text")
