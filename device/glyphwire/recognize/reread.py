"""Reads a doubtful line again, framed in other ways, and keeps the surest reading."""

import math
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from glyphwire.detect.large_print import large_print_crop
from glyphwire.geometry import Grey, Quad
from glyphwire.reading import Character, Line, Rows
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.job import Job
from glyphwire.recognize.lines import crop_of, large_print_model

# How much wider each view is drawn, and how much of the quad's height it shows. Narrow letters need more steps.
_VIEWS = (1.33, 1), (1.1, 0.8), (1.2, 1.2)
_CONTRADICTS, _CONTESTED, _HALF_SEEN = 0.6, 0.6, 0.2
_SURE_ENOUGH = 0.97


def reread(frame: Grey, line: Line, job: Job, views: int = len(_VIEWS)) -> Line:
    """A character that another view contradicts stays doubtful, however sure the surest view is of it."""
    model, large = job.model, large_print_model(line, job)
    if model.info.input != "line" or line.is_column:
        return line
    cut_ends = [each for each in line.characters if not (each.text or each.confidence)]
    readings = [[each for each in line.characters if each not in cut_ends]]
    for wider, share in _VIEWS[:views]:
        quad = replace(line.quad, height=share * line.quad.height)
        crop = large_print_crop(frame, quad, large.height, wider) if large else crop_of(frame, quad, model, wider)
        readings.append((large or model).read(crop))
        if readings[-1] and min(each.confidence for each in readings[-1]) > _SURE_ENOUGH:
            break
    best = surest = max(readings, key=_sureness)
    for other in readings:
        if other is not surest:
            best = _contested(best, other, least=0 if other is readings[0] else _CONTRADICTS)
    read = Line.of(sorted(best + cut_ends, key=lambda each: each.position), line.quad)
    return replace(read, is_reversible=line.is_reversible)


def reread_place(frame: Grey, rows: Rows, place: list[Quad], job: Job) -> Rows:
    """The rows, with each line that the place runs through read again."""
    return [[reread(frame, line, job) if any(map(line.quad.holds, place)) else line for line in row] for row in rows]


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
