"""Fits the detector to views of rendered sheets and labelled photos."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from glyphwire.detect.maps import CENTRES, SHAPE_GAIN, SHAPES, SMALL, detector_input
from glyphwire_training.batches import Example, batches
from glyphwire_training.detector.network import DetectorNetwork, input_levels
from glyphwire_training.detector.views import Photos, views
from glyphwire_training.optimizing import Learner, mixed_precision, run_steps
from glyphwire_training.recipe import Recipe

_SHAPE_WEIGHTS = 2, 1, 1.5, 1


def fit_detector(
    network: DetectorNetwork,
    recipe: Recipe,
    photos: Photos,
    checkpoint: Path,
    settings: str,
    device: torch.device,
    workers: int,
) -> None:
    steps = recipe.steps or 10_000
    learner = Learner(network.to(device), recipe.learning_rate, steps)

    def examples(rng: Random) -> Iterator[Example]:
        for each in views(rng, photos, recipe.real_share):
            yield detector_input(each.image), each.centres, each.weights, each.shapes, each.small

    def learn_from(batch: list[Tensor], step: int) -> Tensor:
        network.train(step < (1 - recipe.frozen_share) * steps)
        with mixed_precision(device):
            outputs = network(input_levels(batch[0])).float()
        losses = _losses(outputs, *batch[1:])
        learner.learn(losses.sum(), step)
        return losses.detach()

    run_steps([learner], partial(batches, examples, recipe, device, workers), learn_from, steps, checkpoint, settings)


def _losses(outputs: Tensor, centres: Tensor, weights: Tensor, shapes: Tensor, small: Tensor) -> Tensor:
    logits = _spread_out(outputs[..., CENTRES], 4)[..., 0]
    entropy = binary_cross_entropy_with_logits(logits, centres, weights)
    # Dice, view by view, so that one with a single short row counts as much as a page.
    found = logits.sigmoid() * weights
    dice = 1 - (2 * (found * centres).sum((1, 2)) + 20) / (
        (found * logits.sigmoid() + weights * centres**2).sum((1, 2)) + 20
    )
    errors = smooth_l1_loss(
        _spread_out(outputs[..., SHAPES], 2) / SHAPE_GAIN, shapes[..., :4], reduction="none", beta=0.1
    )
    shape_weights = shapes[..., 4] / (shapes[..., 4].sum((1, 2), keepdim=True) + 10)
    shape = ((errors @ errors.new_tensor(_SHAPE_WEIGHTS)) * shape_weights).sum((1, 2))
    flag = binary_cross_entropy_with_logits(outputs[..., SMALL], small[..., 0], small[..., 1] * (1 + 2 * small[..., 0]))
    return torch.stack([5 * entropy, dice.mean(), 0.6 * shape.mean(), flag])


def _spread_out(cells: Tensor, points: int) -> Tensor:
    """From (batch, rows, columns, points * points * n) to (batch, rows * points, columns * points, n)."""
    batch, rows, columns, _ = cells.shape
    return (
        cells.reshape(batch, rows, columns, points, points, -1)
        .transpose(2, 3)
        .reshape(batch, rows * points, columns * points, -1)
    )
