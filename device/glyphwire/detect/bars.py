"""Picks the rows that stand under bars, and frames each with the foot of its bars."""

from collections.abc import Iterator

import cv2
import numpy as np

from glyphwire.detect.centre_lines import Found
from glyphwire.detect.sampling import sample
from glyphwire.geometry import Grey, Quad

_MOST_TRIED, _MOST_ROWS = 24, 3
_UNIT, _BEYOND = 20, 8  # pixels to a height of the digits, and how many heights past a row its bars are followed
_LEAST_BARNESS = 0.45
# In heights of the digits: the room above them, below them and past the bars, for each framing.
_FRAMINGS = (0.45, 0.35, 1.9), (0.3, 0.15, 1.5), (0.7, 0.6, 2.4)


def digit_rows(frame: Grey, lines: list[Found]) -> list[Iterator[Quad]]:
    """For each row, its framings, the likeliest first. The bars show which way is up."""
    rows = sorted(
        (each.quad for each in lines if 2 < each.quad.length < 26), key=lambda quad: -quad.height * min(8, quad.length)
    )
    measured = [_under_bars(frame, way) for quad in rows[:_MOST_TRIED] for way in (quad, quad.turned_over())]
    best: list[Quad] = []
    for barness, quad in sorted(measured, key=lambda each: -each[0]):
        if barness > _LEAST_BARNESS and not any(
            each.holds(quad) and np.cos(each.angle - quad.angle) > 0 for each in best
        ):
            best.append(quad)
    return [framings(quad) for quad in best[:_MOST_ROWS]]


def framings(digits: Quad) -> Iterator[Quad]:
    """`digits` is as high as the digits and as wide as the bars."""
    unit = digits.height
    for above, below, beside in _FRAMINGS:
        x, y = digits.point(0, (below - above) * unit / 2)
        yield Quad(x, y, digits.width + 2 * beside * unit, (1 + above + below) * unit, digits.angle, digits.bend)


def _under_bars(frame: Grey, row: Quad) -> tuple[float, Quad]:
    """How much like bars the band above a row is, from 0 to 1, and the row as wide as those bars."""
    unit, beyond = row.height / _UNIT, _BEYOND * _UNIT
    own = round(row.width / unit)
    band = Quad(*row.point(0, -1.3 * row.height), (own + 2 * beyond) * unit, 0.8 * row.height, row.angle, row.bend)
    view = sample(frame, band, own + 2 * beyond, 8)
    # Bars change across and not down, though perspective may lean them.
    across = cv2.blur(cv2.absdiff(view[:, 2:], view[:, :-2]).mean(axis=0)[None], (_UNIT, 1))[0]
    down = float(cv2.absdiff(view[1:, beyond:-beyond], view[:-1, beyond:-beyond]).mean())
    strength = float(np.median(across[beyond:-beyond]))
    is_bare = across < 0.35 * strength
    inked = beyond + np.flatnonzero(~is_bare[beyond:-beyond])
    if not len(inked):
        return 0, row
    left, right = np.flatnonzero(is_bare[: inked[0]]), inked[-1] + np.flatnonzero(is_bare[inked[-1] :])
    start, end = int(left[-1] if len(left) else inked[0]), int(right[0] if len(right) else inked[-1])
    # Other print may stand close beside the bars, so a row that is long enough already is not made longer.
    start, end = (max(start, beyond - _UNIT), min(end, beyond + own + _UNIT)) if row.length > 10 else (start, end)
    middle = len(across) / 2
    return (strength - down) / (strength + 3), row.part((start + 3 - middle) * unit, (end - 3 - middle) * unit)
