"""A model that classifies cut glyphs and gives scores by position, as a line model does."""

from collections.abc import Sequence

import numpy as np

from glyphwire.bundles.bundle import Bundle, GlyphInfo
from glyphwire.errors import InputError
from glyphwire.geometry import Floats, Grey, Int8, Ints
from glyphwire.recognize.alphabet import BLANK, UNKNOWN
from glyphwire.recognize.features import SIZE, extract, to_int8
from glyphwire.recognize.glyphs import Glyph, Pieces, cut_line, whole_glyph
from glyphwire.recognize.models import Model

# In log odds: the cost of one more glyph, of parting ink that touches, and of joining ink that does not.
_GLYPH, _PARTING, _JOINING = 0.4, 0.6, 1.0
_MOST_AT_ONCE = 64
# What a part of a letter can pass for, and how far such a reading is believed.
_STROKES, _BELIEF = "1Il|/\\" + UNKNOWN, 0.6


class GlyphModel(Model):
    def __init__(self, bundle: Bundle) -> None:
        super().__init__(bundle)
        if self.info.glyph is None or not self.alphabet.startswith(" ") or not self.alphabet.endswith(UNKNOWN):
            raise InputError(f"bundle {bundle.manifest.name}: the manifest does not describe a glyph model")
        self.glyph = info = self.info.glyph
        self._offsets, self._gains = np.array(info.offsets), np.array(info.gains)
        with self.graph.proving():
            self._classes = np.array([self.alphabet.index(each) + 1 for each in info.outputs])
            self._limits = np.array([0, *info.limits], np.float32)
            self.classify([Glyph(np.full((9, 9), 255, np.uint8))])

    def scores(self, features: Ints) -> Floats:
        """(glyphs, classes): the score of each class's best output."""
        inputs = to_int8(features, self._offsets, self._gains, self.glyph.unit_length)
        outputs = np.vstack(
            [self._run(inputs[start : start + _MOST_AT_ONCE]) for start in range(0, len(inputs), _MOST_AT_ONCE)]
        )
        levels = best_by_class(outputs, self._classes, len(self.alphabet) + 1)
        return np.asarray((levels - self.graph.output_zero) * self.graph.output_scale)

    def classify(self, glyphs: Sequence[Glyph]) -> Floats:
        """(glyphs, classes) probabilities."""
        return to_probabilities(self.scores(extract(glyphs, self.glyph.features)), self._limits, self.glyph.sharpness)

    def probabilities_of_one(self, crop: Grey) -> Floats:
        glyph = whole_glyph(crop)
        return self.classify([glyph]) if glyph else self._blank(1)

    def probabilities(self, crop: Grey) -> Floats:
        if self.info.finder == "boxes":
            return self.probabilities_of_one(crop)
        pieces = cut_line(crop)
        if not (runs := pieces.runs()):
            return self._blank(1)
        classified = self.classify([pieces.glyph(*run) for run in runs])
        chosen = best_cut(pieces, runs, np.log(classified[:, :-1].max(axis=1) + 1e-4).tolist())
        runs, classified = [runs[each] for each in chosen], classified[chosen]
        self._doubt_parted_strokes(pieces, runs, classified)
        return self._as_steps(pieces, runs, classified)

    def _doubt_parted_strokes(self, pieces: Pieces, runs: list[tuple[int, int]], classified: Floats) -> None:
        """Two strokes that touch may be one letter that the model does not know, as the halves of a W are."""
        is_stroke = [self.alphabet[each - 1] in _STROKES for each in classified.argmax(axis=1)]
        firsts = [
            n for n, (_, end) in enumerate(runs[:-1]) if pieces.touches_next[end - 1] and all(is_stroke[n : n + 2])
        ]
        for number in {*firsts, *(each + 1 for each in firsts)}:
            classified[number] *= _BELIEF
            classified[number, -1] += 1 - _BELIEF

    def _as_steps(self, pieces: Pieces, runs: list[tuple[int, int]], classified: Floats) -> Floats:
        """Each glyph on the step under its middle, with a blank or a space between."""
        lefts, rights = np.array([pieces.extent(*run) for run in runs]).T
        order = 2 * np.arange(len(runs))
        at = np.maximum.accumulate((lefts + rights) // 6 - order) + order
        steps = self._blank(max(pieces.ink.shape[1] // 3, at[-1] + 1))
        steps[at] = classified
        bearings = np.array([0, *self.glyph.bearings])[classified.argmax(axis=1)]
        gaps = (lefts[1:] - rights[:-1]) / pieces.unit - bearings[1:] - bearings[:-1]
        spaces = at[:-1][gaps > self.glyph.space] + 1
        steps[spaces, BLANK], steps[spaces, 1] = 0, 1
        return steps

    def _blank(self, steps: int) -> Floats:
        blank = np.zeros((steps, len(self.alphabet) + 1), np.float32)
        blank[:, BLANK] = 1
        return blank

    def _run(self, inputs: Int8) -> Int8:
        """Glyphs go side by side along the graph's width, which is the one size that it leaves open."""
        return (
            self.graph.run(_side_by_side(inputs, self.glyph))[0]
            .transpose(1, 0, 2)
            .reshape(len(inputs), len(self.glyph.outputs))
        )


def _side_by_side(inputs: np.ndarray, info: GlyphInfo) -> np.ndarray:
    if info.features == ["pixels"]:
        return inputs.reshape(-1, SIZE, SIZE).transpose(1, 0, 2).reshape(1, SIZE, -1, 1)
    return inputs[None, None]


def best_by_class(outputs: Floats, classes: Ints, count: int) -> Floats:
    """`classes` gives each output's class, in rising order. A class with no output can never win."""
    starts = np.flatnonzero(np.diff(classes, prepend=0))
    scores = np.full((len(outputs), count), -np.inf, np.float32)
    scores[:, classes[starts]] = np.maximum.reduceat(outputs, starts, axis=1)
    return scores


def to_probabilities(scores: Floats, limits: Floats, sharpness: float) -> Floats:
    """The last class is the unknown. It scores at least the limit that the best of the others must pass."""
    scores = scores.copy()
    scores[:, -1] = np.maximum(scores[:, -1], limits[scores[:, :-1].argmax(axis=1)])
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)) * np.float32(sharpness))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def run_cost(pieces: Pieces, start: int, end: int) -> float:
    return (
        _GLYPH + _PARTING * pieces.touches_next[end - 1] + _JOINING * pieces.touches_next[start : end - 1].count(False)
    )


def best_cut(pieces: Pieces, runs: list[tuple[int, int]], log_odds: list[float]) -> list[int]:
    """The numbers of the runs that cover every piece once and look most like characters."""
    best: dict[int, tuple[float, int]] = {0: (0, -1)}
    for number, (start, end) in enumerate(runs):
        total = best[start][0] + log_odds[number] - run_cost(pieces, start, end)
        if end not in best or total > best[end][0]:
            best[end] = total, number
    chosen, end = [], len(pieces.boxes)
    while end:
        chosen.append(best[end][1])
        end = runs[chosen[-1]][0]
    return chosen[::-1]
