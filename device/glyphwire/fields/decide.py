"""Turns the rows in view into a value, or into the reason why there is none."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from glyphwire.fields.candidate import PLAUSIBLE, Candidate, Refusal, demand_one_value
from glyphwire.fields.evidence import CAUGHT, find_candidates
from glyphwire.fields.field import Field
from glyphwire.fields.labels import labelled
from glyphwire.fields.picks import PICKS
from glyphwire.fields.search import options, search
from glyphwire.fields.view import View, quad_of
from glyphwire.geometry import Quad
from glyphwire.reading import Line, Reading, Reason, Rows, text_of

# Given a line and the positions of a field's characters in it: is there that much clear paper at both ends?
MarginTest = Callable[[Quad, list[float], float], bool]


def decide_field(
    rows: Rows, field: Field, threshold: float, margins: MarginTest | None, exact: bool = False
) -> Reading:
    view, seen = View(rows, exact), partial(Reading, text_of(rows), rows=rows)
    try:
        demand_no_veto(view, field)
        best = _best(_chosen(view, field), threshold)
        _demand_all_in_view(best, field, margins)
    except Refusal as refusal:
        return seen(
            reason=refusal.reason, cause=refusal.cause, cause_place=refusal.place, confidence=refusal.confidence
        )
    assert best.parsed
    if best.parsed.unconvertible:
        return seen(reason=Reason.UNCONVERTIBLE, cause=best.parsed.unconvertible, cause_place=best.place)
    confidence = 1 - CAUGHT * best.doubt.size if best.is_confirmed and best.is_plausible else best.confidence
    guessed = partial(seen, guess=best.parsed.value, confidence=confidence, place=best.place)
    if confidence < max(threshold, PLAUSIBLE):
        cause, place = _weakest_character(best)
        return guessed(reason=best.doubt.reason, cause=cause, cause_place=place)
    return guessed(value=best.parsed.value, fields=dict(best.parsed.fields), identity=best.parsed.identity)


def as_one_row(line: Line, field: Field) -> Line:
    """The line as the field would spell it, if all of it is one of the field's rows."""
    shown, view = [place for place, each in enumerate(line.characters) if each.text], View([[line]])
    for spelling in search(view, field.row_pattern, field.ignores_spaces, view.row_slots[0]):
        if shown[0] in spelling and shown[-1] in spelling:
            return replace(line, text="".join(spelling.values()))
    return line


def demand_no_veto(view: View, field: Field) -> None:
    text = text_of(view.rows) if field.vetoes else ""
    for veto in field.vetoes:
        if span := veto.search(text):
            start, end = span
            words = (text[start:end] + re.split(r"\s", text[end:], maxsplit=1)[0]).split()
            where = re.search(r"\s+".join(map(re.escape, words)), view.text)
            raise Refusal(Reason.VETOED, " ".join(words)[:60] or None, view.place_of(*where.span()) if where else [])


def _chosen(view: View, field: Field) -> list[Candidate]:
    """The candidates that are left once labels, meaning and pick have had their say. They agree on the value."""
    found = find_candidates(view, field)
    valid = [each for each in found if each.parsed and not each.ruled_out_by]
    if field.labels:
        valid = labelled(view, valid, field.labels)
    elif valid and field.meaning:
        valid = field.meaning.choose(view, valid, found)
    if not valid:
        raise _nothing_valid(view, found)
    if field.pick:
        valid = PICKS[field.pick](valid, found)
    elif field.meaning and not field.labels:
        field.meaning.demand_no_rival(view, valid)
    demand_one_value(valid)
    return valid


def _nothing_valid(view: View, found: list[Candidate]) -> Refusal:
    if failed := [each for each in found if not each.parsed and not each.ruled_out_by]:
        confidence = min(view.characters[slot].confidence for each in failed for slot in each.spelling)
        return Refusal(Reason.CHECK_FAILED, failed[0].text, failed[0].place, confidence)
    if ruled_out := [each for each in found if each.parsed and each.ruled_out_by]:
        return Refusal(Reason.NO_MATCH, ruled_out[0].ruled_out_by, [quad for each in ruled_out for quad in each.place])
    return Refusal(Reason.NO_MATCH if view.text.strip() else Reason.NO_TEXT)


def _best(candidates: list[Candidate], threshold: float) -> Candidate:
    """Of two printed forms of one thing, the fuller is sent."""
    return max(candidates, key=lambda each: (each.confidence >= threshold and len(each.plain), each.confidence))


def _demand_all_in_view(best: Candidate, field: Field, margins: MarginTest | None) -> None:
    if margins and best.is_plausible and not (best.is_confirmed or best.is_closed):
        for line, positions in best.stretches:
            if not margins(line.quad, positions, field.margin):
                raise Refusal(Reason.NO_MARGIN, best.text, [quad_of(line, positions)])
    if any(line.is_reversible for line, _ in best.stretches):
        raise Refusal(Reason.WAY_UP, best.text, best.place)


def _weakest_character(candidate: Candidate) -> tuple[str, list[Quad]]:
    """What it may be, as in "O or 0", and where it is."""
    view, slot = candidate.view, candidate.doubt.slot
    likeliest = sorted(options(view.characters[slot]), key=lambda option: -option[1])[:2]
    names = [{"": "nothing", " ": "a space"}.get(text, text) for text, _ in likeliest]
    return " or ".join(names), [quad_of(*each) for each in view.stretches([slot])]
