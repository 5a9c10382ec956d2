"""Writes full-int8 TFLite graphs from numpy arrays. Weights are symmetric, with one scale per output channel."""

from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from glyphwire.geometry import Floats

Range = tuple[float, float]
_OPERATOR, _OPTIONS = schema.BuiltinOperator, schema.BuiltinOptions
# The oldest version of each operator that takes per-channel int8, so that tflite-runtime 2.14 runs it.
_VERSIONS = {
    _OPERATOR.CONV_2D: 3,
    _OPERATOR.DEPTHWISE_CONV_2D: 3,
    _OPERATOR.ADD: 2,
    _OPERATOR.SUB: 2,
    _OPERATOR.TANH: 2,
    _OPERATOR.LOGISTIC: 2,
    _OPERATOR.DEPTH_TO_SPACE: 2,
}


class GraphWriter:
    """Tensors are named by number and shaped (1, height, width, channels), with any width at run time."""

    def __init__(self, shape: tuple[int, int, int], span: Range) -> None:
        self._tensors: list[Any] = []
        self._operators: list[Any] = []
        self._buffers = [schema.BufferT()]  # buffer 0 is empty by convention
        self.input = self._activation([1, *shape], span)

    def convolve(
        self,
        source: int,
        filters: Floats,
        bias: Floats,
        span: Range,
        *,
        stride: tuple[int, int] = (1, 1),
        padded: bool = False,
        relu: bool = False,
        depthwise: bool = False,
    ) -> int:
        """`filters` is (outputs, height, width, inputs), with one input each if depthwise."""
        source_scale = self._tensors[source].quantization.scale[0]
        # The second term keeps the bias of a dead channel within int32.
        scales = np.maximum(np.abs(filters).max(axis=(1, 2, 3)) / 127, (np.abs(bias) + 1e-3) / (source_scale * 2**28))
        weights = np.round(filters / scales[:, None, None, None]).astype(np.int8)
        inputs = [
            source,
            self._constant(weights.transpose(3, 1, 2, 0), scales, 3) if depthwise else self._constant(weights, scales),
            self._constant(np.round(bias / (scales * source_scale)).astype("<i4"), scales * source_scale),
        ]
        options = schema.DepthwiseConv2DOptionsT(depthMultiplier=1) if depthwise else schema.Conv2DOptionsT()
        options.padding = schema.Padding.SAME if padded else schema.Padding.VALID
        options.strideH, options.strideW = stride
        options.fusedActivationFunction = schema.ActivationFunctionType.RELU if relu else 0
        size = [
            (side - (1 if padded else kernel)) // step + 1
            for side, kernel, step in zip(self._tensors[source].shape[1:3], filters.shape[1:3], stride, strict=True)
        ]
        result = self._activation([1, *size, len(filters)], span)
        if depthwise:
            return self._operator(_OPERATOR.DEPTHWISE_CONV_2D, _OPTIONS.DepthwiseConv2DOptions, options, inputs, result)
        return self._operator(_OPERATOR.CONV_2D, _OPTIONS.Conv2DOptions, options, inputs, result)

    def add(self, first: int, second: int, span: Range) -> int:
        result = self._activation(self._tensors[first].shape, span)
        return self._operator(_OPERATOR.ADD, _OPTIONS.AddOptions, schema.AddOptionsT(), [first, second], result)

    def spread(self, source: int) -> int:
        """Twice as high and wide, with a quarter of the channels."""
        _, height, width, channels = self._tensors[source].shape
        result = self._activation([1, 2 * height, 2 * width, channels // 4], (0, 1))
        self._tensors[result].quantization = self._tensors[source].quantization
        options = schema.DepthToSpaceOptionsT(blockSize=2)
        return self._operator(_OPERATOR.DEPTH_TO_SPACE, _OPTIONS.DepthToSpaceOptions, options, [source], result)

    def squash(self, source: int, function: str) -> int:
        """`tanh` or `sigmoid`. TFLite fixes the scale of their results."""
        code, span = (_OPERATOR.TANH, (-1, 127 / 128)) if function == "tanh" else (_OPERATOR.LOGISTIC, (0, 255 / 256))
        return self._operator(code, _OPTIONS.NONE, None, [source], self._activation(self._tensors[source].shape, span))

    def shortfall(self, rows: Floats, source: int) -> int:
        """max(row - source, 0) for each of the rows, which become the result's height. All values lie in 0 to 1."""
        constant = self._constant((np.round(rows * 255) - 128).astype(np.int8)[None, :, None, :], np.array([1 / 255]))
        self._tensors[constant].quantization.zeroPoint = [-128]
        result = self._activation([1, len(rows), *self._tensors[source].shape[2:]], (0, 1))
        options = schema.SubOptionsT(fusedActivationFunction=schema.ActivationFunctionType.RELU)
        return self._operator(_OPERATOR.SUB, _OPTIONS.SubOptions, options, [constant, source], result)

    def finish(self, output: int) -> bytes:
        codes = [
            schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code, version=version)
            for code, version in _VERSIONS.items()
        ]
        graph = schema.SubGraphT(
            tensors=self._tensors, inputs=[self.input], outputs=[output], operators=self._operators
        )
        builder = flatbuffers.Builder()
        model = schema.ModelT(version=3, operatorCodes=codes, subgraphs=[graph], buffers=self._buffers)
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _operator(self, code: int, options_type: int, options: object, inputs: list[int], result: int) -> int:
        self._operators.append(
            schema.OperatorT(
                opcodeIndex=list(_VERSIONS).index(code),
                inputs=inputs,
                outputs=[result],
                builtinOptionsType=options_type,
                builtinOptions=options,
            )
        )
        return result

    def _activation(self, shape: list[int], span: Range) -> int:
        low, high = min(span[0], 0), max(span[1], 1e-6)
        scale = (high - low) / 255
        quantization = schema.QuantizationParametersT(scale=[scale], zeroPoint=[round(-128 - low / scale)])
        signature = [*shape[:2], -1, shape[3]]
        return self._tensor(
            shape=shape, shapeSignature=signature, type=schema.TensorType.INT8, quantization=quantization
        )

    def _constant(self, values: np.ndarray, scales: Floats, axis: int = 0) -> int:
        self._buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        return self._tensor(
            shape=list(values.shape),
            buffer=len(self._buffers) - 1,
            type=schema.TensorType.INT8 if values.dtype == np.int8 else schema.TensorType.INT32,
            quantization=schema.QuantizationParametersT(
                scale=scales.tolist(), zeroPoint=[0] * len(scales), quantizedDimension=axis
            ),
        )

    def _tensor(self, **fields: object) -> int:
        self._tensors.append(schema.TensorT(name=f"t{len(self._tensors)}", **fields))
        return len(self._tensors) - 1
