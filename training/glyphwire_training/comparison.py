"""The table that sets every per-character method beside the others, and beside its published result."""

import string
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire.errors import InputError
from glyphwire.geometry import Floats, Grey, Ints
from glyphwire.recognize.models import Graph
from glyphwire_training.character_sets import load_characters
from glyphwire_training.classifiers.artmap import artmap
from glyphwire_training.classifiers.circuit import INPUT_STEPS
from glyphwire_training.classifiers.classifier import Classifier, Examples, calibrate_refusal
from glyphwire_training.classifiers.methods import METHODS
from glyphwire_training.classifiers.task import Task
from glyphwire_training.rendering import scans
from glyphwire_training.rendering.fonts import Face, package_files, pick_face
from glyphwire_training.train_glyphs import CAPITALS_AND_DIGITS, Characters, examples_of

_TIMED_GLYPHS = 200


@dataclass(frozen=True)
class Split:
    name: str
    training: Examples
    test: Examples


@dataclass(frozen=True)
class Result:
    method: str
    data: str
    float_percent: float
    int8_percent: float
    size: int
    fitting_seconds: float
    microseconds: float  # for one glyph: features and graph
    confusion: Ints
    classes: str
    match_percent: float | None  # for a method with a limit for each class: the mean of the two rates


def splits(folders: list[Path], scale: float = 1) -> Iterator[Split]:
    """The given sets, then the rendered ones. `scale` shrinks them all, for a quick look."""
    for folder in folders:
        parts = [load_characters(folder, "train"), load_characters(folder, "test")]
        if not parts[1]:
            raise InputError(f"{folder}: needs a `train` and a `test` folder")
        yield Split(folder.resolve().name, *(examples_of(part[:: round(1 / scale)]) for part in parts))
    rng = Random(0)
    faces = list(dict.fromkeys(pick_face(rng, rng.choice(["sans", "serif", "mono"])) for _ in range(400)))
    # A package's faces go wholly to one side, so the test faces are of families that the fit never saw.
    families = sorted({face.path.parent for face in faces})
    sides = [
        [face for face in faces if (families.index(face.path.parent) % 4 == 0) == is_test] for is_test in (False, True)
    ]
    yield Split(
        "rendered scans",
        *(
            _scans(rng, side, CAPITALS_AND_DIGITS, round(count * scale))
            for side, count in zip(sides, (300, 100), strict=True)
        ),
    )


def courier(scale: float = 1) -> tuple[Split, Split]:
    """Scans of a Courier-like font's capitals and the space, learnt from scans and from the clean prototypes."""
    face = Face(next(path for path in package_files("fonts-liberation2") if path.name == "LiberationMono-Regular.ttf"))
    rng, characters = Random(0), string.ascii_uppercase + " "
    training, test = (_scans(rng, [face], characters, round(100 * scale)) for _ in "ab")
    clean = examples_of([(255 - scans.printed(face, each), each) for each in characters])
    return Split("Courier-like scans", training, test), Split("Courier-like scans, clean prototypes", clean, test)


def few_samples(split: Split, count: int) -> Split:
    labels = split.training.labels
    first = np.concatenate([np.flatnonzero(labels == each)[:count] for each in np.unique(labels)])
    return Split(
        f"{split.name}, {count} a class", split.training.where(np.isin(np.arange(len(labels)), first)), split.test
    )


def _scans(rng: Random, faces: list[Face], characters: str, count: int) -> Examples:
    made: Characters = [(scans.scanned(rng, rng.choice(faces), each), each) for each in characters * count]
    return examples_of(made)


def measure(name: str, split: Split, steps: int | None = None) -> Result:
    method, training, test = METHODS[name], split.training, split.test
    if name == "moments" and not "".join(training.labels.tolist()).isdigit():
        training, test = (each.where(np.char.isdigit(each.labels)) for each in (training, test))
        split = Split(f"{split.name}, digits", training, test)
    training.features(method.features)
    started = time.process_time()
    classifier = Classifier(method, training, steps=steps)
    size, fitting_seconds = len(classifier.graph), time.process_time() - started
    truth, scores = classifier.class_numbers(test), classifier.int8_scores(test)
    model, some = classifier.on_device(), test.glyphs[:_TIMED_GLYPHS]
    started = time.process_time()
    for start in range(0, len(some), 20):  # a line's worth at a time
        model.classify(some[start : start + 20])
    microseconds = 1e6 * (time.process_time() - started) / len(some)
    confusion = np.zeros((scores.shape[1],) * 2, int)
    np.add.at(confusion, (truth, scores.argmax(axis=1)), 1)
    return Result(
        name,
        split.name,
        _percent(classifier.float_scores(test), truth),
        _percent(scores, truth),
        size,
        fitting_seconds,
        microseconds,
        confusion[1:-1, 1:-1],
        classifier.alphabet[:-1],
        _match_percent(classifier, training, scores, truth) if method.rejection == "roc" else None,
    )


def _percent(scores: Floats, truth: Ints) -> float:
    return 100 * float((scores.argmax(axis=1) == truth).mean())


def _match_percent(classifier: Classifier, training: Examples, scores: Floats, truth: Ints) -> float:
    """Each glyph against each template: the share of matches that pass and of non-matches that fail, averaged."""
    limits = calibrate_refusal(
        classifier.method, classifier.int8_scores(training), classifier.class_numbers(training)
    ).limits
    has_template = np.isfinite(scores[0])
    passes, is_match = (scores >= limits)[:, has_template], np.eye(scores.shape[1], dtype=bool)[truth][:, has_template]
    return 50 * float(passes[is_match].mean() + 1 - passes[~is_match].mean())


def circle_in_square(points: int = 10_000) -> tuple[float, float, int]:
    """Is a point inside a circle of half the square's area? Gives float and int8 per cent, and the categories."""
    rng = np.random.default_rng(0)
    training, test = (rng.integers(-128, 128, (points, 2)) for _ in "ab")
    inside = [(((each + 0.5) ** 2).sum(axis=1) < 256**2 / (2 * np.pi)).astype(int) for each in (training, test)]
    inputs = (training / INPUT_STEPS).astype(np.float32)
    fitted = artmap(Task(inputs, inside[0], "01", rng), vigilance=0, rate=1)
    quantized = Graph(fitted.to_graph(inputs)).run(test.astype(np.int8)[None, None])[0, :, :, 0].T
    in_float, in_int8 = (
        100 * float((fitted.outputs[each.argmax(axis=1)] == inside[1]).mean())
        for each in (fitted.in_float(test / INPUT_STEPS), quantized)
    )
    return in_float, in_int8, len(fitted.outputs)


def confusion_plot(result: Result) -> Grey:
    """Printed characters down, read ones across. Darker is more, by the square root, so that rare mistakes show."""
    cell, shares = 16, result.confusion / np.maximum(result.confusion.sum(axis=1, keepdims=True), 1)
    plot = np.pad(
        np.kron(255 - 255 * np.sqrt(shares), np.ones((cell, cell))).astype(np.uint8), (cell, 0), constant_values=255
    )
    for place, character in enumerate(result.classes, 1):
        for corner in ((place * cell + 3, cell - 4), (3, (place + 1) * cell - 4)):
            cv2.putText(plot, character, corner, 0, 0.4, 0, 1, cv2.LINE_AA)
    return plot
