"""Free text: everything in view, with each doubtful character marked."""

from glyphwire.models.ctc import Character
from glyphwire.reading import DOUBT_MARK, Line, Reading, Reason, Rows, text_of


def decide_text(rows: Rows, threshold: float) -> Reading:
    text = text_of(rows)
    marked = [" ".join(" ".join([mark_doubts(line.characters, threshold) for line in row]).split()) for row in rows]
    value = "\n".join(filter(None, marked))
    lines = [line for row in rows for line in row]
    if not any(_is_text(line, threshold) for line in lines):
        return Reading(text, reason=Reason.WEAK if text else Reason.NO_TEXT, rows=rows)
    confidence = min(line.confidence for line in lines)
    return Reading(text, value, rows=rows, confidence=confidence, guess=value, place=[line.strip for line in lines])


def mark_doubts(characters: list[Character], threshold: float) -> str:
    """Print outside ASCII cannot be sent, so it is marked too."""
    return "".join(
        [text if confidence >= threshold and text <= "~" else DOUBT_MARK for text, confidence, _, _ in characters]
    )


def _is_text(line: Line, threshold: float) -> bool:
    """Whether a line shows that there is print in view at all, and not just a texture that resembles it."""
    marked = mark_doubts(line.characters, threshold).replace(" ", "")
    sure = sum(map(str.isalnum, marked))
    return (sure > 1 and 2 * sure > marked.count(DOUBT_MARK)) or (sure == 1 and DOUBT_MARK not in marked)
