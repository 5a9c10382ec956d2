"""Fits a line network by CTC, with checkpoints to resume from."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import ctc_loss
from torch.utils.data import DataLoader
from tqdm import tqdm

from glyphwire.errors import InputError
from glyphwire_training.batches import Batch, Batches
from glyphwire_training.line_network import LineNetwork, ink_levels
from glyphwire_training.recipe import Recipe
from glyphwire_training.samples import Sample

_SECONDS_PER_CHECKPOINT = 60
_WARM_UP_STEPS = 200
_USUAL_STEPS = 10_000


def fit(
    network: LineNetwork,
    recipe: Recipe,
    alphabet: str,
    draw: Callable[[Random], Sample],
    checkpoint: Path,
    run: str,
    device: torch.device,
    workers: int,
) -> None:
    """Trains in place. `run` describes the settings; a checkpoint made under others is not resumed."""
    network.to(device)
    steps = recipe.steps or _USUAL_STEPS
    optimizers = optimizers_for(network)
    first_step = _resume(checkpoint, run, network, optimizers)
    loader = DataLoader(
        Batches(draw, alphabet, recipe.seed, first_step),
        batch_size=None,
        num_workers=workers,
        prefetch_factor=32 if workers else None,
    )
    saved_at, mean_loss = time.monotonic(), 0.0
    bar = tqdm(range(first_step, steps), recipe.name, steps, initial=first_step, mininterval=2, smoothing=0.05)
    for step, batch in zip(bar, loader, strict=False):
        # A batch holds lines of one width, so its statistics are not the device's. End on the running ones.
        network.train(step < (1 - recipe.frozen_share) * steps)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            logits = network(ink_levels(batch.pixels.to(device)))
        loss = line_loss(logits.float(), batch, alphabet)
        learn(network, optimizers, loss, recipe.learning_rate, step, steps)
        mean_loss += (loss.item() - mean_loss) / min(step - first_step + 1, 200)
        bar.set_postfix(loss=f"{mean_loss:.4f}", refresh=False)
        if time.monotonic() - saved_at > _SECONDS_PER_CHECKPOINT or step + 1 == steps:
            _save(checkpoint, run, step + 1, network, optimizers)
            saved_at = time.monotonic()
    network.cpu().eval()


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


def learn(
    network: nn.Module, optimizers: list[torch.optim.Optimizer], loss: Tensor, rate: float, step: int, steps: int
) -> None:
    network.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(network.parameters(), 1)
    for optimizer in optimizers:
        optimizer.param_groups[0]["lr"] = rate * _schedule(step, steps)
        optimizer.step()


def optimizers_for(network: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the wide convolutions, where it learns more from each batch than AdamW does."""
    wide = {name: p for name, p in network.named_parameters() if p.ndim == 2 and p.shape[1] > 32 and "head" not in name}
    rest = [p for name, p in network.named_parameters() if name not in wide]
    return [
        torch.optim.Muon(wide.values(), weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]


def _schedule(step: int, steps: int) -> float:
    return min(1, (step + 1) / _WARM_UP_STEPS, 0.005 + (1 - step / steps) / 0.8)


def has_bfloat16(device: torch.device) -> bool:
    return torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()


def _save(path: Path, run: str, step: int, network: LineNetwork, optimizers: list[torch.optim.Optimizer]) -> None:
    states = [network.state_dict(), *(each.state_dict() for each in optimizers)]
    unfinished = path.with_suffix(".part")
    torch.save({"run": run, "step": step, "states": states}, unfinished)
    unfinished.replace(path)


def _resume(path: Path, run: str, network: LineNetwork, optimizers: list[torch.optim.Optimizer]) -> int:
    if not path.exists():
        return 0
    saved = torch.load(path, map_location="cpu")
    if saved["run"] != run:
        raise InputError(f"{path}: left by a run with other settings; delete it, or choose another --out")
    network.load_state_dict(saved["states"][0])
    for optimizer, state in zip(optimizers, saved["states"][1:], strict=True):
        optimizer.load_state_dict(state)
    return int(saved["step"])
