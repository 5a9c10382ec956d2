"""The one inference path: an int8 graph on LiteRT, whose default delegate is XNNPACK."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from glyphwire.bundles.bundle import Bundle, ModelInfo
from glyphwire.errors import InputError
from glyphwire.geometry import Int8

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:  # 32-bit Arm has the runtime only under its old name
    from tflite_runtime.interpreter import Interpreter  # type: ignore[no-redef, unused-ignore]


class Graph:
    """One graph with one int8 input of any size and one int8 output. Not for use from two threads."""

    def __init__(self, content: bytes, origin: str = "this runtime cannot run the graph") -> None:
        self._origin, self.content = origin, content
        with self.proving(), _stderr_muted():
            self._interpreter = Interpreter(model_content=self.content, num_threads=1)
            self._interpreter.allocate_tensors()
            (source,), (result,) = self._interpreter.get_input_details(), self._interpreter.get_output_details()
        self._input, self._output = source["index"], result["index"]
        self._shape = tuple(source["shape"])
        self.output_scale, self.output_zero = result["quantization"]
        self.values_taken = 0  # the benchmark works out the multiply-adds from this

    @classmethod
    def of(cls, bundle: Bundle, info: ModelInfo) -> "Graph":
        return cls(bundle.files[info.file], f"bundle {bundle.manifest.name}: this runtime cannot run {info.file}")

    def run(self, values: Int8) -> Int8:
        interpreter = self._interpreter
        if values.shape != self._shape:
            interpreter.resize_tensor_input(self._input, values.shape)
            interpreter.allocate_tensors()
            self._shape = values.shape
        interpreter.set_tensor(self._input, values)
        interpreter.invoke()
        self.values_taken += values.size
        return np.asarray(interpreter.get_tensor(self._output))

    @contextmanager
    def proving(self) -> Iterator[None]:
        """Turns a failure in the graph's first use into an InputError: it does not run here, or fit its manifest."""
        try:
            yield
        except (ValueError, RuntimeError, IndexError) as error:
            raise InputError(f"{self._origin} ({error})") from error


@contextmanager
def _stderr_muted() -> Iterator[None]:
    """The runtime announces its delegate from C, and has no switch for that."""
    saved, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(null)
