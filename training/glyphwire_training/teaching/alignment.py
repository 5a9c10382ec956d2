"""Finds which pieces of each line are which character of its text."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from glyphwire.bundles.bundle import load_bundle
from glyphwire.bundles.library import shipped_path
from glyphwire.geometry import Floats, Ints
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.glyph_model import run_cost
from glyphwire.recognize.glyphs import Pieces, cut_line
from glyphwire.recognize.models import LineModel
from glyphwire_training.classifiers.classifier import Examples
from glyphwire_training.classifiers.templates import unit_rows
from glyphwire_training.samples import Sample

_ROUNDS = 3
# Log odds for each unit of likeness to a character's mean.
_SHARPNESS = 12
_LEAST_LIKENESS = 0.45


@dataclass(frozen=True)
class Aligned:
    examples: Examples  # each character, and the wrong cuts as UNKNOWN
    lines: Ints  # the line of each example
    gaps: list[tuple[str, str, float, bool]]  # two characters, the gap between them, and whether it is a space
    used: list[bool]  # for each line, whether it could be aligned


def align(lines: list[Sample]) -> Aligned:
    """Starts from what the general model makes of each line, then lets each character's mean shape correct it."""
    cuts = [cut_line(line.crop) for line in lines]
    runs, texts = [pieces.runs() for pieces in cuts], [line.text.replace(" ", "") for line in lines]
    starts = list(accumulate(map(len, runs), initial=0))
    glyphs = [pieces.glyph(*run) for pieces, each in zip(cuts, runs, strict=True) for run in each]
    everything, alphabet = Examples(glyphs, [UNKNOWN] * len(glyphs)), sorted(set("".join(texts)))
    if not glyphs:
        return Aligned(everything, np.zeros(0, int), [], [False] * len(lines))
    matrix, place = everything.features(["matrix", "place"])
    shapes = np.hstack([matrix, 5 * place]).astype(np.float32)
    shapes = unit_rows(shapes - shapes.mean(axis=0))
    reader = LineModel(load_bundle(shipped_path("text")))
    hints = [_hints(reader, line, pieces, each, alphabet) for line, pieces, each in zip(lines, cuts, runs, strict=True)]
    likeness, labels = np.vstack(hints), np.full(len(glyphs), -1)
    for round_number in range(_ROUNDS):
        if round_number:
            likeness = shapes @ unit_rows(np.eye(len(alphabet) + 1, dtype=np.float32)[labels, :-1].T @ shapes).T
        labels[:] = -1
        chosen = []
        for pieces, each, text, start in zip(cuts, runs, texts, starts, strict=False):
            classes = np.array([alphabet.index(character) for character in text], int)
            picked = _forced_cut(pieces, each, _SHARPNESS * likeness[start : start + len(each), classes])
            rows = start + np.array(picked, int)
            is_good = bool(picked) and (not round_number or (likeness[rows, classes] > _LEAST_LIKENESS).mean() > 0.85)
            labels[rows] = classes if is_good else -1
            chosen.append(picked if is_good else [])

    line_of = np.repeat(np.arange(len(lines)), np.diff(starts))
    is_character = labels >= 0
    own = np.where(is_character, likeness[np.arange(len(labels)), labels], 0)
    # Half of an m is a fair n. Teaching that it is no character would cast doubt on every real n.
    is_part = np.array(
        [
            any(each[n][0] <= start and end <= each[n][1] for n in picked)
            for each, picked in zip(runs, chosen, strict=True)
            for start, end in each
        ]
    )
    is_fair = likeness.max(axis=1) >= np.percentile(own[is_character], 12) if is_character.any() else True
    is_wrong_cut = ~is_character & ~(is_part & is_fair)
    used = [bool(each) for each in chosen]
    everything.labels[is_character] = np.array(alphabet)[labels[is_character]]
    kept = ((own > _LEAST_LIKENESS) | is_wrong_cut) & np.array(used)[line_of]
    gaps = [
        gap
        for line, pieces, each, picked in zip(lines, cuts, runs, chosen, strict=True)
        for gap in _gaps(line.text, pieces, [each[number] for number in picked])
    ]
    return Aligned(everything.where(kept), line_of[kept], gaps, used)


def _hints(reader: LineModel, line: Sample, pieces: Pieces, runs: list[tuple[int, int]], alphabet: list[str]) -> Floats:
    """(runs, characters): how well each run sits on a place where the general model sees that character."""
    seen = reader.probabilities(line.crop)[
        :, [reader.alphabet.find(each) % len(reader.alphabet) + 1 for each in alphabet]
    ]
    extents = np.array([pieces.extent(*run) for run in runs]).reshape(-1, 2)
    apart = (np.arange(len(seen)) + 0.5) * pieces.ink.shape[1] / len(seen) - extents.mean(axis=1, keepdims=True)
    return np.asarray(0.5 * np.minimum(1, np.exp(-((2.5 * apart / pieces.unit) ** 2)) @ seen))


def _forced_cut(pieces: Pieces, runs: list[tuple[int, int]], scores: Floats) -> list[int]:
    """The best run for each character in turn, given (runs, characters) scores; empty if no cut has that many."""
    length = scores.shape[1]
    best = np.full((len(pieces.boxes) + 1, length + 1), -np.inf)
    came_by, best[0, 0] = np.zeros(best.shape, int), 0
    for number, (start, end) in enumerate(runs):
        totals = best[start, :-1] + scores[number] - run_cost(pieces, start, end)
        better = totals > best[end, 1:]
        best[end, 1:][better], came_by[end, 1:][better] = totals[better], number
    chosen, end = [], len(pieces.boxes)
    for count in range(length if np.isfinite(best[-1, -1]) else 0, 0, -1):
        chosen.append(int(came_by[end, count]))
        end = runs[chosen[-1]][0]
    return chosen[::-1]


def _gaps(text: str, pieces: Pieces, runs: list[tuple[int, int]]) -> list[tuple[str, str, float, bool]]:
    places = [place for place, each in enumerate(text) if each != " "]
    return [
        (text[a], text[b], (pieces.extent(*second)[0] - pieces.extent(*first)[1]) / pieces.unit, b > a + 1)
        for (a, first), (b, second) in pairwise(zip(places, runs, strict=False))
    ]


def spacing(gaps: list[tuple[str, str, float, bool]], alphabet: str) -> tuple[list[float], float]:
    """Each character's bearing, by least squares over the gaps within words, and the further gap that is a space."""
    pairs = np.zeros((len(gaps), len(alphabet)))
    for row, (first, second, _, _) in zip(pairs, gaps, strict=True):
        for each in (first, second):
            row[alphabet.find(each)] += 1
    widths, is_space = np.array([gap[2] for gap in gaps]), np.array([gap[3] for gap in gaps], bool)
    usual, within = float(np.median(widths[~is_space])) / 2 if not is_space.all() else 0.06, pairs[~is_space]
    bearings = usual + np.linalg.solve(
        within.T @ within + 2 * np.eye(len(alphabet)), within.T @ (widths[~is_space] - 2 * usual)
    )
    spaces = (widths - pairs @ bearings)[is_space]
    return bearings.round(3).tolist(), round(float(np.percentile(spaces, 40)) / 2, 3) if len(spaces) else 0.35
