"""Checks that a field has clear paper at both ends, so that nothing can be hiding more of it."""

import cv2
import numpy as np

from glyphwire.arrays import Grey, Ints
from glyphwire.vision.lines import MARGIN_ABOVE
from glyphwire.vision.strips import Strip, sample

# The surroundings of an end are sampled with the text this many pixels high, and a little more above and below.
_UNIT, _ROWS = 16, 24
_INWARD = 2 * _UNIT
# How far the margin's level may fall below the field's own paper (a thumb, a cover) or rise above it (glare).
_DARKER, _LIGHTER = 0.1, 0.05
_FADED = 0.55


def has_margins(frame: Grey, line: Strip, positions: list[float], width: float) -> bool:
    """`positions` are those of the field's characters along the line; `width` is in text heights."""
    return width == 0 or all(_is_clear(frame, line, positions[end], side, width) for end, side in ((0, -1), (-1, 1)))


def _is_clear(frame: Grey, line: Strip, position: float, side: int, width: float) -> bool:
    scale = line.height / (1 + 2 * MARGIN_ABOVE) / _UNIT
    outward, middle = round((width + 1) * _UNIT), (position - 0.5) * line.width
    x, y = line.point(middle + side * (outward - _INWARD) * scale / 2, 0)
    columns = _INWARD + outward
    view = sample(frame, Strip(x, y, columns * scale, _ROWS * scale, line.angle), 2 * columns, 2 * _ROWS)
    view = cv2.resize(view, (columns, _ROWS), interpolation=cv2.INTER_AREA)[:, ::side]  # outwards is now to the right
    character = view[:, _INWARD - 5 : _INWARD + 5]
    if 2 * np.median(character[:: _ROWS - 1]) < int(character.min()) + int(character.max()):
        view = cv2.bitwise_not(view)

    ranked = np.sort(view, axis=0).astype(np.int32)
    paper, darkest = ranked[-4:-1].sum(axis=0) // 3, view[4:-4].min(axis=0).astype(np.int32)
    depth = paper - darkest
    own_paper, own_depth = (
        int(np.median(paper[_INWARD - _UNIT : _INWARD + 2])),
        int(depth[_INWARD - 5 : _INWARD + 5].max()),
    )
    start = _end_of_ink(depth, own_depth)
    end = start + round(width * _UNIT)
    x, y = line.point(middle + side * (end - 1 - _INWARD) * scale, 0)
    if not (0 <= x < frame.shape[1] and 0 <= y < frame.shape[0]):
        return False
    # Glare that hides one character fades the next.
    if own_depth < _FADED * depth[:_INWARD].max():
        return False
    margin = paper[start:end]
    return bool(
        own_paper - margin.min() <= _DARKER * own_paper + 3 and margin.max() - own_paper <= _LIGHTER * own_paper + 3
    )


def _end_of_ink(depth: Ints, own_depth: int) -> int:
    """The first bare column past the end character, whose position is known only to a few columns."""
    inked = np.flatnonzero(depth[_INWARD - 4 : _INWARD + 11] > 0.4 * own_depth)
    return _INWARD - 3 + int(inked[-1]) if len(inked) else _INWARD
