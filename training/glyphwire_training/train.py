"""From a recipe to a bundle: fit, quantize, measure, write."""

from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch

from glyphwire.errors import InputError
from glyphwire.models.bundle import Bundle
from glyphwire.text_files import nearest
from glyphwire_training.dequantize import dequantize
from glyphwire_training.export import export_bundle
from glyphwire_training.fit import fit
from glyphwire_training.line_network import LineNetwork
from glyphwire_training.real_glyphs import RealGlyphs
from glyphwire_training.real_lines import RealLines
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering.renderers import RENDERERS
from glyphwire_training.samples import Sample


def train(
    recipe: Recipe, folders: list[Path], out: Path, start: Path | Bundle | None, device: str, threads: int
) -> bytes:
    """Gives the bundle, and leaves its float weights and a checkpoint beside `out`."""
    if recipe.renderer not in RENDERERS:
        raise InputError(f"no renderer `{recipe.renderer}`; {nearest(recipe.renderer, list(RENDERERS))}")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: this torch sees no CUDA device")
    device = ("cuda" if torch.cuda.is_available() else "cpu") if device == "auto" else device
    renderer = RENDERERS[recipe.renderer]
    if renderer.compose and not isinstance(start, Bundle):
        real: RealGlyphs | RealLines = RealGlyphs(folders, renderer.alphabet, renderer.compose)
    else:
        real = RealLines(folders, renderer.alphabet)

    def draw(rng: Random) -> Sample:
        return real.sample(rng) if real.training and rng.random() < recipe.real_share else renderer.render(rng)

    # With two threads or more, one of them renders.
    workers = min(1, threads - 1)
    cv2.setNumThreads(1)
    torch.set_num_threads(threads - workers)
    torch.manual_seed(recipe.seed)
    network = LineNetwork(len(renderer.alphabet) + 1, recipe.channels, recipe.blocks)
    if isinstance(start, Bundle):
        network = dequantize(start.files[start.manifest.models[0].file])
    elif start:
        _load_weights(network, start)
    origin = start.manifest.files if isinstance(start, Bundle) else start and start.name
    settings = recipe.renderer, recipe.steps, recipe.seed, recipe.channels, recipe.blocks, recipe.learning_rate
    run = repr((*settings, recipe.real_share, [folder.resolve().name for folder in folders], origin))
    fit(network, recipe, renderer.alphabet, draw, out.with_suffix(".checkpoint"), run, torch.device(device), workers)

    floats = {name: value.numpy() for name, value in network.state_dict().items()}
    np.savez_compressed(out.with_suffix(".npz"), allow_pickle=False, **floats)
    return export_bundle(
        network, recipe, renderer, real, folders, start.manifest.credits if isinstance(start, Bundle) else []
    )


def _load_weights(network: LineNetwork, path: Path) -> None:
    try:
        with np.load(path) as saved:
            network.load_state_dict({name: torch.from_numpy(saved[name]) for name in saved.files})
    except (OSError, ValueError, RuntimeError, EOFError) as error:
        raise InputError(
            f"{path}: not float weights of this recipe's network ({str(error).splitlines()[0]})"
        ) from error
