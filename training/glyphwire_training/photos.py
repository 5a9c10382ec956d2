"""Pairs the rows of a photo with the rows of its text, so that no one has to draw boxes."""

from glyphwire.arrays import Grey
from glyphwire.vision.binarize import binarize
from glyphwire.vision.layout import arrange
from glyphwire.vision.lines import find_lines
from glyphwire.vision.strips import Strip, sample
from glyphwire_training.samples import Sample


def rows_of_photo(photo: Grey, text: str) -> list[Sample]:
    """Empty if the photo shows fewer rows than the text has. A crop of one line is given back as it is."""
    texts, found = text.split("\n"), find_lines(binarize(photo))
    rows = [[found[number] for number in row] for row in arrange([each.band for each in found], [""] * len(found))]
    if len(texts) == 1 and (not found or max(each.strip.height for each in found) > 0.6 * len(photo)):
        return [Sample(photo, text)]
    # The rest are specks and edges.
    fullest = sorted(
        range(len(rows)), key=lambda row: -sum(each.band.letters * each.band.height for each in rows[row])
    )[: len(texts)]
    if len(fullest) < len(texts):
        return []
    strips = [_spanning([each.strip for each in rows[row]]) for row in sorted(fullest)]
    crops = (sample(photo, strip, max(1, round(strip.width)), round(strip.height)) for strip in strips)
    return [Sample(crop, row) for crop, row in zip(crops, texts, strict=True)]


def _spanning(strips: list[Strip]) -> Strip:
    main = max(strips, key=lambda strip: strip.width)
    ends = [
        main.locate(*corner)[0]
        for strip in strips
        if 0.6 < strip.height / main.height < 1.6
        for corner in strip.corners()
    ]
    return Strip(*main.point((min(ends) + max(ends)) / 2, 0), max(ends) - min(ends), main.height, main.angle)
