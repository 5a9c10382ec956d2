"""Describes a classifier once, and gets from that both its float result and its int8 graph."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from glyphwire.geometry import Floats, Ints
from glyphwire_training.graph_writer import GraphWriter, Range

# A classifier's inputs are the device's int8 values divided by this.
INPUT_STEPS = 32
Activation = Literal["linear", "relu", "tanh", "sigmoid"]
ACTIVATIONS: dict[Activation, Callable[[Floats], Floats]] = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": lambda x: 0.5 + np.tanh(x / 2) / 2,
}
# Past these, int8 cannot tell the function from its limit, so finer steps are spent within them.
_SATURATION = {"tanh": 3.2, "sigmoid": 6.4}


@dataclass(frozen=True)
class Signal:
    tensor: int
    values: Floats  # (glyphs, channels)


class Circuit:
    def __init__(self, inputs: Floats) -> None:
        self.writer = GraphWriter((1, 1, inputs.shape[1]), (-128 / INPUT_STEPS, 127 / INPUT_STEPS))
        self.input = Signal(self.writer.input, inputs)

    def dense(
        self,
        source: Signal,
        weights: Floats,
        bias: Floats,
        activation: Activation = "linear",
        span: Range | None = None,
    ) -> Signal:
        """`weights` is (inputs, outputs). `span` is the range that matters, if that is less than all."""
        summed = source.values @ weights + bias
        values, limit = ACTIVATIONS[activation](summed), _SATURATION.get(activation)
        span = span or ((-limit, limit) if limit else _span(values))
        tensor = self.writer.convolve(source.tensor, weights.T[:, None, None, :], bias, span, relu=activation == "relu")
        return Signal(self.writer.squash(tensor, activation) if limit else tensor, values)

    def log_odds(self, source: Signal, weights: Floats, bias: Floats) -> Signal:
        """A last layer. Far below the winner a class has lost, and by how much no longer matters."""
        winners = (source.values @ weights + bias).max(axis=1)
        low, high = np.percentile(winners, (1, 99)).tolist()
        return self.dense(source, weights, bias, span=(low - 8, high))

    def add(self, first: Signal, second: Signal, activation: Activation) -> Signal:
        limit = _SATURATION[activation]
        summed = self.writer.add(first.tensor, second.tensor, (-limit, limit))
        return Signal(self.writer.squash(summed, activation), ACTIVATIONS[activation](first.values + second.values))

    def nearness(self, source: Signal, corners: Floats, costs: Floats) -> Signal:
        """For each row of `corners`, minus the cost of what the source falls short by. Both lie in 0 to 1."""
        values = -np.stack([np.maximum(corners - row, 0) @ costs.astype(np.float32) for row in source.values])
        shortfalls = self.writer.shortfall(corners, source.tensor)
        # Calibration glyphs lie inside their own category. A new glyph's nearest is as far off as their runner-up.
        span = 1.2 * float(np.percentile(np.sort(values)[:, -min(2, len(corners))], 0.5)) - 0.02, 0
        return Signal(self.writer.convolve(shortfalls, -costs[None, None, None], np.zeros(1), span), values)


def _span(values: Floats) -> Range:
    low, high = np.percentile(values, (0.02, 99.98)).tolist()
    return low, max(high, float(np.percentile(values.max(axis=1), 99)))


@dataclass(frozen=True)
class Fitted:
    outputs: Ints  # the class of each output, in rising order
    in_float: Callable[[Floats], Floats]
    to_graph: Callable[[Floats], bytes]  # given inputs to calibrate on

    @classmethod
    def of(cls, outputs: Ints, build: Callable[[Circuit], Signal]) -> "Fitted":
        def to_graph(inputs: Floats) -> bytes:
            circuit = Circuit(inputs)
            return circuit.writer.finish(build(circuit).tensor)

        return cls(outputs, lambda inputs: build(Circuit(inputs)).values, to_graph)


def decode_number(circuit: Circuit, number: Signal, codes: Floats) -> Signal:
    """For a class that is coded as one number: each class scores minus its code's distance from that number."""
    step, count = float(codes[1] - codes[0]), len(codes)
    sides = circuit.dense(
        number, np.repeat([[1.0, -1.0]], count, axis=1), np.concatenate([-codes, codes]), "relu", (0, 4 * step)
    )
    return circuit.dense(sides, -np.vstack([np.eye(count)] * 2), np.zeros(count), span=(-4 * step, 0))


def number_span(circuit: Circuit, source: Signal, weights: Floats, bias: Floats, codes: Floats) -> Signal:
    """A linear output that is held just past the end codes, since beyond them the nearest no longer changes."""
    step = float(codes[1] - codes[0])
    return circuit.dense(source, weights, bias, span=(codes[0] - step / 2, codes[-1] + step / 2))
