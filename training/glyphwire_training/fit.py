"""Fits a line network by CTC, with checkpoints to resume from."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import ctc_loss, kl_div
from torch.utils.data import DataLoader

from glyphwire_training.batches import Batch, Batches
from glyphwire_training.line_network import LineNetwork, ink_levels
from glyphwire_training.optimizing import Learner, mixed_precision, run_steps
from glyphwire_training.recipe import Recipe
from glyphwire_training.samples import Sample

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

    def batches_from(step: int) -> DataLoader[Batch]:
        batches = Batches(draw, alphabet, recipe.seed, step)
        return DataLoader(batches, batch_size=None, num_workers=workers, prefetch_factor=32 if workers else None)

    def learn_from(batch: Batch, step: int) -> list[float]:
        ink, taught, losses = ink_levels(batch.pixels.to(device)), None, []
        for learner in learners:
            # A batch holds lines of one width, so its statistics are not the device's. End on the running ones.
            learner.network.train(step < (1 - recipe.frozen_share) * steps)
            with mixed_precision(device):
                logits = learner.network(ink).float()
            loss = line_loss(logits, batch, alphabet)
            losses.append(loss.item())
            if taught is not None:
                loss = 0.3 * loss + kl_div(logits.log_softmax(2), taught, reduction="sum") / (batch.lengths.sum() + 1)
            learner.learn(loss, step)
            taught = logits.detach().softmax(2)
        return losses

    run_steps(learners, batches_from, learn_from, steps, checkpoint, settings)


def line_loss(logits: Tensor, batch: Batch, alphabet: str) -> Tensor:
    """CTC loss per character. Where a label is caseless, `a` counts towards `A`."""
    scores = logits.log_softmax(2)
    if "a" in alphabet and batch.caseless.any():
        capitals, small = (slice(alphabet.index(first) + 1, alphabet.index(first) + 27) for first in "Aa")
        folded = scores.clone()
        folded[..., capitals] = torch.logaddexp(scores[..., capitals], scores[..., small])
        folded[..., small] = -1e4  # torch's CTC gradient needs each step's probabilities to sum to one
        scores = torch.where(batch.caseless.to(scores.device)[:, None, None], folded, scores)
    lines, steps, _ = scores.shape
    widths = torch.full((lines,), steps)
    total = ctc_loss(scores.transpose(0, 1), batch.targets, widths, batch.lengths, reduction="sum", zero_infinity=True)
    return total / (batch.lengths.sum() + lines)
