"""Fits a line network by CTC, with checkpoints to resume from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import kl_div

from glyphwire_training.batches import batches
from glyphwire_training.line_network import LineNetwork, ink_levels
from glyphwire_training.optimizing import Learner, mixed_precision, run_steps
from glyphwire_training.recipe import Recipe
from glyphwire_training.samples import Sample
from glyphwire_training.strips import GAP, drawn_strips, strip_loss

_USUAL_STEPS = 10_000


def fit(
    networks: list[LineNetwork],
    recipe: Recipe,
    alphabet: str,
    draw: Callable[[Random], Sample],
    checkpoint: Path,
    settings: str,
    device: torch.device,
    workers: int,
) -> None:
    """Trains in place. A second network is the quick one, and also learns to score each step as the first does."""
    steps, rates = recipe.steps or _USUAL_STEPS, (recipe.learning_rate, recipe.quick_learning_rate)
    learners = [Learner(network.to(device), rate, steps) for network, rate in zip(networks, rates, strict=False)]

    def learn_from(batch: list[Tensor], step: int) -> Tensor:
        pixels, kinds, classes = batch
        ink, on_lines, lengths = ink_levels(pixels), kinds != GAP, classes.count_nonzero(1).tolist()
        apart, taught, losses = on_lines.clone(), None, []
        for learner in learners:
            learner.network.train(step < (1 - recipe.frozen_share) * steps)
            with mixed_precision(device):
                logits = learner.network(ink, apart).float()
            loss = strip_loss(logits, kinds, classes, lengths, alphabet) / sum(lengths)
            losses.append(loss.detach())
            if taught is not None:
                unlike = kl_div(logits.log_softmax(2), taught, reduction="none").sum(2)
                loss = 0.3 * loss + (unlike * on_lines).sum() / sum(lengths)
            learner.learn(loss, step)
            taught = logits.detach().softmax(2)
            apart[::2] = True  # the device runs the quick model both on single lines and on strips
        return torch.stack(losses)

    batches_from = partial(batches, partial(drawn_strips, draw, alphabet, networks[0].height), recipe, device, workers)
    run_steps(learners, batches_from, learn_from, steps, checkpoint, settings)
