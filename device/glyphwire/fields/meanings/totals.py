"""Finds a receipt's amount due, and tests it against the receipt's own sums."""

import re
from itertools import takewhile

from glyphwire.fields.candidate import Candidate, Refusal, refusal_over
from glyphwire.fields.meanings.meaning import Meaning
from glyphwire.fields.meanings.price_words import part_of_more
from glyphwire.fields.meanings.receipt_rows import Entry, Kind, entries_of
from glyphwire.fields.meanings.receipt_sums import (
    MOST_STEPS,
    SMALLEST_COIN,
    adds_up,
    is_less_than_an_item,
    is_paid,
    kept,
)
from glyphwire.fields.view import View
from glyphwire.reading import Reason

_PLAINLY_NAMED = 0.6


def _no_amount(before: str, text: str, after: str) -> str | None:
    """Dashes may lead up to an amount. Brackets are left to the sums: a ring drawn round the total reads as them."""
    return "%" if re.match(" ?%", after) else part_of_more(re.sub(r"(--+|\() ?\Z", "", before), text, after.lstrip(")"))


def _is_bracketed(entry: Entry) -> bool:
    return bool(entry.amount and (entry.amount.in_row[0].rstrip(" ")[-1:] == "(" or entry.amount.in_row[2][:1] == ")"))


def _choose(view: View, valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    entries = entries_of(view, valid)
    if (due := _amount_due(entries)) is None:
        return []
    assert due.amount
    above, below = entries[: entries.index(due)], entries[entries.index(due) + 1 :]
    paid, summed = is_paid(due.cents, below if kept(below) else entries), adds_up(due, above)
    is_borne_out = bool(paid or summed)
    if not paid:
        _demand_nothing_unread(view, below[:MOST_STEPS])
    # A dash may be an ornament, and "Total" part of the name of some goods.
    is_among_goods = due.known < _PLAINLY_NAMED and bool(below) and below[0].kind is Kind.UNNAMED
    if not is_borne_out and (due.cents < 0 or is_among_goods):
        return []
    if _is_bracketed(due) and (not is_borne_out or sum(map(_is_bracketed, entries)) > 1):
        return []
    # What follows the payment is a tally of points or savings, unless it is what was paid.
    is_after_payment = any(each.amount and each.kind is Kind.TENDER and each.cents > due.cents for each in above)
    is_belied = not is_borne_out and (False in (paid, summed) or is_less_than_an_item(due, above))
    if is_belied or (is_after_payment and not paid):
        sums = [each.amount for each in entries if each.amount and each.kind not in (Kind.UNNAMED, Kind.OTHER)]
        raise refusal_over(Reason.SUMS_DISAGREE, sums)
    is_repeated = any(each.amount and each.kind is Kind.TOTAL and each.cents == due.cents for each in above + below)
    due.amount.is_confirmed = is_borne_out or is_repeated
    if not is_borne_out and (others := _other_totals(due, above)):
        raise refusal_over(Reason.SEVERAL_VALUES, [*others, due.amount])
    return [due.amount]


def _amount_due(entries: list[Entry]) -> Entry | None:
    """The last total before payment, once rounded. With none, an amount with other words that the sums lead to."""
    due = None
    for each in entries:
        if due and each.kind in (Kind.TENDER, Kind.CHANGE):
            break
        if each.amount and each.kind is Kind.TOTAL and each.cents:
            due = each
    if due is None:
        return _by_sums_alone(entries)
    below = [each for each in entries[entries.index(due) + 1 :] if each.amount]
    if below and below[0].kind is Kind.ROUNDING and below[0].cents:
        step = abs(below[0].cents)
        rounded = [each for each in below[:3] if each.cents and 0 < abs(each.cents - due.cents) <= step]
        rounded = [each for each in rounded if abs(each.cents - due.cents) == step or each is below[0]]
        if rounded or due.cents % SMALLEST_COIN:
            return rounded[0] if rounded else None
    # Charges that follow may be within the total. If a later amount has them added, they were not.
    charges = list(takewhile(lambda each: each.kind in (Kind.TAX, Kind.ROUNDING), below))
    added, after = sum(each.cents for each in charges), below[len(charges) :][:1]
    if added and after and after[0].cents == due.cents + added:
        return after[0] if after[0].kind is Kind.UNNAMED else None
    return due


def _by_sums_alone(entries: list[Entry]) -> Entry | None:
    for number, each in enumerate(entries):
        is_taxed = any(other.kind is Kind.TAX and other.amount and other.cents for other in entries[:number])
        if each.amount and each.kind is Kind.UNNAMED and is_taxed and adds_up(each, entries[:number], every_tax=True):
            return each
    if any(each.kind is Kind.CHANGE and each.amount for each in entries):
        for number, each in reversed(list(enumerate(entries))):
            if each.amount and each.kind in (Kind.UNNAMED, Kind.SUBTOTAL) and each.cents in kept(entries[number:]):
                return each
    return None


def _other_totals(due: Entry, above: list[Entry]) -> list[Candidate]:
    """Those that are no step on the way to this one."""
    return [each.amount for each in above if each.amount and each.kind is Kind.TOTAL and each.cents > due.cents]


def _demand_nothing_unread(view: View, below: list[Entry]) -> None:
    """A later total whose amount was not read would be the one that is due."""
    for each in below:
        if each.kind in (Kind.TENDER, Kind.CHANGE):
            return
        if each.kind is Kind.TOTAL and not each.amount:
            start, end = view.row_span(each.row)
            cause = f"no amount was read after {view.text[start:end]}"
            raise Refusal(Reason.MISSING_FIELD, cause, view.place_of(start, end))


TOTAL = Meaning(_no_amount, _choose, may_touch_words=True, reads_words=True, formats=("price",))
