"""The ways a reading is compared with its label."""

import re
from collections import Counter
from collections.abc import Callable

_WORD = re.compile(r"[A-Z0-9]+(?:[.,/:-][A-Z0-9]+)*")


def without_spaces(text: str) -> str:
    return "".join(text.split())


def _without_case(text: str) -> str:
    return without_spaces(text).upper()


# Measures of the text of one line: each maps text to the form in which it must equal the label.
LINE_FORMS: dict[str, Callable[[str], str]] = {
    "line": without_spaces,
    "caseless": _without_case,
    "letters": lambda text: re.sub("[^A-Z0-9]", "", text.upper()),
    "digits": lambda text: re.sub("[^0-9]", "", text),
}


def words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.upper()))


def word_f1(pairs: list[tuple[str, str]]) -> float:
    """Per cent, over (read, label) pairs. Words match only within their own image."""
    counted = [(words(read), words(label)) for read, label in pairs]
    total = sum(read.total() + label.total() for read, label in counted)
    return 200 * sum((read & label).total() for read, label in counted) / total if total else 100.0


def phrases_found(read: str, label: str) -> list[bool]:
    """For each row of the label, whether its letters and digits occur in what was read."""
    letters = LINE_FORMS["letters"]
    text = letters(read)
    return [phrase in text for phrase in map(letters, label.splitlines()) if phrase]
