"""Real single characters, composed into lines for a line model."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random

from glyphwire.errors import InputError
from glyphwire.geometry import Grey
from glyphwire_training.character_sets import load_characters
from glyphwire_training.samples import Sample

_HOLD_OUT_ONE_IN, _MOST_HELD_OUT = 5, 200
_VALIDATION_LINES = 1000
# Images by character. A character that is missing is drawn instead.
Stock = dict[str, list[Grey]]


class RealGlyphs:
    def __init__(self, folders: list[Path], alphabet: str, compose: Callable[[Random, Stock], Sample]) -> None:
        self._compose = compose
        self.training: list[Stock] = []
        self.held_out: list[Stock] = []
        for folder in folders:
            stock: Stock = defaultdict(list)
            for image, character in load_characters(folder):
                stock[character].append(image)
            stock = {each: images for each, images in stock.items() if each in alphabet and len(images) > 1}
            if not stock:
                raise InputError(f"{folder}: has no two images of any character of this model")
            held = range(0, _HOLD_OUT_ONE_IN * _MOST_HELD_OUT, _HOLD_OUT_ONE_IN)
            self.held_out.append({each: images[: held.stop : held.step] for each, images in stock.items()})
            self.training.append(
                {each: [image for n, image in enumerate(images) if n not in held] for each, images in stock.items()}
            )
        # A small set from another kind of pen or camera is worth more than its size.
        self._weights = [sum(map(len, stock.values())) ** (1 / 3) for stock in self.training]
        rng = Random(0)
        self.validation = [
            compose(rng, rng.choices(self.held_out, self._weights)[0]) for _ in range(_VALIDATION_LINES * bool(folders))
        ]

    def sample(self, rng: Random) -> Sample:
        return self._compose(rng, rng.choices(self.training, self._weights)[0])
