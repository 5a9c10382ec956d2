"""The sums that a receipt holds, each of which may bear a total out or tell against it."""

from glyphwire.fields.meanings.receipt_rows import Entry, Kind

MOST_STEPS = 6  # between a subtotal and the total
SMALLEST_COIN = 5  # cents by which cash may be rounded
_SURE = 0.9


def is_paid(total: int, below: list[Entry]) -> bool | None:
    """Whether what was handed over, less the change, is the total. None if the receipt does not say."""
    tenders = [each for each in below if each.amount and each.kind is Kind.TENDER and each.cents]
    change = next((each for each in below if each.amount and each.kind is Kind.CHANGE), None)
    misses = [abs(each - total) for each in kept(below)]
    if 0 in misses or any(abs(each.cents) == total for each in tenders):
        return True
    return False if misses and change and min(misses) >= SMALLEST_COIN and _are_sure([*tenders, change]) else None


def kept(below: list[Entry]) -> list[int]:
    """What was handed over less the change, for each payment alone and for all together."""
    given = [abs(each.cents) for each in below if each.amount and each.kind is Kind.TENDER and each.cents]
    back = next((abs(each.cents) for each in below if each.amount and each.kind is Kind.CHANGE), 0)
    return [paid - back for paid in (*given, sum(given)) if paid > back]


def adds_up(due: Entry, above: list[Entry], every_tax: bool = False) -> bool | None:
    """Whether a subtotal or an earlier total leads to this one. None if there is none, or a step was not read."""
    starts = [n for n, each in enumerate(above) if each.amount and each.kind in (Kind.SUBTOTAL, Kind.TOTAL)]
    starts = [n for n in starts if len(above) - n <= MOST_STEPS + 1]
    for start in starts:
        sums = {above[start].cents}
        for step in above[start + 1 :]:
            if step.amount and step.kind not in (Kind.SUBTOTAL, Kind.TOTAL):
                # A tax may be in the subtotal already, and receipts differ on the sign of a saving or a rounding.
                is_charge = step.kind is Kind.TAX and step.cents > 0
                signs = ((1,) if every_tax else (0, 1)) if is_charge else (-1, 0, 1)
                sums = {each + sign * abs(step.cents) for each in sums for sign in signs}
        if due.cents in sums:
            return True
    if not starts:
        # The first goods may be out of view, so their sum can confirm a total and cannot refuse it.
        goods = [each.cents for each in above if each.amount and each.kind is Kind.UNNAMED]
        return (not every_tax and len(goods) > 1 and sum(goods) == due.cents) or None
    steps = above[starts[-1] :]
    is_all_read = len(steps) == due.row - steps[0].row and _are_sure(steps)
    is_too_small = 0 < due.cents < steps[0].cents / 2 and not any(each.kind is Kind.SAVING for each in steps)
    is_near = any(abs(each - due.cents) < SMALLEST_COIN for each in sums)
    return False if is_too_small or (is_all_read and not is_near) else None


def is_less_than_an_item(due: Entry, above: list[Entry]) -> bool:
    read = [each for each in above if each.amount]
    is_reduced = any(each.kind is Kind.SAVING or each.cents < 0 for each in read)
    return not is_reduced and any(each.kind is Kind.UNNAMED and each.cents > abs(due.cents) for each in read)


def _are_sure(entries: list[Entry]) -> bool:
    return all(each.amount and each.amount.confidence > _SURE for each in entries)
