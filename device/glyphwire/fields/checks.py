"""Check digits."""

import re
from collections.abc import Callable
from enum import IntEnum
from importlib import import_module
from itertools import cycle
from typing import Annotated, Literal

from msgspec import Meta, Struct

from glyphwire.errors import InputError

Kind = Literal["aba", "container", "esr", "gtin", "iban", "icao", "isbn", "luhn", "rf", "s10", "vin", "weighted"]
_STDNUM = {
    "aba": "us.rtn",
    "container": "iso6346",
    "esr": "ch.esr",
    "gtin": "ean",
    "iban": "iban",
    "isbn": "isbn",
    "luhn": "luhn",
    "rf": "iso11649",
}
_VIN_VALUES = dict(zip("0123456789ABCDEFGHJKLMNPRSTUVWXYZ", map(int, "012345678912345678123457923456789"), strict=True))
# The first characters give the maker's region. North America (1 to 5, and 7F to 70) and China (L) demand a check digit.
_VIN_WITHOUT_CHECK = re.compile(r"(?![1-5L]|7[F-Z\d])[A-HJ-NPR-Z\d]{17}")


class Check(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind = "weighted"
    group: str | None = None  # the whole field if not given
    weights: Annotated[str, Meta(pattern=r"^[0-9]+\Z")] | list[int] = []
    modulus: Annotated[int, Meta(ge=1, le=99)] = 10
    backwards: bool = False
    add_digits: bool = False  # sum the digits of each product, as Luhn does


class Verdict(IntEnum):
    FAILS = 0
    UNCHECKED = 1  # valid, but with no check digit to show it
    PASSES = 2


def checker(check: Check) -> Callable[[str], Verdict]:
    """A test of a number, which may hold spaces and dashes. Only a number that fails gives a false result."""
    if (check.kind == "weighted") != bool(check.weights):
        raise InputError("a check has `weights` if, and only if, its kind is `weighted`")
    own = {"icao": icao, "s10": _s10, "vin": _vin, "weighted": lambda number: _weighted(check, number)}
    test: Callable[[str], bool] = own.get(check.kind) or import_module(f"stdnum.{_STDNUM[check.kind]}").is_valid

    def verdict(number: str) -> Verdict:
        if (compact := re.sub("[^0-9A-Z<]", "", number.upper())) and test(compact):
            return Verdict.PASSES
        return Verdict.UNCHECKED if check.kind == "vin" and _VIN_WITHOUT_CHECK.fullmatch(compact) else Verdict.FAILS

    return verdict


def _values(text: str) -> list[int]:
    return [int(each, 36) if each != "<" else 0 for each in text]


def _weighted(check: Check, number: str) -> bool:
    """The check digit is last, is weighted like the rest, and brings the sum to a multiple of the modulus."""
    weights = [int(each) for each in check.weights]
    values = _values(number)
    products = (
        [value * weight for value, weight in zip(reversed(values), cycle(weights))]
        if check.backwards
        else [value * weight for value, weight in zip(values, cycle(weights))]
    )
    return sum(sum(map(int, str(abs(each)))) if check.add_digits else each for each in products) % check.modulus == 0


def icao(number: str) -> bool:
    """ICAO 9303. A filler may stand for the check digit of a field that is all fillers."""
    total = sum(value * weight for value, weight in zip(_values(number[:-1]), cycle((7, 3, 1))))
    return number[-1] == str(total % 10) or set(number) == {"<"}


def _s10(number: str) -> bool:
    digits = [int(each) for each in number if each.isdigit()]
    remainder = 11 - sum(digit * weight for digit, weight in zip(digits, (8, 6, 4, 2, 3, 5, 9, 7), strict=False)) % 11
    return len(digits) == 9 and digits[8] == {10: 0, 11: 5}.get(remainder, remainder)


def _vin(number: str) -> bool:
    if len(number) != 17 or not set(number) <= set(_VIN_VALUES):
        return False
    weights = 8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2
    return (
        number[8]
        == "0123456789X"[sum(_VIN_VALUES[each] * weight for each, weight in zip(number, weights, strict=True)) % 11]
    )
