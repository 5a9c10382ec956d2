"""Measures focus, glare and character height, and says in plain words what to do about each."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from glyphwire.geometry import MARGIN_ABOVE, Grey, middle_of
from glyphwire.reading import Line, bounds

_LEAST_CONTRAST, _DARK, _WHITE = 20, 45, 252
_LOW, _GOOD, _HIGH = 14, 24, 300  # pixels
# How many pixels an edge takes to go from paper to ink: at best, and as a share of the print's height at worst.
_SHARP_EDGE, _BLURRED_SHARE = 2.0, 0.17
_MOST_GLARE = 0.01
_NO_PRINT = "Hold something with print on it where items will be shown."


@dataclass(frozen=True)
class Meter:
    name: str
    figure: str
    level: float  # from 0, bad, to 1, good
    is_good: bool
    advice: str


def measure(frame: Grey, lines: list[Line]) -> list[Meter]:
    """Where print was found, only its surroundings count."""
    lines = [line for line in lines if len(line.text) > 1 and line.quad.width > line.quad.height] or lines
    if not lines:
        focus = _focus(frame, _GOOD)
        focus = (
            focus
            if focus.is_good
            else replace(focus, advice="Nothing in view is sharp. If print is there, it is blurred.")
        )
        return [focus, _glare(frame), Meter("Character height", "no print", 0, False, _NO_PRINT)]
    height = middle_of(np.array([line.quad.height for line in lines])) / (1 + 2 * MARGIN_ABOVE)
    left, top, right, bottom = bounds([line.quad for line in lines])
    reach = round(2 * height)
    around = frame[max(0, top - reach) : bottom + reach, max(0, left - reach) : right + reach]
    left, top, right, bottom = max(lines, key=lambda line: len(line.text)).box
    return [_focus(frame[top:bottom, left:right], height), _glare(around), _height(height)]


def _focus(part: Grey, height: float) -> Meter:
    if min(part.shape) < 3:
        return Meter("Focus", "no print", 0, False, _NO_PRINT)
    smooth = cv2.blur(part, (2, 2))
    contrast = float(np.ptp(smooth))
    if contrast < _LEAST_CONTRAST:
        return Meter("Focus", "no edges", 0, False, _NO_PRINT)
    steepest = max(float(np.abs(each).max()) for each in cv2.spatialGradient(smooth)) / 8
    edge, worst = contrast / max(1, steepest), max(1.6 * _SHARP_EDGE, _BLURRED_SHARE * height)
    advice = "Sharp enough."
    if edge > worst:
        advice = "Blurred. Hold the item still and change its distance, or the lens's focus, until this is green."
    return Meter("Focus", f"edges {edge:.1f} px wide", min(1, 0.5 * worst / edge), edge <= worst, advice)


def _glare(part: Grey) -> Meter:
    burnt = float((part >= _WHITE).mean())
    figure, level = f"{burnt:.0%} pure white", max(0, 1 - (burnt / _MOST_GLARE) ** 0.35 / 2)
    if np.percentile(part, 90) < _DARK:
        return Meter("Glare", "too dark", 0, False, "Too dark. Add light, or check that nothing covers the lens.")
    if burnt > _MOST_GLARE:
        advice = "Glare can hide a character. Tilt the camera, move the lamp aside, or shorten the exposure."
        return Meter("Glare", figure, level, False, advice)
    return Meter("Glare", figure, level, True, "The light is fine.")


def _height(height: float) -> Meter:
    advice = "A good size."
    if height < _LOW:
        advice = f"Too small. Move the camera closer, until characters are about {_GOOD} pixels high."
    elif height > _HIGH:
        advice = "Too large. Move the camera further away."
    level = min(1, 0.5 * (height / _LOW) ** 1.3, 0.5 * (_HIGH / height) ** 3)
    return Meter("Character height", f"{height:.0f} px", level, _LOW <= height <= _HIGH, advice)
