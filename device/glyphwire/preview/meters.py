"""Measures focus, glare and character height, and says in plain words what to do about each."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.sampling import resized, sample
from glyphwire.geometry import MARGIN_ABOVE, Grey, Mask
from glyphwire.reading import Line

_LEAST_CONTRAST, _DARK, _WHITE = 20, 55, 250
_LOW, _GOOD, _HIGH = 14, 24, 300  # pixels
# How many pixels an edge may take to go from paper to ink: on any print, or as a share of the print's height.
_SOFTEST_EDGE, _SOFTEST_SHARE = 3.9, 0.11
_MOST_GLARE = 0.5  # pure white, in squares of the print's height
_MOST_FADING = 0.45  # of a character's contrast, against the clear ones in its line
_MOST_LINES, _GLARE_VIEW_HEIGHT = 12, 12
_NO_PRINT = "Hold something with print on it where items will be shown."


@dataclass(frozen=True)
class Meter:
    name: str
    figure: str
    level: float  # from 0, bad, to 1, good
    is_good: bool
    advice: str


def measure(frame: Grey, lines: list[Line]) -> list[Meter]:
    """Where print was found, its longest lines speak for it."""
    lines = [line for line in lines if len(line.text) > 1 and line.quad.length > 1] or lines
    lines = sorted(lines, key=lambda line: -len(line.text))[:_MOST_LINES]
    crops = [
        sample(frame, each.quad, max(3, round(each.quad.width)), max(3, round(each.quad.height))) for each in lines
    ]
    if not lines:
        advice = "No print can be made out. If some is in view, it may be too small: move the camera closer."
        focus = _focus(_edge_width(frame), _GOOD)
        if not focus.is_good:
            focus = replace(focus, advice="Nothing in view is sharp. If print is there, it is blurred.")
        return [focus, _light(frame, [], [], _GOOD), Meter("Character height", "no print", 0, False, advice)]
    counts = [max(1, len(line.text)) for line in lines]
    height = float(np.median(np.repeat([_print_height(each) for each in crops], counts)))
    edge = float(np.median(np.repeat([_edge_width(each) for each in crops], counts)))
    return [_focus(edge, height), _light(frame, lines, crops, height), _height(height)]


def _print_height(crop: Grey) -> float:
    """That of the tallest band of busy rows, since rows of tiny print may have been outlined as one."""
    busyness = crop.std(axis=1)
    is_busy = busyness > 0.75 * busyness.min() + 0.25 * busyness.max()
    ends = np.flatnonzero(np.diff(is_busy, prepend=False, append=False))
    return min(float(np.diff(ends)[::2].max(initial=1)), len(crop) / (1 + 2 * MARGIN_ABOVE))


def _edge_width(part: Grey) -> float:
    """In pixels, along the worst of four directions, since shake blurs only one. Infinite if nothing has an edge."""
    smooth = cv2.blur(part.astype(np.float32), (2, 2))
    contrast = float(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, _square(min(60, len(part) // 2 + 1))).max())
    if min(part.shape) < 3 or contrast < _LEAST_CONTRAST:
        return np.inf
    across, down = (cv2.Sobel(smooth, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    slopes = across, down, (across + down) * 0.707, (across - down) * 0.707
    return contrast / max(1, min(float(np.abs(each).max()) for each in slopes))


def _focus(edge: float, height: float) -> Meter:
    if edge == np.inf:
        return Meter("Focus", "no edges", 0, False, _NO_PRINT)
    worst, advice = max(_SOFTEST_EDGE, 1 + _SOFTEST_SHARE * height), "Sharp enough."
    if edge > worst:
        advice = "Blurred. Hold the item still and change its distance, or the lens's focus, until this is green."
    return Meter("Focus", f"edges {edge:.1f} px", min(1, 0.5 * worst / edge), edge <= worst, advice)


def _light(frame: Grey, lines: list[Line], crops: list[Grey], height: float) -> Meter:
    if max(int(cv2.blur(each, (3, 3)).max()) for each in crops or [frame]) < _DARK:
        return Meter("Glare", "too dark", 0, False, "Too dark. Add light, or check that nothing covers the lens.")
    spot, fading = _highlight(frame, lines, height), max(map(_fading, crops), default=0)
    worst = max(spot / _MOST_GLARE, fading / _MOST_FADING)
    if worst <= 1:
        return Meter("Glare", "none", 1 - worst / 2, True, "The light is fine.")
    advice = "Glare can hide a character. Tilt the camera, move the lamp aside, or shorten the exposure."
    return Meter("Glare", "a white spot" if spot > _MOST_GLARE else "washed-out print", 0.5 / worst, False, advice)


def _highlight(frame: Grey, lines: list[Line], height: float) -> float:
    """The largest patch of pure white that fades into its ground or lies bare against print, as no paper does."""
    scale = min(1, max(0.25, _GLARE_VIEW_HEIGHT / height))
    view, side = resized(frame, scale), max(3, round(0.6 * height * scale))
    # Dark print is closed over first, so that a highlight among it is still one patch.
    ground = cv2.morphologyEx(view, cv2.MORPH_CLOSE, _square(max(3, side // 2)))
    solid = cv2.morphologyEx((view >= _WHITE).view(np.uint8), cv2.MORPH_OPEN, _square(side))
    ends = np.zeros_like(view)
    for line in lines:
        reach = line.quad.width / 2 + line.quad.height / 2
        cv2.fillConvexPoly(ends, (np.array(line.quad.part(-reach, reach).corners()) * scale).astype(np.int32), 1)
    count, patches, stats, _ = cv2.connectedComponentsWithStats((ground >= _WHITE).view(np.uint8))
    for number in sorted(range(1, count), key=lambda each: -stats[each, cv2.CC_STAT_AREA])[:_MOST_LINES]:
        patch = (patches == number).view(np.uint8)
        near, far = (_WHITE - _level_around(ground, patch, each) for each in (3, 10))
        left, top, width, tall, area = stats[number].tolist()
        is_inside = 0 < left < view.shape[1] - width and 0 < top < len(view) - tall
        is_bare = np.count_nonzero(solid & patch) > 0.9 * area
        if (solid & patch).any() and far > 6 and (near < 0.7 * far or (is_inside and is_bare and (patch & ends).any())):
            return float(area / (height * scale) ** 2)
    return 0


def _level_around(view: Grey, patch: Mask, distance: int) -> float:
    ring = cv2.dilate(patch, _square(2 * distance + 1)) > cv2.dilate(patch, _square(2 * distance - 1))
    return float(np.percentile(view[ring], 65)) if ring.any() else _WHITE


def _fading(crop: Grey) -> float:
    """From 0 to 1: how much of its contrast the print loses to a veil of light, along the line or all over."""
    smooth, reach = cv2.blur(crop, (2, 2)), np.ones((1, len(crop)), np.uint8)
    darkest = cv2.erode(smooth.min(axis=0)[None], reach)[0].astype(float)
    lightest = cv2.dilate(smooth.max(axis=0)[None], reach)[0].astype(float)
    if np.median(lightest) >= _WHITE and darkest.min() > 150:
        return float(darkest.min() / 255)
    # Where there is print, or for light print anywhere, a veil lifts the darkest level. Paper is lifted with it.
    is_lifted = darkest > darkest.min() + 40
    if not is_light_on_dark(crop):
        is_lifted &= lightest > min(np.percentile(lightest, 15) + 20, _WHITE)
        is_lifted &= (lightest - darkest > _LEAST_CONTRAST) | (np.percentile(lightest, 15) < _WHITE - 10)
    contrast = lightest - darkest
    return float(1 - contrast[is_lifted].min() / contrast.max()) if is_lifted.sum() > len(crop) / 3 else 0


def _height(height: float) -> Meter:
    advice = "A good size."
    if height < _LOW:
        advice = f"Too small. Move the camera closer, until characters are about {_GOOD} pixels high."
    elif height > _HIGH:
        advice = "Too large. Move the camera further away."
    level = min(1, 0.5 * (height / _LOW) ** 1.3, 0.5 * (_HIGH / height) ** 3)
    return Meter("Character height", f"{height:.0f} px", level, _LOW <= height <= _HIGH, advice)


def _square(side: int) -> Mask:
    return np.ones((side, side), np.uint8)
