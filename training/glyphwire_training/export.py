"""Packs a fitted line network into a bundle, with what the device's runtime measures of it."""

from pathlib import Path
from random import Random

from msgspec.structs import replace

from glyphwire.bundles.bundle import Bundle, Manifest, ModelInfo, Thresholds
from glyphwire.fields.profile import load_profile
from glyphwire.recognize.models import LineModel
from glyphwire_training.line_network import LineNetwork
from glyphwire_training.packing import pack_measured
from glyphwire_training.quantize import float_logits, network_input, quantize
from glyphwire_training.real_glyphs import RealGlyphs
from glyphwire_training.real_lines import RealLines
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering.renderers import Renderer
from glyphwire_training.validation import accuracy, calibrate, calibrate_quick, read_all, read_fields

_GRAPHS = "line.tflite", "quick.tflite"
_CALIBRATION_LINES, _ENOUGH_REAL = 400, 300
FONT_CREDIT = "Lines rendered by glyphwire from Debian's freely licensed fonts (rendering/font_packages.toml)"


def export_bundle(
    networks: list[LineNetwork],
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
    inputs = [network_input(crop, networks[0].height) for crop in calibration]
    files = {name: quantize(network, inputs) for name, network in zip(_GRAPHS, networks, strict=False)}
    info, *quick = (
        ModelInfo(name, "line", networks[0].height, renderer.alphabet, Thresholds(1, 1, 1), recipe.finder)
        for name in files
    )
    credits = list(dict.fromkeys([FONT_CREDIT, *inherited, *recipe.credits_for(folders)]))
    manifest = Manifest(recipe.name, recipe.version, [info, *quick], credits=credits)

    sets = {"rendered": [renderer.render(rng) for _ in range(recipe.validation_lines)], "real": real.validation}
    model = LineModel(Bundle(manifest, files))
    readers = {"int8": model.probabilities, "float": lambda crop: float_logits(networks[0], crop).softmax(1).numpy()}
    readers |= {"quick int8": model.quick.probabilities} if model.quick else {}
    outcomes = {
        f"{name} lines, {kind}": read_all(samples, reader, renderer.alphabet)
        for name, samples in sets.items()
        for kind, reader in readers.items()
        if samples
    }
    profile = renderer.profile and load_profile(renderer.profile)
    fields = read_fields(sets["real"], model, profile) if profile else []
    if profile and len(fields) < _ENOUGH_REAL:
        fields += read_fields(sets["rendered"], model, profile)
    # The labels of real text are wrong too often to measure so small a risk. Those of real prices are not.
    info = replace(info, thresholds=calibrate(outcomes["rendered lines, int8"], fields, recipe.risk))
    if quick:
        first, second = (
            [each for name in sets for each in outcomes.get(f"{name} lines, {kind}", [])]
            for kind in ("quick int8", "int8")
        )
        quick = [replace(quick[0], thresholds=calibrate_quick(first, second))]
    measured = {name: accuracy(each) for name, each in outcomes.items()}
    return pack_measured(replace(manifest, models=[info, *quick], accuracy=measured), files, sets["rendered"][:2000])
