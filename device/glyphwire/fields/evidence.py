"""Weighs how well the image supports one spelling of a field."""

from dataclasses import dataclass

from glyphwire.fields.field import Field, Parsed
from glyphwire.fields.search import TWINS, CharacterRun, Spelling, options
from glyphwire.reading import Reason

# A rival that the field itself would have rejected counts this much: one wrong digit in ten passes a check.
_CAUGHT = 0.1
_LEAST_SUPPORT = 0.3
_CONTEXT_SLOTS, _CONTEXT_LENGTH = 3, 40


@dataclass(frozen=True)
class Candidate:
    spelling: Spelling
    parsed: Parsed | None  # None if a check fails
    excluded: bool  # by what stands beside it
    confidence: float
    weakness: Reason  # what holds the confidence down

    @property
    def span(self) -> range:
        return range(next(iter(self.spelling)), next(reversed(self.spelling)) + 1)


def weigh(spelling: Spelling, slots: CharacterRun, field: Field) -> Candidate | None:
    """None if the spelling is only part of a longer word or number, or is mostly made of twins."""
    text = "".join(spelling.values())
    ends = (next(iter(spelling)), -1), (next(reversed(spelling)), 1)
    before, after = (_context(slots, *end, most=2) for end in ends)
    if not field.stands_alone(_joined(before), text, _joined(after)):
        return None
    seen = {place: slots.characters[place] for place in spelling if slots.lines[place]}
    swapped = sum(each.text.isdigit() != spelling[place].isdigit() for place, each in seen.items())
    if 2 * swapped > len(text):
        return None
    before, after = (_context(slots, *end) for end in ends)
    parsed = field.parse(text)
    excluded = field.is_excluded(_joined(before), _joined(after))
    if parsed is None or excluded:
        return Candidate(spelling, parsed, excluded, 0, Reason.CHECK_FAILED)
    doubts = [
        _doubt_within(place, spelling, slots, field, parsed)
        for place, each in seen.items()
        if each.confidence < 0.999 or each.rivals or each.text != spelling[place]
    ]
    doubts.append((_doubt_beside(before, text, after, slots, field), Reason.CLOSE_RIVAL))
    worst, weakness = max(doubts)
    # Many small doubts add up to one too large.
    return Candidate(spelling, parsed, False, max(0, 1 - max(worst, sum(doubt for doubt, _ in doubts) / 3)), weakness)


def _doubt_within(
    place: int, spelling: Spelling, slots: CharacterRun, field: Field, parsed: Parsed
) -> tuple[float, Reason]:
    """The probability that this slot holds something that changes the value."""

    def outcomes(texts: list[str]) -> set[str | None]:
        variants = (
            "".join((spelling | {place: "" if field.ignores_spaces and text == " " else text}).values())
            for text in texts
        )
        return {other.value if (other := field.parse(each)) else None for each in variants if field.pattern.fits(each)}

    possible = options(slots.characters[place])
    support = rival = failing = forbidden = 0.0
    for text, probability in possible:
        values = {parsed.value} if text == spelling[place] else outcomes([text]) or outcomes(list(TWINS.get(text, "")))
        if values - {parsed.value, None}:
            rival += probability
        elif parsed.value in values:
            support += probability
        elif values:
            failing += probability
        elif field.has_check_digit or (text.isalnum() and spelling[place]):
            forbidden += probability
    if support < _LEAST_SUPPORT and forbidden > support:
        return 1 - support, Reason.FORBIDDEN
    # A check may confirm the likelier character. It never promotes the less likely one.
    caught = forbidden + (failing if failing < support and field.has_check_digit else 0)
    doubt = 1 - support - (1 - _CAUGHT) * caught
    return doubt, Reason.CLOSE_RIVAL if rival > doubt / 2 else Reason.WEAK


def _doubt_beside(before: Spelling, text: str, after: Spelling, slots: CharacterRun, field: Field) -> float:
    """The probability that a neighbour is really a digit, a minus sign or something else that spoils the field."""
    doubt = 0.0
    for side in (before, after):
        for place in list(side)[:_CONTEXT_SLOTS]:
            for rival, probability in slots.characters[place].rivals:
                left, right = (_joined(each | {place: rival} if each is side else each) for each in (before, after))
                if (
                    not field.stands_alone(left, text, right)
                    or field.is_excluded(left, right)
                    or _extends(field, text, rival, place, side, side is before)
                ):
                    doubt += probability
    return doubt


def _extends(field: Field, text: str, rival: str, place: int, side: Spelling, is_before: bool) -> bool:
    """Whether the rival would make a longer field with another value, as a trailing minus sign does."""
    if not rival.strip() or any(side[each].strip() for each in list(side)[: list(side).index(place)]):
        return False
    longer = rival + text if is_before else text + rival
    other, own = field.pattern.fits(longer) and field.parse(longer), field.parse(text)
    return bool(other and own and other.value != own.value)


def _context(slots: CharacterRun, end: int, direction: int, most: int = _CONTEXT_LENGTH) -> Spelling:
    """The rest of the row on one side, up to `most` characters, nearest slot first."""
    context, place = {}, end + direction
    while most and 0 <= place < len(slots.characters) and (text := slots.characters[place].text) != "\n":
        context[place], place, most = text, place + direction, most - bool(text)
    return context


def _joined(context: Spelling) -> str:
    return "".join([context[place] for place in sorted(context)])
