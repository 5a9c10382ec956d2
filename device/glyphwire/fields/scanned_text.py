"""Puts text that another scanner has read, or a decoded barcode, through a profile."""

from dataclasses import replace

from glyphwire.fields.decide import decide_field
from glyphwire.fields.profile import Profile
from glyphwire.geometry import Quad
from glyphwire.reading import DOUBT_MARK, Character, Line, Reading, Reason

# How each kind of product code is printed among its bars, which is the form that the `gtin` profile takes.
_LAYOUTS = {"ean-13": "#[######|######]", "upc-a": "#[#####|#####]#", "ean-8": "[####|####]", "upc-e": "#[######]#"}
_NOWHERE = Quad(0, 0, 1, 1)


def decide_scanned(text: str, symbology: str | None, profile: Profile) -> Reading:
    if profile.field is None:
        value = "".join(each if " " <= each <= "~" or each == "\n" else DOUBT_MARK for each in text)
        reading = Reading(text, value, confidence=1) if text.strip() else Reading(text, reason=Reason.NO_TEXT)
    else:
        reading = Reading(text, reason=Reason.NO_MATCH)
        for form in _printed_forms(text, symbology) if profile.description.finder == "bars" else [text]:
            rows = [[Line.of([Character(each, 1, 0) for each in row], _NOWHERE)] for row in form.split("\n")]
            reading = replace(decide_field(rows, profile.field, 0.5, None, exact=True), text=text, rows=[], place=[])
            if reading.value is not None:
                break
    return replace(reading, fields={"symbology": symbology, **reading.fields}) if symbology else reading


def _printed_forms(text: str, symbology: str | None) -> list[str]:
    symbology = symbology if symbology in _LAYOUTS else None
    layouts = [
        layout for name, layout in _LAYOUTS.items() if symbology in (None, name) and layout.count("#") == len(text)
    ]
    return [layout.replace("#", "{}").format(*text) for layout in layouts]
