"""Lays training lines side by side on strips of one size, so that a batch mixes lines of every length."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, pairwise
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss

from glyphwire.recognize.line_input import PIXELS_PER_STEP, line_input, natural_width
from glyphwire_training.batches import Example
from glyphwire_training.samples import Sample

GAP, CASED, CASELESS = range(3)  # what a step of a strip belongs to
_STEPS, _GAP_STEPS = 256, 4
_MOST_SPARE = 24  # a strip with fewer steps than this left is full
_NEVER = -1e4


def drawn_strips(draw: Callable[[Random], Sample], alphabet: str, height: int, rng: Random) -> Iterator[Example]:
    return strips((draw(rng) for _ in count()), alphabet, height)


def strips(samples: Iterable[Sample], alphabet: str, height: int) -> Iterator[Example]:
    """Each strip's pixels, the kind of each step, and its classes. One class past the alphabet stands for a gap."""
    begun: list[list[tuple[Sample, int]]] = []
    for sample in samples:
        steps = natural_width(sample.crop, height) // PIXELS_PER_STEP
        if not len(sample.text) + sum(a == b for a, b in pairwise(sample.text)) <= steps <= _STEPS - _GAP_STEPS:
            continue
        place = next((number for number, lines in enumerate(begun) if _spare(lines) >= steps + _GAP_STEPS), None)
        if place is None:
            place, begun = len(begun), [*begun, []]
        begun[place].append((sample, steps))
        if _spare(begun[place]) < _MOST_SPARE:
            yield _laid_out(begun.pop(place), alphabet, height)
        elif len(begun) > 2:
            yield _laid_out(begun.pop(0), alphabet, height)
    yield from (_laid_out(lines, alphabet, height) for lines in begun)


def _spare(lines: list[tuple[Sample, int]]) -> int:
    return _STEPS - sum(steps + _GAP_STEPS for _, steps in lines)


def _laid_out(lines: list[tuple[Sample, int]], alphabet: str, height: int) -> Example:
    pixels = np.full((height, _STEPS * PIXELS_PER_STEP), -128, np.int8)
    kinds, classes, left = np.full(_STEPS, GAP, np.int8), [], 0
    for sample, steps in lines:
        width = steps * PIXELS_PER_STEP
        pixels[:, left * PIXELS_PER_STEP :][:, :width] = line_input(sample.crop, width, height)
        kinds[left : left + steps] = CASELESS if sample.caseless else CASED
        classes += [*(alphabet.index(each) + 1 for each in sample.text), len(alphabet) + 1]
        left += steps + _GAP_STEPS
    return pixels, kinds, np.pad(classes, (0, _STEPS - len(classes)))


def strip_loss(logits: Tensor, kinds: Tensor, classes: Tensor, lengths: list[int], alphabet: str) -> Tensor:
    """The sum of each line's own CTC loss. Where a label is caseless, `a` counts towards `A`."""
    scores, kinds = logits.log_softmax(2), kinds[..., None]
    if "a" in alphabet:
        capitals, small = (slice(alphabet.index(first) + 1, alphabet.index(first) + 27) for first in "Aa")
        folded = scores.clone()
        folded[..., capitals] = torch.logaddexp(scores[..., capitals], scores[..., small])
        folded[..., small] = _NEVER  # torch's CTC gradient needs each step's probabilities to sum to one
        scores = torch.where(kinds == CASELESS, folded, scores)
    # A gap must be the gap's class and nothing else may be, which holds each line's characters to its own steps.
    is_gap = kinds == GAP
    scores = torch.cat([scores.masked_fill(is_gap, _NEVER), _NEVER * ~is_gap], 2)
    targets = classes[:, : max(lengths)]
    return ctc_loss(scores.transpose(0, 1), targets, [_STEPS] * len(lengths), lengths, reduction="sum")  # type: ignore[arg-type]
