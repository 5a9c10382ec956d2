"""Fuzzy ARTMAP: each category is a box in feature space that belongs to one class."""

import numpy as np

from glyphwire.geometry import Floats, Ints
from glyphwire_training.classifiers.circuit import INPUT_STEPS, Circuit, Fitted, Signal
from glyphwire_training.classifiers.task import Task

# Choice by difference: a category scores minus its distance, less this share of its size.
_SIZE_PENALTY = 0.01
_MATCH_TRACKING = 1e-4


class FuzzyArtmap:
    def __init__(self, features: int, vigilance: float, most_categories: int, rate: float = 1) -> None:
        self._features, self._vigilance, self._rate = features, vigilance, rate
        self._weights = np.zeros((most_categories, 2 * features), np.float32)
        self._sizes, self._labels = np.zeros(most_categories, np.float32), np.zeros(most_categories, int)
        self.categories = 0

    def learn(self, inputs: Floats, labels: Ints) -> None:
        """One pass. Call it again with new samples; nothing is learnt afresh."""
        for unit, label in zip(_to_unit(inputs), labels.tolist(), strict=True):
            self._learn_one(np.concatenate([unit, 1 - unit]), label)  # complement coding

    def _learn_one(self, coded: Floats, label: int) -> None:
        weights, sizes = self._weights[: self.categories], self._sizes[: self.categories]
        overlaps = np.minimum(weights, coded) @ np.ones(len(coded), np.float32)
        choices, vigilance = overlaps + (1 - _SIZE_PENALTY) * sizes, self._vigilance
        while len(passing := np.flatnonzero(overlaps >= vigilance * self._features)):
            winner = passing[choices[passing].argmax()]
            if self._labels[winner] == label:
                weights[winner] += self._rate * (np.minimum(weights[winner], coded) - weights[winner])
                sizes[winner] = self._features - weights[winner].sum()
                return
            # Match tracking: a wrong winner raises vigilance just enough to shut itself out.
            vigilance = overlaps[winner] / self._features + _MATCH_TRACKING
        if self.categories < len(self._weights):
            self._weights[self.categories], self._labels[self.categories] = coded, label
            self.categories += 1

    def fitted(self) -> Fitted:
        order = np.argsort(self._labels[: self.categories], kind="stable")
        # The size penalty rides in one more column, where the input is always zero.
        largest = max(1, float(self._sizes.max()))
        corners = np.column_stack([self._weights[order], self._sizes[order] / largest])
        costs = np.append(np.ones(2 * self._features), _SIZE_PENALTY * largest)
        eye = np.eye(self._features) * INPUT_STEPS / 255
        weights = np.hstack([eye, -eye, np.zeros((self._features, 1))])
        bias = np.repeat([128 / 255, 127 / 255, 0], [self._features, self._features, 1])

        def build(circuit: Circuit) -> Signal:
            return circuit.nearness(
                circuit.dense(circuit.input, weights.astype(np.float32), bias.astype(np.float32), span=(0, 1)),
                corners,
                costs,
            )

        return Fitted.of(self._labels[order], build)


def _to_unit(inputs: Floats) -> Floats:
    return np.asarray((inputs * INPUT_STEPS + 128) / 255, np.float32).clip(0, 1)


def artmap(task: Task, vigilance: float = 0.9, most_categories: int = 4000, rate: float = 0.25) -> Fitted:
    network = FuzzyArtmap(task.inputs.shape[1], vigilance, most_categories, rate)
    order = task.rng.permutation(len(task.inputs))
    network.learn(task.inputs[order], task.labels[order])
    return network.fitted()
