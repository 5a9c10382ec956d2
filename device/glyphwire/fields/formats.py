"""Kinds of field that need more than a pattern. Each parser gives named parts, or None for an invalid value."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from glyphwire.fields import mrz
from glyphwire.fields.checks import Check, checker

_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()


@dataclass(frozen=True)
class Format:
    parse: Callable[[str], dict[str, str] | None]  # a part named `value` replaces the printed text
    fields: list[str]
    has_check_digit: bool = False


def _price(text: str) -> dict[str, str] | None:
    amount = re.search(r"(\d[\d.,' ]*)[.,] ?(\d\d)", text)
    if not amount or text.count("-") > 1:
        return None
    whole, cents = re.sub(r"\D", "", amount[1]), amount[2]
    sign = "-" if "-" in text else ""
    currency = re.sub(r"[-\s]", "", text[: amount.start()] + text[amount.end() :])
    ascii_currency = {"€": "EUR", "£": "GBP", "¥": "YEN"}.get(currency, currency)
    return {"value": f"{sign}{whole}.{cents}", "sign": sign, "whole": whole, "cents": cents, "currency": ascii_currency}


def _date(order: str | None, text: str) -> dict[str, str] | None:
    parts = re.findall(r"\d+|[A-Z]+", text.upper())
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4:
        orders = ["ymd"]
    elif parts[0].isalpha() or parts[1].isalpha():
        orders = ["mdy" if parts[0].isalpha() else "ymd" if order == "ymd" and len(parts[2]) < 4 else "dmy"]
    else:
        orders = [order] if order else ["dmy", "mdy", "ymd"]
    dates = {date for each in orders if (date := _calendar_date(dict(zip(each, parts, strict=True))))}
    # Wide points are at times read with a space after them, and the value must not depend on that.
    printed = {"value": text if any(map(str.isalpha, text)) else text.replace(" ", "")}
    if len(dates) != 1:
        return printed if dates else None
    date = dates.pop()
    fields = {"year": str(date.year), "month": f"{date.month:02}", "day": f"{date.day:02}"}
    return fields | ({"value": date.isoformat()} if order else printed)


def _calendar_date(parts: dict[str, str]) -> datetime.date | None:
    try:
        month = _MONTHS.index(parts["m"][:3]) + 1 if parts["m"].isalpha() else int(parts["m"])
        year = int(parts["y"])
        # Two-digit years follow POSIX: 69 to 99 are of the last century.
        year += (1900 if year >= 69 else 2000) if len(parts["y"]) == 2 else 0
        return datetime.date(year, month, int(parts["d"])) if 1900 <= year < 2200 else None
    except ValueError:
        return None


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
    "price": Format(_price, ["sign", "whole", "cents", "currency"]),
    **{
        "date" + (f"-{order}" if order else ""): Format(partial(_date, order), ["year", "month", "day"])
        for order in (None, "dmy", "mdy", "ymd")
    },
    "gtin": Format(_gtin, ["gtin14", "symbology"], has_check_digit=True),
    "isbn": Format(_isbn, ["isbn13"], has_check_digit=True),
    "mrz": Format(mrz.parse_mrz, mrz.FIELDS, has_check_digit=True),
}
