"""Free text: everything in view, with each doubtful character marked."""

import math

from glyphwire.reading import DOUBT_MARK, Character, Reading, Reason, Rows, text_of
from glyphwire.recognize.legibility import Legibility


def decide_text(rows: Rows, threshold: float) -> Reading:
    text = text_of(rows)
    marked = [
        " ".join(
            " ".join(
                [mark_doubts(line.characters, math.inf if line.is_reversible else threshold) for line in row]
            ).split()
        )
        for row in rows
    ]
    value = "\n".join(filter(None, marked))
    lines = [line for row in rows for line in row]
    if not any(Legibility.of(line.characters, threshold).is_text for line in lines):
        return Reading(text, reason=Reason.WEAK if text else Reason.NO_TEXT, rows=rows)
    if all(line.is_reversible for line in lines):
        return Reading(text, reason=Reason.WAY_UP, rows=rows)
    confidence = min(line.confidence for line in lines)
    return Reading(text, value, rows=rows, confidence=confidence, guess=value, place=[line.quad for line in lines])


def mark_doubts(characters: list[Character], threshold: float) -> str:
    """Print outside ASCII cannot be sent, so it is marked too."""
    return "".join(
        [text if confidence >= threshold and text <= "~" else DOUBT_MARK for text, confidence, _, _ in characters]
    )
