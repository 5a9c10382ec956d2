"""Chooses between readings of one line, and leaves doubt wherever they disagree."""

import math

from rapidfuzz.distance import Levenshtein

from glyphwire.reading import Character
from glyphwire.recognize.alphabet import UNKNOWN

_CONTRADICTS, _CONTESTED, _HALF_SEEN = 0.6, 0.6, 0.2


def surest(readings: list[list[Character]], first_counts_from: float) -> list[Character]:
    """`first_counts_from` is how sure the first reading must be of a character to cast doubt on another's."""
    best = chosen = max(readings, key=_sureness)
    for other in readings:
        if other is not chosen:
            best = _contested(best, other, first_counts_from if other is readings[0] else _CONTRADICTS)
    return best


def _sureness(characters: list[Character]) -> float:
    doubts = [0.3 if each.text == UNKNOWN else max(1e-3, each.confidence) for each in characters]
    return sum(map(math.log, doubts or [0.05]))


def _is_half_a_digit(character: Character) -> bool:
    return not character.text and any(text.isdigit() and share > _HALF_SEEN for text, share in character.rivals)


def _contested(best: list[Character], other: list[Character], least: float) -> list[Character]:
    """With doubt wherever `other` shows something else, at least this surely."""
    these, those = ([place for place, each in enumerate(side) if each.text.strip()] for side in (best, other))
    # Two narrow digits can pass for one in every view, with the second only half seen in some.
    marked, extra = list(best), list(filter(_is_half_a_digit, other)) if len(those) >= len(these) else []
    for edit in Levenshtein.editops([best[each].text for each in these], [other[each].text for each in those]):
        rival = Character("", 1, 0) if edit.tag == "delete" else other[those[edit.dest_pos]]
        if rival.confidence < least:
            continue
        rivals = ((rival.text, 1 - _CONTESTED),)
        if edit.tag == "insert":
            extra.append(Character("", _CONTESTED, rival.position, rivals))
        elif (own := marked[these[edit.src_pos]]).confidence > _CONTESTED:
            marked[these[edit.src_pos]] = own._replace(confidence=_CONTESTED, rivals=rivals)
    return sorted(marked + extra, key=lambda each: each.position)
