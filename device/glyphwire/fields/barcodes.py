"""Puts the barcodes in view through a profile, and reconciles them with its print."""

from collections.abc import Callable
from dataclasses import replace

from glyphwire.detect.barcodes import Barcode
from glyphwire.fields.profile import Profile
from glyphwire.fields.scanned_text import decide_scanned
from glyphwire.reading import Reading, Reason

_CONTRADICTS = 0.5  # the confidence from which print that is too weak to send still counts against the bars


def with_barcodes(codes: list[Barcode], profile: Profile, read_print: Callable[[], Reading]) -> Reading:
    tried = [replace(decide_scanned(text, symbology, profile), place=[quad]) for text, symbology, quad in codes]
    if not (decoded := [each for each in tried if each.identity]):
        printed = read_print()
        return replace(tried[0], place=[]) if tried and printed.reason is Reason.NO_TEXT else printed
    bars = decoded[0]
    if len({each.identity for each in decoded}) > 1:
        place = [quad for each in decoded for quad in each.place]
        return Reading(bars.text, reason=Reason.SEVERAL_VALUES, cause=f"{len(decoded)} barcodes", cause_place=place)
    # The print beside a GS1 code may hold only some of its elements.
    if profile.is_for_barcodes:
        return bars
    printed = read_print()
    if printed.reason is Reason.VETOED:
        return printed
    if printed.guess and printed.confidence > _CONTRADICTS:
        identity = printed.identity or decide_scanned(printed.guess, None, profile).identity
        if identity not in (None, bars.identity):
            cause, place = f"{bars.value}, {printed.guess}", bars.place + printed.place
            return Reading(printed.text, reason=Reason.BARS_DISAGREE, rows=printed.rows, cause=cause, cause_place=place)
    return printed if printed.value is not None else replace(bars, rows=printed.rows)
