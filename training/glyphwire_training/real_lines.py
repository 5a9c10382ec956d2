"""Real lines from the user's labelled folders, split by shop and varied for training."""

import re
import sys
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire.arrays import Grey
from glyphwire.errors import InputError
from glyphwire.images import as_grey
from glyphwire.scoring.folders import Labelled, TextBox, labelled_images
from glyphwire.vision.ink import ink_of
from glyphwire_training.photos import rows_of_photo
from glyphwire_training.rendering.camera import loose_crop, on_paper, photograph, starve
from glyphwire_training.rendering.text_lines import label
from glyphwire_training.samples import Sample

_ONE_SHOP_IN = 8


@dataclass(frozen=True)
class RealLine:
    page: Grey
    box: TextBox
    caseless: bool
    shop: str

    def as_cut(self) -> Sample:
        box = self.box
        return Sample(self.page[max(0, box.top) : box.bottom, max(0, box.left) : box.right], box.text, self.caseless)

    def varied(self, rng: Random) -> Sample:
        box = self.box
        crop = loose_crop(rng, self.page, (box.left, box.top, box.right, box.bottom), (-0.11, 0.13), distort=0.6)
        if rng.random() < 0.15:
            thicken_or_thin = rng.choice([cv2.erode, cv2.dilate])
            crop = cv2.addWeighted(thicken_or_thin(crop, np.ones((2, 2), np.uint8)), 0.6, crop, 0.4, 0)
        elif rng.random() < 0.1:
            return Sample(on_paper(rng, starve(rng, ink_of(crop)), copied=0), box.text, self.caseless)
        return Sample(photograph(rng, crop, 17) if rng.random() < 0.6 else crop, box.text, self.caseless)


class RealLines:
    def __init__(self, folders: list[Path], alphabet: str) -> None:
        lines = [line for folder in folders for line in _load(folder, alphabet) if set(line.box.text) <= set(alphabet)]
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
        self.validation = [line.as_cut() for line in lines if line.shop in self.held_out]
        # A shop with many receipts teaches little more than one with a few.
        self._weights = list(accumulate(sizes[line.shop] ** -0.5 for line in self.training))

    def sample(self, rng: Random) -> Sample:
        return rng.choices(self.training, cum_weights=self._weights)[0].varied(rng)


def shop_of(texts: list[str]) -> str:
    """A page's first row of words is nearly always the shop's name."""
    letters = (re.sub("[^A-Z]", "", text.upper()) for text in texts)
    return next((each[:8] for each in letters if len(each) >= 8), " ".join(texts))


def _load(folder: Path, alphabet: str) -> list[RealLine]:
    pages = [page for each in labelled_images(folder) for page in _load_page(each)]
    # Transcripts with no small letter anywhere were upper-cased, whatever the print shows.
    caseless = not any(box.text != box.text.upper() for _, boxes in pages for box in boxes)
    lines = []
    for page, boxes in pages:
        shop = shop_of([box.text for box in boxes])
        spelled = boxes if " " in alphabet else [replace(box, text=box.text.replace(" ", "")) for box in boxes]
        lines += [RealLine(page, box, caseless, shop) for box in spelled]
    return lines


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
