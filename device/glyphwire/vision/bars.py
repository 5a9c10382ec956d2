"""Finds blocks of bars, and the strips beside them where their digits would be printed."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from glyphwire.arrays import Grey, Ints
from glyphwire.vision.strips import Strip, sample, shrunk

_MOST_BLOCKS = 3
_LEAST_WIDTH = 60  # pixels; narrower bars have digits too small to read
WORKING_SIDE = 1400
_PATCH_COLUMNS, _GROUPS = 192, 8
# Framings of the digit row, in widths of the block: how much of the bars is included, and how far down it goes.
_FRAMINGS = (0.028, 0.115), (0.022, 0.085), (0.035, 0.16), (0.055, 0.24)
_BESIDE = 0.16


def find_digit_rows(frame: Grey) -> list[Iterator[Strip]]:
    """For each block of bars, framings of its digits, the likeliest first."""
    small, shrink = shrunk(frame, WORKING_SIDE)
    if min(small.shape) < 32:
        return []
    return [_framings(small, block, shrink) for block in _blocks(small)]


def _framings(frame: Grey, block: Strip, shrink: int) -> Iterator[Strip]:
    for turn, framings in ((0, _FRAMINGS), (math.pi, _FRAMINGS[:2])):
        if foot := _foot(frame, replace(block, angle=block.angle + turn)):
            yield from (_framing(foot, above, below).enlarged(shrink) for above, below in framings)


def _blocks(frame: Grey) -> list[Strip]:
    """Areas where the level changes much faster across than down."""
    cell = 4 if max(frame.shape) <= 700 else 8
    frame = frame[: len(frame) // cell * cell, : frame.shape[1] // cell * cell]
    rows = frame[:: cell // 2]
    across = cv2.absdiff(rows, np.roll(rows, 2, axis=1))
    down = cv2.absdiff(frame[2 :: cell // 2][: len(rows) - 1], rows[:-1])
    cells = frame.shape[1] // cell, len(frame) // cell
    across, down, level = (
        cv2.blur(cv2.resize(each, cells, interpolation=cv2.INTER_AREA), (5, 3))
        for each in (across, np.vstack([down, down[-1:]]), rows)
    )
    # Relative to the light there, so that bars in shadow count like the rest.
    barness = cv2.divide(cv2.addWeighted(across, 1, down, -1.7, -1), cv2.add(level, np.full_like(level, 30)), scale=512)
    peak = int(barness.max())
    if peak < 16:
        return []
    mask = cv2.threshold(barness, max(8, min(peak // 4, 30)), 255, cv2.THRESH_BINARY)[1]
    mask = cv2.morphologyEx(
        cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8)), cv2.MORPH_OPEN, np.ones((3, 7), np.uint8)
    )
    blocks = []
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True)[:_MOST_BLOCKS]:
        left, top, width, height = (cell * side for side in cv2.boundingRect(outline))
        if width >= _LEAST_WIDTH:
            angle = _lean(frame[top : top + height, left : left + width])
            points = (outline[:, 0] + 0.5) * cell
            axes = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
            low, high = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
            (x, y), (width, height) = ((low + high) / 2 @ axes).tolist(), (high - low + cell).tolist()
            blocks.append(Strip(x, y, width, height, angle))
    return blocks


def _lean(bars: Grey) -> float:
    """The direction square to the bars, from their gradients."""
    across, down = (each[::3].astype(np.float32) for each in cv2.spatialGradient(np.ascontiguousarray(bars)))
    return math.atan2(2 * np.vdot(across, down), np.vdot(across, across) - np.vdot(down, down)) / 2


def _foot(frame: Grey, block: Strip) -> Strip | None:
    """The line along which the bars end, as a strip of no height."""
    step = block.width / _PATCH_COLUMNS
    rows = round(block.height / 2 / step) + _PATCH_COLUMNS // 5
    x, y = block.point(0, rows * step / 2)
    patch = sample(frame, Strip(x, y, block.width, rows * step, block.angle), _PATCH_COLUMNS, rows)
    detail = patch.astype(np.int32) - cv2.blur(patch, (9, 1))
    ends = _where_bars_end(detail.reshape(rows, _GROUPS, -1))
    middles = (np.arange(_GROUPS) + 0.5 - _GROUPS / 2) * _PATCH_COLUMNS / _GROUPS
    # The median of the slopes between all pairs ignores groups that glare or a long guard bar misled.
    first, second = np.triu_indices(_GROUPS, 2)
    slope = float(np.median((ends[second] - ends[first]) / (middles[second] - middles[first])))
    level = float(np.median(ends - slope * middles))
    if abs(slope) > 0.4:
        return None
    return Strip(*block.point(0, level * step), block.width, 0, block.angle + math.atan(slope))


def _where_bars_end(detail: Ints) -> Ints:
    """For each group of columns, the row at which the pattern stops resembling the rows just above it."""
    lag = 5
    above = detail[:-lag] + detail[1 : 1 - lag]
    likeness = 2 * (above * detail[lag:]).sum(axis=2) / np.maximum((above * above).sum(axis=2), 1)
    return np.asarray((likeness < 0.5).argmax(axis=0) + lag)


def _framing(foot: Strip, above: float, below: float) -> Strip:
    x, y = foot.point(0, (below - above) * foot.width / 2)
    return Strip(x, y, foot.width * (1 + 2 * _BESIDE), foot.width * (above + below), foot.angle)
