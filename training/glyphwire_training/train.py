"""From a recipe to a bundle: fit, quantize, measure, write."""

from pathlib import Path
from random import Random

import cv2
import torch

from glyphwire.bundles.bundle import Bundle
from glyphwire.errors import InputError
from glyphwire.system.text_files import nearest
from glyphwire_training.dequantize import dequantize
from glyphwire_training.detector.export import export_detector
from glyphwire_training.detector.fit import fit_detector
from glyphwire_training.detector.network import DetectorNetwork
from glyphwire_training.detector.views import Photos
from glyphwire_training.export import export_bundle
from glyphwire_training.fit import fit
from glyphwire_training.line_network import QUICK_STEM_CHANNELS, LineNetwork
from glyphwire_training.real_glyphs import RealGlyphs
from glyphwire_training.real_lines import RealLines
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering.renderers import RENDERERS
from glyphwire_training.samples import Sample
from glyphwire_training.weights import load_weights, save_weights

SHEETS = "sheets"  # the renderer of a detector's recipe


def train(
    recipe: Recipe, folders: list[Path], out: Path, start: Path | Bundle | None, device: str, threads: int
) -> bytes:
    """Gives the bundle, and leaves its float weights and a checkpoint beside `out`."""
    if recipe.renderer not in (known := [*RENDERERS, SHEETS]):
        raise InputError(f"no renderer `{recipe.renderer}`; {nearest(recipe.renderer, known)}")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: this torch sees no CUDA device")
    device = ("cuda" if torch.cuda.is_available() else "cpu") if device == "auto" else device
    origin = start.manifest.files if isinstance(start, Bundle) else start and start.name
    chosen = recipe.renderer, recipe.steps, recipe.seed, recipe.channels, recipe.blocks, recipe.learning_rate
    settings = repr((*chosen, recipe.batch, recipe.real_share, [folder.resolve().name for folder in folders], origin))
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(recipe.seed)
    # A GPU needs one thread to feed it, and the others render. Without one, rendering is the lesser part.
    workers = threads - 1 if device == "cuda" else min(1, threads - 1)
    torch.set_num_threads(threads - workers)
    train_kind = _train_detector if recipe.renderer == SHEETS else _train_lines
    return train_kind(recipe, folders, out, start, settings, torch.device(device), workers)


def _train_detector(
    recipe: Recipe,
    folders: list[Path],
    out: Path,
    start: Path | Bundle | None,
    settings: str,
    device: torch.device,
    workers: int,
) -> bytes:
    network, photos = DetectorNetwork(), Photos(folders)
    if isinstance(start, Path):
        load_weights([network], start)
    fit_detector(network, recipe, photos, out.with_suffix(".checkpoint"), settings, device, workers)
    save_weights([network], out.with_suffix(".npz"))
    return export_detector(network, recipe, photos, folders)


def _train_lines(
    recipe: Recipe,
    folders: list[Path],
    out: Path,
    start: Path | Bundle | None,
    settings: str,
    device: torch.device,
    workers: int,
) -> bytes:
    renderer = RENDERERS[recipe.renderer]
    if renderer.compose and not isinstance(start, Bundle):
        real: RealGlyphs | RealLines = RealGlyphs(folders, renderer.alphabet, renderer.compose)
    else:
        real = RealLines(folders, renderer.alphabet, renderer.frame, renderer.finish)

    def draw(rng: Random) -> Sample:
        return real.sample(rng) if real.training and rng.random() < recipe.real_share else renderer.render(rng)

    networks = networks_for(recipe, len(renderer.alphabet) + 1, start)
    fit(networks, recipe, renderer.alphabet, draw, out.with_suffix(".checkpoint"), settings, device, workers)

    save_weights(networks, out.with_suffix(".npz"))
    return export_bundle(
        networks, recipe, renderer, real, folders, start.manifest.credits if isinstance(start, Bundle) else []
    )


def networks_for(recipe: Recipe, classes: int, start: Path | Bundle | None) -> list[LineNetwork]:
    """The careful network, and the quick one if there is one."""
    if isinstance(start, Bundle):
        return [dequantize(start.files[model.file], classes, model.height) for model in start.manifest.models]
    networks = [LineNetwork(classes, recipe.channels, recipe.blocks, height=recipe.height)]
    if recipe.quick_channels:
        networks.append(
            LineNetwork(classes, recipe.quick_channels, recipe.quick_blocks, QUICK_STEM_CHANNELS, recipe.height)
        )
    if start:
        load_weights(networks, start)
    return networks
