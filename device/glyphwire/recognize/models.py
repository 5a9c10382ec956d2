"""Models that score a crop of one line by position."""

from abc import ABC, abstractmethod

import cv2
import numpy as np

from glyphwire.bundles.bundle import Bundle
from glyphwire.bundles.runtime import Graph
from glyphwire.errors import InputError
from glyphwire.geometry import Floats, Grey
from glyphwire.reading import Character
from glyphwire.recognize.ctc import decode
from glyphwire.recognize.line_input import line_input, natural_width

# About 1,000 characters. A longer line is squeezed to this, which bounds time and memory.
MAX_LINE_WIDTH = 16384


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
        width = min(natural_width(crop, self.height), MAX_LINE_WIDTH)
        logits = self.graph.run(line_input(crop, width, self.height)[None, :, :, None])
        odds = cv2.LUT(logits[0, 0].view(np.uint8), self._odds)
        odds /= odds.dot(self._ones)
        return odds
