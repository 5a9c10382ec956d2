"""Networks of any shape, trained by back-propagation with momentum."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from glyphwire.errors import InputError
from glyphwire.geometry import Floats
from glyphwire_training.classifiers.circuit import (
    ACTIVATIONS,
    Activation,
    Circuit,
    Fitted,
    Signal,
    decode_number,
    number_span,
)
from glyphwire_training.classifiers.task import Task

_BATCH, _MOMENTUM, _DECAY = 128, 0.9, 1e-4
_SLOPES: dict[Activation, Callable[[Floats], Floats]] = {  # by the unit's output
    "relu": lambda y: y > 0,
    "tanh": lambda y: 1 - y * y,
    "sigmoid": lambda y: y * (1 - y),
}
Output = Activation | Literal["softmax"]


@dataclass
class Network:
    weights: list[Floats]
    biases: list[Floats]
    hidden: Activation

    def through_hidden(self, circuit: Circuit, signal: Signal, first: int = 0) -> Signal:
        for weights, bias in zip(self.weights[first:-1], self.biases[first:-1], strict=True):
            signal = circuit.dense(signal, weights, bias, self.hidden)
        return signal


def backpropagate(
    task: Task,
    inputs: Floats,
    targets: Floats,
    sizes: Sequence[int],
    hidden: Activation,
    output: Output,
    masks: Sequence[Floats] = (),
    rate: float = 0.1,
) -> Network:
    """Each output goes with the loss that makes its error output minus target. A mask's zeros cut connections."""
    shapes = list(pairwise([inputs.shape[1], *sizes, targets.shape[1]]))
    links = [*masks, *(np.ones((1, 1)) for _ in shapes[len(masks) :])]
    weights = [
        (task.rng.normal(size=shape) * link / np.sqrt(np.broadcast_to(link, shape).sum(axis=0))).astype(np.float32)
        for shape, link in zip(shapes, links, strict=True)
    ]
    biases = [np.zeros(outputs, np.float32) for _, outputs in shapes]
    speeds = [np.zeros_like(each) for each in weights + biases]
    steps, targets = task.steps or int(np.clip(30 * len(inputs) / _BATCH, 2500, 15_000)), targets.astype(np.float32)
    for step, chosen in enumerate(task.rng.integers(len(inputs), size=(steps, _BATCH))):
        layers = [inputs[chosen]]
        for each, bias in zip(weights[:-1], biases, strict=False):
            layers.append(ACTIVATIONS[hidden](layers[-1] @ each + bias))
        error = (_output(layers[-1] @ weights[-1] + biases[-1], output) - targets[chosen]) / _BATCH
        pace = rate * min(1, (step + 1) / 30, 1.5 * (1 - step / steps))
        for layer in reversed(range(len(weights))):
            slopes = layers[layer].T @ error + _DECAY * weights[layer], error.sum(axis=0)
            error = error @ weights[layer].T * _SLOPES[hidden](layers[layer]) if layer else error
            for values, speed, slope in zip(
                (weights[layer], biases[layer]), speeds[layer :: len(weights)], slopes, strict=True
            ):
                speed *= _MOMENTUM
                speed -= pace * slope
                values += speed
            if layer < len(masks):
                weights[layer] *= masks[layer]
    return Network(weights, biases, hidden)


def _output(summed: Floats, output: Output) -> Floats:
    if output != "softmax":
        return ACTIVATIONS[output](summed)
    odds = np.exp(summed - summed.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def one_output_a_class(task: Task, sizes: Sequence[int], hidden: Activation = "relu") -> Fitted:
    network = backpropagate(task, task.inputs, task.one_hot, sizes, hidden, "softmax")
    return Fitted.of(
        task.each_class,
        lambda circuit: circuit.log_odds(
            network.through_hidden(circuit, circuit.input), network.weights[-1], network.biases[-1]
        ),
    )


def one_number(task: Task, sizes: Sequence[int], output: Activation, inputs: Sequence[int] | None = None) -> Fitted:
    """The class as one number. `inputs` picks some of the features."""
    codes = np.linspace(-0.9, 0.9, len(task.classes))
    masks = [np.isin(np.arange(task.inputs.shape[1]), inputs)[:, None].astype(np.float32)] if inputs else []
    network = backpropagate(task, task.inputs, codes[task.labels, None], sizes, "tanh", output, masks, 0.05)

    def build(circuit: Circuit) -> Signal:
        last = network.through_hidden(circuit, circuit.input), network.weights[-1], network.biases[-1]
        number = circuit.dense(*last, output) if output == "tanh" else number_span(circuit, *last, codes)
        return decode_number(circuit, number, codes)

    return Fitted.of(task.each_class, build)


def ascii_bits(task: Task, sizes: Sequence[int]) -> Fitted:
    """Eight sigmoid outputs give the bits of the character's code. A class scores the log odds of its bits."""
    if not task.classes.isascii():
        raise InputError("this network gives ASCII codes, and so can learn only ASCII characters")
    bits = np.unpackbits(np.frombuffer(task.classes.encode(), np.uint8)[:, None], axis=1).astype(np.float32)
    network = backpropagate(task, task.inputs, bits[task.labels], sizes, "sigmoid", "sigmoid", rate=0.4)
    signs = (bits - bits.mean(axis=0)).T
    weights, bias = network.weights[-1] @ signs, network.biases[-1] @ signs
    return Fitted.of(
        task.each_class, lambda circuit: circuit.log_odds(network.through_hidden(circuit, circuit.input), weights, bias)
    )
