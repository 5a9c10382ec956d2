"""Tells a whole card number or GS1 string from part of one."""

import re

from glyphwire.fields.candidate import Candidate, Refusal
from glyphwire.fields.meanings.meaning import Meaning
from glyphwire.fields.view import WIDE_GAP, View
from glyphwire.geometry import gap_between
from glyphwire.reading import Reason
from glyphwire.recognize.alphabet import UNKNOWN

_MASK = rf"(?:[*#xX•{UNKNOWN}] ?){{2}}|\.{{3}}"
_MASK_BEFORE, _MASK_AFTER = re.compile(rf"(?:{_MASK})[-\s]*\Z"), re.compile(rf"[-\s]*(?:{_MASK})")
_GROUPS = re.compile(rf"[\d *#xX{UNKNOWN}]{{3,}}")
# An identifier, of which one bracket may be misread.
_IDENTIFIER = re.compile(r"\(\d{2,4}[^\d\s]|(?<!\d)\d{2,4}\)")
_NEXT_ROW = 2.2  # heights


def _masked(before: str, text: str, after: str) -> str | None:
    mask = _MASK_BEFORE.search(before) or _MASK_AFTER.match(after)
    return mask[0].strip() if mask else None


def _whole_numbers(view: View, valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    """One number in ten passes the check with a group lost, so none may have a wide gap, or be part of a block."""
    for each in valid:
        if "\n" not in each.text and WIDE_GAP in view.text[each.start : each.end] and not view.is_exact:
            each.ruled_out_by = "a gap where a group may be"
        own, ends = {id(line) for line, _ in each.stretches}, (each.place[0], each.place[-1])
        for line, _ in view.line_slots if "\n" in each.text else ():
            is_near = any(
                abs(end.locate(line.quad.x, line.quad.y)[1]) < _NEXT_ROW * end.height
                and gap_between(end, line.quad) < 0
                for end in ends
            )
            if is_near and id(line) not in own and _GROUPS.fullmatch(line.text):
                each.ruled_out_by = line.text
    return [each for each in valid if not each.ruled_out_by]


def _goes_on(before: str, text: str, after: str) -> str | None:
    """An element may hold punctuation, and a gap inside it may be read as a space."""
    return after.split()[0] if re.match(r" ?\S", after) else None


def _demand_every_element(view: View, valid: list[Candidate]) -> None:
    for other in _IDENTIFIER.finditer(view.text):
        if not any(each.start <= other.start() < each.end for each in valid):
            cause = f"the element at {other[0]} was not read with the rest"
            raise Refusal(Reason.MISSING_FIELD, cause, view.place_of(*other.span()))


CARD = Meaning(_masked, _whole_numbers)
GS1 = Meaning(_goes_on, demand_no_rival=_demand_every_element)
