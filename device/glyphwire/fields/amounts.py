"""Printed amounts of money."""

import re
from decimal import Decimal

from glyphwire.recognize.alphabet import OTHER_CURRENCY

_WHOLE = r"(?P<whole>\d[\d.,' ]*)"
_FORMS = [
    re.compile(each)
    for each in (
        rf"{_WHOLE}[.,] ?(?P<cents>\d\d)(?!\d)",  # 1,234.56
        rf"{_WHOLE}(?P<currency>[$£€])(?P<cents>\d\d)",  # 12€50
        rf"{_WHOLE}[.,:] ?--?",  # 12,-
        r"(?<!\d)[.,](?P<cents>\d\d)(?!\d)",  # $.99
        r"(?<!\d)(?P<cents>\d\d?) ?(?P<currency>[p¢])",  # 85p
    )
]
_IN_ASCII = {"€": "EUR", "£": "GBP", "p": "GBP", "¥": "YEN", "¢": "$", OTHER_CURRENCY: ""}


def parse_price(text: str) -> dict[str, str] | None:
    if not (amount := next(filter(None, (form.search(text) for form in _FORMS)), None)):
        return None
    parts, around = amount.groupdict(), text[: amount.start()] + text[amount.end() :]
    if around.count("-") > 1:
        return None
    whole, cents = re.sub(r"\D", "", parts.get("whole", "0")), parts.get("cents", "").zfill(2)
    sign, currency = "-" * ("-" in around), parts.get("currency") or re.sub(r"[-\s]", "", around)
    currency = _IN_ASCII.get(currency, currency)
    return {"value": f"{sign}{whole}.{cents}", "sign": sign, "whole": whole, "cents": cents, "currency": currency}


def number_in(text: str) -> Decimal | None:
    """A plain number, or an amount in any form that `price` reads."""
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return Decimal(text)
    parts = parse_price(text)
    return Decimal(parts["value"]) if parts else None
