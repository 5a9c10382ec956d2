"""Labels the print in photos with PP-OCRv6 small, and lets what is already known of a photo overrule it."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from rapidfuzz import fuzz

from glyphwire.geometry import Grey, Quad, gap_between, spanning
from glyphwire_training.scoring.folders import IGNORED, Labelled, TextBox, TextQuad

# The corners, text and score of each line that an engine finds in a photo.
Engine = Callable[[Grey], list[tuple[list[list[float]], str, float]]]
_SURE = 0.93


def paddle_engine() -> Engine:
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 512})

    def read(photo: Grey) -> list[tuple[list[list[float]], str, float]]:
        found: Any = engine(cv2.cvtColor(photo, cv2.COLOR_GRAY2BGR), use_cls=True, text_score=0)
        return [] if found.boxes is None else list(zip(found.boxes.tolist(), found.txts, found.scores, strict=True))

    return read


def label_photo(photo: Grey, known: Labelled, engine: Engine) -> list[TextQuad]:
    found = [TextQuad(Quad.through(np.array(corners)), text, score) for corners, text, score in engine(photo)]
    lines = [each if _is_trusted(each) else replace(each, text=IGNORED) for each in found]
    values = [TextQuad(_turned_within(box, photo), box.text) for box in known.boxes()]
    if not values and known.truth_file and (digits := _digit_row(found, known.truth())):
        values = [digits]
    return values + [each for each in lines if not any(value.quad.holds(each.quad) for value in values)]


def _is_trusted(line: TextQuad) -> bool:
    """A short bare number is mostly a shelf price, whose raised cents the engine drops or runs on."""
    return line.score >= _SURE and _is_level(line.quad) and not re.fullmatch(r"[\d ]{1,5}\D{0,2}", line.text)


def _is_level(quad: Quad) -> bool:
    """The engine reads tall boxes turned, and does not say which way."""
    return quad.width > 0.7 * quad.height


def _digit_row(found: list[TextQuad], truth: str) -> TextQuad | None:
    """Guard bars part a product code's digits into several words."""
    digits = [(each.quad, re.sub(r"\D", "", each.text)) for each in found if _is_level(each.quad)]
    parts = [(quad, text) for quad, text in digits if len(text) > 3 and fuzz.partial_ratio(text, truth) > 75]
    if not parts:
        return None
    main = max(parts, key=lambda part: len(part[1]))[0]
    row = [(quad, text) for quad, text in digits if text and _continues(main, quad, 7 if len(text) > 3 else 1)]
    row += [(quad, text) for quad, text in digits if len(text) == 1 and _continues(main, quad, 7) and text in truth]
    row = list(dict.fromkeys(row))
    return (
        TextQuad(spanning([quad for quad, _ in row]), truth)
        if sum(len(text) for _, text in row) >= len(truth)
        else None
    )


def _continues(first: Quad, second: Quad, gap: float) -> bool:
    """Whether the two are print of one size in one row, at most `gap` heights apart."""
    lower, taller = sorted((first.height, second.height))
    is_level = abs(first.locate(second.x, second.y)[1]) < 0.4 * taller
    return is_level and lower > 0.6 * taller and gap_between(first, second) < gap * taller


def _turned_within(box: TextBox, photo: Grey) -> Quad:
    """A level box round tilted print, turned to the direction that the photo's edges share."""
    across, down = (each[::2, ::2].astype(np.float32) for each in cv2.spatialGradient(cv2.pyrDown(photo)))
    squared = (across + 1j * down).ravel() ** 2
    angle = float(np.angle(np.dot(squared, squared))) / 4
    level, cos, sin = box.quad(), math.cos(angle), abs(math.sin(angle))
    width, height = (
        (a * cos - b * sin) / math.cos(2 * angle) for a, b in ((level.width, level.height), (level.height, level.width))
    )
    return Quad(level.x, level.y, width, height, angle) if height > width / 10 else level
