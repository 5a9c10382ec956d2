"""Scores what any engine read against a folder's labels."""

from dataclasses import dataclass
from typing import Literal

from glyphwire.scoring.measures import LINE_FORMS, word_f1, words

Measure = Literal["line", "caseless", "letters", "digits", "words", "field", "number"]


@dataclass(frozen=True)
class Rule:
    profile: str
    is_line: bool
    measure: Measure

    @property
    def scores_value(self) -> bool:
        return self.measure in ("field", "number")


# The public test sets that docs/performance.md reports, by folder name.
KNOWN_SETS = {
    "receipt-lines": Rule("text", True, "caseless"),
    "book-lines": Rule("text", True, "line"),
    "scene-words": Rule("text", True, "letters"),
    "prices": Rule("price", True, "field"),
    "receipts": Rule("text", False, "words"),
    "counter-frames": Rule("text", False, "words"),
    "book-pages": Rule("text", False, "words"),
    "product-codes": Rule("gtin", False, "field"),
    "mrz-lines": Rule("mrz", True, "line"),
    "mrz-pages": Rule("mrz", False, "field"),
    "hand-amounts": Rule("hand-digits", True, "digits"),
    "displays": Rule("display", False, "number"),
}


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
    if rule.measure == "number":
        try:
            return abs(float(answer) - float(truth)) <= 1
        except ValueError:
            return False
    if rule.measure == "field":
        return answer.zfill(14) == truth.zfill(14) if rule.profile == "gtin" else answer == truth
    return LINE_FORMS[rule.measure](answer) == LINE_FORMS[rule.measure](truth)


def score(rule: Rule, answers: list[str | None], truths: list[str]) -> Score:
    """An empty label says that the image holds no value, so no read is right for it."""
    pairs = list(zip(answers, truths, strict=True))
    right = sum(is_right(rule, answer, truth) or (answer is None and not truth) for answer, truth in pairs)
    no_read = sum(answer is None and bool(truth) for answer, truth in pairs)
    percent = (
        word_f1([(answer or "", truth) for answer, truth in pairs])
        if rule.measure == "words"
        else 100 * right / len(pairs)
    )
    return Score(round(percent, 2), right, len(pairs) - right - no_read, no_read)
