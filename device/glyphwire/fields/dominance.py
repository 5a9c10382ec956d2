"""On a label or a display, the value is the tallest amount. A smaller one never stands in for it."""

from glyphwire.reading import Line, Rows
from glyphwire.recognize.alphabet import UNKNOWN

LIKE_SIZE = 1.4  # one amount must be this many times as tall as another to outrank it
_TALLER = 1.2
_DESCENDING, _WITH_DESCENDERS = frozenset("gjpqyQ(),;$@|"), 1.2
_MOST_DIGITS, _LONGEST_AMOUNT = 7, 6  # and its length in heights


def print_height(line: Line) -> float:
    """About in proportion to the height of its digits."""
    return line.quad.height / (_WITH_DESCENDERS if _DESCENDING.intersection(line.text) else 1)


def has_taller_amount(rows: Rows, height: float, matched: set[int]) -> bool:
    """Whether a taller line holds an amount or may do. `matched` has the id of each line in which the pattern fits."""
    taller = (line for row in rows for line in row if print_height(line) > _TALLER * height)
    return any(id(line) in matched or _may_be_an_amount(line) for line in taller)


def _may_be_an_amount(line: Line) -> bool:
    shown = [each for each in line.characters if each.text.isalnum() or each.text == UNKNOWN]
    figures = sum(each.text.isdigit() or each.text == UNKNOWN or each.confidence < 0.6 for each in shown)
    return line.quad.length < _LONGEST_AMOUNT and len(shown) <= 2 * figures <= 2 * _MOST_DIGITS
