"""Real lines from the user's labelled folders, split by shop and varied for training."""

import math
import re
import sys
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire.bundles.library import DETECTOR, Library
from glyphwire.detect.detector import Detector
from glyphwire.detect.ink import ink_of
from glyphwire.detect.sampling import sample
from glyphwire.errors import InputError
from glyphwire.geometry import Grey, Quad
from glyphwire.system.images import as_grey
from glyphwire_training.framings import Finish, Framing, as_it_is, as_text
from glyphwire_training.outlines import tightened
from glyphwire_training.photos import rows_of_photo
from glyphwire_training.rendering.camera import loose_crop, on_paper, photograph, starve
from glyphwire_training.rendering.text_lines import label
from glyphwire_training.samples import Sample
from glyphwire_training.scoring.folders import IGNORED, Labelled, TextBox, labelled_images

_ONE_SHOP_IN = 8


@dataclass(frozen=True)
class RealLine:
    page: Grey
    box: TextBox
    caseless: bool
    shop: str
    is_photo: bool = False  # and so damaged enough already

    def as_cut(self) -> Sample:
        box = self.box
        return Sample(self.page[max(0, box.top) : box.bottom, max(0, box.left) : box.right], box.text, self.caseless)

    def varied(self, rng: Random) -> Sample:
        box = self.box
        crop = loose_crop(
            rng,
            self.page,
            (box.left, box.top, box.right, box.bottom),
            (-0.07, 0.1) if self.is_photo else (-0.11, 0.13),
            distort=0.6,
        )
        if self.is_photo:
            return Sample(photograph(rng, crop, 20) if len(crop) > 24 and rng.random() < 0.6 else crop, box.text)
        if rng.random() < 0.15:
            thicken_or_thin = rng.choice([cv2.erode, cv2.dilate])
            crop = cv2.addWeighted(thicken_or_thin(crop, np.ones((2, 2), np.uint8)), 0.6, crop, 0.4, 0)
        elif rng.random() < 0.1:
            return Sample(on_paper(rng, starve(rng, ink_of(crop)), copied=0), box.text, self.caseless)
        return Sample(
            photograph(rng, crop, rng.choice([10, 17])) if rng.random() < 0.7 else crop, box.text, self.caseless
        )


class RealLines:
    def __init__(self, folders: list[Path], alphabet: str, frame: Framing = as_text, finish: Finish = as_it_is) -> None:
        self._finish = finish
        sets = [
            [line for line in _load(folder, alphabet, frame) if set(line.box.text) <= set(alphabet)]
            for folder in folders
        ]
        lines = [line for each in sets for line in each]
        if folders and not lines:
            raise InputError(f"{folders[0]}: every label there has a character that this model lacks")
        sizes = Counter(line.shop for line in lines)
        # Only small shops are held out, so that validation costs little data and no one shop rules it.
        self.held_out = {
            shop
            for shop, size in sizes.items()
            if size < len(lines) / 50 and zlib.crc32(shop.encode()) % _ONE_SHOP_IN == 0
        }
        self.training = [line for line in lines if line.shop not in self.held_out]
        self.validation = [self._finished(line.as_cut()) for line in lines if line.shop in self.held_out]
        # A shop with many receipts teaches little more than one with a few, and so does a large folder.
        weights: list[float] = []
        for each in sets:
            own = [sizes[line.shop] ** -0.5 for line in each if line.shop not in self.held_out]
            weights += (np.array(own) * len(own) ** 0.7 / (sum(own) or 1)).tolist()
        self._weights = list(accumulate(weights))

    def sample(self, rng: Random) -> Sample:
        return self._finished(rng.choices(self.training, cum_weights=self._weights)[0].varied(rng))

    def _finished(self, sample: Sample) -> Sample:
        return replace(sample, crop=self._finish(sample.crop))


def shop_of(texts: list[str]) -> str:
    """A page's first row of words is nearly always the shop's name."""
    letters = (re.sub("[^A-Z]", "", text.upper()) for text in texts)
    return next((each[:8] for each in letters if len(each) >= 8), " ".join(texts))


def _load(folder: Path, alphabet: str, frame: Framing) -> list[RealLine]:
    images = labelled_images(folder)
    pages = [page for each in images if not each.quads_file for page in _load_page(each)]
    # Transcripts with no small letter anywhere were upper-cased, whatever the print shows.
    caseless = not any(box.text != box.text.upper() for _, boxes in pages for box in boxes)
    lines = [line for each in images if each.quads_file for line in _lines_of_photo(each, frame)]
    for page, boxes in pages:
        shop = shop_of([box.text for box in boxes])
        spelled = boxes if " " in alphabet else [replace(box, text=box.text.replace(" ", "")) for box in boxes]
        lines += [RealLine(page, box, caseless, shop) for box in spelled]
    return lines


def _lines_of_photo(labelled: Labelled, frame: Framing) -> list[RealLine]:
    """Each line as it is labelled, and again as the detector cuts it, so that training sees what the device sees."""
    photo, value = as_grey(labelled.image), labelled.truth_file and labelled.truth()
    detected = [each.quad for each in _detector().find(photo)]
    lines = []
    for each in labelled.quads():
        quad, text = tightened(photo, each.quad), label(each.text)
        if each.text == IGNORED or not text or quad.length < 0.25 * len(text):  # the last runs down the photo
            continue
        cuts = [quad, *(other for other in detected if _is_the_same_line(quad, other))]
        framings = (framed for cut in cuts for framed in frame(photo, cut, text, each.text == value))
        lines += [_on_a_patch(photo, *framed, labelled.image.name) for framed in framings]
    return lines


@cache
def _detector() -> Detector:
    return Detector(Library().bundle(DETECTOR))


def _is_the_same_line(labelled: Quad, found: Quad) -> bool:
    (along, down), unit = labelled.locate(found.x, found.y), labelled.height
    ends = abs(along) + abs(found.width - labelled.width) / 2
    return (
        ends < 0.4 * unit
        and abs(down) < 0.3 * unit
        and 0.6 < found.height / unit < 1.4
        and math.cos(found.angle - labelled.angle) > 0.95
    )


def _on_a_patch(photo: Grey, quad: Quad, text: str, shop: str) -> RealLine:
    """Level, and with room round it to vary its framing."""
    unit = max(1, quad.height / 48)
    width, height = round(quad.width / unit), max(4, round(quad.height / unit))
    around = replace(quad, width=(width + 2 * height) * unit, height=3 * height * unit)
    patch = sample(photo, around, width + 2 * height, 3 * height)
    return RealLine(patch, TextBox(height, height, height + width, 2 * height, text), False, shop, is_photo=True)


def _load_page(labelled: Labelled) -> list[tuple[Grey, list[TextBox]]]:
    page = as_grey(labelled.image)
    height, width = page.shape
    if not labelled.boxes_file:
        rows = rows_of_photo(page, labelled.truth())
        if not rows:
            raise InputError(f"{labelled.image}: shows fewer rows than its text has; give it a .boxes.csv")
        return [(row.crop, [TextBox(0, 0, row.crop.shape[1], len(row.crop), label(row.text))]) for row in rows]
    boxes = labelled.boxes()
    usable = [
        box
        for box in boxes
        if box.text and max(0, box.left) < min(width, box.right) and max(0, box.top) < min(height, box.bottom)
    ]
    if len(usable) < len(boxes):
        print(
            f"{labelled.boxes_file}: left out {len(boxes) - len(usable)} box(es) with no pixels or no text",
            file=sys.stderr,
        )
    return [(page, [replace(box, text=label(box.text)) for box in usable])]
