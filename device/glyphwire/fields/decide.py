"""Turns the rows in view into a value, or into the reason why there is none."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby

from glyphwire.fields.dominance import LIKE_SIZE, has_taller_amount, print_height
from glyphwire.fields.evidence import Candidate, weigh
from glyphwire.fields.field import Field
from glyphwire.fields.search import CharacterRun, search, slots_of
from glyphwire.geometry import Quad
from glyphwire.reading import Line, Reading, Reason, Rows, text_of

# Another value this likely is taken to be in view, even though it could not be sent itself.
_PLAUSIBLE = 0.3
_A_TABLE = 120  # different values, even ones that the profile excludes
# Given a line and the positions of a field's characters in it: is there that much clear paper at both ends?
MarginTest = Callable[[Quad, list[float], float], bool]


def decide_field(
    rows: Rows, field: Field, threshold: float, margins: MarginTest | None, exact: bool = False
) -> Reading:
    text = text_of(rows)
    seen = partial(Reading, text, rows=rows)
    slots = slots_of(rows, exact)
    if (candidates := _candidates(slots, field)) is None:
        return seen(reason=Reason.SEVERAL_VALUES)
    valid = [(each, each.parsed) for each in _outermost(candidates) if each.parsed and not each.excluded]
    if not valid:
        failed = any(each.parsed is None and not each.excluded for each in candidates)
        return seen(reason=Reason.CHECK_FAILED if failed else Reason.NO_MATCH if text else Reason.NO_TEXT)
    if field.veto and field.veto.search(text):
        return seen(reason=Reason.VETOED)
    if field.pick == "tallest":
        heights = [print_height(_stretches(each, slots)[0][0]) for each, _ in valid]
        valid = [pair for pair, height in zip(valid, heights, strict=True) if height * LIKE_SIZE > max(heights)]
        matched = {id(line) for each in candidates for line, _ in _stretches(each, slots)}
        if has_taller_amount(rows, max(heights), matched):
            return seen(reason=Reason.TALLER_AMOUNT)
    if len({parsed.identity for each, parsed in valid if each.confidence > _PLAUSIBLE}) > 1:
        return seen(reason=Reason.SEVERAL_VALUES)
    # Of two printed forms of one thing, the fuller is sent.
    best, parsed = max(
        valid, key=lambda pair: (pair[0].confidence >= threshold and len(pair[1].value), pair[0].confidence)
    )
    stretches = _stretches(best, slots)
    if (
        margins
        and best.confidence > _PLAUSIBLE
        and not all(margins(line.quad, at, field.margin) for line, at in stretches)
    ):
        return seen(reason=Reason.NO_MARGIN)
    if any(line.is_reversible for line, _ in stretches):
        return seen(reason=Reason.WAY_UP)
    guessed = partial(seen, guess=parsed.value, confidence=best.confidence, place=[_cut(*each) for each in stretches])
    if best.confidence < max(threshold, _PLAUSIBLE):
        return guessed(reason=best.weakness)
    return guessed(value=parsed.value, fields=parsed.fields, identity=parsed.identity)


def as_one_row(line: Line, field: Field) -> Line:
    """The line as the field would spell it, if all of it is one of the field's rows."""
    shown = [place for place, each in enumerate(line.characters) if each.text]
    for spelling in search(slots_of([[line]], exact=False), field.row_pattern, field.ignores_spaces):
        if shown[0] in spelling and shown[-1] in spelling:
            return replace(line, text="".join(spelling.values()))
    return line


def _candidates(slots: CharacterRun, field: Field) -> list[Candidate] | None:
    """None for a table of values, which is refused whatever the rest of it holds."""
    candidates, values = [], set()
    for spelling in search(slots, field.pattern, field.ignores_spaces):
        if each := weigh(spelling, slots, field):
            candidates.append(each)
            if each.parsed:
                values.add(each.parsed.identity)
            if len(values) > _A_TABLE:
                return None
    return candidates


def _outermost(candidates: list[Candidate]) -> list[Candidate]:
    """Drops each match that lies inside a longer one, as 5.00 does in -5.00 and in a unit price."""
    kept, reach = [], -1
    for each in sorted(candidates, key=lambda each: (each.span.start, -each.span.stop)):
        if each.span.stop > reach:
            kept.append(each)
            reach = each.span.stop if each.excluded or each.confidence > _PLAUSIBLE else reach
    return kept


def _stretches(candidate: Candidate, slots: CharacterRun) -> list[tuple[Line, list[float]]]:
    """Each line that the field runs through, with the positions of its characters there."""
    printed = [place for place, text in candidate.spelling.items() if text.strip()]
    grouped = (list(places) for _, places in groupby(printed, lambda place: id(slots.lines[place])))
    return [
        (line, [slots.characters[place].position for place in places])
        for places in grouped
        if (line := slots.lines[places[0]])
    ]


def _cut(line: Line, positions: list[float]) -> Quad:
    quad = line.quad
    x, y = quad.point((positions[0] + positions[-1] - 1) * quad.width / 2, 0)
    return Quad(x, y, (positions[-1] - positions[0]) * quad.width + quad.height, quad.height, quad.angle)
