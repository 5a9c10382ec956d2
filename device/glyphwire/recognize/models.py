"""Models that score a crop of one line by position."""

from abc import ABC, abstractmethod

import cv2
import numpy as np

from glyphwire.bundles.bundle import Bundle
from glyphwire.bundles.runtime import Graph
from glyphwire.errors import InputError
from glyphwire.geometry import Floats, Grey, Int8
from glyphwire.reading import Character
from glyphwire.recognize.ctc import decode
from glyphwire.recognize.line_input import PIXELS_PER_STEP, line_input, natural_width

# About 1,000 characters. A longer line is squeezed to this, which bounds time and memory.
MAX_LINE_WIDTH = 16384
# Lines that share a run of the graph lie this far apart, on a strip of about this many columns.
_GAP, _STRIP, _STRIP_STEP = 16, 1536, 64


class Model(ABC):
    quick: "Model | None" = None  # a smaller model with the same alphabet, which reads first

    def __init__(self, bundle: Bundle, number: int = 0) -> None:
        self.name, self.info = bundle.manifest.name, bundle.manifest.models[number]
        if self.info.input == "frame":
            raise InputError(f"bundle {self.name} finds print and does not read it")
        self.alphabet, self.height, self.thresholds = self.info.alphabet, self.info.height, self.info.thresholds
        self.graph = Graph.of(bundle, self.info)

    @abstractmethod
    def probabilities(self, crop: Grey) -> Floats:
        """(steps, classes) for a crop of one line; the steps divide its width evenly."""

    def probabilities_of_one(self, crop: Grey) -> Floats:
        """The same, for a crop that is known to hold one character."""
        return self.probabilities(crop)

    def read(self, crop: Grey) -> list[Character]:
        return decode(self.probabilities(crop), self.alphabet)

    def read_all(self, crops: list[Grey]) -> list[list[Character]]:
        return list(map(self.read, crops))


class LineModel(Model):
    def __init__(self, bundle: Bundle, number: int = 0) -> None:
        super().__init__(bundle, number)
        # Export keeps logits within 80 of zero, so float32 holds their exponentials without a shift.
        self._odds = np.exp(np.arange(256, dtype=np.uint8).view(np.int8) * np.float32(self.graph.output_scale))
        self._ones = np.ones((len(self.alphabet) + 1, 1), np.float32)
        with self.graph.proving():
            self.probabilities(np.zeros((self.height, 32), np.uint8))
        if number + 1 < len(bundle.manifest.models):
            self.quick = LineModel(bundle, number + 1)

    def probabilities(self, crop: Grey) -> Floats:
        return self._scores(self._input(crop))

    def read_all(self, crops: list[Grey]) -> list[list[Character]]:
        """Side by side in few runs of the graph, since laying it out for each new width costs as much as a line."""
        lines: list[list[Character]] = []
        waiting, width = list[Int8](), 0
        for number, crop in enumerate(crops, 1):
            waiting.append(self._input(crop))
            width += waiting[-1].shape[1] + _GAP
            if width > _STRIP or number == len(crops):
                lines += self._read_strip(waiting, width - _GAP)
                waiting, width = [], 0
        return lines

    def _read_strip(self, inputs: list[Int8], width: int) -> list[list[Character]]:
        if len(inputs) == 1:
            return [decode(self._scores(inputs[0]), self.alphabet)]
        strip, spans, left = np.full((self.height, width + -width % _STRIP_STEP), -128, np.int8), [], 0
        for each in inputs:
            strip[:, left : left + each.shape[1]] = each
            spans.append(slice(left // PIXELS_PER_STEP, (left + each.shape[1]) // PIXELS_PER_STEP))
            left += each.shape[1] + _GAP
        scores = self._scores(strip)
        return [decode(scores[span], self.alphabet) for span in spans]

    def _input(self, crop: Grey) -> Int8:
        return line_input(crop, min(natural_width(crop, self.height), MAX_LINE_WIDTH), self.height)

    def _scores(self, line: Int8) -> Floats:
        odds = cv2.LUT(self.graph.run(line[None, :, :, None])[0, 0].view(np.uint8), self._odds)
        odds *= 1 / odds.dot(self._ones)
        return odds
