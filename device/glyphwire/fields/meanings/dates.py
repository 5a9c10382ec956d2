"""Tells a date, or a time of day, from the other numbers that look like one."""

import re

from glyphwire.fields.candidate import Candidate, Refusal
from glyphwire.fields.dates import SHELF_YEARS, parts_of, readings
from glyphwire.fields.meanings.meaning import Meaning
from glyphwire.fields.view import View
from glyphwire.fields.words import Words
from glyphwire.reading import Reason

_OTHER_NUMBERS = Words.listed(
    other="""sort code, sortcode, sc, blz, account, acct, a/c,
        tel, phone, fax, version, ver, v, rev, revision, release,
        firmware, fw, build, section, chapter, clause, §, part no, item no, art no, art nr, model, serial, sn, ref, ip,
        lot, lot no, batch, batch no, lote, lotto, charge, size, score"""
)
_LONE_BEFORE, _LONE_AFTER = re.compile(r"(?<!\S)\d \Z"), re.compile(r" \d\d?(?!\S)")
# A month with its year or its day, which the pattern of a whole date passes over.
_PARTIAL = re.compile(r"(?<![\w./-])(\d\d[./-]20\d\d|20\d\d[./-]\d\d|\d\d? ?[A-Z]{3}|[A-Z]{3} ?20\d\d)(?![\w./-])")


def named_otherwise(before: str) -> str | None:
    """The word just before a number that says that it is no date."""
    names = _OTHER_NUMBERS.find(before)
    return before[names[-1].start :].strip() if names and not before[names[-1].end :].strip(" \t:.#") else None


def _no_date(before: str, text: str, after: str) -> str | None:
    # A lone digit beside it may be part of the day or the year.
    lone = _LONE_BEFORE.search(before[-3:]) or (_LONE_AFTER.match(after) if len(parts_of(text)[-1]) < 4 else None)
    return lone[0].strip() if lone else None if any(map(str.isalpha, text)) else named_otherwise(before)


def _demand_no_partial_date(view: View, valid: list[Candidate]) -> None:
    for other in _PARTIAL.finditer(view.text):
        is_apart = not any(each.start < other.end() and other.start() < each.end for each in valid)
        if is_apart and readings(other[0], None, SHELF_YEARS):
            place = valid[0].place + view.place_of(*other.span())
            raise Refusal(Reason.SEVERAL_VALUES, f"{valid[0].text}, {other[0]}", place)


def _no_time(before: str, text: str, after: str) -> str | None:
    """Opening hours are a range."""
    joined = re.search(r"(?i)(\d|[ap]m) ?(-|to) ?\Z", before[-7:]) or re.match(r"(?i) ?(-|to) ?\d\d?[:.]\d\d", after)
    return joined[0].strip() if joined else None


DATE = Meaning(_no_date, demand_no_rival=_demand_no_partial_date, formats=("date", "expiry"))
TIME = Meaning(_no_time)
