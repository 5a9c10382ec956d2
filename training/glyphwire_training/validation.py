"""Measures a model on lines that training never saw, and sets its thresholds from them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from glyphwire.bundles.bundle import Thresholds
from glyphwire.fields.decide import decide_field
from glyphwire.fields.profile import Profile
from glyphwire.fields.scanned_text import decide_scanned
from glyphwire.geometry import Floats, Grey
from glyphwire.reader import rows_of_crop
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.ctc import decode
from glyphwire.recognize.models import Model
from glyphwire_training.samples import Sample
from glyphwire_training.scoring.measures import LINE_FORMS

# The share of accepted lines that may be wrong. Validation lines are damaged far more than a counter's are.
_TEXT_RISK, _CAMERA_RISK, _STILL_RISK = 0.02, 0.006, 0.004
_CANDIDATES = np.arange(0.5, 0.991, 0.01).round(2).tolist()
_LEAST_FOR_A_FIELD = 0.8
_QUICK_RISKS = (0.95, 0.005), (0.98, 0.003), (0.98, 0.003)


@dataclass(frozen=True)
class ReadSample:
    sample: Sample
    text: str
    confidence: float

    @property
    def is_right(self) -> bool:
        form = LINE_FORMS["caseless" if self.sample.caseless else "line"]
        # How many unknown characters there are in a row does not matter.
        read, label = (re.sub(f"{UNKNOWN}+", UNKNOWN, form(each)) for each in (self.text, self.sample.text))
        return read == label


def read_all(samples: list[Sample], probabilities: Callable[[Grey], Floats], alphabet: str) -> list[ReadSample]:
    decoded = ((sample, decode(probabilities(sample.crop), alphabet)) for sample in samples)
    return [
        ReadSample(sample, "".join(each.text for each in line), min((each.confidence for each in line), default=1))
        for sample, line in decoded
    ]


def accuracy(outcomes: list[ReadSample]) -> float:
    return round(100 * sum(each.is_right for each in outcomes) / len(outcomes), 2)


def read_fields(samples: list[Sample], model: Model, profile: Profile) -> list[ReadSample]:
    """The lines in which a profile finds a value, with that value against the one in their label."""
    assert profile.field
    outcomes = []
    for sample in samples:
        reading = decide_field(rows_of_crop(sample.crop, model, profile.field), profile.field, 0, None)
        # A line that the reader turns over is labelled as it stands, and so as unknown.
        if reading.guess and not any(line.quad.angle for line in reading.lines):
            truth = Sample(sample.crop, decide_scanned(sample.text, None, profile).value or "")
            outcomes.append(ReadSample(truth, reading.guess, reading.confidence))
    return outcomes


def calibrate(outcomes: list[ReadSample], fields: list[ReadSample], risk: float = 1) -> Thresholds:
    """With no `fields`, the lines that hold a digit stand for them."""
    sendable = [each for each in outcomes if each.text.strip() and UNKNOWN not in each.text]
    fields = fields or [each for each in sendable if any(map(str.isdigit, each.text))]
    camera = max(_LEAST_FOR_A_FIELD, _lowest_threshold(fields, risk * _CAMERA_RISK))
    # A still is held to at most half the doubt of a frame that a second one confirms.
    still = max(round((1 + camera) / 2, 3), _lowest_threshold(fields, risk * _STILL_RISK))
    return Thresholds(_lowest_threshold(sendable, _TEXT_RISK), camera, still)


def calibrate_quick(quick: list[ReadSample], careful: list[ReadSample]) -> Thresholds:
    """How sure the quick model must be for its reading to stand: so sure that the careful one would seldom mend it."""
    judged = [
        a if b.is_right else replace(a, sample=replace(a.sample, text=a.text))
        for a, b in zip(quick, careful, strict=True)
    ]
    return Thresholds(*(max(least, _lowest_threshold(judged, risk)) for least, risk in _QUICK_RISKS))


def _lowest_threshold(outcomes: list[ReadSample], risk: float) -> float:
    confidence, wrong = (
        np.array([each.confidence for each in outcomes]),
        np.array([not each.is_right for each in outcomes], bool),
    )
    fitting = (each for each in _CANDIDATES if wrong[confidence >= each].sum() < risk * (confidence >= each).sum())
    return next(fitting, _CANDIDATES[-1])
