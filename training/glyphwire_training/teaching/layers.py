"""A line model in numpy: out of its int8 graph, forwards, backwards, and into a graph again."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.lib.stride_tricks import sliding_window_view

from glyphwire.geometry import Floats
from glyphwire_training.graph_writer import GraphWriter, Range

# Far below zero a class has lost, and by how much no longer matters.
_LOGIT_LIMITS = -14.0, 40.0


@dataclass
class Layer:
    """One convolution, over (height, width, channels)."""

    filters: Floats  # (outputs, height, width, inputs), with one input each if depthwise
    bias: Floats
    stride: tuple[int, int]
    padded: bool
    relu: bool
    depthwise: bool
    shortcut: int | None = None  # the layer whose input is added to this one's result

    def windows(self, values: Floats) -> Floats:
        """(rows, columns, height, width, channels): what the filters see at each place."""
        seen = sliding_window_view(np.pad(values, self._padding), self.filters.shape[1:3], axis=(0, 1))
        spread = seen[:: self.stride[0], :: self.stride[1]].transpose(0, 1, 3, 4, 2)
        return spread if self.depthwise else np.ascontiguousarray(spread)

    def forward(self, windows: Floats) -> Floats:
        if self.depthwise:
            result = np.einsum("yxhwc,hwc->yxc", windows, self._by_place)
        else:
            matrix = self.filters.reshape(len(self.filters), -1)
            result = (windows.reshape(-1, matrix.shape[1]) @ matrix.T).reshape(*windows.shape[:2], -1)
        result += self.bias
        return np.maximum(result, 0, out=result) if self.relu else result

    def filter_slopes(self, windows: Floats, slope: Floats) -> Floats:
        if self.depthwise:
            return np.einsum("yxhwc,yxc->hwc", windows, slope).transpose(2, 0, 1)[..., None]
        flat = slope.reshape(-1, len(self.filters))
        return (flat.T @ windows.reshape(len(flat), -1)).reshape(self.filters.shape)

    def input_slopes(self, slope: Floats, shape: tuple[int, ...]) -> Floats:
        (rows, columns, outputs), (_, height, width, _) = slope.shape, self.filters.shape
        if self.depthwise:
            spread = slope[:, :, None, None] * self._by_place
        else:
            flat = slope.reshape(-1, outputs) @ self.filters.reshape(outputs, -1)
            spread = flat.reshape(rows, columns, height, width, -1)
        (above, below), (before, after), _ = self._padding
        result = np.zeros((above + shape[0] + below, before + shape[1] + after, shape[2]), np.float32)
        for y, x in product(range(height), range(width)):
            result[y :: self.stride[0], x :: self.stride[1]][:rows, :columns] += spread[:, :, y, x]
        return result[above : above + shape[0], before : before + shape[1]]

    @property
    def _by_place(self) -> Floats:
        return np.ascontiguousarray(self.filters[..., 0].transpose(1, 2, 0))

    @property
    def _padding(self) -> list[tuple[int, int]]:
        """TFLite's SAME, for sides that the strides divide."""
        spare = [self.padded * (side - step) for side, step in zip(self.filters.shape[1:3], self.stride, strict=True)]
        return [*((each // 2, each - each // 2) for each in spare), (0, 0)]


class Pass:
    """One run over a strip of lines. `is_line` is 1 for each step in a line, and 0 in the gaps that keep them apart."""

    def __init__(self, layers: list[Layer], ink: Floats, is_line: Floats) -> None:
        self._layers, self._is_line = layers, is_line
        self._windows: list[Floats] = []
        self.results: list[Floats] = []  # of each convolution
        self.values = [ink[:, :, None]]  # what each layer takes, and last the logits
        for layer in layers:
            self._windows.append(layer.windows(self.values[-1]))
            self.results.append(result := self._masked(layer.forward(self._windows[-1])))
            self.values.append(result if layer.shortcut is None else result + self.values[layer.shortcut])

    @property
    def logits(self) -> Floats:
        return self.values[-1][0]

    def slopes(self, of_logits: Floats) -> list[Floats]:
        """For the filters and then the bias of each layer in turn."""
        slope, slopes = of_logits[None], list[Floats]()
        shortcuts: dict[int, Floats] = {}
        for number, layer in reversed(list(enumerate(self._layers))):
            slope = self._masked(slope)
            if layer.shortcut is not None:
                shortcuts[layer.shortcut] = slope
            if layer.relu:
                slope = slope * (self.results[number] > 0)
            slopes += [slope.sum(axis=(0, 1)), layer.filter_slopes(self._windows[number], slope)]
            if number:
                slope = layer.input_slopes(slope, self.values[number].shape) + shortcuts.get(number, 0)
        return slopes[::-1]

    def _masked(self, values: Floats) -> Floats:
        values *= self._is_line.repeat(values.shape[1] // len(self._is_line))[:, None]
        return values


def layers_of(graph: bytes) -> list[Layer]:
    """For a chain of convolutions, in which a sum adds an earlier layer's input to the last one's result."""
    model = schema.ModelT.InitFromPackedBuf(graph, 0)
    tensors = model.subgraphs[0].tensors

    def by_output(tensor: Any) -> Floats:  # noqa: ANN401
        kind = "i1" if tensor.type == schema.TensorType.INT8 else "<i4"
        stored = np.frombuffer(model.buffers[tensor.buffer].data, kind).reshape(tensor.shape)
        stored = stored.swapaxes(0, tensor.quantization.quantizedDimension)
        return np.ascontiguousarray((stored.T * tensor.quantization.scale).T, np.float32)

    layers: list[Layer] = []
    taken_by: dict[int, int] = {}
    for operator in model.subgraphs[0].operators:
        source, options = operator.inputs[0], operator.builtinOptions
        if isinstance(options, schema.AddOptionsT):
            layers[-1].shortcut = taken_by[source]
            continue
        taken_by[source] = len(layers)
        layers.append(
            Layer(
                by_output(tensors[operator.inputs[1]]),
                by_output(tensors[operator.inputs[2]]),
                (options.strideH, options.strideW),
                padded=options.padding == schema.Padding.SAME,
                relu=options.fusedActivationFunction == schema.ActivationFunctionType.RELU,
                depthwise=isinstance(options, schema.DepthwiseConv2DOptionsT),
            )
        )
    return layers


def graph_of(layers: list[Layer], calibration: list[Pass]) -> bytes:
    def span(arrays: list[Floats]) -> Range:
        """That of a usual strip. Clipping the rarest values leaves finer steps for all the others."""
        return float(np.median([each.min() for each in arrays])), float(np.median([each.max() for each in arrays]))

    writer = GraphWriter((len(calibration[0].values[0]), 28, 1), (0, 1))
    tensors = [writer.input]
    for number, layer in enumerate(layers):
        low, high = span([each.results[number] for each in calibration])
        result = writer.convolve(
            tensors[-1],
            layer.filters,
            layer.bias,
            np.clip((low, high), *_LOGIT_LIMITS).tolist() if layer is layers[-1] else (low, high),
            stride=layer.stride,
            padded=layer.padded,
            relu=layer.relu,
            depthwise=layer.depthwise,
        )
        if layer.shortcut is not None:
            result = writer.add(
                tensors[layer.shortcut], result, span([each.values[number + 1] for each in calibration])
            )
        tensors.append(result)
    return writer.finish(tensors[-1])
