"""Scores what any engine read against a folder's labels."""

from dataclasses import dataclass
from typing import Literal, get_args

from glyphwire_training.scoring.measures import LINE_FORMS, phrases_found, word_f1, words

TextMeasure = Literal["line", "caseless", "letters", "digits", "words", "phrases"]
ValueMeasure = Literal["field", "field-letters", "amount", "number"]
Measure = Literal[TextMeasure, ValueMeasure]


@dataclass(frozen=True)
class Rule:
    profile: str
    is_line: bool
    measure: Measure

    @property
    def scores_value(self) -> bool:
        return self.measure in get_args(ValueMeasure)


@dataclass(frozen=True)
class Score:
    percent: float
    right: int
    wrong: int
    no_read: int


def is_right(rule: Rule, answer: str | None, truth: str) -> bool:
    if answer is None:
        return False
    if rule.measure == "words":
        return words(answer) == words(truth)
    if rule.measure == "phrases":
        return all(phrases_found(answer, truth))
    if rule.measure in ("number", "amount"):
        try:
            return abs(float(answer) - float(truth)) <= (1 if rule.measure == "number" else 0)
        except ValueError:
            return False
    if rule.measure == "field":
        return answer.zfill(14) == truth.zfill(14) if rule.profile == "gtin" else answer == truth
    form = LINE_FORMS[rule.measure.removeprefix("field-")]
    return form(answer) == form(truth)


def score(rule: Rule, answers: list[str | None], truths: list[str]) -> Score:
    """An empty label says that the image holds no value, so no read is right for it."""
    pairs = list(zip(answers, truths, strict=True))
    right = sum(is_right(rule, answer, truth) or (answer is None and not truth) for answer, truth in pairs)
    no_read = sum(answer is None and bool(truth) for answer, truth in pairs)
    if rule.measure == "words":
        percent = word_f1([(answer or "", truth) for answer, truth in pairs])
    elif rule.measure == "phrases":
        found = [each for answer, truth in pairs for each in phrases_found(answer or "", truth)]
        percent = 100 * sum(found) / max(1, len(found))
    else:
        percent = 100 * right / len(pairs)
    return Score(round(percent, 2), right, len(pairs) - right - no_read, no_read)
