"""The last step for every kind of model: run it as the device will, choose its self-test, and pack it."""

import re

import cv2
from msgspec.structs import replace

from glyphwire.bundles.bundle import Bundle, Manifest, pack_bundle
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.loading import load_model
from glyphwire_training.samples import Sample
from glyphwire_training.validation import ReadSample, read_all

_SELF_TEST_SAMPLES = 6


def pack_measured(manifest: Manifest, files: dict[str, bytes], lines: list[Sample]) -> bytes:
    """`lines` are ones that the fit never saw, with exact labels."""
    model = load_model(Bundle(manifest, files))
    outcomes = read_all(lines, model.probabilities, model.alphabet)
    if model.quick:  # the self-test asks both
        quick = read_all(lines, model.quick.probabilities, model.alphabet)
        outcomes = [
            min(pair, key=lambda each: (each.is_right, each.confidence)) for pair in zip(outcomes, quick, strict=True)
        ]
    samples = {f"samples/{number}.png": each.sample for number, each in enumerate(_self_test_samples(outcomes))}
    images = {name: cv2.imencode(".png", each.crop)[1].tobytes() for name, each in samples.items()}
    return pack_bundle(replace(manifest, samples={name: each.text for name, each in samples.items()}), files | images)


def _self_test_samples(outcomes: list[ReadSample]) -> list[ReadSample]:
    """Lines that are read so surely that the small differences between runtimes cannot change them; numbers first."""
    right = [each for each in outcomes if each.is_right and each.text.strip() and UNKNOWN not in each.text]
    numbers = [each for each in right if re.fullmatch(r"[^a-z ]{0,2}\d[-\d.,|<\[\]TU]{3,15}", each.text)]
    return sorted(numbers if len(numbers) > 50 else right, key=lambda each: -each.confidence)[:_SELF_TEST_SAMPLES]
