"""An endless stream of training batches, rendered by several processes, that can start at any step."""

from collections.abc import Callable, Iterator
from itertools import count, islice
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from glyphwire_training.recipe import Recipe

Example = tuple[NDArray[Any], ...]  # each array has the same shape in every example
Examples = Callable[[Random], Iterator[Example]]
_BATCHES_KEPT = 100


class _NewExamples(Dataset[list[Tensor]]):
    """Those of each step. The generator is seeded for each, so that no step depends on the one before."""

    def __init__(self, examples: Examples, recipe: Recipe) -> None:
        self._examples, self._recipe, self._rng = examples, recipe, Random()

    def __getitem__(self, step: int) -> list[Tensor]:
        self._rng.seed(f"{self._recipe.seed}/{step}")
        examples = islice(self._examples(self._rng), max(1, self._recipe.batch // self._recipe.uses))
        return [torch.from_numpy(np.stack(each)) for each in zip(*examples, strict=True)]


def batches(
    examples: Examples, recipe: Recipe, device: torch.device, workers: int, step: int
) -> Iterator[list[Tensor]]:
    """A GPU learns faster than its processor renders, so a recipe may use each example several times."""
    context = "fork" if workers else None  # which shares the photos, and needs no pickling
    source = DataLoader(
        _NewExamples(examples, recipe), None, sampler=count(step), num_workers=workers, multiprocessing_context=context
    )
    new = ([part.to(device) for part in each] for each in source)
    return new if recipe.uses == 1 else _with_recent_ones(new, recipe.batch)


def _with_recent_ones(source: Iterator[list[Tensor]], size: int) -> Iterator[list[Tensor]]:
    kept: list[Tensor] = []
    for number, new in enumerate(source):
        many, slots = len(new[0]), _BATCHES_KEPT * size // len(new[0])
        kept = kept or [part.new_empty((slots * many, *part.shape[1:])) for part in new]
        for store, part in zip(kept, new, strict=True):
            store[number % slots * many :][:many] = part
        recent = torch.randint(min(number + 1, slots) * many, (size - many,), device=new[0].device)
        yield [torch.cat([part, store[recent]]) for store, part in zip(kept, new, strict=True)]
