"""Kinds of field that need more than a pattern. Each parser gives named parts, or None for an invalid value."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from glyphwire.fields import gs1, mrz
from glyphwire.fields.amounts import parse_price
from glyphwire.fields.checks import Check, checker
from glyphwire.fields.dates import parse_date


@dataclass(frozen=True)
class Format:
    parse: Callable[[str], dict[str, str] | None]  # a part named `value` replaces the printed text
    fields: list[str]
    has_check_digit: bool = False


def _gtin(text: str) -> dict[str, str] | None:
    """The text carries the layout marks of the `gtin` model: [ and ] for the ends of the bars, | for their centre."""
    number = re.sub(r"\D", "", text)
    is_upc_e = len(number) == 8 and text[0].isdigit()
    full = _expand_upc_e(number) if is_upc_e else number
    symbology = "upc-e" if is_upc_e else {8: "ean-8", 12: "upc-a", 13: "ean-13"}.get(len(number))
    if not symbology or not checker(Check("gtin"))(full):
        return None
    return {"value": number, "gtin14": full.zfill(14), "symbology": symbology}


def _expand_upc_e(number: str) -> str:
    body, last = number[1:6], number[6]
    if last in "012":
        middle = body[:2] + last + "0000" + body[2:]
    elif last in "34":
        middle = body[: int(last)] + "00000" + body[int(last) :]
    else:
        middle = body + "0000" + last
    return number[0] + middle + number[7]


def _isbn(text: str) -> dict[str, str] | None:
    from stdnum import isbn

    number = re.sub(r"^ISBN(-?1[03]:|-1[03])?|[^\dX]", "", text)
    return {"value": number, "isbn13": isbn.to_isbn13(number)} if isbn.is_valid(number) else None


FORMATS = {
    "price": Format(parse_price, ["sign", "whole", "cents", "currency"]),
    **{
        kind + (f"-{order}" if order else ""): Format(
            partial(parse_date, order, kind == "expiry"), ["year", "month", "day"]
        )
        for kind in ("date", "expiry")
        for order in (None, "dmy", "mdy", "ymd")
    },
    "gtin": Format(_gtin, ["gtin14", "symbology"], has_check_digit=True),
    "gs1": Format(gs1.parse_gs1, gs1.FIELDS),
    "isbn": Format(_isbn, ["isbn13"], has_check_digit=True),
    "mrz": Format(mrz.parse_mrz, mrz.FIELDS, has_check_digit=True),
}
