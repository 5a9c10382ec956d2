"""Checks that a field has clear paper at both ends, so that nothing can be hiding more of it."""

import math

import cv2
import numpy as np

from glyphwire.detect.boxes import has_both_ends
from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.label_edges import edge_past, is_under_something
from glyphwire.detect.sampling import sample
from glyphwire.geometry import MARGIN_ABOVE, BoxRow, Grey, Ints, Quad, middle_of

# The field is sampled with its text this many pixels high, and a little paper above and below.
_UNIT, _ROWS, _RULE = 16, 24, 5
# How far a margin's level may fall below the paper beside it (a thumb, a cover) or rise above it (glare).
_DARKER, _LIGHTER = 0.09, 0.06
_HALF_A_DIGIT = 0.33  # on a display, in heights
_FADED, _WHITE = 0.55, 252
# The stricter tests, for an end that is shaded, and for one that is lighter than the paper further in.
_EVEN, _SHEEN, _WASHED = 0.015, 0.05, 0.7


def is_whole(frame: Grey, finder: str, line: Quad, positions: list[float], width: float) -> bool:
    """Whether nothing can be hiding more of a field. Bars need no test: their guards and check digit are one."""
    if isinstance(line, BoxRow):
        return has_both_ends(frame, line, positions, width)
    if finder == "display":
        return _fills_no_more_places(frame, line, positions, width)
    return finder == "bars" or has_margins(frame, line, positions, width)


def _fills_no_more_places(frame: Grey, line: Quad, positions: list[float], width: float) -> bool:
    """For a display, whose glass is never even. Its model marks a cover too, but sees little round the digits."""
    height = line.height / (1 + 2 * MARGIN_ABOVE)
    for side, position in ((-1, positions[0]), (1, positions[-1])) if width else ():
        along = (position - 0.5) * line.width + side * _HALF_A_DIGIT * height
        tip = Quad(*line.point(along, 0), 0, height, line.angle + math.pi * (side < 0))
        edge, (x, y) = edge_past(frame, tip, width), tip.point(width * height, 0)
        is_in_view = 0 <= x < frame.shape[1] and 0 <= y < len(frame)
        is_clear = edge.is_like_the_housing if edge.is_marked else is_in_view
        if not (edge.is_own or (is_clear and not is_under_something(frame, tip))):
            return False
    return True


def has_margins(frame: Grey, line: Quad, positions: list[float], width: float) -> bool:
    """`positions` are those of the field's characters along the line; `width` is in text heights."""
    if width == 0:
        return True
    scale = line.height / (1 + 2 * MARGIN_ABOVE) / _UNIT
    # The view runs this far past the middle of the first character, and of the last.
    beyond = round((width + 1) * _UNIT)
    columns = round((positions[-1] - positions[0]) * line.width / scale) + 2 * beyond
    middle = (positions[0] + positions[-1] - 1) * line.width / 2
    around = line.part(middle - columns * scale / 2, middle + columns * scale / 2, _ROWS * scale / line.height)
    view = cv2.resize(sample(frame, around, 2 * columns, 2 * _ROWS), (columns, _ROWS), interpolation=cv2.INTER_AREA)
    field = view[:, beyond - 5 : 5 - beyond]
    if is_light_on_dark(view[:, beyond - 2 : 2 - beyond] if len(positions) > 2 else field):
        view = cv2.bitwise_not(view)
    matt = cv2.morphologyEx(view, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))  # without the glints of embossing
    paper = np.sort(matt, axis=0)[-4:-1].sum(axis=0, dtype=np.int32) // 3
    # Ink is measured against its own row, since the edge of a shadow may run along the line.
    ground = cv2.morphologyEx(view[4:-4], cv2.MORPH_CLOSE, np.ones((1, 2 * _UNIT + 1), np.uint8))
    paper = np.minimum(paper, ground[2:-2].max(axis=0))  # a bright holder may run close above the print or below
    depth = (np.minimum(ground, paper) - view[4:-4]).max(axis=0)
    # A fingertip may be slimmer than the view, with paper above it and below.
    core = ground[6:10].max(axis=0)
    paper = np.where(core < (1 - 2 * _DARKER) * np.minimum(view[:2].max(axis=0), view[-2:].max(axis=0)), core, paper)
    # A printed rule is too slim to hide anything.
    paper = cv2.morphologyEx(paper.astype(np.uint8)[None], cv2.MORPH_CLOSE, np.ones((1, _RULE), np.uint8))[0].astype(
        np.int32
    )
    cents = round((positions[-1] - positions[-2]) * line.width / scale) if len(positions) > 3 else 0
    # Nothing follows raised cents, so nothing can be hiding there.
    for side in (-1,) if cents and _is_raised(view[4:-4, -beyond - cents : 3 - beyond]) else (-1, 1):
        start, is_clear, is_faded = _look_past_end(paper[::side], depth[::side], beyond, round(width * _UNIT))
        end = start + round(width * _UNIT)
        # Ink just past the end of the line is print that the detector lost, to a thumb or a pen stroke.
        past = len(depth) - beyond + round((0.5 - side * (positions[-1 if side > 0 else 0] - 0.5)) * line.width / scale)
        is_clear &= not (
            depth[::side][past : min(past + _UNIT // 3, end)] > depth[beyond - 5 : 5 - beyond].max() // 2
        ).any()
        x, y = around.point(side * (end - 1 - columns / 2) * scale, 0)
        is_clear &= 0 <= x < frame.shape[1] and 0 <= y < frame.shape[0]
        tip = Quad(
            *around.point(side * (start - columns / 2) * scale, 0),
            0,
            _UNIT * scale,
            around.angle + math.pi * (side < 0),
        )
        if is_faded or not (is_clear or edge_past(frame, tip, width).is_own):
            return False
    return True


def _is_raised(characters: Grey) -> bool:
    """Whether dark print stands in the upper part of these rows, with a row of bare paper under it."""
    darkest = characters.min(axis=1)
    ink, paper = middle_of(darkest[2:7]), middle_of(characters[10:14])
    return bool(paper - ink > 8 and darkest[9:13].max() > ink + 0.7 * (paper - ink))


def _look_past_end(paper: Ints, depth: Ints, beyond: int, width: int) -> tuple[int, bool, bool]:
    """At the right-hand end: where the ink stops, whether even paper follows, and whether the last character fades.

    `paper` and `depth` are each column's level of paper and depth of ink.
    """
    last = len(paper) - beyond
    first = min(beyond + 1, last - 6)  # what lies past the other end says nothing of this one
    own_depth = depth[last - 5 : last + 5].max()
    # The last character's position is known only to a few columns.
    inked = np.flatnonzero(depth[last - 4 : last + 11] > 0.4 * own_depth)
    start = last - 3 + int(inked[-1]) if len(inked) else last
    stop = start + max(1, width)
    margin, (beside, lightest) = paper[start:stop], np.sort(paper[last - _UNIT : last + 2])[[_UNIT // 2, -4]]
    further = np.sort(paper[max(first, last - 2 * _UNIT) : last + 1])
    dim, bright = further[len(further) // 6], further[-1 - len(further) // 6]
    # Patterned paper is as uneven between the characters as it is past them.
    within = paper[first : last + 3]
    pattern = 2.5 * max(0, middle_of(np.abs(within[3:] - within[:-3])) - 2)
    slack, end = 3 + pattern, paper[last - 6 : stop]
    is_level = (
        -_DARKER * beside - slack <= margin.min() - beside and margin.max() - lightest <= _LIGHTER * beside + slack
    )
    # A thumb casts a shadow much like itself on the last character. Under a shadow alone, the paper is quite even.
    if middle_of(end) < (1 - _DARKER) * bright - slack:
        is_level &= end.max() - end.min() <= _EVEN * beside + slack
    # Glare that hides one character fades the next, and is whiter than the rest of the field's paper.
    is_faded = own_depth < _FADED * depth[max(first, last - 2 * _UNIT) : last].max()
    if middle_of(margin) > (1 + _SHEEN) * dim + pattern:
        share = depth / np.maximum(paper, 1)
        is_faded |= share[max(last, start) - 4 : start + 1].max() < _WASHED * share[first : last + 1].max()
    is_burnt = margin.max() >= _WHITE > paper[beyond - 4 : last + 1].min() + 8
    return start, bool(is_level and not is_burnt), bool(is_faded)
