"""Sets a column of upright characters side by side, so that a line model can read it."""

import math
from dataclasses import replace

import cv2
import numpy as np

from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.sampling import sample
from glyphwire.geometry import MARGIN_ABOVE, Grey, Quad, middle_of

_WIDTH = 32  # pixels, at which the column is viewed


def as_row(frame: Grey, column: Quad) -> Grey:
    """`column` points downwards, and has its margins."""
    wide = replace(column, height=1.15 * column.height)
    view = cv2.rotate(sample(frame, wide, max(4, round(_WIDTH * wide.length)), _WIDTH), cv2.ROTATE_90_CLOCKWISE)
    view = view if is_light_on_dark(view.T) else cv2.bitwise_not(view)
    # The ribs of a steel wall run along the column, so each strip of the view has its own ground.
    ink = cv2.morphologyEx(view, cv2.MORPH_TOPHAT, np.ones((3 * _WIDTH | 1, 1), np.uint8))
    spans = _characters(ink[:, _WIDTH // 6 : -_WIDTH // 6].max(axis=1))
    if not spans:
        return ink
    height = round(middle_of(np.diff(spans)))
    margin = math.ceil(MARGIN_ABOVE * height)
    cells = [cv2.resize(ink[max(0, top - 1) : bottom + 1], (_WIDTH, height + 2)) for top, bottom in spans]
    return np.pad(np.hstack(cells), margin)


def _characters(depth: Grey) -> list[tuple[int, int]]:
    """Top and bottom of each character, given the deepest ink in each row."""
    nearby = cv2.dilate(depth[:, None], np.ones((2 * _WIDTH + 1, 1), np.uint8))[:, 0]
    is_inked = (depth > 0.4 * nearby) & (depth > 0.25 * np.percentile(depth, 80))
    runs = np.flatnonzero(np.diff(is_inked, prepend=False, append=False)).reshape(-1, 2).tolist()
    tall = [bottom - top for top, bottom in runs if bottom - top > 0.4 * _WIDTH]
    if not tall:
        return []
    usual, spans = middle_of(np.array(tall)), list[tuple[int, int]]()
    for top, bottom in runs:
        if spans and bottom - spans[-1][0] < 1.15 * usual:  # the parts of a worn or stencilled character
            top = spans.pop()[0]
        count = max(1, int((bottom - top) / usual + 0.2))  # or several that have run together
        spans += [(top + (bottom - top) * n // count, top + (bottom - top) * (n + 1) // count) for n in range(count)]
    return [(top, bottom) for top, bottom in spans if bottom - top > 0.5 * usual]
