"""Float weights on disk, from which a later run can go on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from glyphwire.errors import InputError

_PREFIXES = "", "quick."
_FIRST = "stem.0.weight"


def save_weights(networks: Sequence[nn.Module], path: Path) -> None:
    floats = {
        prefix + name: value.numpy()
        for prefix, network in zip(_PREFIXES, networks, strict=False)
        for name, value in network.state_dict().items()
    }
    np.savez_compressed(path, allow_pickle=False, **floats)


def load_weights(networks: Sequence[nn.Module], path: Path) -> None:
    """A quick network that the file lacks is left as it is, and blocks that a network lacks are left out."""
    try:
        with np.load(path) as saved:
            for prefix, network in zip(_PREFIXES, networks, strict=False):
                own = network.state_dict()
                if not prefix or any(name.startswith(prefix) for name in saved.files):
                    state = {name: torch.from_numpy(saved[prefix + name]) for name in own}
                    heads = (name for name in own if name.startswith("head"))
                    grown = {name: _as_head(state[name], own[name]) for name in heads}
                    if _FIRST in own and own[_FIRST].shape[1] == 2 * state[_FIRST].shape[1]:  # lines twice as high
                        grown[_FIRST] = state[_FIRST].unflatten(1, (4, 4)).repeat_interleave(2, 1).flatten(1) / 2
                    network.load_state_dict(state | grown)
    except (OSError, ValueError, RuntimeError, EOFError, KeyError) as error:
        raise InputError(
            f"{path}: not float weights of this recipe's network ({str(error).splitlines()[0]})"
        ) from error


def _as_head(saved: Tensor, own: Tensor) -> Tensor:
    """A model of a smaller alphabet takes over the features, and learns its classes anew."""
    return own if len(own) < len(saved) else with_classes(saved, len(own))


def with_classes(head: Tensor, classes: int) -> Tensor:
    """An alphabet only grows at its end. A new class starts as the mean of the others."""
    return torch.cat([head, head.mean(0, keepdim=True).expand(max(0, classes - len(head)), *head.shape[1:])])
