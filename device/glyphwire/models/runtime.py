"""The one inference path: an int8 graph on LiteRT, whose default delegate is XNNPACK."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from glyphwire.arrays import Floats, Grey, Int8
from glyphwire.errors import InputError
from glyphwire.models.bundle import Bundle
from glyphwire.models.line_input import line_input, natural_width

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:  # 32-bit Arm has the runtime only under its old name
    from tflite_runtime.interpreter import Interpreter  # type: ignore[no-redef, unused-ignore]

# About 1,000 characters. A longer line is squeezed to this, which bounds time and memory.
MAX_LINE_WIDTH = 16384


class Graph:
    """One graph with one int8 input of any width and one int8 output. Not for use from two threads."""

    def __init__(self, content: bytes) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=1)
        with _stderr_muted():
            self._interpreter.allocate_tensors()
        (source,), (result,) = self._interpreter.get_input_details(), self._interpreter.get_output_details()
        self._input, self._output = source["index"], result["index"]
        self._shape = tuple(source["shape"])
        self.output_scale, self.output_zero = result["quantization"]
        self.values_taken = 0  # the benchmark works out the multiply-adds from this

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


class Model(ABC):
    def __init__(self, bundle: Bundle) -> None:
        self.name, self.info = bundle.manifest.name, bundle.manifest.models[0]
        self.alphabet, self.height, self.thresholds = self.info.alphabet, self.info.height, self.info.thresholds
        with self.proving():
            self.graph = Graph(bundle.files[self.info.file])

    @abstractmethod
    def probabilities(self, crop: Grey) -> Floats:
        """(steps, classes) for a crop of one line; the steps divide its width evenly."""

    def probabilities_of_each(self, crops: list[Grey]) -> Iterator[Floats]:
        return map(self.probabilities, crops)

    def probabilities_of_one(self, crop: Grey) -> Floats:
        """The same, for a crop that is known to hold one character."""
        return self.probabilities(crop)

    @contextmanager
    def proving(self) -> Iterator[None]:
        """Around a first use of the graph, which shows whether it runs here and fits its manifest."""
        try:
            yield
        except (ValueError, RuntimeError, IndexError) as error:
            raise InputError(f"bundle {self.name}: this runtime cannot run {self.info.file} ({error})") from error


class LineModel(Model):
    def __init__(self, bundle: Bundle) -> None:
        super().__init__(bundle)
        # Export keeps logits within 80 of zero, so float32 holds their exponentials without a shift.
        self._odds = np.exp(np.arange(256, dtype=np.uint8).view(np.int8) * np.float32(self.graph.output_scale))
        self._ones = np.ones((len(self.alphabet) + 1, 1), np.float32)
        with self.proving():
            if self.probabilities(np.zeros((self.height, 32), np.uint8)).shape[1] != len(self.alphabet) + 1:
                raise ValueError("it does not fit the manifest's alphabet")

    def probabilities(self, crop: Grey) -> Floats:
        return self._softmax(self.graph.run(self._line(crop)))

    def probabilities_of_each(self, crops: list[Grey]) -> Iterator[Floats]:
        """A stage at a time, since the weights alone fill the processor's cache and would push out all else."""
        inputs = list(map(self._line, crops))
        logits = list(map(self.graph.run, inputs))
        return map(self._softmax, logits)

    def _line(self, crop: Grey) -> Int8:
        width = min(natural_width(crop, self.height), MAX_LINE_WIDTH)
        return line_input(crop, width, self.height)[None, :, :, None]

    def _softmax(self, logits: Int8) -> Floats:
        odds = cv2.LUT(logits[0, 0].view(np.uint8), self._odds)
        odds /= odds.dot(self._ones)
        return odds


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
