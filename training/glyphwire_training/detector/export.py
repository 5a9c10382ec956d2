"""Packs a fitted detector into a bundle, with what the device's runtime finds with it."""

from itertools import islice
from pathlib import Path
from random import Random

import cv2
import torch
from msgspec.structs import replace

from glyphwire.bundles.bundle import Bundle, Manifest, ModelInfo, Thresholds, pack_bundle
from glyphwire.detect.detector import Detector
from glyphwire.detect.maps import BLOCK, SIDE_STEP, detector_input
from glyphwire.geometry import Grey, Quad, holding
from glyphwire_training.detector.network import DetectorNetwork, input_levels
from glyphwire_training.detector.views import Photos, views
from glyphwire_training.export import FONT_CREDIT
from glyphwire_training.quantize import quantize
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering.scenes import print_slip

_GRAPH = "detector.tflite"
_CALIBRATION_VIEWS = 300
_OUTPUT_LIMITS = (-8.0, 9.0)
_SAMPLE_TEXTS = "TOTAL 12.50", "Best before\n25.12.2031", "Rye Bread\t3.49"


def export_detector(network: DetectorNetwork, recipe: Recipe, photos: Photos, folders: list[Path]) -> bytes:
    stream = views(Random(f"{recipe.seed}/export"), photos, recipe.real_share)
    inputs = [
        input_levels(torch.from_numpy(detector_input(each.image))[None]) for each in islice(stream, _CALIBRATION_VIEWS)
    ]
    side = SIDE_STEP // BLOCK
    files = {_GRAPH: quantize(network, inputs, ((side, side, BLOCK**2), (-1, 127 / 128)), _OUTPUT_LIMITS)}
    info = ModelInfo(_GRAPH, "frame", SIDE_STEP, "", Thresholds(1, 1, 1))
    manifest = Manifest(recipe.name, recipe.version, [info], credits=[FONT_CREDIT, *recipe.credits_for(folders)])
    detector = Detector(Bundle(manifest, files))

    rendered = [(each.image, each.rows) for each in islice(views(Random("validation"), photos, 0), 400)]
    sets = {"rendered": rendered, "real": [(each.image, each.rows) for each in photos.validation]}
    accuracy = {f"{name} rows found, int8": _found(detector, each) for name, each in sets.items() if each}

    samples = {f"samples/{number}.png": print_slip(text, 24) for number, text in enumerate(_SAMPLE_TEXTS)}
    outlines = {
        name: [(round(each.quad.x), round(each.quad.y)) for each in detector.look(image)[0]]
        for name, image in samples.items()
    }
    files |= {name: cv2.imencode(".png", image)[1].tobytes() for name, image in samples.items()}
    return pack_bundle(replace(manifest, outlines=outlines, accuracy=accuracy), files)


def _found(detector: Detector, images: list[tuple[Grey, list[Quad]]]) -> float:
    """Per cent of the rows of a legible size whose middle lies in a line that was found."""
    hits = []
    for image, rows in images:
        whole, found = Quad.whole(image), detector.find(image)
        legible = [each for each in rows if each.height >= 8 and whole.holds(each)]
        hits += holding([each.quad for each in found], legible).any(axis=0).tolist()
    return round(100 * sum(hits) / max(1, len(hits)), 2)
