"""A seeded, endless stream of training batches that can start at any step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset

from glyphwire.recognize.line_input import line_input, natural_width
from glyphwire_training.line_network import INPUT_HEIGHT
from glyphwire_training.samples import Sample

# Lines are stretched a little to the nearest of these widths, so a batch needs no padding.
_WIDTHS = np.array(sorted({4 * round(4 * 1.14**power) for power in range(32)}))
_COLUMNS_PER_BATCH = 8192
_MOST_LINES = 128
# The stream is seeded afresh this often, which bounds the work of resuming.
_BATCHES_PER_SEED = 500


@dataclass(frozen=True)
class Batch:
    pixels: Tensor  # int8, (lines, height, width)
    targets: Tensor  # class numbers of all lines, end to end
    lengths: Tensor
    caseless: Tensor


def make_batch(samples: list[Sample], width: int, alphabet: str) -> Batch:
    return Batch(
        torch.from_numpy(np.stack([line_input(sample.crop, width, INPUT_HEIGHT) for sample in samples])),
        torch.tensor([alphabet.index(each) + 1 for sample in samples for each in sample.text], dtype=torch.long),
        torch.tensor([len(sample.text) for sample in samples]),
        torch.tensor([sample.caseless for sample in samples]),
    )


class Batches(IterableDataset[Batch]):
    def __init__(self, draw: Callable[[Random], Sample], alphabet: str, seed: int, first_step: int) -> None:
        self._draw, self._alphabet, self._seed, self._first_step = draw, alphabet, seed, first_step

    def __iter__(self) -> Iterator[Batch]:
        period, skip = divmod(self._first_step, _BATCHES_PER_SEED)
        while True:
            stream = self._stream(Random(f"{self._seed}/{period}"))
            for number in range(_BATCHES_PER_SEED):
                samples, width = next(stream)
                if number >= skip:
                    yield make_batch(samples, width, self._alphabet)
            period, skip = period + 1, 0

    def _stream(self, rng: Random) -> Iterator[tuple[list[Sample], int]]:
        waiting: dict[int, list[Sample]] = {}
        while True:
            sample = self._draw(rng)
            natural = natural_width(sample.crop, INPUT_HEIGHT)
            if natural > 1.15 * _WIDTHS[-1]:
                continue
            width = int(_WIDTHS[np.abs(_WIDTHS - natural).argmin()])
            waiting.setdefault(width, []).append(sample)
            if len(waiting[width]) >= min(_MOST_LINES, _COLUMNS_PER_BATCH // width):
                yield waiting.pop(width), width
