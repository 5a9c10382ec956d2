"""Saves a picture of each stage of one reading, headed with the time it took."""

import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from glyphwire import Reader, Reading
from glyphwire.fields.free_text import mark_doubts
from glyphwire.geometry import Grey, Quad
from glyphwire.reading import Rows
from glyphwire.recognize.line_input import line_input, natural_width

_RED, _GREEN = (40, 40, 230), (40, 150, 40)
_SURE, _MOST_CROPS = 0.9, 400


def explain(reader: Reader, image: Grey, is_line: bool, folder: Path, stem: str) -> Reading:
    stages: list[tuple[str, Any, float]] = [("input", image, time.perf_counter())]

    def trace(stage: str, result: object) -> None:
        stages.append((stage, result, time.perf_counter()))

    if is_line:
        trace("straighten", [line_input(image, natural_width(image, 24), 24).view(np.uint8) ^ 0x7F])
    reading = reader.read_line(image) if is_line else reader.read(image, trace=trace)
    trace("decide", reading)
    folder.mkdir(parents=True, exist_ok=True)
    for number, (stage, result, ended) in enumerate(stages):
        heading = f"{stage}: {1000 * (ended - stages[number - 1][2]):.2f} ms" if number else stage
        if stage == "decide":
            heading += f" - {reading.reason or f'accepted by {reading.profile}'}"
        picture = _headed(_picture(stage, result, image), heading)
        (folder / f"{stem}-{number}-{stage}.png").write_bytes(cv2.imencode(".png", picture)[1].tobytes())
    return reading


def _picture(stage: str, result: Any, image: Grey) -> np.ndarray:  # noqa: ANN401
    match stage:
        case "binarize":
            return cv2.cvtColor(cv2.bitwise_not(result), cv2.COLOR_GRAY2BGR)
        case "find":
            return outlined(result[0], result[1], _RED)
        case "straighten":
            return cv2.cvtColor(_stacked(result[:_MOST_CROPS]), cv2.COLOR_GRAY2BGR)
        case "read":
            return _transcribed(image, result)
        case "decide":
            return outlined(image, result.place, _RED if result.value is None else _GREEN)
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def outlined(image: Grey, quads: list[Quad], colour: tuple[int, int, int]) -> np.ndarray:
    corners = [np.array(quad.corners()).round().astype(np.int32) for quad in quads]
    return cv2.polylines(
        cv2.cvtColor(image, cv2.COLOR_GRAY2BGR), corners, True, colour, 1 + max(image.shape) // 1500, cv2.LINE_AA
    )


def _transcribed(image: Grey, rows: Rows) -> np.ndarray:
    picture = cv2.cvtColor(cv2.convertScaleAbs(image, alpha=0.15, beta=215), cv2.COLOR_GRAY2BGR)
    for line in (line for row in rows for line in row):
        text = mark_doubts(line.characters, _SURE)
        x, y = line.quad.point(-line.quad.width / 2, line.quad.height / 4)
        scale = min(line.quad.height / 36, line.quad.width / (1 + cv2.getTextSize(text, 0, 1, 1)[0][0]))
        cv2.putText(
            picture, text, (round(x), round(y)), 0, scale, _GREEN if line.confidence >= _SURE else _RED, 1, cv2.LINE_AA
        )
    return picture


def _stacked(crops: list[Grey]) -> Grey:
    width = max((crop.shape[1] for crop in crops), default=1)
    padded = [np.pad(crop, ((0, 4), (0, width - crop.shape[1])), constant_values=128) for crop in crops]
    return np.vstack([np.full((4, width), 128, np.uint8), *padded])


def _headed(picture: np.ndarray, heading: str) -> np.ndarray:
    extra = max(0, 720 - picture.shape[1])
    headed = cv2.copyMakeBorder(picture, 32, 0, 0, extra, cv2.BORDER_CONSTANT, value=(255, 255, 255))
    return cv2.putText(headed, heading, (6, 22), 0, 0.6, (0, 0, 0), 1, cv2.LINE_AA)
