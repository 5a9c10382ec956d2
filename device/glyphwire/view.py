"""One frame and the rows read from it, worked out once however many profiles ask."""

from collections.abc import Callable
from dataclasses import replace

import cv2

from glyphwire.arrays import Grey
from glyphwire.fields.decide import MarginTest
from glyphwire.fields.profile import Description, Region
from glyphwire.models.ctc import Character, decode
from glyphwire.models.runtime import LineModel
from glyphwire.reading import Line, Rows
from glyphwire.vision.bars import find_digit_rows
from glyphwire.vision.binarize import binarize
from glyphwire.vision.displays import find_displays, is_whole_display
from glyphwire.vision.layout import arrange
from glyphwire.vision.lines import MARGIN_BESIDE, find_lines
from glyphwire.vision.margins import has_margins
from glyphwire.vision.strips import Strip, straighten

_SURE, _LIKELY = 0.95, 0.3
# Called as each stage ends, with its name and what it made.
Trace = Callable[[str, object], None]


def no_trace(stage: str, result: object) -> None:
    pass


class View:
    def __init__(self, frame: Grey, trace: Trace = no_trace) -> None:
        self._frame, self._trace = frame, trace
        self._rows: dict[tuple[str, Region | None, LineModel], Rows] = {}

    def rows(self, profile: Description, model: LineModel) -> Rows:
        if profile.finder == "none":
            return []
        key = profile.finder, profile.region, model
        if key not in self._rows:
            part, left, top = crop_region(self._frame, profile.region)
            rows = self._lines(part, model) if profile.finder == "lines" else self._places(part, profile.finder, model)
            self._rows[key] = [[_moved(line, left, top) for line in row] for row in rows] if left or top else rows
            self._trace("read", self._rows[key])
        return self._rows[key]

    def margin_test(self, finder: str) -> MarginTest | None:
        """Bars need none: their guards and check digit show that the number is whole."""
        test = {"lines": has_margins, "display": is_whole_display}.get(finder)
        return test and (lambda strip, positions, width: test(self._frame, strip, positions, width))

    def _lines(self, frame: Grey, model: LineModel) -> Rows:
        ink = binarize(frame)
        self._trace("binarize", ink)
        found = find_lines(ink)
        self._trace("find", (frame, [each.strip for each in found]))
        crops = [straighten(frame, each.strip, model.height) for each in found]
        self._trace("straighten", crops)
        lines, bands = [], []
        for each, crop in zip(found, crops, strict=True):
            characters = decode(model.probabilities(crop), model.alphabet)
            if _is_print(characters, crop, model.thresholds.text):
                lines.append(Line.of(_with_cut_ends(characters, each.strip, frame), each.strip))
                bands.append(each.band)
        return [[lines[number] for number in row] for row in arrange(bands, [line.text for line in lines])]

    def _places(self, frame: Grey, finder: str, model: LineModel) -> Rows:
        """Bars and displays give several framings of each place. Each likely reading of a place is a row."""
        rows: Rows = []
        tried: list[tuple[Strip, Grey]] = []
        for framings in find_digit_rows(frame) if finder == "bars" else find_displays(frame):
            lines = []
            for strip in framings:
                tried.append((strip, straighten(frame, strip, model.height)))
                line = Line.of(decode(model.probabilities(tried[-1][1]), model.alphabet), strip)
                if any(map(str.isdigit, line.text)):
                    lines.append(line)
                    # A sure product code needs no second look: its check digit is one. A display has none.
                    if finder == "bars" and line.confidence > _SURE and "]" in line.text:
                        break
            lines.sort(key=lambda line: line.confidence)
            distinct = {line.text: line for line in lines if line.confidence > _LIKELY or line is lines[-1]}
            rows += [[line] for line in reversed(distinct.values())]
        self._trace("find", (frame, [strip for strip, _ in tried]))
        self._trace("straighten", [crop for _, crop in tried])
        return rows


def crop_region(frame: Grey, region: Region | None) -> tuple[Grey, int, int]:
    """The region's pixels, and its left and top in the frame."""
    if region is None:
        return frame, 0, 0
    left, top, right, bottom = (int(share * side) for share, side in zip(region, frame.shape[::-1] * 2, strict=True))
    return frame[top : max(bottom, top + 1), left : max(right, left + 1)], left, top


def _moved(line: Line, left: int, top: int) -> Line:
    return replace(line, strip=replace(line.strip, x=line.strip.x + left, y=line.strip.y + top))


def _is_print(characters: list[Character], crop: Grey, threshold: float) -> bool:
    """Print is either read with confidence or stands on clean paper. A patch of texture is neither."""
    sure = sum(each.confidence >= threshold and each.text.isalnum() for each in characters)
    if sure >= 4 and 2 * sure > len(characters):
        return True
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
