"""From lessons to a per-character model: try the quick methods, and keep the best by cross-validation."""

from collections import Counter
from dataclasses import dataclass, replace
from importlib.util import find_spec
from random import Random

import msgspec
import numpy as np

from glyphwire.bundles.bundle import Manifest
from glyphwire.errors import InputError
from glyphwire.geometry import Floats
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.classifiers.classifier import Classifier, Examples, Refusal, calibrate_refusal
from glyphwire_training.classifiers.methods import METHODS, Method
from glyphwire_training.samples import Sample
from glyphwire_training.teaching.alignment import align, spacing
from glyphwire_training.teaching.lessons import check_count, pack_taught, varied

QUICK_METHODS = ["network", "matrix", "associator", "hog"]
_CHARACTERS_TO_SEE, _FOLDS = 7000, 3
_STEPS_TO_COMPARE, _STEPS_TO_FIT = 500, 2000


@dataclass(frozen=True)
class Taught:
    packed: bytes
    method: str
    expected: dict[str, float]  # per cent of held-out characters, by method
    characters: str
    confused: list[tuple[str, str]]  # what is printed, and what it is too often read as
    unused: list[str]  # the texts of lessons that could not be aligned


def teach(lessons: list[Sample], manifest: Manifest, methods: dict[str, Method], carried: dict[str, bytes]) -> Taught:
    """`manifest` gives the name, version and credits. `carried` are further files for the bundle."""
    check_count(lessons)
    rng = Random(0)
    copies = min(30, _CHARACTERS_TO_SEE // sum(len(each.text) for each in lessons))
    aligned = align(lessons + [varied(rng, each) for each in lessons * max(0, copies - 1)])
    examples, lesson_of = aligned.examples, aligned.lines % len(lessons)
    if len(set(lesson_of.tolist())) < 3:
        raise InputError("fewer than three lines could be cut into the characters of their text; check the texts")
    # Size and level tell a comma from an apostrophe. The methods whose inputs are fixed go without.
    placed = {
        name: replace(each, features=[*each.features, "place"]) if name in QUICK_METHODS else each
        for name, each in methods.items()
    }
    folds = np.unique(lesson_of, return_inverse=True)[1] % _FOLDS
    alphabet = " " + "".join(sorted(set(examples.labels.tolist()) - {UNKNOWN})) + UNKNOWN
    truth = np.array([alphabet.index(each) + 1 for each in examples.labels])
    trials = {name: _cross_validate(method, examples, folds, alphabet, truth) for name, method in placed.items()}
    name = max(trials, key=lambda name: (trials[name][0] == truth).mean())
    answers, refusal = trials[name]

    info, files = Classifier(placed[name], examples, steps=_STEPS_TO_FIT).model(refusal)
    assert info.glyph
    bearings, space = spacing(aligned.gaps, alphabet)
    info = msgspec.structs.replace(info, glyph=msgspec.structs.replace(info.glyph, bearings=bearings, space=space))
    is_character = examples.labels != UNKNOWN
    expected = {each: round(100 * float((read == truth)[is_character].mean()), 1) for each, (read, _) in trials.items()}
    manifest = msgspec.structs.replace(
        manifest, models=[info], accuracy={f"characters, {name}, cross-validated": expected[name]}
    )
    packed = pack_taught(manifest, files | carried, lessons)

    sizes = Counter(examples.labels.tolist())
    mistakes = Counter(
        (label, alphabet[read - 1])
        for label, read in zip(examples.labels.tolist(), answers, strict=True)
        if label != UNKNOWN
    )
    confused = [
        pair
        for pair, count in mistakes.most_common()
        if pair[1] not in (pair[0], UNKNOWN) and count > max(1, sizes[pair[0]] / 10)
    ]
    unused = [lesson.text for number, lesson in enumerate(lessons) if not any(aligned.used[number :: len(lessons)])]
    return Taught(packed, name, expected, alphabet[1:-1], confused, unused)


def _cross_validate(
    method: Method, examples: Examples, folds: Floats, alphabet: str, truth: Floats
) -> tuple[Floats, Refusal]:
    """What each example is read as by a fit that never saw its lesson, and the refusal that suits those scores."""
    examples.features(method.features)
    scores = np.full((len(truth), len(alphabet) + 1), -np.inf, np.float32)
    for fold in range(_FOLDS):
        classifier = Classifier(method, examples.where(folds != fold), steps=_STEPS_TO_COMPARE)
        columns = [0, *(alphabet.index(each) + 1 for each in classifier.alphabet)]
        scores[np.ix_(folds == fold, columns)] = classifier.float_scores(examples.where(folds == fold))
    learnt = np.isfinite(scores[np.arange(len(truth)), truth]) | (truth == len(alphabet))
    refusal = calibrate_refusal(method, scores[learnt], truth[learnt])
    return refusal.probabilities(scores).argmax(axis=1), refusal


def quick_methods() -> dict[str, Method]:
    return {name: METHODS[name] for name in QUICK_METHODS if name != "associator" or find_spec("scipy")}
