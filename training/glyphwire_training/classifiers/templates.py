"""Classifiers that compare a glyph with stored ones. Inputs have unit length, so a product is a likeness."""

import numpy as np

from glyphwire.geometry import Floats, Ints
from glyphwire.recognize.features import UNIT_LENGTH
from glyphwire_training.classifiers.circuit import INPUT_STEPS, Fitted
from glyphwire_training.classifiers.task import Task

_MOST_TEMPLATES, _MOST_A_CLASS = 3000, 300
_EVENNESS = 0.5


def matrix_matching(task: Task) -> Fitted:
    """The nearest stored template."""
    most = min(_MOST_A_CLASS, max(1, _MOST_TEMPLATES // len(task.classes)))
    kept = np.concatenate(
        [task.rng.permutation(np.flatnonzero(task.labels == each))[:most] for each in task.each_class]
    )
    return _likeness(task.inputs[kept], task.labels[kept], 0.2)


def mean_templates(task: Task) -> Fitted:
    """Each class's mean, with less weight on the directions in which all glyphs vary most, such as boldness."""
    spread = task.inputs.T @ task.inputs
    spread += _EVENNESS * np.trace(spread) / len(spread) * np.eye(len(spread), dtype=np.float32)
    return _likeness(np.linalg.solve(spread, task.inputs.T @ task.one_hot).T, task.each_class, -0.1)


def competitive(task: Task) -> Fitted:
    """Units compete for each input and the winner moves towards it. Only afterwards do they get labels."""
    units = unit_rows(task.inputs[task.rng.permutation(len(task.inputs))[: 10 * len(task.classes)]])
    steps = task.steps or 20_000
    for step, row in enumerate(unit_rows(task.inputs[task.rng.integers(len(task.inputs), size=steps)])):
        winner = (units @ row).argmax()
        units[winner] += 0.1 * (1 - step / steps) * (row - units[winner])
        units[winner] /= np.linalg.norm(units[winner]) + 1e-9
    votes = np.zeros((len(units), len(task.classes)))
    np.add.at(votes, ((task.inputs @ units.T).argmax(axis=1), task.labels), 1)
    order = np.argsort(votes.argmax(axis=1))
    return _likeness(units[order], votes.argmax(axis=1)[order], 0)


def _likeness(templates: Floats, labels: Ints, least: float) -> Fitted:
    """Scores are the cosine less one. Below `least`, cosines need not be told apart."""
    weights, bias = unit_rows(templates).T * INPUT_STEPS / UNIT_LENGTH, -np.ones(len(labels), np.float32)
    return Fitted.of(labels, lambda circuit: circuit.dense(circuit.input, weights, bias, span=(least - 1, 0.01)))


def unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))
