"""Packs a fitted line network into a bundle, with what the device's runtime measures of it."""

from pathlib import Path
from random import Random

from msgspec.structs import replace

from glyphwire.fields.profile import load_profile
from glyphwire.models.bundle import Bundle, Manifest, ModelInfo, Thresholds
from glyphwire.models.runtime import LineModel
from glyphwire_training.line_network import INPUT_HEIGHT, LineNetwork
from glyphwire_training.packing import pack_measured
from glyphwire_training.quantize import float_logits, network_input, quantize
from glyphwire_training.real_glyphs import RealGlyphs
from glyphwire_training.real_lines import RealLines
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering.renderers import Renderer
from glyphwire_training.validation import accuracy, calibrate, read_all, read_fields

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
    model = LineModel(Bundle(manifest, files))
    readers = {"int8": model.probabilities, "float": lambda crop: float_logits(network, crop).softmax(1).numpy()}
    outcomes = {
        f"{name} lines, {kind}": read_all(samples, reader, renderer.alphabet)
        for name, samples in sets.items()
        for kind, reader in readers.items()
        if samples
    }
    profile = renderer.profile and load_profile(renderer.profile)
    fields = read_fields(sets["rendered"] + sets["real"], model, profile) if profile else []
    # The labels of real text are wrong too often to measure so small a risk. Those of real prices are not.
    info = replace(info, thresholds=calibrate(outcomes["rendered lines, int8"], fields))
    measured = {name: accuracy(each) for name, each in outcomes.items()}
    return pack_measured(replace(manifest, models=[info], accuracy=measured), files, sets["rendered"][:2000])
