"""Finds a field's candidates, and weighs how well the image supports each."""

import re
from collections.abc import Iterator
from functools import partial

from glyphwire.fields.candidate import Candidate, Doubt, Refusal
from glyphwire.fields.field import Field
from glyphwire.fields.search import TWINS, Spelling, options, search
from glyphwire.fields.view import WIDE_GAP, View
from glyphwire.reading import Reason

# A rival that the field itself would have rejected counts this much: one wrong digit in ten passes a check.
CAUGHT = 0.1
# Doubt counts this many times in a value that lacks the check digit which others of its kind have.
_UNCHECKED = 3
_LEAST_SUPPORT = 0.3
_CONTEXT_SLOTS, _CONTEXT_LENGTH = 3, 40
_UNLIKE_SIZE, _LEGIBLE = 1.7, 0.6
_GAPS = " " + WIDE_GAP
# More matches than this are a table, which is refused whatever the rest of it holds.
_MOST_VALUES, _MOST_TO_CHOOSE_FROM, _MOST_CANDIDATES, _MOST_MATCHES = 120, 1000, 2000, 10_000
_DIGIT = re.compile(r"\d")


def find_candidates(view: View, field: Field) -> list[Candidate]:
    """In reading order, without those that lie inside a longer one, as 5.00 does in -5.00."""
    candidates, values = [], set()
    most, weigh = _MOST_TO_CHOOSE_FROM if field.chooses else _MOST_VALUES, partial(_weigh, field)
    for count, spelling in enumerate(_spellings(view, field)):
        start, end = view.offsets[next(iter(spelling))], view.offsets[next(reversed(spelling)) + 1]
        text, (before, after) = "".join(spelling.values()), _beside(view, start, end, field)
        if field.stands_alone(before, text, after) and not _is_mostly_twins(spelling, view, text):
            parsed = field.parse(text)
            if parsed or field.has_check_digit or not field.meaning:
                in_row = before, text, after
                candidates.append(
                    Candidate(view, spelling, start, end, in_row, parsed, field.ruled_out_by(*in_row), weigh)
                )
                values.add(parsed and parsed.identity)
        if len(values) > most or len(candidates) > _MOST_CANDIDATES or count > _MOST_MATCHES:
            raise Refusal(Reason.SEVERAL_VALUES)
    return _outermost(candidates, field)


def _spellings(view: View, field: Field) -> Iterator[Spelling]:
    for slots in _worth_searching(view, field):
        yield from search(view, field.pattern, field.ignores_spaces, slots, field.may_touch_words)


def _worth_searching(view: View, field: Field) -> list[range]:
    if field.pattern.has_rows:
        return [range(len(view.characters))]
    if (reach := field.reach) is None:
        return [
            each for each in view.row_slots if field.least_digits < 2 or _DIGIT.search(view.text, *view.span_of(each))
        ]
    stretches = []
    for digits in re.finditer(rf"\d(?:[^\d\n]{{0,{reach}}}\d){{{field.least_digits - 1},}}", view.text):
        start, end = view.row_span(view.row_number(digits.start()))
        stretches.append(view.slots_of(max(start, digits.start() - reach), min(end, digits.end() + reach)))
    return stretches


def _is_mostly_twins(spelling: Spelling, view: View, text: str) -> bool:
    seen = view.characters
    return 2 * sum([seen[slot].text.isdigit() != each.isdigit() for slot, each in spelling.items()]) > len(text)


def _outermost(candidates: list[Candidate], field: Field) -> list[Candidate]:
    kept: list[Candidate] = []
    for each in sorted(candidates, key=lambda each: (each.start, -each.end)):
        around = (other for other in reversed(kept[-_MOST_VALUES:]) if other.end >= each.end)
        is_after_label = field.ends_in_label(each.in_row[0])  # as 7741 is in LOT7741
        if is_after_label or not any(other.parsed and (other.ruled_out_by or other.is_plausible) for other in around):
            kept.append(each)
    return kept


def _beside(view: View, start: int, end: int, field: Field) -> tuple[str, str]:
    """The rest of the row on each side. For a field with a meaning, it stops at unrelated print of another size."""
    before = view.text[max(0, start - _CONTEXT_LENGTH) : start].rpartition("\n")[2]
    after = view.text[end : end + _CONTEXT_LENGTH].partition("\n")[0]
    if field.meaning and not view.is_exact:
        for place in (place for place in range(len(before) - 1, -1, -1) if before[place] in _GAPS):
            if _parts_unlike_print(view, start - len(before) + place, is_after=False):
                before = before[place + 1 :]
                break
        for place in (place for place, each in enumerate(after) if each in _GAPS):
            if _parts_unlike_print(view, end + place, is_after=True):
                after = after[:place]
                break
    return before, after


def _parts_unlike_print(view: View, offset: int, is_after: bool) -> bool:
    slot = view.slots_of(offset, offset + 1).start
    if view.lines[slot] or not (left := view.lines[slot - 1]) or not (right := view.lines[slot + 1]):
        return False
    own, other = (left, right) if is_after else (right, left)
    if 1 / _UNLIKE_SIZE < own.quad.height / other.quad.height < _UNLIKE_SIZE:
        return False
    # Close by, small words may qualify a value and a digit or two may end it. A small number or a smudge does neither.
    is_smudge = 2 * sum(each.confidence < _LEGIBLE for each in other.characters) >= len(other.characters) > 1
    is_number = bool(re.fullmatch(r"\d[\d., ]{2,}\S?", other.text)) or (not is_after and other.text[-1:].isdigit())
    return view.text[offset] == WIDE_GAP or (other.quad.height < own.quad.height and (is_smudge or is_number))


def _weigh(field: Field, candidate: Candidate) -> Doubt:
    spelling, view = candidate.spelling, candidate.view
    if candidate.parsed is None:
        return Doubt(1, Reason.CHECK_FAILED, next(iter(spelling)))
    doubts = [
        _doubt_within(slot, candidate, field)
        for slot, text in spelling.items()
        if view.lines[slot] and ((seen := view.characters[slot]).confidence < 0.999 or seen.rivals or seen.text != text)
    ]
    doubts.append(_doubt_beside(candidate, field))
    worst = max(doubts)
    # Many small doubts add up to one too large.
    size = max(worst.size, sum(each.size for each in doubts) / 3)
    lacks_its_check = field.has_check_digit and not candidate.parsed.is_checked
    return worst._replace(size=max(size, min(0.5, _UNCHECKED * size)) if lacks_its_check else size)


def _doubt_within(slot: int, candidate: Candidate, field: Field) -> Doubt:
    """The probability that this slot holds something that changes the value."""
    spelling, parsed = candidate.spelling, candidate.parsed
    assert parsed

    def outcomes(texts: list[str]) -> set[str | None]:
        variants = (
            "".join((spelling | {slot: "" if field.ignores_spaces and text == " " else text}).values())
            for text in texts
        )
        return {other.value if (other := field.parse(each)) else None for each in variants if field.pattern.fits(each)}

    def twins_of(text: str) -> list[str]:
        """A 0 where no digit may stand is an O, and says nothing for an o."""
        return [each for each in TWINS.get(text, "") if each == spelling[slot] or each.swapcase() != spelling[slot]]

    support = rival = failing = forbidden = 0.0
    for text, probability in options(candidate.view.characters[slot]):
        values = {parsed.value} if text == spelling[slot] else outcomes([text]) or outcomes(twins_of(text))
        if values - {parsed.value, None}:
            rival += probability
        elif parsed.value in values:
            support += probability
        elif values and not (field.meaning and text.isalpha()):  # a month that does not exist is no failed check
            failing += probability
        elif parsed.is_checked or (text.isalnum() and spelling[slot]):
            forbidden += probability
    if support < _LEAST_SUPPORT and forbidden > support:
        return Doubt(1 - support, Reason.FORBIDDEN, slot)
    # A check may confirm the likelier character. It never promotes the less likely one.
    caught = forbidden + (failing if failing < support and parsed.is_checked else 0)
    doubt = 1 - support - (1 - CAUGHT) * caught
    return Doubt(doubt, Reason.CLOSE_RIVAL if rival > doubt / 2 else Reason.WEAK, slot)


def _doubt_beside(candidate: Candidate, field: Field) -> Doubt:
    """The probability that a neighbour is really a digit, a minus sign or something else that spoils the field."""
    view, (before, text, after) = candidate.view, candidate.in_row
    first, last = next(iter(candidate.spelling)), next(reversed(candidate.spelling))
    origin, spoiling = candidate.start - len(before), []
    for slot in (*range(max(0, first - _CONTEXT_SLOTS), first), *range(last + 1, len(view.lines))[:_CONTEXT_SLOTS]):
        start, end = view.span_of(range(slot, slot + 1))
        is_small = (line := view.lines[slot]) and _UNLIKE_SIZE * line.quad.height < candidate.line.quad.height
        if origin <= start and end <= candidate.end + len(after) and not is_small:
            for rival, probability in view.characters[slot].rivals:
                left, right = before, after
                if slot < first:
                    between = view.text[end : candidate.start]
                    left, longer = before[: start - origin] + rival + between, rival + text
                else:
                    between = view.text[candidate.end : start]
                    right, longer = between + rival + after[end - candidate.end :], text + rival
                if (
                    not field.stands_alone(left, text, right)
                    or field.ruled_out_by(left, text, right)
                    or (rival.strip() and not between.strip() and _is_another_value(longer, candidate, field))
                ):
                    spoiling.append((probability, slot))
    return Doubt(sum(each for each, _ in spoiling), Reason.CLOSE_RIVAL, max(spoiling, default=(0, first))[1])


def _is_another_value(text: str, candidate: Candidate, field: Field) -> bool:
    other = field.parse(text) if field.pattern.fits(text) else None
    return bool(other and candidate.parsed and other.value != candidate.parsed.value)
