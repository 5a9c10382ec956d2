"""Ten networks for the digits, each one digit against the rest on its own moments, and a referee."""

import numpy as np

from glyphwire.errors import InputError
from glyphwire.geometry import Floats
from glyphwire.recognize.features import MOMENTS
from glyphwire_training.classifiers.backprop import backpropagate
from glyphwire_training.classifiers.circuit import Circuit, Fitted, Signal
from glyphwire_training.classifiers.task import Task

_NAMES = [f"m{p}{q}" for p, q in MOMENTS] + ["circularity", "holes", "median"]
_SHAPE = slice(len(MOMENTS), None)
_HIDDEN, _REFEREE_HIDDEN, _SELECTED = 10, 48, 12


def _orders(*orders: int) -> list[str]:
    return [f"m{p}{q}" for p, q in MOMENTS if p + q in orders]


_TWO_AND_SIX = ["m21", "m12", "m30", *_orders(4)]
_ONE_FIVE_EIGHT = "m30 m21 m12 m03 m40 m31 m13 m04 m50 m41 m14 holes".split()
_FEATURES = {
    "0": _orders(6),
    "4": _orders(4),
    "3": [*_TWO_AND_SIX, "holes"],
    **dict.fromkeys("26", _TWO_AND_SIX),
    **dict.fromkeys("158", _ONE_FIVE_EIGHT),
    **dict.fromkeys("79", _orders(3, 4, 5, 6)),
}


def published_features(task: Task) -> Fitted:
    if not set(task.classes) <= set(_FEATURES):
        raise InputError("the moment networks are for digits; give --characters 0123456789")
    return _committee(task, np.array([[name in _FEATURES[digit] for digit in task.classes] for name in _NAMES]))


def selected_features(task: Task) -> Fitted:
    """Each network takes, one by one, the features that most reduce the error of a fit by least squares."""
    some = task.rng.permutation(len(task.inputs))[:4000]
    # With its square, since a digit often lies in the middle of a feature's range.
    pairs = np.stack([task.inputs[some], task.inputs[some] ** 2], axis=2)
    pairs -= pairs.mean(axis=0)
    chosen = np.zeros((len(_NAMES), len(task.classes)), bool)

    def error(used: Floats, target: Floats) -> float:
        columns = pairs[:, used].reshape(len(some), -1)
        overlap = columns.T @ target
        return -float(overlap @ np.linalg.solve(columns.T @ columns + np.eye(columns.shape[1]), overlap))

    for used, target in zip(chosen.T, task.one_hot[some].T, strict=True):
        for _ in range(_SELECTED):
            errors = {each: error(used | (np.arange(len(used)) == each), target) for each in np.flatnonzero(~used)}
            used[min(errors, key=errors.__getitem__)] = True
    return _committee(task, chosen)


def _committee(task: Task, uses: Floats) -> Fitted:
    """`uses` is (features, classes). The networks lie side by side in one pair of layers, unlinked."""
    masks = np.repeat(uses, _HIDDEN, axis=1), np.kron(np.eye(len(task.classes)), np.ones((_HIDDEN, 2)))
    yes_and_no = np.stack([task.one_hot, 1 - task.one_hot], axis=2).reshape(len(task.inputs), -1)
    experts = backpropagate(
        task,
        task.inputs,
        yes_and_no,
        [masks[0].shape[1]],
        "tanh",
        "sigmoid",
        [each.astype(np.float32) for each in masks],
        0.2,
    )

    def answers(circuit: Circuit) -> Signal:
        return circuit.dense(
            experts.through_hidden(circuit, circuit.input), experts.weights[-1], experts.biases[-1], span=(-8, 8)
        )

    # The referee hears how strongly each network answers, and sees circularity, holes and the median row.
    heard = np.hstack([answers(Circuit(task.inputs)).values.clip(-8, 8) / 4, task.inputs[:, _SHAPE]])
    referee = backpropagate(task, heard, task.one_hot, [_REFEREE_HIDDEN], "tanh", "softmax")
    count = yes_and_no.shape[1]
    from_shape = np.pad(referee.weights[0][count:], ((len(MOMENTS), 0), (0, 0)))

    def build(circuit: Circuit) -> Signal:
        said = answers(circuit)
        said = circuit.dense(
            Signal(said.tensor, said.values.clip(-8, 8)), referee.weights[0][:count] / 4, referee.biases[0]
        )
        hidden = circuit.add(said, circuit.dense(circuit.input, from_shape, np.zeros(_REFEREE_HIDDEN)), "tanh")
        return circuit.log_odds(hidden, referee.weights[1], referee.biases[1])

    return Fitted.of(task.each_class, build)
