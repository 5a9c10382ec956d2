"""Finds the prices, or the unit prices, among the amounts in view."""

import math
import re

from glyphwire.fields.candidate import Candidate, demand_one_value
from glyphwire.fields.dominance import of_like_size
from glyphwire.fields.meanings.meaning import Meaning
from glyphwire.fields.meanings.price_words import RATE, named_by_line, named_in_row, part_of_more
from glyphwire.fields.view import View
from glyphwire.geometry import Quad

# How far the words that qualify an amount may be from it: in reading order, and in heights of the taller print.
_LINES_AROUND, _REACH = 15, 1.0
_LOOKS_LIKE_A_PRICE = re.compile(r".*l|\dP")  # 1.5l is a bottle and 2P a pack, though l may stand for 1 and P for p


def _qualified(view: View, found: list[Candidate]) -> dict[int, tuple[str, str]]:
    """By the id of each line that a line near it qualifies: the kind, and that print."""
    matched = {id(each.line) for each in found}
    lines = [line for line, _ in view.line_slots]
    qualified = {}
    for number, line in enumerate(lines):
        if id(line) not in matched and (kind := named_by_line(line.text)):
            around = lines[max(0, number - _LINES_AROUND) : number + _LINES_AROUND]
            numbers = [each for each in around if id(each) in matched or _is_unread_amount(each.text)]
            nearest = min(numbers, key=lambda each: _distance(each.quad, line.quad), default=None)
            if nearest and _distance(nearest.quad, line.quad) < _REACH * max(nearest.quad.height, line.quad.height):
                qualified[id(nearest)] = kind, line.text
    return qualified


def _is_unread_amount(text: str) -> bool:
    return 3 <= sum(map(str.isdigit, text)) <= 6 and sum(map(str.isalpha, text)) <= 1 and not text[-1].isalpha()


def _distance(first: Quad, second: Quad) -> float:
    along, down = first.locate(second.x, second.y)
    apart = abs(along) - (first.width + second.width) / 2, abs(down) - (first.height + second.height) / 2
    return math.hypot(max(0, apart[0]), max(0, apart[1])) + math.hypot(along, down) / 100


def _no_price(before: str, text: str, after: str) -> str | None:
    kind = named_in_row(before, text, after)
    return kind[1] if kind else part_of_more(before, text, after)


def _prices(view: View, valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    qualified = _qualified(view, found)
    for each in valid:
        if id(each.line) in qualified:
            each.ruled_out_by = qualified[id(each.line)][1]
        elif _LOOKS_LIKE_A_PRICE.fullmatch(view.text[each.start : each.end]):
            each.ruled_out_by = view.text[each.start : each.end]
    prices = [each for each in valid if not each.ruled_out_by]
    # An amount that may be part of a longer one cannot be sent, and is a second amount all the same.
    unclear = [each for each in found if each.parsed and each.ruled_out_by and part_of_more(*each.in_row)]
    if prices and (
        unclear := [each for each in unclear if not (named_in_row(*each.in_row) or id(each.line) in qualified)]
    ):
        demand_one_value(of_like_size(prices + unclear))
    return prices


def _unit_prices(view: View, valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    qualified = _qualified(view, found)
    kinds = [named_in_row(*each.in_row) or qualified.get(id(each.line)) for each in valid]
    return [each for each, kind in zip(valid, kinds, strict=True) if kind and kind[0] == RATE]


PRICE = Meaning(_no_price, _prices)
UNIT_PRICE = Meaning(part_of_more, _unit_prices)
