"""Packs a fitted network into a bundle, with what the device's runtime measures of it."""

import re
from pathlib import Path
from random import Random

import cv2
from msgspec.structs import replace

from glyphwire.models.bundle import Bundle, Manifest, ModelInfo, Thresholds, pack_bundle
from glyphwire.models.runtime import LineModel
from glyphwire_training.line_network import INPUT_HEIGHT, LineNetwork
from glyphwire_training.quantize import float_logits, quantize
from glyphwire_training.real_glyphs import RealGlyphs
from glyphwire_training.real_lines import RealLines
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering.renderers import Renderer
from glyphwire_training.validation import Outcome, accuracy, calibrate, read_all

_GRAPH = "line.tflite"
_CALIBRATION_LINES, _SELF_TEST_SAMPLES = 400, 6
_FONT_CREDIT = "Lines rendered by glyphwire from Debian's freely licensed fonts (rendering/font_packages.toml)"


def export_bundle(
    network: LineNetwork, recipe: Recipe, renderer: Renderer, real: RealLines | RealGlyphs, folders: list[Path]
) -> bytes:
    rng = Random(f"{recipe.seed}/export")
    calibration = [renderer.render(rng).crop for _ in range(_CALIBRATION_LINES)]
    calibration += [real.sample(rng).crop for _ in range(_CALIBRATION_LINES if real.training else 0)]
    files = {_GRAPH: quantize(network, calibration)}
    info = ModelInfo(_GRAPH, "line", INPUT_HEIGHT, renderer.alphabet, Thresholds(1, 1, 1))
    model = LineModel(Bundle(Manifest(recipe.name, recipe.version, [info]), files))

    sets = {"rendered": [renderer.render(rng) for _ in range(recipe.validation_lines)], "real": real.validation}
    outcomes = {
        name: read_all(samples, model.probabilities, model.alphabet) for name, samples in sets.items() if samples
    }
    measured = {f"{name} lines, int8": accuracy(each) for name, each in outcomes.items()}
    for name in outcomes:
        in_float = read_all(sets[name], lambda crop: float_logits(network, crop).softmax(1).numpy(), model.alphabet)
        measured[f"{name} lines, float"] = accuracy(in_float)

    samples = {f"samples/{number}.png": each for number, each in enumerate(_self_test_samples(outcomes["rendered"]))}
    files |= {name: cv2.imencode(".png", each.sample.crop)[1].tobytes() for name, each in samples.items()}
    names = [folder.resolve().name for folder in folders]
    manifest = Manifest(
        recipe.name,
        recipe.version,
        # Real labels are wrong too often to measure so small a risk, so rendered lines set the thresholds.
        [replace(info, thresholds=calibrate(outcomes["rendered"]))],
        samples={name: each.sample.text for name, each in samples.items()},
        credits=[_FONT_CREDIT, *(recipe.credits.get(name, f"Labelled folder {name}") for name in names)],
        accuracy=measured,
    )
    return pack_bundle(manifest, files)


def _self_test_samples(outcomes: list[Outcome]) -> list[Outcome]:
    """Numbers that are read so surely that the small differences between runtimes cannot change them."""
    numbers = [
        each for each in outcomes if each.is_right and re.fullmatch(r"[^a-z ]{0,2}\d[-\d.,|<\[\]TU]{3,15}", each.text)
    ]
    return sorted(numbers, key=lambda each: -each.confidence)[:_SELF_TEST_SAMPLES]
