"""Proves that a bundle works on this machine before it may go live."""

import io
from collections.abc import Iterator

from glyphwire.bundles.bundle import Bundle
from glyphwire.bundles.library import DETECTOR, Library, shipped_names
from glyphwire.detect.detector import Detector
from glyphwire.errors import InputError
from glyphwire.fields.profile import find_profile
from glyphwire.geometry import Grey, Quad, holding
from glyphwire.recognize.loading import load_model
from glyphwire.system.images import decode_pages


def self_test(bundle: Bundle) -> None:
    """Raises InputError. Text is compared, not scores, since runtimes differ by a step or two."""
    if failure := next(_failures(bundle), None):
        raise InputError(f"the self-test failed: {failure}")
    for name in bundle.profile_names:
        find_profile(name, Library([bundle]))


def _failures(bundle: Bundle) -> Iterator[str]:
    manifest = bundle.manifest
    if not manifest.models:
        if manifest.name in shipped_names():
            yield f"profiles alone must not take the name of the shipped model `{manifest.name}`"
        if not bundle.profile_names:
            yield "the bundle has neither a model nor a profile"
        return
    is_detector = manifest.models[0].input == "frame"
    if is_detector != (manifest.name == DETECTOR):
        yield f"a detector, and nothing else, must be named `{DETECTOR}`"
    if not (manifest.outlines if is_detector else manifest.samples):
        yield "the bundle has no samples"
    yield from _missed_lines(bundle) if is_detector else _misread_lines(bundle)


def _misread_lines(bundle: Bundle) -> Iterator[str]:
    model = load_model(bundle)
    for name, expected in bundle.manifest.samples.items():
        for each in filter(None, (model, model.quick)):
            read = "".join(character.text for character in each.read(_sample(bundle, name)))
            if read.replace(" ", "") != expected.replace(" ", ""):
                yield f"{name} shows {expected!r} and was read as {read!r}"


def _missed_lines(bundle: Bundle) -> Iterator[str]:
    detector = Detector(bundle)
    for name, middles in bundle.manifest.outlines.items():
        found = [each.quad for each in detector.look(_sample(bundle, name))[0]]
        if not middles or not holding(found, [Quad(x, y, 0, 0) for x, y in middles]).any(axis=0).all():
            yield f"a line of {name} was not found"


def _sample(bundle: Bundle, name: str) -> Grey:
    try:
        return next(decode_pages(io.BytesIO(bundle.files[name])))
    except InputError as error:
        raise InputError(f"the self-test failed: {name}: {error}") from error
