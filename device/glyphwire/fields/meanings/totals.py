"""Finds a receipt's amount due, and tests it against the receipt's own sums."""

import re

from glyphwire.fields.candidate import Candidate, Refusal, refusal_over
from glyphwire.fields.meanings.meaning import Meaning
from glyphwire.fields.meanings.prices import part_of_more
from glyphwire.fields.meanings.receipt_rows import Entry, Kind, entries_of
from glyphwire.fields.view import View
from glyphwire.reading import Reason

_MOST_STEPS = 6  # between a subtotal and the total
_SMALLEST_COIN = 5  # cents by which cash may be rounded
_SURE = 0.9


def _no_amount(before: str, text: str, after: str) -> str | None:
    rate = re.match(r" ?%", after)
    return "%" if rate else part_of_more(before.rstrip("-") if before.endswith("--") else before, text, after)


def _choose(view: View, valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    entries = entries_of(view, valid)
    if (due := _amount_due(entries)) is None:
        return []
    assert due.amount
    above, below = entries[: entries.index(due)], entries[entries.index(due) + 1 :]
    is_paid, adds_up = _is_paid(due.cents, below), _adds_up(due, above)
    if not is_paid:
        _demand_nothing_unread(view, below)
    if False in (is_paid, adds_up) and True not in (is_paid, adds_up):
        sums = [each.amount for each in entries if each.amount and each.kind not in (Kind.UNNAMED, Kind.OTHER)]
        raise refusal_over(Reason.SUMS_DISAGREE, sums)
    is_repeated = any(each.amount and each.kind is Kind.TOTAL and each.cents == due.cents for each in above + below)
    due.amount.is_confirmed = bool(is_paid or adds_up or is_repeated)
    if not (is_paid or adds_up) and (others := _other_totals(due, above)):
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
        return _summed(entries)
    below = [each for each in entries[entries.index(due) + 1 :] if each.amount]
    if below and below[0].kind is Kind.ROUNDING and below[0].cents:
        step = abs(below[0].cents)
        rounded = [each for each in below[:3] if each.cents and 0 < abs(each.cents - due.cents) <= step]
        rounded = [each for each in rounded if abs(each.cents - due.cents) == step or each is below[0]]
        if rounded or due.cents % _SMALLEST_COIN:
            return rounded[0] if rounded else None
    return due


def _summed(entries: list[Entry]) -> Entry | None:
    for number, each in enumerate(entries):
        is_taxed = any(other.kind is Kind.TAX and other.amount and other.cents for other in entries[:number])
        if each.amount and each.kind is Kind.UNNAMED and is_taxed and _adds_up(each, entries[:number], every_tax=True):
            return each
    return None


def _is_paid(total: int, below: list[Entry]) -> bool | None:
    """Whether what was handed over, less the change, is the total. None if the receipt does not say."""
    tenders = [each for each in below if each.amount and each.kind is Kind.TENDER and each.cents]
    change = next((each for each in below if each.amount and each.kind is Kind.CHANGE), None)
    given, back = [abs(each.cents) for each in tenders], abs(change.cents) if change else 0
    misses = [abs(paid - back - total) for paid in (*given, sum(given))]
    if tenders and (0 in misses or total in given):
        return True
    return False if tenders and change and min(misses) >= _SMALLEST_COIN and _are_sure([*tenders, change]) else None


def _adds_up(due: Entry, above: list[Entry], every_tax: bool = False) -> bool | None:
    """Whether a subtotal or an earlier total leads to this one. None if there is none, or a step was not read."""
    starts = [n for n, each in enumerate(above) if each.amount and each.kind in (Kind.SUBTOTAL, Kind.TOTAL)]
    starts = [n for n in starts if len(above) - n <= _MOST_STEPS + 1]
    for start in starts:
        sums = {above[start].cents}
        for step in above[start + 1 :]:
            if step.amount and step.kind not in (Kind.SUBTOTAL, Kind.TOTAL):
                # A tax may be in the subtotal already, and receipts differ on the sign of a saving or a rounding.
                signs = ((1,) if every_tax else (0, 1)) if step.kind is Kind.TAX else (-1, 0, 1)
                sums = {each + sign * abs(step.cents) for each in sums for sign in signs}
        if due.cents in sums:
            return True
    if not starts:
        return None
    steps = above[starts[-1] :]
    is_all_read = len(steps) == due.row - steps[0].row and _are_sure(steps)
    is_too_small = due.cents < steps[0].cents / 2 and not any(each.kind is Kind.SAVING for each in steps)
    is_near = any(abs(each - due.cents) < _SMALLEST_COIN for each in sums)
    return False if is_too_small or (is_all_read and not is_near) else None


def _are_sure(entries: list[Entry]) -> bool:
    return all(each.amount and each.amount.confidence > _SURE for each in entries)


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


TOTAL = Meaning(_no_amount, _choose, may_touch_words=True, reads_words=True)
