"""Puts text that another scanner has read, or a decoded barcode, through a profile of one field or of free text."""

import re
from dataclasses import replace

from glyphwire.fields import gs1
from glyphwire.fields.candidate import Refusal
from glyphwire.fields.decide import decide_field, demand_no_veto
from glyphwire.fields.field import Field
from glyphwire.fields.profile import Profile
from glyphwire.fields.view import View
from glyphwire.geometry import Quad
from glyphwire.reading import DOUBT_MARK, Character, Line, Reading, Reason, Rows

MOST_CHARACTERS = 16_384
# How each kind of product code is printed among its bars, which is the form that the `gtin` profile takes.
_LAYOUTS = {"ean-13": "#[######|######]", "upc-a": "#[#####|#####]#", "ean-8": "[####|####]", "upc-e": "#[######]#"}
_ROW_PITCH = 2.6  # in the widths of a character, which is two high


def decide_scanned(text: str, symbology: str | None, profile: Profile) -> Reading:
    if len(text) > MOST_CHARACTERS:
        return Reading(text, reason=Reason.NO_MATCH, cause=f"a scan may have {MOST_CHARACTERS} characters")
    if profile.record:
        return profile.record.join(
            {name: decide_scanned(text, symbology, each) for name, each in profile.parts.items()}
        )
    if profile.field is None:
        value = "".join(each if " " <= each <= "~" or each == "\n" else DOUBT_MARK for each in text)
        reading = Reading(text, value, confidence=1) if text.strip() else Reading(text, reason=Reason.NO_TEXT)
    elif profile.description.whole_scan:
        reading = _whole(text, profile.field)
    else:
        reading = Reading(text, reason=Reason.NO_MATCH)
        for form in _printed_forms(text, symbology, profile):
            decided = decide_field(_typed(form), profile.field, 0.5, None, exact=True)
            reading = replace(decided, text=text, rows=[], place=[], cause_place=[])
            if reading.value is not None:
                break
    fields = {"symbology": symbology, **reading.fields} if symbology else reading.fields
    return replace(reading, fields=fields, is_sure=reading.value is not None)


def _whole(text: str, field: Field) -> Reading:
    try:
        demand_no_veto(View(_typed(text) if field.vetoes else []), field)
    except Refusal as refusal:
        return Reading(text, reason=refusal.reason, cause=refusal.cause)
    if not field.pattern.fits(text) or not text.strip():
        return Reading(text, reason=Reason.NO_MATCH if text.strip() else Reason.NO_TEXT)
    if not (parsed := field.parse(text)):
        return Reading(text, reason=Reason.CHECK_FAILED)
    if parsed.unconvertible:
        return Reading(text, reason=Reason.UNCONVERTIBLE, cause=parsed.unconvertible)
    return Reading(
        text, parsed.value, fields=dict(parsed.fields), confidence=1, guess=parsed.value, identity=parsed.identity
    )


def _typed(text: str) -> Rows:
    """The text as a typewriter would lay it out, so that a value can stand under its label."""
    return [
        [
            Line.of(
                [Character(each, 1, (at + 0.5) / len(row)) for at, each in enumerate(row)],
                Quad(len(row) / 2, number * _ROW_PITCH, max(1, len(row)), 2),
            )
        ]
        for number, row in enumerate(re.split(r"\r\n?|\n", text))
    ]


def _printed_forms(text: str, symbology: str | None, profile: Profile) -> list[str]:
    if profile.description.format == "gs1":
        return [gs1.bracketed(text)]
    if profile.description.finder != "bars":
        return [text]
    symbology = symbology if symbology in _LAYOUTS else None
    layouts = [
        layout for name, layout in _LAYOUTS.items() if symbology in (None, name) and layout.count("#") == len(text)
    ]
    return [layout.replace("#", "{}").format(*text) for layout in layouts]
