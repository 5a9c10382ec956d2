"""Packs a fitted line network into a bundle, with what the device's runtime measures of it."""

from pathlib import Path
from random import Random

from msgspec.structs import replace

from glyphwire.models.bundle import Bundle, Manifest, ModelInfo, Thresholds
from glyphwire.models.runtime import LineModel
from glyphwire_training.line_network import INPUT_HEIGHT, LineNetwork
from glyphwire_training.packing import pack_measured
from glyphwire_training.quantize import float_logits, network_input, quantize
from glyphwire_training.real_glyphs import RealGlyphs
from glyphwire_training.real_lines import RealLines
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering.renderers import Renderer
from glyphwire_training.validation import accuracy, read_all

_GRAPH = "line.tflite"
_CALIBRATION_LINES = 400
_FONT_CREDIT = "Lines rendered by glyphwire from Debian's freely licensed fonts (rendering/font_packages.toml)"


def export_bundle(
    network: LineNetwork,
    recipe: Recipe,
    renderer: Renderer,
    real: RealLines | RealGlyphs,
    folders: list[Path],
    inherited: list[str],
) -> bytes:
    """`inherited` are the credits of the bundle that training started from."""
    rng = Random(f"{recipe.seed}/export")
    calibration = [renderer.render(rng).crop for _ in range(_CALIBRATION_LINES)]
    calibration += [real.sample(rng).crop for _ in range(_CALIBRATION_LINES if real.training else 0)]
    files = {_GRAPH: quantize(network, [network_input(crop) for crop in calibration])}
    info = ModelInfo(_GRAPH, "line", INPUT_HEIGHT, renderer.alphabet, Thresholds(1, 1, 1), recipe.finder)
    credits = list(dict.fromkeys([_FONT_CREDIT, *inherited, *recipe.credits_for(folders)]))
    manifest = Manifest(recipe.name, recipe.version, [info], credits=credits)

    sets = {"rendered": [renderer.render(rng) for _ in range(recipe.validation_lines)], "real": real.validation}
    readers = {
        "int8": LineModel(Bundle(manifest, files)).probabilities,
        "float": lambda crop: float_logits(network, crop).softmax(1).numpy(),
    }
    measured = {
        f"{name} lines, {kind}": accuracy(read_all(samples, reader, renderer.alphabet))
        for name, samples in sets.items()
        for kind, reader in readers.items()
        if samples
    }
    # Real labels are wrong too often to measure so small a risk, so rendered lines set the thresholds.
    return pack_measured(replace(manifest, accuracy=measured), files, sets["rendered"], set_thresholds=True)
