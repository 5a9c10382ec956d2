"""Finds where a seven-segment display may be: a window in a housing, or a bare row of segments."""

import math
from dataclasses import replace

import cv2
import numpy as np

from glyphwire.arrays import Grey, Mask, middle_of
from glyphwire.vision.binarize import binarize
from glyphwire.vision.lines import find_lines
from glyphwire.vision.margins import has_margins
from glyphwire.vision.strips import Strip, sample, shrunk

WORKING_SIDE = 420
_MOST_PLACES = 4
_WHITE = 245
# Shares of a window's height that are trimmed off its rim, one framing for each.
_INSETS = 0.015, 0.055


class Window(Strip):
    """A strip that is a display's whole window, and so holds all of its number."""


def find_displays(frame: Grey) -> list[list[Strip]]:
    """For each place, its framings."""
    small, shrink = shrunk(frame, WORKING_SIDE)
    if min(small.shape) < 8:
        return []
    places = [[_inset(each, inset) for inset in _INSETS] for each in _windows(small)]
    return [[each.enlarged(shrink) for each in framings] for framings in places + [[row] for row in _bare_rows(small)]]


def _inset(window: Strip, share: float) -> Strip:
    rim = 2 * share * window.height
    return replace(window, width=window.width - rim, height=window.height - rim)


def _windows(frame: Grey) -> list[Strip]:
    """Wide rectangles that are darker or lighter than their surroundings at some grey level."""
    darkest, lightest, _, _ = cv2.minMaxLoc(frame)
    found: list[tuple[float, Strip]] = []
    for share in (0.15, 0.3, 0.45, 0.6, 0.75):
        mask = cv2.threshold(frame, darkest + share * (lightest - darkest), 255, cv2.THRESH_BINARY_INV)[1]
        found += _rectangles(mask)
    windows: list[Strip] = []
    # A reflection can cut a window short at one level, so the widest outline of each wins.
    for _, window in sorted(found, key=lambda pair: -(pair[0] ** 2) * pair[1].width):
        if not any(kept.holds(window) and window.height > 0.7 * kept.height for kept in windows):
            windows.append(window)
    return sorted(windows[:_MOST_PLACES], key=lambda window: -window.height)


def _rectangles(mask: Mask) -> list[tuple[float, Strip]]:
    rectangles: list[tuple[float, Strip]] = []
    for outline in cv2.findContours(cv2.medianBlur(mask, 3), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if (area := cv2.contourArea(outline)) < 250:
            continue
        _, top, across, down = cv2.boundingRect(outline)
        if across >= mask.shape[1] - 2 and (top <= 1 or top + down >= len(mask) - 1):  # the light or shade of a housing
            continue
        (x, y), (width, height), degrees = cv2.minAreaRect(outline)
        while abs(degrees) > 45:
            width, height, degrees = height, width, degrees - math.copysign(90, degrees)
        fill = cv2.contourArea(cv2.convexHull(outline)) / (width * height)
        if 1.6 < width / height < 9 and 10 <= height < 0.9 * len(mask) and fill > 0.85 and area > 0.6 * width * height:
            # Seen at an angle a window is a trapezium, whose mean height is less than its box's.
            rectangles.append((fill, Window(x, y, width, height * (1 + fill) / 2, math.radians(degrees))))
    return rectangles


def _bare_rows(frame: Grey) -> list[Strip]:
    """Lines of dark segments, or of glowing ones in a dark frame, with the gaps between segments closed."""
    darkest, lightest, _, _ = cv2.minMaxLoc(frame)
    glowing = 2 * cv2.mean(frame)[0] < darkest + lightest
    ink = cv2.morphologyEx(
        binarize(cv2.bitwise_not(frame) if glowing else frame), cv2.MORPH_CLOSE, np.ones((5, 2), np.uint8)
    )
    strips = sorted(
        (line.strip for line in find_lines(ink) if line.band.right - line.band.left > line.band.height / 3),
        key=lambda strip: -strip.height,
    )[:_MOST_PLACES]
    # Framed like a window: room for a faint sign at the left, and the last digit at the right.
    return [
        Strip(*each.point(-0.4 * each.height, 0), each.width + 0.8 * each.height, each.height, each.angle)
        for each in strips
    ]


def without_housing(crop: Grey) -> Grey:
    """Limits the levels to those of the glass. A sliver of bright housing would leave dim segments no contrast."""
    rim = len(crop) // 5
    glass = crop[rim : len(crop) - rim, rim : crop.shape[1] - rim]
    if not glass.size:
        return crop
    levels = np.sort(glass, axis=None, kind="stable")
    return np.clip(crop, levels[0], levels[len(levels) * 49 // 50])


def is_whole_display(frame: Grey, strip: Strip, positions: list[float], width: float) -> bool:
    """Whether no digit can be past the frame's edge, or under glare, a thumb or a cover."""
    if not isinstance(strip, Window):
        return has_margins(frame, strip, positions, 2 * width)
    height = strip.height
    pitch = float(np.diff(positions).max()) * strip.width if len(positions) > 2 else height
    glass = middle_of(sample(frame, strip, 16, 4))

    def patch(along: float, down: float, across: float, tall: float) -> Grey:
        return sample(frame, Strip(*strip.point(along, down), across * height, tall * height, strip.angle), 6, 6)

    for position, side in ((positions[0], -1), (positions[-1], 1)):
        end, digit = side * strip.width / 2, (position - 0.5) * strip.width
        if abs(end - digit) > min(height, 1.2 * pitch):  # room for one more digit, which must be seen to be empty
            room = middle_of(patch(digit + side * min(0.7 * height, pitch), 0, 0.4, 0.6))
            if room > _WHITE > glass + 15:
                return False
            runs_off = not Strip.whole(frame).holds(Strip(*strip.point(end + side * 0.15 * height, 0), 0, 0))
            if runs_off or abs(end - digit) > 1.3 * height or abs(room - glass) < 0.12 * glass:
                continue
        # Otherwise the window must really end here: what lies past it is the housing that lies above or below it.
        past = patch(end + side * 0.35 * height, 0, 0.3, 0.6)
        housing, opposite = middle_of(past), middle_of(patch(-end - side * 0.35 * height, 0, 0.3, 0.6))
        if housing > _WHITE + 5 > opposite + 4:  # glare at this end alone
            return False
        if housing > max(1.05 * opposite, 1.3 * glass) and _fades_out(frame, strip, side, glass):
            return False
        low, high = np.sort(past, axis=None)[[5, -6]].tolist()
        if high - low > 0.5 * abs(housing - glass) or not any(
            _is_one_surface(frame, strip, side, down) for down in (-1, 1)
        ):
            return False
    return True


def _fades_out(frame: Grey, window: Strip, side: int, glass: float) -> bool:
    """Whether an end is a slow ramp where the top is a step, as when a sheen washes the rest of a window away."""
    height = window.height

    def ramps(along: float, down: float, inwards: float) -> np.ndarray:
        edge = Strip(*window.point(along, down), 1.2 * height, 0.8 * height, window.angle + inwards)
        above_glass = sample(frame, edge, 64, 8) - np.float32(glass)
        high, low = ((above_glass < share * above_glass[:, :1]).argmax(axis=1) for share in (0.85, 0.4))
        return np.sort(low - high)

    end, top = ramps(side * window.width / 2, 0, math.pi * (side > 0)), ramps(0, -height / 2, math.pi / 2)
    return bool(end[-3] > middle_of(top) + 3)  # a digit cuts the ramp short in some rows


def _is_one_surface(frame: Grey, window: Strip, side: int, down: int) -> bool:
    """Whether the housing runs round a corner of the window with no step in its level. Light changes slowly."""
    unit, corner = window.height / 8, window.width / 2
    path = [(corner + step * unit, 6.5 * unit) for step in range(-8, 3)] + [
        (corner + 3 * unit, step * unit) for step in range(6, -1, -1)
    ]
    points = np.array([window.point(side * along, down * across) for along, across in path], np.float32)
    spread = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1], [0, 0]], np.float32) * max(1, unit / 4)
    levels = cv2.remap(frame, points[:, None] + spread, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).mean(
        axis=1
    )
    return bool(np.abs(levels[2:] - levels[:-2]).max() < max(6, 0.055 * levels.mean() + 2))
