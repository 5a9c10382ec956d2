"""Each `pick`: which of several values that fit is the one."""

from collections.abc import Callable
from functools import partial

from glyphwire.fields.amounts import number_in
from glyphwire.fields.candidate import Candidate
from glyphwire.fields.dates import is_later
from glyphwire.fields.dominance import tallest

# Given the valid candidates in reading order, and all that were found. Whatever it cannot tell apart, it keeps.
Picker = Callable[[list[Candidate], list[Candidate]], list[Candidate]]


def _unbeaten(
    beats: Callable[[str, str], bool | None], valid: list[Candidate], found: list[Candidate]
) -> list[Candidate]:
    """A doubtful value beats a sure one too: it is then refused, and the other does not stand in for it."""
    values = list(dict.fromkeys(each.plain for each in valid))
    best = values[0]
    for value in values:
        best = value if beats(value, best) else best
    return [each for each in valid if not beats(best, each.plain)]


def _is_larger(text: str, other: str) -> bool | None:
    number, other_number = number_in(text), number_in(other)
    return None if number is None or other_number is None else number > other_number


PICKS: dict[str, Picker] = {
    "tallest": tallest,
    "first": lambda valid, found: valid[:1],
    "last": lambda valid, found: valid[-1:],
    "earliest": partial(_unbeaten, lambda text, other: is_later(other, text)),
    "latest": partial(_unbeaten, is_later),
    "largest": partial(_unbeaten, _is_larger),
}
