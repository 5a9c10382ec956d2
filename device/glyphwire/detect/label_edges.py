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
_PLAIN = 0.09  # the same for a surface that counts as even
_HOUSING_ROWS = np.array([-24, -16, -11, 11, 16, 24])
_SMOOTH = 0.045  # a surface changes by at most this share of its level from one pixel to the next


class Edge(NamedTuple):
    is_own: bool
    is_marked: bool  # it is straight, and the level changes at it for good
    is_like_the_housing: bool  # what lies beyond it has the level of something over or under the print


def is_under_something(frame: Grey, end: Quad) -> bool:
    """Whether one plain surface takes the place of all that runs above and below the print, just past its end.

    That shows a thumb or a card even where it is as grey as a display's glass.
    """
    around = Quad(*end.point(0, 0), 4 * end.height, 5 * end.height, end.angle)
    view = cv2.resize(sample(frame, around, 64, 80), (16, 20), interpolation=cv2.INTER_AREA)
    inside, past = np.median(view[:, 1:7], axis=1), np.median(view[:, 12:15], axis=1)
    level = float(np.median(past[6:14]))
    is_plain = np.ptp(past[6:14]) < _PLAIN * level + 4
    differs = np.abs(inside - level) > _PLAIN * np.maximum(inside, level) + 4
    # The housing lies somewhere over the print or under it, so a window's own end is like some row there.
    return bool(is_plain and differs[3:7].all() and differs[13:17].all())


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
    beyond = np.array([middle_of(view[middle - 8 : middle + 8, start + first + past :][:, :4]) for past in (3, 7, 11)])
    steps = np.abs(beyond - paper)
    is_marked = bool((steps > np.maximum(2 * _LEAST_STEP, _COVER * np.maximum(paper, beyond)))[1:].all())
    is_housing = bool((np.abs(housing[:, None] - beyond.astype(float)) < 0.35 * steps).any())
    edge = start + near.start + 1 + round(at + lean * len(band) / 2)
    is_own = any(_runs_round(view, edge + past, paper) for past in (2, 4, 7))
    return Edge(is_own, is_marked, is_housing)


def _runs_round(view: Grey, column: int, paper: float) -> bool:
    middle, level = len(view) // 2, float(view[len(view) // 2, column])
    step, same = max(3, _SMOOTH * level), np.zeros((len(view) + 2, view.shape[1] + 2), np.uint8)
    same[1:-1, 1:-1] = 2 * (np.abs(view - np.float32(level)) > 0.6 * abs(level - paper))
    cv2.floodFill(view, same, (column, middle), 0, step, step, 4 | cv2.FLOODFILL_MASK_ONLY | 1 << 8)
    return abs(level - paper) > _LEAST_STEP and bool((same[1:-1, _UNIT] == 1).any())
