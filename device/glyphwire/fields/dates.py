"""What a printed date can stand for, and which of two is the later."""

import calendar
import re
from functools import lru_cache
from itertools import product
from typing import NamedTuple

# English, German, French, Spanish, Italian and Dutch, without accents, which the models leave off.
_MONTH_NAMES = (
    "JANUARY JANUAR JANVIER ENERO GENNAIO JANUARI JAN JANV ENE GEN",
    "FEBRUARY FEBRUAR FEVRIER FEBRERO FEBBRAIO FEBRUARI FEB FEBR FEV FEVR",
    "MARCH MARZ MAERZ MARS MARZO MAART MAR MRZ MRT",
    "APRIL AVRIL ABRIL APRILE APR AVR ABR",
    "MAY MAI MAYO MAGGIO MEI MAG",
    "JUNE JUNI JUIN JUNIO GIUGNO JUN GIU",
    "JULY JULI JUILLET JULIO LUGLIO JUL JUIL LUG",
    "AUGUST AOUT AGOSTO AUGUSTUS AUG AOU AGO",
    "SEPTEMBER SEPTEMBRE SEPTIEMBRE SETTEMBRE SEP SEPT SET",
    "OCTOBER OKTOBER OCTOBRE OCTUBRE OTTOBRE OCT OKT OTT",
    "NOVEMBER NOVEMBRE NOVIEMBRE NOV",
    "DECEMBER DEZEMBER DECEMBRE DICIEMBRE DICEMBRE DEC DEZ DIC",
)
_CANADIAN = "JA FE MR AL MA JN JL AU SE OC NO DE".split()
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ALL_MONTHS = MONTHS | {name: month for month, name in enumerate(_CANADIAN, 1)}
ANY_YEARS, SHELF_YEARS = range(1900, 2200), range(2015, 2061)
_LEAP_YEAR = 2000


class Date(NamedTuple):
    year: int | None
    month: int
    day: int | None

    @property
    def last_day(self) -> int:
        """A date with no day lasts to the end of its month."""
        return self.day or calendar.monthrange(self.year or _LEAP_YEAR, self.month)[1]


def parts_of(text: str) -> list[str]:
    return re.findall(r"\d+|[A-Z]+", re.sub(r"(?<=\d)(ST|ND|RD|TH)\b", "", text.upper()))


@lru_cache(maxsize=1024)
def readings(text: str, order: str | None = None, years: range = ANY_YEARS) -> dict[str, Date]:
    """Each date that the text can stand for, by the order of its parts, such as "dmy" or "my"."""
    parts = parts_of(text)
    if len(parts) == 1 and parts[0].isdigit() and len(digits := parts[0]) in (6, 8):
        cuts = [(2, 4), (4, 6)] if len(digits) == 8 else [(2, 4)]
        splits = [f"{digits[:first]} {digits[first:second]} {digits[second:]}" for first, second in cuts]
        return {each: date for split in splits for each, date in readings(split, order, years).items()}
    dates = ((each, _date(dict(zip(each, parts, strict=True)), years)) for each in _orders(parts, order))
    return {each: date for each, date in dates if date}


def _orders(parts: list[str], order: str | None) -> list[str]:
    named = next((each for each in parts if each.isalpha()), "")
    if len(parts) == 2:
        if len(parts[0]) == 4 or len(parts[1]) == 4:
            return ["ym", "my"]
        if named:
            return ["dm"] if named == parts[1] else ["md", "my"]
        return [order.replace("y", ""), "my"] if order else ["dm", "md", "my"]
    if len(parts) != 3:
        return []
    if len(parts[0]) == 4:
        return ["ymd"]
    if named == parts[0]:
        return ["mdy"]
    if named:
        return ["ymd" if len(parts[2]) < 4 and (order == "ymd" or len(named) == 2) else "dmy"]
    return [order] if order else ["dmy", "mdy", "ymd"]


def _date(parts: dict[str, str], years: range) -> Date | None:
    year, month, day = parts.get("y"), parts["m"], parts.get("d")
    if not re.fullmatch(r"(\d\d|\d{4})? (\d\d?|[A-Z]+) \d{0,2}", f"{year or ''} {month} {day or ''}"):
        return None
    number = int(month) if month.isdigit() else _ALL_MONTHS.get(month, 0)
    # Two-digit years follow POSIX: 69 to 99 are of the last century.
    century = 0 if len(year or "") == 4 else 1900 if (year or "") >= "69" else 2000
    date = Date(century + int(year) if year else None, number, int(day) if day else None)
    is_real = 1 <= number <= 12 and (date.year is None or date.year in years)
    return date if is_real and (date.day is None or 1 <= date.day <= date._replace(day=None).last_day) else None


def is_later(text: str, other: str) -> bool | None:
    """Whether a date is after another. None if that depends on the order of their parts."""
    these, those = (readings(each, None, SHELF_YEARS) or readings(each) for each in (text, other))
    # Two dates on one item are written in one order.
    pairs = [(these[order], those[order]) for order in these if order in those]
    answers = {_is_after(*pair) for pair in pairs or product(these.values(), those.values())}
    return answers.pop() if len(answers) == 1 else None


def _is_after(date: Date, other: Date) -> bool:
    if date.year and other.year:
        return (date.year, date.month, date.last_day) > (other.year, other.month, other.last_day)
    # With no year, they are taken to be less than half a year apart: 4 January follows 28 December.
    return 0 < (31 * (date.month - other.month) + date.last_day - other.last_day) % 372 < 186


def parse_date(order: str | None, may_be_partial: bool, text: str) -> dict[str, str] | None:
    """The parts that the text leaves in no doubt. Given an order, the value is in ISO form."""
    dates = set(readings(text, order, SHELF_YEARS if may_be_partial else ANY_YEARS).values())
    if not may_be_partial:
        dates = {date for date in dates if date.year and date.day}
    if not dates:
        return None
    columns = zip(Date._fields, map(set, zip(*dates, strict=True)), strict=True)
    fields = {name: f"{each:02}" for name, column in columns if len(column) == 1 and (each := column.pop())}
    if order and len(dates) == 1 and "year" in fields:
        return fields | {"value": "-".join(fields.values())}
    # Wide points are at times read with a space after them, and the value must not depend on that.
    printed = text if any(map(str.isalpha, text)) else re.sub(" ?([-./]) ?", r"\1", text)
    return (fields if may_be_partial or len(dates) == 1 else {}) | {"value": printed}
