"""Sums over all the ways in which a line's steps can spell its text, as CTC does."""

import numpy as np

from glyphwire.geometry import Floats, Ints
from glyphwire.recognize.alphabet import BLANK

# No class is ever quite ruled out, so that a text unlike what the model sees still has a path.
_FLOOR = 1e-9


def states_of(labels: list[int]) -> Ints:
    """The labels, with a blank before, between and after them."""
    states = np.full(2 * len(labels) + 1, BLANK)
    states[1::2] = labels
    return states


def occupancy(probabilities: Floats, states: Ints) -> Floats:
    """(steps, states): how likely each step is to be in each state. All zero if the text cannot fit."""
    emitted = probabilities[:, states].astype(np.float64) + _FLOOR
    both = _reached(emitted, states) * _reached(emitted[::-1, ::-1], states[::-1])[::-1, ::-1] * emitted
    return np.asarray(both / np.maximum(both.sum(axis=1, keepdims=True), 1e-300), np.float32)


def _reached(emitted: Floats, states: Ints) -> Floats:
    """The weight of the paths that arrive at each step and state, up to a factor for each step."""
    count = len(states)
    moves = np.eye(count) + np.eye(count, k=1) + np.eye(count, k=2) * (states[:, None] != states)
    reached = np.zeros(emitted.shape)
    reached[0, :2] = 1
    for step in range(1, len(emitted)):
        arrived = (reached[step - 1] * emitted[step - 1]) @ moves
        reached[step] = arrived / arrived.sum()
    return reached
