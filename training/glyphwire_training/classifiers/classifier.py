"""Fits any method to features, and makes of it a bundle that the device runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glyphwire.bundles.bundle import Bundle, Feature, Finder, GlyphInfo, Manifest, ModelInfo, Thresholds
from glyphwire.errors import InputError
from glyphwire.geometry import Floats, Ints
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.features import UNIT_LENGTH, extract
from glyphwire.recognize.glyph_model import GlyphModel, best_by_class, to_probabilities
from glyphwire.recognize.glyphs import LINE_HEIGHT, Glyph
from glyphwire_training.classifiers.circuit import INPUT_STEPS
from glyphwire_training.classifiers.methods import Method, Scaling
from glyphwire_training.classifiers.task import Task

_GRAPH = "glyph.tflite"
_CALIBRATION_GLYPHS = 1000
_NO_LIMIT = -1e6
# Features whose values are all levels of one thing, and so share one scale.
_IMAGE_LIKE = {"matrix", "zones", "hog"}


class Examples:
    """Labelled glyphs, with each feature worked out once. What is no character is labelled UNKNOWN."""

    def __init__(self, glyphs: Sequence[Glyph], labels: Sequence[str]) -> None:
        self.glyphs, self.labels = glyphs, np.array(labels, dtype="U1")
        self._features: dict[str, Ints] = {}

    def features(self, names: Sequence[Feature]) -> list[Ints]:
        self._features |= {name: extract(self.glyphs, [name]) for name in names if name not in self._features}
        return [self._features[name] for name in names]

    def where(self, chosen: Ints) -> "Examples":
        part = Examples([self.glyphs[each] for each in np.flatnonzero(chosen).tolist()], self.labels[chosen].tolist())
        part._features = {name: values[chosen] for name, values in self._features.items()}
        return part


class Classifier:
    def __init__(self, method: Method, examples: Examples, seed: int = 0, steps: int | None = None) -> None:
        self.method = method
        if method.rejection != "learnt":
            examples = examples.where(examples.labels != UNKNOWN)
        classes, labels = np.unique(examples.labels, return_inverse=True)
        self.alphabet = " " + "".join(classes).strip(" " + UNKNOWN) + UNKNOWN
        if len(self.alphabet) < 4:
            raise InputError("there must be samples of at least two characters")
        blocks = examples.features(method.features)
        scales = [_scale(block, name, method.scaling) for block, name in zip(blocks, method.features, strict=True)]
        self._offsets, self._gains = (
            np.concatenate(each).round().astype(np.int64) for each in zip(*scales, strict=True)
        )
        inputs, rng = self._inputs(examples), np.random.default_rng(seed)
        self._fitted = method.fit(Task(inputs, labels, "".join(classes), rng, steps))
        self._outputs = "".join(classes[self._fitted.outputs])
        self._calibration = inputs[rng.permutation(len(inputs))[:_CALIBRATION_GLYPHS]]

    def float_scores(self, examples: Examples) -> Floats:
        """(glyphs, classes), as the device's `scores` but with nothing rounded."""
        outputs = self._fitted.in_float(self._inputs(examples))
        return best_by_class(
            outputs, np.array([self.alphabet.index(each) + 1 for each in self._outputs]), len(self.alphabet) + 1
        )

    def class_numbers(self, examples: Examples) -> Ints:
        """A character that was never learnt counts as the unknown."""
        return np.array([self.alphabet.find(each) % len(self.alphabet) + 1 for each in examples.labels])

    @cached_property
    def graph(self) -> bytes:
        return self._fitted.to_graph(self._calibration)

    def model(self, refusal: "Refusal", finder: Finder = "lines") -> tuple[ModelInfo, dict[str, bytes]]:
        """Its thresholds and spacing are defaults, for whoever has lines to measure to replace."""
        glyph = GlyphInfo(
            self.method.features,
            self._offsets.tolist(),
            self._gains.tolist(),
            self.method.scaling == "likeness",
            self._outputs,
            refusal.sharpness,
            refusal.limits[1:].tolist(),
            bearings=[0.06] * len(self.alphabet),
            space=0.25,
        )
        return ModelInfo(_GRAPH, "glyph", LINE_HEIGHT, self.alphabet, Thresholds(0.7, 0.8, 0.9), finder, glyph), {
            _GRAPH: self.graph
        }

    def on_device(self) -> GlyphModel:
        info, files = self.model(Refusal(np.full(len(self.alphabet) + 1, _NO_LIMIT), 1))
        return GlyphModel(Bundle(Manifest("measured", 1, [info]), files))

    def int8_scores(self, examples: Examples) -> Floats:
        return self.on_device().scores(np.hstack(examples.features(self.method.features)))

    def _inputs(self, examples: Examples) -> Floats:
        """The float twin of the device's `to_int8`."""
        scaled = (np.hstack(examples.features(self.method.features)) - self._offsets.astype(np.float32)) * (
            self._gains / 65536
        ).astype(np.float32)
        if self.method.scaling == "likeness":
            scaled *= UNIT_LENGTH / (np.linalg.norm(scaled, axis=1, keepdims=True) + 1e-6)
        return np.asarray(scaled.clip(-128, 127) / INPUT_STEPS, np.float32)


def _scale(block: Ints, name: str, scaling: Scaling) -> tuple[Floats, Floats]:
    """The offset and the gain, in 1/65536, of each of a feature's values."""
    ones = np.ones(block.shape[1])
    if scaling == "pixels":
        return 128 * ones, 65536 * ones
    if scaling == "range":
        low, high = block.min(axis=0).astype(float), block.max(axis=0).astype(float)
        reach = np.maximum((high - low).max() * ones if name in _IMAGE_LIKE else high - low, 1)
        return low + reach * 128 / 255, 65536 * 255 / reach
    some = block[:: 1 + len(block) // 5000]
    spread = some.std(axis=0)
    # An image's many values together should weigh about as much as a few of any other kind.
    spread = 2 * spread.max() * ones if name in _IMAGE_LIKE else np.maximum(spread, 0.5)
    return some.mean(axis=0), 65536 * INPUT_STEPS / np.maximum(spread, 0.5)


@dataclass(frozen=True)
class Refusal:
    limits: Floats  # by class number
    sharpness: float

    def probabilities(self, scores: Floats) -> Floats:
        return to_probabilities(scores, self.limits, self.sharpness)


def calibrate_refusal(method: Method, scores: Floats, truth: Ints) -> Refusal:
    """From the scores of glyphs that the fit never saw."""
    unknown = scores.shape[1] - 1
    limits, best = np.full(scores.shape[1], _NO_LIMIT, np.float32), scores[:, :-1].max(axis=1)
    is_right = scores[:, :-1].argmax(axis=1) == truth
    if method.rejection == "roc":
        for each in np.unique(truth[truth != unknown]):
            limits[each] = roc_limit(scores[truth == each, each], scores[truth != each, each])
        limits[limits == _NO_LIMIT] = np.median(limits[limits != _NO_LIMIT])
    elif is_right.any() and not np.isfinite(scores[:, -1]).any():
        limits[:] = (
            roc_limit(best[is_right], best[truth == unknown], 5)
            if (truth == unknown).any()
            else np.percentile(best[is_right], 0.5)
        )

    def surprise(sharpness: float) -> float:
        return -float(
            np.log(
                to_probabilities(scores[:3000], limits, sharpness)[np.arange(len(truth[:3000])), truth[:3000]] + 1e-4
            ).mean()
        )

    return Refusal(limits, float(min(np.geomspace(0.25, 250, 21), key=surprise)))


def roc_limit(matches: Floats, others: Floats, weight: float = 1) -> float:
    """The point of the ROC curve with the fewest misses, each counting `weight` times, and false matches, as rates."""
    candidates = np.sort(matches)
    below = np.searchsorted(np.sort(others), candidates)
    place = int(np.argmin(weight * np.arange(len(candidates)) / len(candidates) - below / max(1, len(others))))
    # Halfway down to the next score, so that the weakest accepted match is not on the very edge.
    return float(candidates[place] + (np.sort(others)[below[place] - 1] if below[place] else candidates[place])) / 2
