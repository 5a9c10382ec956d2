"""Finds rows of boxes or combs on a form, and the inside of each box without its rules."""

import math
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from glyphwire.detect.binarize import binarize
from glyphwire.detect.sampling import sample, shrunk
from glyphwire.geometry import Grey, Mask, Quad

_LEAST_CELL, _MOST_CELLS = 18, 48
_MOST_VOTERS = 40_000
_WORKING_SIDE = 1400


class _Cell(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def find_boxes(frame: Grey) -> list[list[Quad]]:
    """Rows from the top, each with two cells or more from the left."""
    small, shrink = shrunk(frame, _WORKING_SIDE)
    if min(small.shape) < _LEAST_CELL:
        return []
    ink = binarize(small, mend=True)
    # On a page of print, a part of the columns shows the direction as well as all do.
    voters, columns = ink.copy(), np.arange(ink.shape[1])
    voters[:, columns % (1 + cv2.countNonZero(ink) // _MOST_VOTERS) > 0] = 0
    votes = cv2.HoughLines(
        voters, 1, np.radians(0.25), 2 * _LEAST_CELL, min_theta=np.radians(72), max_theta=np.radians(108)
    )
    if votes is None or not len(votes):
        return []
    x, y, across, down = cv2.boundingRect(ink)
    angle = float(np.ravel(votes)[1]) - math.pi / 2
    width, height = (round(a + b * abs(math.sin(angle))) + 16 for a, b in ((across, down), (down, across)))
    page = Quad(x + across / 2, y + down / 2, width, height, angle)
    level = cv2.threshold(sample(np.pad(ink, ((0, 1), (0, 1))), page, width, height), 70, 255, cv2.THRESH_BINARY)[1]

    def strip(cell: _Cell) -> Quad:
        x, y = page.point((cell.left + cell.right - width) / 2, (cell.top + cell.bottom - height) / 2)
        return Quad(x, y, cell.right - cell.left, cell.bottom - cell.top, angle).enlarged(shrink)

    return [[strip(cell) for cell in row] for row in _rows(_cells(level)) if len(row) > 1]


def _cells(ink: Mask) -> list[_Cell]:
    """Every long level stroke is tried as the floor of a run of cells."""
    thick = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    floors = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, _LEAST_CELL + 3), np.uint8))
    cells = []
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(floors)[2][1:].tolist():
        # Writing that touches the floor makes its blob taller, so take only the rows that run its whole length.
        full = np.flatnonzero(np.count_nonzero(floors[top : top + height, left : left + width], axis=1) > 0.6 * width)
        for rows in np.split(full, np.flatnonzero(np.diff(full) > 1) + 1) if len(full) else ():
            # Unlike a word, a rule has no gaps, and bare paper under it.
            first, last, along = top + rows[0], top + rows[-1], slice(left + 1, left + width - 1)
            if (
                ink[first : last + 1, along].any(axis=0).mean() > 0.93
                and ink[last + 1 : last + 4, along].sum(dtype=int) < 150 * width
            ):
                cells += _cells_on(thick[:first, left : left + width], left, max(2, len(rows) - 1))
    return cells


def _cells_on(above: Mask, left: int, stroke: int) -> list[_Cell]:
    """`above` is all that stands on one floor. Cells have walls or ticks at an even pitch, its ends included."""
    floor, width = above.shape
    upward = above[::-1][:240] > 0
    rise = np.logical_and.accumulate(upward).sum(axis=0)
    ceilings = np.flatnonzero(upward[_LEAST_CELL - 4 :].mean(axis=1) > 0.8) + _LEAST_CELL - 4
    for count in range(min(_MOST_CELLS, width // _LEAST_CELL), 0, -1) if floor and (rise <= 2).mean() > 0.5 else ():
        pitch = (width - stroke) / count
        reach = max(2, round(pitch / 14))
        windows = [
            rise[max(0, at - reach) : at + reach + 1]
            for at in (round(stroke / 2 + each * pitch) for each in range(count + 1))
        ]
        lowest = min(window.max(initial=0) for window in windows)
        ceiling = next((each for each in ceilings if 0.7 * pitch < each < 2.2 * pitch), None)
        has_walls = lowest >= 0.8 * ceiling if ceiling else count > 2 and lowest >= max(4, pitch / 8) and pitch > 24
        if has_walls and stroke < 2 + pitch / 7:
            tall = ceiling or 1.3 * pitch
            edges = [left + stroke / 2 + each * pitch for each in range(count + 1)]
            inset = stroke / 2 + 1
            return [
                _Cell(start + inset, floor - tall + 0.5, end - inset, floor - 0.5) for start, end in pairwise(edges)
            ]
    return []


def _rows(cells: list[_Cell]) -> list[list[_Cell]]:
    """Chains cells of one size that stand on one level. The loop of a 0 or a D inside a cell is none."""
    rows: list[list[_Cell]] = []
    for cell in sorted(cells)[:2000]:
        width, height = cell.right - cell.left, cell.bottom - cell.top
        for row in rows:
            last = row[-1]
            is_alike = abs(last.bottom - cell.bottom) < height / 5 and abs(last.right - last.left - width) < width / 5
            if is_alike and 0 <= cell.left - last.right < 0.8 * width:
                row.append(cell)
                break
        else:
            rows.append([cell])
    rows = [row for row in rows if len(row) > 1]
    outer = [row for row in rows if not any(_lies_in(row, other) for other in rows if other is not row)]
    return sorted(outer, key=lambda row: (round(row[0].bottom / (row[0].bottom - row[0].top)), row[0].left))


def _lies_in(row: list[_Cell], other: list[_Cell]) -> bool:
    return (
        other[0].left < row[0].left < other[-1].right
        and other[0].top < row[0].top
        and row[0].bottom < other[0].bottom + 2
    )


def writing_in(frame: Grey, cell: Quad) -> tuple[Grey, float]:
    """The inside of a cell, and how dark its darkest mark is, as a share of the paper's level."""
    scale = min(1, 64 / cell.height)
    inside = sample(frame, cell, max(4, round(cell.width * scale)), max(4, round(cell.height * scale)))
    paper = float(np.percentile(inside, 75))
    # What is left of a rule runs along a whole side.
    for side in (inside, inside[::-1], inside.T, inside.T[::-1]):
        for row in side[: 1 + len(side) // 10]:
            row[:] = paper if np.percentile(row, 70) < 0.93 * paper else row
    middle = cv2.blur(inside, (2, 2))[2:-2, 2:-2] if min(inside.shape) > 5 else inside
    return inside, 1 - float(middle.min()) / max(paper, 1)


def trimmed_to_ink(inside: Grey) -> Grey:
    """With the margin that a line model expects."""
    paper = int(np.percentile(inside, 75))
    left, top, width, height = cv2.boundingRect(
        cv2.threshold(cv2.blur(inside, (2, 2)), (2 * paper + int(inside.min())) / 3, 255, cv2.THRESH_BINARY_INV)[1]
    )
    margin = 2 + max(height, len(inside) // 3) // 5
    return np.pad(inside, margin, constant_values=paper)[
        top : top + height + 2 * margin, left : left + width + 2 * margin
    ]


def has_both_ends(frame: Grey, row: Quad, positions: list[float], width: float) -> bool:
    """Whether the form's own paper shows past both ends of a row of boxes, so that no box can be hidden."""
    paper = np.percentile(sample(frame, row, 64, 8), 70)
    for side in (-1, 1):
        x, y = row.point(side * (row.width / 2 + 0.25 * row.height + 2), 0)
        past = np.percentile(sample(frame, Quad(x, y, 0.2 * row.height, row.height, row.angle), 4, 12), 60)
        # A floor that goes on belongs to a box that was not found.
        floor = Quad(
            *row.point(side * (row.width / 2 + 0.5 * row.height), row.height / 2 + 2), 0.3 * row.height, 10, row.angle
        )
        levels = sample(frame, floor, 8, 10).max(axis=1)
        is_clear = abs(past - paper) < 0.2 * paper and levels.min() > 0.88 * levels.max()
        if width and not (0 <= x < frame.shape[1] and is_clear):
            return False
    return True
