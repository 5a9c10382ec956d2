"""For each finder, the way from a frame to rows of read characters."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

import cv2
import numpy as np

from glyphwire.arrays import Grey
from glyphwire.fields.decide import as_one_row
from glyphwire.fields.field import Field
from glyphwire.models.alphabet import UNKNOWN
from glyphwire.models.ctc import Character, decode
from glyphwire.models.runtime import Model
from glyphwire.reading import Line, Rows
from glyphwire.vision import boxes
from glyphwire.vision.bars import find_digit_rows
from glyphwire.vision.binarize import binarize
from glyphwire.vision.displays import find_displays, is_whole_display
from glyphwire.vision.edges import find_edge_boxes
from glyphwire.vision.layout import arrange
from glyphwire.vision.lines import MARGIN_BESIDE, FoundLine, find_lines
from glyphwire.vision.margins import has_margins
from glyphwire.vision.strips import Strip, straighten

# Called as each stage ends, with its name and what it made.
Trace = Callable[[str, object], None]
_SURE, _LIKELY = 0.95, 0.3
_FEW_PLACES = 8
# Shares of the paper's level: a box with no mark this dark is blank, and one needs a mark this dark to be read.
_BLANK_BOX, _LEGIBLE_BOX = 0.09, 0.13


class BoxRow(Strip):
    """A strip that is a whole row of boxes."""


def no_trace(stage: str, result: object) -> None:
    pass


def is_whole(frame: Grey, finder: str, strip: Strip, positions: list[float], width: float) -> bool:
    """Whether nothing can be hiding more of a field. Bars need no test: their guards and check digit are one."""
    test = (
        boxes.has_both_ends if isinstance(strip, BoxRow) else is_whole_display if finder == "display" else has_margins
    )
    return finder == "bars" or test(frame, strip, positions, width)


def read_crop(crop: Grey, model: Model, field: Field | None) -> Rows:
    """An image of one line, which for a handwriting model may be a row of boxes."""
    if model.info.finder == "boxes" and crop.shape[1] > 2 * len(crop) and len(found := boxes.find_boxes(crop)) == 1:
        line = _read_box_row(crop, found[0], model)
    else:
        line = Line.of(decode(model.probabilities(crop), model.alphabet), Strip.whole(crop))
    if not line.text:
        return []
    return [[as_one_row(line, field) if field and field.pattern.has_rows else line]]


def read_lines(frame: Grey, model: Model, trace: Trace) -> Rows:
    ink = binarize(frame)
    trace("binarize", ink)
    found = find_lines(ink)
    trace("find", (frame, [each.strip for each in found]))
    crops = [straighten(frame, each.strip, model.height) for each in found]
    trace("straighten", crops)
    read = []
    # Lines of one width follow each other, which spares the runtime laying out its buffers again.
    for each, crop in sorted(zip(found, crops, strict=True), key=lambda pair: pair[1].shape[1] / len(pair[1])):
        characters = decode(model.probabilities(crop), model.alphabet)
        if _is_print(characters, crop, model.thresholds.text):
            read.append((each, _with_cut_ends(characters, each.strip, frame)))
    # Among many specks, one is bound to look like a 1. Then only a word shows that there is print at all.
    if len(found) > _FEW_PLACES and not any(_has_word(characters, model.thresholds.text, 3) for _, characters in read):
        return []
    return _in_order(read)


def _in_order(read: list[tuple[FoundLine, list[Character]]]) -> Rows:
    lines = [Line.of(characters, found.strip) for found, characters in read]
    return [
        [lines[number] for number in row]
        for row in arrange([found.band for found, _ in read], [line.text for line in lines])
    ]


def _read_places(find: Callable[[Grey], Sequence[Iterable[Strip]]], frame: Grey, model: Model, trace: Trace) -> Rows:
    """Bars and displays give several framings of each place. Each likely reading of a place is a row."""
    rows: Rows = []
    tried: list[tuple[Strip, Grey]] = []
    for framings in find(frame):
        lines = []
        for strip in framings:
            tried.append((strip, straighten(frame, strip, model.height)))
            line = Line.of(decode(model.probabilities(tried[-1][1]), model.alphabet), strip)
            if any(map(str.isdigit, line.text)):
                lines.append(line)
                # A sure product code needs no second look: its check digit is one. A display has none.
                if line.confidence > _SURE and "]" in line.text:
                    break
        lines.sort(key=lambda line: line.confidence)
        distinct = {line.text: line for line in lines if line.confidence > _LIKELY or line is lines[-1]}
        rows += [[line] for line in reversed(distinct.values())]
    trace("find", (frame, [strip for strip, _ in tried]))
    trace("straighten", [crop for _, crop in tried])
    return rows


def read_boxes(frame: Grey, model: Model, trace: Trace) -> Rows:
    """Each row of boxes is a line. With no box in view, the writing is taken to be free."""
    found = boxes.find_boxes(frame)
    if not found:
        return read_lines(frame, model, trace) if model.info.input == "line" else []
    trace("find", (frame, [cell for cells in found for cell in cells]))
    lines = (_read_box_row(frame, cells, model) for cells in found)
    return [[line] for line in lines if line.text]


def _read_box_row(frame: Grey, cells: list[Strip], model: Model) -> Line:
    first, last = cells[0], cells[-1]
    width = first.locate(last.x, last.y)[0] + first.width
    row = BoxRow((first.x + last.x) / 2, (first.y + last.y) / 2, width, first.height, first.angle)
    read = [
        _read_box(frame, cell, model)._replace(position=0.5 + row.locate(cell.x, cell.y)[0] / width) for cell in cells
    ]
    inked = [place for place, each in enumerate(read) if each.text != " "]
    for before, after in pairwise(inked):
        # A blank between two words is a space. In a number it may be a digit that was left out.
        if not (read[before].text + read[after].text).isalpha():
            read[before + 1 : after] = [each._replace(text=UNKNOWN) for each in read[before + 1 : after]]
    return Line.of(read[inked[0] : inked[-1] + 1] if inked else [], row)


def _read_box(frame: Grey, cell: Strip, model: Model) -> Character:
    inside, darkness = boxes.writing_in(frame, cell)
    if darkness < _LEGIBLE_BOX:
        return Character(" " if darkness < _BLANK_BOX else UNKNOWN, 1, 0)
    return _one_character(boxes.trimmed_to_ink(inside), model)


def _one_character(crop: Grey, model: Model) -> Character:
    seen = decode(model.probabilities_of_one(crop), model.alphabet)
    shown = [each for each in seen if each.text.strip()]
    return (
        shown[0]._replace(confidence=min(each.confidence for each in seen))
        if len(shown) == 1
        else Character(UNKNOWN, 1, 0)
    )


def _read_edge_boxes(operator: str, frame: Grey, model: Model, trace: Trace) -> Rows:
    """The model itself tells characters from the rest, and those that are left are gathered into lines."""
    taken = np.zeros_like(frame)
    read = []
    for left, top, right, bottom in find_edge_boxes(frame, operator):
        margin, middle = 1 + (bottom - top) // 10, ((left + right) // 2, (top + bottom) // 2)
        crop = frame[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
        # The hole of a character that is already taken is no second character.
        if not taken[min(middle[1], len(frame) - 1), min(middle[0], frame.shape[1] - 1)]:
            character = _one_character(crop, model)
            if character.text.isalnum() and character.confidence > _LIKELY:
                taken[top:bottom, left + 1 : right - 1] = 255
                read.append((middle, right - left, character))
    trace("binarize", taken)
    lines = []
    for found in find_lines(taken):
        strip, characters, end = found.strip, list[Character](), None
        for (along, down), width, character in sorted(
            (strip.locate(*middle), width, each) for middle, width, each in read
        ):
            if abs(along) < strip.width / 2 and abs(down) < strip.height / 3:
                position = 0.5 + along / strip.width
                characters += [Character(" ", 1, position)] * (
                    end is not None and along - width / 2 - end > strip.height / 3
                )
                characters.append(character._replace(position=position))
                end = along + width / 2
        lines += [(found, characters)] if characters else []
    return _in_order(lines)


TRANSCRIBERS: dict[str, Callable[[Grey, Model, Trace], Rows]] = {
    "lines": read_lines,
    "bars": partial(_read_places, find_digit_rows),
    "display": partial(_read_places, find_displays),
    "boxes": read_boxes,
    **{operator: partial(_read_edge_boxes, operator) for operator in ("canny", "sobel", "prewitt")},
    "none": lambda frame, model, trace: [],
}


def _count_sure(characters: list[Character], threshold: float) -> int:
    return sum([confidence >= threshold and text.isalnum() for text, confidence, _, _ in characters])


def _has_word(characters: list[Character], threshold: float, length: int) -> bool:
    sure = _count_sure(characters, threshold)
    return sure >= length and sure > sum([each.confidence < threshold for each in characters])


def _is_print(characters: list[Character], crop: Grey, threshold: float) -> bool:
    """Print is either read with confidence or stands on clean paper. A patch of texture is neither."""
    if _has_word(characters, threshold, 4):
        return True
    sure = _count_sure(characters, threshold)
    if not any(each.text or each.confidence < 0.5 for each in characters):
        return False
    edge = max(2, len(crop) // 8)
    darkest, lightest, _, _ = cv2.minMaxLoc(crop)
    roughness = sum(cv2.meanStdDev(end)[1].item() for end in (crop[:, :edge], crop[:, -edge:])) / 2
    return roughness < (lightest - darkest) * (0.16 if sure > 1 else 0.1 if sure else 0.06)


def _with_cut_ends(characters: list[Character], strip: Strip, frame: Grey) -> list[Character]:
    """Where ink runs into the frame's edge, something may be missing."""
    reach = strip.width / 2 - MARGIN_BESIDE * strip.height * 0.8 + 1
    if reach + 1 < strip.x < frame.shape[1] - reach - 2:
        return characters
    before, after = (not 0 < strip.point(side * reach, 0)[0] < frame.shape[1] - 1 for side in (-1, 1))
    return [Character("", 0, 0)] * before + characters + [Character("", 0, 1)] * after
