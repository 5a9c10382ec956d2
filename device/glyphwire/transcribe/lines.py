"""Reads the lines of ordinary print in a frame, and leaves out what only resembles print."""

import cv2

from glyphwire.arrays import Grey
from glyphwire.models.alphabet import UNKNOWN
from glyphwire.models.ctc import Character, decode
from glyphwire.models.runtime import Model
from glyphwire.reading import Line, Rows
from glyphwire.transcribe.trace import Trace
from glyphwire.vision.binarize import binarize
from glyphwire.vision.layout import arrange
from glyphwire.vision.lines import MARGIN_BESIDE, FoundLine, find_lines
from glyphwire.vision.strips import Strip, straighten

_FEW_PLACES, _HUGE = 8, 380
_LARGE, _BEYOND_DOUBT, _WIDER = 60, 0.97, 1.4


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
        if each.strip.height > _LARGE and len(characters) < 12:
            characters = _with_second_look(characters, crop, model)
        if _is_print(characters, crop, model.thresholds.text):
            read.append((each, _with_cut_ends(characters, crop, each.strip, frame)))
    # Among specks, one is bound to look like a 1. The more of them there are, the more print it takes to count.
    length = 3 if len(found) > _FEW_PLACES else 2 if len(found) > 3 else 0
    if length and not any(_has_word(characters, model.thresholds.text, length) for _, characters in read):
        return []
    return in_order([(each, characters) for each, characters in read if not is_a_thing(characters, each.strip, frame)])


def is_a_thing(characters: list[Character], strip: Strip, frame: Grey) -> bool:
    """One shape that is huge, or that the frame cuts, is more likely a label or a can than a character."""
    if sum(bool(each.text) for each in characters) != 1:
        return False
    return strip.height > _HUGE or not all(0 <= y < len(frame) for _, y in strip.corners())


def in_order(read: list[tuple[FoundLine, list[Character]]]) -> Rows:
    lines = [Line.of(characters, found.strip) for found, characters in read]
    return [
        [lines[number] for number in row]
        for row in arrange([found.band for found, _ in read], [line.text for line in lines])
    ]


def _with_second_look(characters: list[Character], crop: Grey, model: Model) -> list[Character]:
    """Small digits in a large line, such as raised cents, get few pixels. A wider view must not contradict them."""
    if all(each.confidence > _BEYOND_DOUBT for each in characters):
        return characters
    again = decode(model.probabilities(cv2.resize(crop, None, fx=_WIDER, fy=1)), model.alphabet)
    first, second = ([each.text for each in line if each.text.isdigit()] for line in (characters, again))
    if first == second:
        return characters
    return [
        each._replace(confidence=each.confidence / 2) if each.text and each.confidence <= _BEYOND_DOUBT else each
        for each in characters
    ]


def _count_sure(characters: list[Character], threshold: float) -> int:
    """Of the characters that a speck could not pass for."""
    return sum(
        [
            confidence >= threshold and text not in " .,:;'`-_|~" and text != UNKNOWN
            for text, confidence, _, _ in characters
        ]
    )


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


def _with_cut_ends(characters: list[Character], crop: Grey, strip: Strip, frame: Grey) -> list[Character]:
    """Where ink runs into the frame's edge, or on past the end of the line, something may be missing."""
    reach, quarter = strip.width / 2 - MARGIN_BESIDE * strip.height * 0.8 + 1, len(crop) // 4
    darkest, lightest, _, _ = cv2.minMaxLoc(crop)

    def is_cut(side: int) -> bool:
        column = crop[:, 0 if side < 0 else -1].tolist()
        # A rule or the sheet's edge is dark from top to bottom, and a letter is not.
        runs_on = 2 * min(column[quarter:-quarter]) < darkest + lightest < 2 * min(column[0], column[-1])
        return runs_on or not 0 < strip.point(side * reach, 0)[0] < frame.shape[1] - 1

    return [Character("", 0, 0)] * is_cut(-1) + characters + [Character("", 0, 1)] * is_cut(1)
