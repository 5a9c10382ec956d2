"""From a recipe that names a per-character method to a bundle."""

import string
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

from glyphwire.bundles.bundle import Manifest
from glyphwire.errors import InputError
from glyphwire.geometry import Grey
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.glyphs import Glyph, whole_glyph
from glyphwire.system.text_files import nearest
from glyphwire_training.character_sets import load_characters
from glyphwire_training.classifiers.classifier import Classifier, Examples, calibrate_refusal
from glyphwire_training.classifiers.methods import METHODS, Method, network
from glyphwire_training.packing import pack_measured
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering import scans
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.samples import Sample
from glyphwire_training.teaching.lessons import open_face

CAPITALS_AND_DIGITS = string.digits + string.ascii_uppercase
Characters = list[tuple[Grey, str]]
_SCANS_A_CHARACTER, _HAND_SAMPLES_A_CHARACTER = 150, 900
_BLANK = Glyph(np.zeros((9, 9), np.uint8))


def examples_of(characters: Characters) -> Examples:
    return Examples([whole_glyph(image) or _BLANK for image, _ in characters], [label for _, label in characters])


def method_of(recipe: Recipe) -> Method:
    if recipe.method not in METHODS:
        raise InputError(f"no method `{recipe.method}`; {nearest(recipe.method or '', list(METHODS))}")
    usual = METHODS[recipe.method]
    if (recipe.features or recipe.hidden) and recipe.method != "network":
        raise InputError("features and hidden layers can be chosen only for the method `network`")
    return network(recipe.features or usual.features, recipe.hidden or [128]) if recipe.method == "network" else usual


def train_glyphs(recipe: Recipe, folders: list[Path], fonts: list[Path]) -> bytes:
    method, rng = method_of(recipe), Random(recipe.seed)
    wanted, faces = recipe.characters or CAPITALS_AND_DIGITS, [open_face(each) for each in fonts]
    sets = [
        [each for each in load_characters(folder) if each[1] in (recipe.characters or each[1])] for folder in folders
    ]
    sets += [
        [(scans.scanned(rng, face, each), each) for each in wanted * _SCANS_A_CHARACTER if face.glyph(each)]
        for face in faces
    ]
    if not any(sets) and recipe.renderer != "hand-capitals":
        raise InputError("a per-character method needs samples of its characters: give --data FOLDER or --font FILE")
    for each in sets:
        rng.shuffle(each)
    # As many from each set, so that a large one does not decide the calibration.
    count = min([1500, *(len(each) // 10 for each in sets)])
    held_out, sets = [sample for each in sets for sample in each[:count]], [each[count:] for each in sets]
    training = [sample for each in sets for sample in each]
    if recipe.renderer == "hand-capitals":
        training, held_out = _hand_capitals(rng, sets), held_out or _hand_capitals(rng, [])[::20]
    elif recipe.clean:
        training = [
            (255 - scans.printed(face, each), each) for face in faces for each in wanted if face.glyph(each)
        ] or training
    training += [(clutter(rng)[:, :40], UNKNOWN) for _ in range(len(training) // 25)]

    classifier, unseen = (
        Classifier(method, examples_of(training), recipe.seed, recipe.steps),
        examples_of(held_out or training),
    )
    scores, truth = classifier.int8_scores(unseen), classifier.class_numbers(unseen)
    info, files = classifier.model(calibrate_refusal(method, scores, truth), recipe.finder)
    accuracy = {
        f"characters, {kind}": round(100 * float((each.argmax(axis=1) == truth).mean()), 2)
        for kind, each in (("int8", scores), ("float", classifier.float_scores(unseen)))
    }
    credits = [*recipe.credits_for(folders), *(f"Font {each.name}" for each in fonts)]
    lines = [Sample(image, label) for image, label in (held_out or training)[-600:]]
    return pack_measured(
        Manifest(recipe.name, recipe.version, [info], credits=credits, accuracy=accuracy),
        files,
        lines,
    )


def _hand_capitals(rng: Random, sets: list[Characters]) -> Characters:
    """The same number of each character, so that none is favoured: real ones varied, and drawn ones to make up."""
    samples: Characters = []
    for characters in sets:
        # A set that has only some of the characters may fill no more than the drawn share.
        labels = Counter(label for _, label in characters)
        share = _HAND_SAMPLES_A_CHARACTER * (2 if len(labels) == len(CAPITALS_AND_DIGITS) else 0.5) / 3
        for label in labels:
            images = [image for image, each in characters if each == label]
            chosen = rng.choices(images, k=round(share))
            samples += [(scans.rewritten(rng, image) if rng.random() < 0.7 else image, label) for image in chosen]
    counts = Counter(label for _, label in samples)
    samples += [
        (scans.handwritten(rng, each), each)
        for each in CAPITALS_AND_DIGITS
        for _ in range(_HAND_SAMPLES_A_CHARACTER - counts[each])
    ]
    return samples + [
        (scans.rewritten(rng, scans.crossed_out(rng, image)), UNKNOWN)
        for image, _ in rng.sample(samples, len(samples) // 14)
    ]
