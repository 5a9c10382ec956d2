"""What every gradient fit shares: the optimizer, its schedule, and a run that resumes from its checkpoint."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn
from tqdm import tqdm

from glyphwire.errors import InputError

_SECONDS_PER_CHECKPOINT = 60
_WARM_UP_STEPS = 200


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal. torch's own always works in bfloat16, which is very slow on a processor without it."""

    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        alike: dict[tuple[int, ...], list[Tensor]] = {}
        for matrix in group["params"]:
            alike.setdefault(tuple(matrix.shape), []).append(matrix)
        for (rows, columns), matrices in alike.items():  # stacked, since a GPU is slow to start each small product
            gradients = torch.stack([cast(Tensor, each.grad) for each in matrices])
            momentum = self.state[matrices[0]].setdefault("momentum", torch.zeros_like(gradients))
            update = gradients.lerp(momentum.lerp_(gradients, 0.05), 0.95)
            update = (update.mT if rows > columns else update) / (update.norm(dim=(1, 2), keepdim=True) + 1e-7)
            update = update.bfloat16() if _has_fast_bfloat16(update.device) else update
            for _ in range(4):  # Newton-Schulz, with the coefficients of Jordan et al.
                gram = update @ update.mT
                update = update.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445)
            updates = (update.mT if rows > columns else update).float().contiguous().unbind()
            torch._foreach_mul_(matrices, 1 - 0.05 * group["lr"])
            torch._foreach_add_(matrices, updates, alpha=-0.2 * group["lr"] * max(rows, columns) ** 0.5)


class Learner:
    """A network with its optimizers: Muon for wide convolutions, where it learns more from a batch than AdamW."""

    def __init__(self, network: nn.Module, rate: float, steps: int) -> None:
        named = dict(network.named_parameters())
        wide = {name: p for name, p in named.items() if p.ndim == 2 and p.shape[1] >= 32 and "head" not in name}
        rest = [p for name, p in named.items() if name not in wide]
        self.network, self._rate, self._steps = network, rate, steps
        self.optimizers = [
            Muon(wide.values()),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]

    def learn(self, loss: Tensor, step: int) -> None:
        self.network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1)
        share = min(1, (step + 1) / _WARM_UP_STEPS, 0.005 + (1 - step / self._steps) / 0.8)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = self._rate * share
            optimizer.step()


def run_steps(
    learners: Sequence[Learner],
    batches_from: Callable[[int], Iterable[list[Tensor]]],
    learn_from: Callable[[list[Tensor], int], Tensor],
    steps: int,
    checkpoint: Path,
    settings: str,
) -> None:
    """Feeds each batch to `learn_from`, which gives its losses. A checkpoint of other `settings` is not resumed."""
    parts: list[nn.Module | torch.optim.Optimizer] = []
    for learner in learners:
        parts += [learner.network, *learner.optimizers]
    first_step = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        if saved["run"] != settings or len(saved["states"]) != len(parts):
            raise InputError(f"{checkpoint}: left by a run with other settings; delete it, or choose another --out")
        for part, state in zip(parts, saved["states"], strict=True):
            part.load_state_dict(state)
        first_step = saved["step"]
    saved_at, means = time.monotonic(), torch.zeros(())
    bar = tqdm(range(first_step, steps), checkpoint.stem, steps, initial=first_step, mininterval=2, smoothing=0.05)
    for step, batch in zip(bar, batches_from(first_step), strict=False):
        means = means + (learn_from(batch, step) - means) / min(step - first_step + 1, 200)
        if step % 20 == 0:  # reading a loss waits for the GPU
            bar.set_postfix(loss=" ".join(f"{each:.4f}" for each in means.tolist()), refresh=False)
        if time.monotonic() - saved_at > _SECONDS_PER_CHECKPOINT or step + 1 == steps:
            unfinished = checkpoint.with_suffix(".part")
            torch.save({"run": settings, "step": step + 1, "states": [each.state_dict() for each in parts]}, unfinished)
            unfinished.replace(checkpoint)
            saved_at = time.monotonic()
    for each in learners:
        each.network.cpu().eval()


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_fast_bfloat16(device))


@cache
def _has_fast_bfloat16(device: torch.device) -> bool:
    return bool(torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported())
