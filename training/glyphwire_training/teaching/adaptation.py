"""Adapts a line model to a few lessons: CTC and Adam on every weight, in numpy."""

import math
from collections.abc import Callable
from functools import partial
from itertools import count
from random import Random

import cv2
import numpy as np

from glyphwire.bundles.bundle import Bundle
from glyphwire.geometry import Floats
from glyphwire.recognize.alphabet import SAME_UPSIDE_DOWN, UNKNOWN
from glyphwire.recognize.line_input import PIXELS_PER_STEP, line_input, natural_width
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.fonts import built_in_face
from glyphwire_training.samples import Sample
from glyphwire_training.teaching.ctc_paths import occupancy, states_of
from glyphwire_training.teaching.layers import Pass, graph_of, layers_of
from glyphwire_training.teaching.lessons import PRINTABLE, face_lessons, varied
from glyphwire_training.teaching.splicing import Splicer

_STRIP_STEPS, _GAP_STEPS = 240, 3  # the gap is as wide as any one layer reaches
_RATE, _WARM_UP = 0.004, 10  # the rate is a share of the size of each filter's weights
_STEPS_BETWEEN_CUTS, _MOST_CUT = 60, 60
_CALIBRATION_STRIPS = 9


class Strip:
    """Lines side by side, which is quicker than a padded batch."""

    def __init__(self, lines: list[Sample], height: int) -> None:
        self.lines, self.spans, parts, start = lines, [], [], 0
        for line in lines:
            width = natural_width(line.crop, height)
            parts += [line_input(line.crop, width, height), np.full((height, _GAP_STEPS * PIXELS_PER_STEP), -128)]
            self.spans.append(slice(start, start + width // PIXELS_PER_STEP))
            start = self.spans[-1].stop + _GAP_STEPS
        self.ink = (np.hstack(parts).astype(np.float32) + 128) / 255
        self.is_line = np.zeros(start, np.float32)
        for span in self.spans:
            self.is_line[span] = 1


class Adaptation:
    def __init__(self, general: Bundle) -> None:
        self.info = general.manifest.models[0]
        self._layers, self._rng = layers_of(general.files[self.info.file]), Random(0)
        self._weights = [each for layer in self._layers for each in (layer.filters, layer.bias)]
        sizes = [np.sqrt((layer.filters**2).mean(axis=(1, 2, 3), keepdims=True)) for layer in self._layers]
        self._sizes = [each for size in sizes for each in (size, np.float32(0.1))]
        self._means, self._squares = ([np.zeros_like(each) for each in self._weights] for _ in range(2))
        self._steps, self._plain_lines = count(1), face_lessons(built_in_face(), PRINTABLE)

    def learn(self, lessons: list[Sample], steps: int) -> bytes:
        """Goes on from what it has learnt so far, and gives the int8 graph."""
        draw = self._drawer(lessons)
        for step in range(steps):
            if (step + 1) % _STEPS_BETWEEN_CUTS == 0:
                draw = self._drawer(lessons)
            self._step(self._strip(draw), _RATE * min(1, (step + 1) / _WARM_UP, 1.5 * (1 - step / steps)))
        return graph_of(self._layers, [self._run(self._strip(draw)) for _ in range(_CALIBRATION_STRIPS)])

    def _drawer(self, lessons: list[Sample]) -> Callable[[], Sample]:
        """The better the model knows the print, the better it cuts it."""
        cut = self._rng.sample(lessons, min(len(lessons), _MOST_CUT))
        return partial(self._line, lessons, Splicer(cut, [self._middles(each) for each in cut]))

    def _line(self, lessons: list[Sample], splicer: Splicer) -> Sample:
        """Mostly the new print. The rest keeps the model reading plain print, and refusing what it must."""
        rng, roll = self._rng, self._rng.random()
        if roll < 0.03:
            return Sample(clutter(rng), "")
        if roll < 0.13:
            return varied(rng, rng.choice(self._plain_lines))
        line = splicer.line(rng, is_blotted=roll < 0.2) if splicer and roll < 0.85 else rng.choice(lessons)
        if rng.random() < 0.05 and len(set(line.text) - SAME_UPSIDE_DOWN) > 1:
            line = Sample(cv2.rotate(line.crop, cv2.ROTATE_180), UNKNOWN * len(line.text.replace(" ", "")))
        return varied(rng, line)

    def _strip(self, draw: Callable[[], Sample]) -> Strip:
        lines: list[Sample] = []
        while sum(natural_width(each.crop, self.info.height) for each in lines) < _STRIP_STEPS * PIXELS_PER_STEP:
            lines.append(draw())
        return Strip(lines, self.info.height)

    def _run(self, strip: Strip) -> Pass:
        return Pass(self._layers, strip.ink, strip.is_line)

    def _states(self, line: Sample) -> Floats:
        return states_of([self.info.alphabet.index(each) + 1 for each in line.text])

    def _middles(self, lesson: Sample) -> Floats:
        strip = Strip([lesson], self.info.height)
        shares = occupancy(_softmax(self._run(strip).logits[strip.spans[0]]), self._states(lesson))[:, 1::2]
        return np.asarray((np.arange(len(shares)) + 0.5) / len(shares) @ shares / (shares.sum(axis=0) + 1e-9))

    def _step(self, strip: Strip, rate: float) -> None:
        run = self._run(strip)
        probabilities = _softmax(run.logits)
        errors = np.zeros_like(probabilities)
        for line, span in zip(strip.lines, strip.spans, strict=True):
            states = self._states(line)
            if (shares := occupancy(probabilities[span], states)).any():
                errors[span] = probabilities[span] - shares @ np.eye(errors.shape[1], dtype=np.float32)[states]
        # One line with a wrong text must not outweigh many steps of right ones.
        slopes, step = run.slopes(errors / max(1, float(np.linalg.norm(errors)))), next(self._steps)
        rate *= math.sqrt(1 - 0.99**step) / (1 - 0.9**step)
        for weight, size, mean, square, slope in zip(
            self._weights, self._sizes, self._means, self._squares, slopes, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            weight -= rate * size * mean / (np.sqrt(square) + 1e-5)


def _softmax(logits: Floats) -> Floats:
    # Odds any smaller would be subnormal numbers further on, which are very slow.
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -25))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
