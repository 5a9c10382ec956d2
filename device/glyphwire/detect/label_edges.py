"""Tells the edge of a label, or of a display's window, from the edge of something that lies on it."""

from typing import NamedTuple

import cv2
import numpy as np

from glyphwire.detect.sampling import sample
from glyphwire.geometry import Grey, Quad, middle_of

# The view has the print this many pixels high, and reaches this many heights above it and below, inwards and outwards.
_UNIT, _AROUND, _INWARDS, _OUTWARDS = 12, 7, 3, 3
_LEAST_STEP, _MOST_LEAN, _CROOKED = 8, 0.3, 1.2
_COVER = 0.3  # the least step in level that a cover makes, as a share of the lighter side
_HOUSING_ROWS = np.array([-24, -16, -11, 11, 16, 24])
_SMOOTH = 0.045  # a surface changes by at most this share of its level from one pixel to the next


class Edge(NamedTuple):
    is_own: bool
    is_marked: bool  # it is straight, and the level changes at it for good
    is_like_the_housing: bool  # what lies beyond it has the level of something over or under the print


def edge_past(frame: Grey, end: Quad, reach: float) -> Edge:
    """The first marked edge past the end of some print.

    `end` is centred where the print stops, is as high as the print and points away from it.
    An edge within `reach` heights is the label's own if it is straight and square to the row, and if what lies beyond
    it also runs round a corner to lie above or below the print. A thumb or a card does not.
    """
    unit, width, height = end.height / _UNIT, (_INWARDS + _OUTWARDS) * _UNIT, 2 * _AROUND * _UNIT
    around = Quad(*end.point((_OUTWARDS - _INWARDS) * end.height / 2, 0), width * unit, height * unit, end.angle)
    view = cv2.resize(sample(frame, around, 2 * width, 2 * height), (width, height), interpolation=cv2.INTER_AREA)
    middle, start = height // 2, _INWARDS * _UNIT
    band = view[middle - 2 * _UNIT // 3 : middle + 2 * _UNIT // 3, start : start + round(reach * _UNIT) + 6].astype(
        np.float32
    )
    slopes = band[:, 2:] - band[:, :-2]
    typical = np.median(slopes, axis=0)
    first = int((np.abs(typical) >= max(_LEAST_STEP, 0.5 * np.abs(typical).max())).argmax())
    near = slice(max(0, first - 3), first + 5)
    rising = np.maximum(slopes[:, near] * np.sign(typical[first]), 0) ** 2
    places, rows = rising @ np.arange(rising.shape[1]) / (rising.sum(axis=1) + 1), np.arange(len(band))
    lean, at = np.polyfit(rows, places, 1)
    is_straight = abs(lean) <= _MOST_LEAN and np.sort(np.abs(places - at - lean * rows))[-2] <= _CROOKED
    if abs(typical[first]) < _LEAST_STEP or not is_straight:
        return Edge(False, False, False)
    paper, housing = float(band[:, 0].mean()), view[middle + _HOUSING_ROWS, start - _UNIT]
    # A window's rim may lie between its glass and its housing.
    near_and_far = (view[middle - 8 : middle + 8, start + first + past :][:, :5] for past in (3, 8))
    beyond = max((float(middle_of(each)) for each in near_and_far), key=lambda level: abs(level - paper))
    is_marked = abs(beyond - paper) > _COVER * max(paper, beyond)
    is_housing = bool((np.abs(housing - beyond) < 0.35 * abs(beyond - paper)).any())
    edge = start + near.start + 1 + round(at + lean * len(band) / 2)
    is_own = any(_runs_round(view, edge + past, paper) for past in (2, 4, 7))
    return Edge(is_own, is_marked, is_housing)


def _runs_round(view: Grey, column: int, paper: float) -> bool:
    middle, level = len(view) // 2, float(view[len(view) // 2, column])
    step, same = max(3, _SMOOTH * level), np.zeros((len(view) + 2, view.shape[1] + 2), np.uint8)
    same[1:-1, 1:-1] = 2 * (np.abs(view - np.float32(level)) > 0.6 * abs(level - paper))
    cv2.floodFill(view, same, (column, middle), 0, step, step, 4 | cv2.FLOODFILL_MASK_ONLY | 1 << 8)
    return abs(level - paper) > _LEAST_STEP and bool((same[1:-1, _UNIT] == 1).any())
