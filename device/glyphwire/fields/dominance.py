"""On a label or a display, the value is the tallest amount. A smaller one never stands in for it."""

from glyphwire.fields.candidate import Candidate, Refusal
from glyphwire.reading import Line, Reason
from glyphwire.recognize.alphabet import UNKNOWN

_LIKE_SIZE = 1.4  # one amount must be this many times as tall as another to outrank it
_TALLER = 1.2
_DESCENDING, _WITH_DESCENDERS = frozenset("gjpqyQ(),;$@|"), 1.2
_MOST_DIGITS, _LONGEST_AMOUNT = 7, 6  # and its length in heights


def tallest(valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    """Those of like size with the tallest. Refuses if a taller line holds an amount, or may do."""
    height = max(_print_height(each.line) for each in valid)
    matched = {id(each.line) for each in found}
    for line, _ in valid[0].view.line_slots:
        if _print_height(line) > _TALLER * height and (id(line) in matched or _may_be_an_amount(line)):
            raise Refusal(Reason.TALLER_AMOUNT, line.text or None, [line.quad])
    return of_like_size(valid)


def of_like_size(candidates: list[Candidate]) -> list[Candidate]:
    height = max(_print_height(each.line) for each in candidates)
    return [each for each in candidates if _print_height(each.line) * _LIKE_SIZE > height]


def _print_height(line: Line) -> float:
    """About in proportion to the height of its digits."""
    return line.quad.height / (_WITH_DESCENDERS if _DESCENDING.intersection(line.text) else 1)


def _may_be_an_amount(line: Line) -> bool:
    shown = [each for each in line.characters if each.text.isalnum() or each.text == UNKNOWN]
    figures = sum(each.text.isdigit() or each.text == UNKNOWN or each.confidence < 0.6 for each in shown)
    return line.quad.length < _LONGEST_AMOUNT and len(shown) <= 2 * figures <= 2 * _MOST_DIGITS
