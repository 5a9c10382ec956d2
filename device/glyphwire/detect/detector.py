"""Finds rows and columns of print: at reduced size first, and finer only where the print is small."""

import math
from collections.abc import Sequence
from itertools import compress

import cv2
import numpy as np

from glyphwire.bundles.bundle import Bundle
from glyphwire.bundles.runtime import Graph
from glyphwire.detect.centre_lines import Found, Levels, trace_centre_lines
from glyphwire.detect.maps import CELL, OUTPUTS, SIDE_STEP, SMALL, detector_input
from glyphwire.detect.sampling import resized
from glyphwire.errors import InputError
from glyphwire.geometry import Box, Grey, Mask, Quad, holding

# The first view has about this many pixels, but never so few that the smallest print would pass unnoticed.
_FIRST_PIXELS, _LEAST_SCALE, _MOST_SCALE = 140_000, 1 / 3, 1.5
_COARSER, _FINER = 0.4, 2
# Heights, in a view's own pixels. Lower print is worth a finer view; higher print is best seen in a coarser one.
_SMALL, _LARGE, _ROOM_FOR_LARGE = 8.5, 44, 64
_MOST_PARTS, _SCRAPS = 6, 0.8


class Detector:
    def __init__(self, bundle: Bundle) -> None:
        if bundle.manifest.models[0].input != "frame":
            raise InputError(f"bundle {bundle.manifest.name} is no detector")
        self.graph = graph = Graph.of(bundle, bundle.manifest.models[0])
        self._levels = Levels.of(graph.output_scale, graph.output_zero)
        with graph.proving():
            self.look(np.zeros((SIDE_STEP, SIDE_STEP), np.uint8))

    def look(self, view: Grey) -> tuple[list[Found], Mask]:
        """One run of the graph. Gives the lines, and the cells that hold print too small to be outlined."""
        below, beside = (-side % SIDE_STEP for side in view.shape)
        padded = cv2.copyMakeBorder(view, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        cells = self.graph.run(detector_input(padded)[None]).reshape(len(padded) // CELL, -1, OUTPUTS)
        lines = [
            each
            for each in trace_centre_lines(cells, self._levels)
            if each.quad.x < view.shape[1] and each.quad.y < len(view)
        ]
        return lines, (cells[..., SMALL] > self.graph.output_zero).view(np.uint8)

    def find(self, frame: Grey, part: Box | None = None, small_print: bool = True) -> list[Found]:
        """The lines within a part of the frame, or all of it."""
        left, top, right, bottom = part = part or (0, 0, frame.shape[1], len(frame))
        scale = min(1, max(_LEAST_SCALE, math.sqrt(_FIRST_PIXELS / (right - left) / (bottom - top))))
        view = resized(frame[top:bottom, left:right], scale)
        lines = self._refined(frame, part, view, scale, small_print)
        while min(view.shape) > _ROOM_FOR_LARGE:
            view, scale, large = resized(view, _COARSER), scale * _COARSER, _LARGE / scale
            lines = _merged(_placed(self.look(view)[0], part, view), lines, large, _SMALL / scale)
            if min(view.shape) < 4 * _ROOM_FOR_LARGE:
                break
        return lines

    def _refined(self, frame: Grey, part: Box, view: Grey, scale: float, small_print: bool) -> list[Found]:
        seen, small = self.look(view)
        lines, finer = _placed(seen, part, view), min(_MOST_SCALE, _FINER * scale)
        if not small_print or finer < 1.3 * scale:
            return lines
        whole, cut = list[Found](), list[Found]()
        for box in _parts_with_small_print([each for each in seen if not each.is_weak], small):
            left, top = (part[axis] + int(box[axis] / scale) for axis in (0, 1))
            right, bottom = (min(part[axis + 2], part[axis] + int(box[axis + 2] / scale)) for axis in (0, 1))
            if min(right - left, bottom - top) * finer < CELL:
                continue
            inner = left, top, right, bottom
            for line in self._refined(frame, inner, resized(frame[top:bottom, left:right], finer), finer, True):
                (cut if _runs_out(line.quad, inner, part) else whole).append(line)
        return _merged(cut, _merged(lines, whole, 2 * _SMALL / scale, 0), math.inf, 0)


def _placed(lines: list[Found], part: Box, view: Grey) -> list[Found]:
    """From the view's pixels to the frame's."""
    across, down = (part[2] - part[0]) / view.shape[1], (part[3] - part[1]) / len(view)
    times = (across + down) / 2
    return [
        Found(
            Quad(
                part[0] + (q.x + 0.5) * across - 0.5,
                part[1] + (q.y + 0.5) * down - 0.5,
                q.width * times,
                q.height * times,
                q.angle,
                q.bend / times,
            ),
            score,
            is_column,
        )
        for q, score, is_column in lines
    ]


def _parts_with_small_print(lines: list[Found], small: Mask) -> list[Box]:
    """Boxes that do not overlap, in the view's pixels."""
    if not cv2.countNonZero(small) and all(each.quad.height >= _SMALL for each in lines):
        return []
    if low := [np.array(each.quad.corners()) // CELL for each in lines if each.quad.height < _SMALL]:
        cv2.polylines(small, [each.astype(np.int32) for each in low], True, 1)
    # Words are joined along the way that most rows run.
    is_level = sum(each.quad.width * math.cos(2 * each.quad.angle) for each in lines) >= 0
    small, count = cv2.dilate(small, np.ones((3, 7) if is_level else (7, 3), np.uint8)), -1
    while count != (count := len(boxes := _boxes_of(small))) and count > 1:
        for box in boxes:
            cv2.rectangle(small, box, 1, -1)
    boxes = boxes if count <= _MOST_PARTS else [cv2.boundingRect(small)]
    return [
        (CELL * left, CELL * top, CELL * (left + width), CELL * (top + height)) for left, top, width, height in boxes
    ]


def _boxes_of(mask: Mask) -> list[Sequence[int]]:
    return [cv2.boundingRect(each) for each in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]]


def _runs_out(quad: Quad, inner: Box, outer: Box) -> bool:
    """Whether a line reaches a side of the inner box past which it might go on."""
    ends = [quad.point(side * (quad.width + quad.height) / 2, 0) for side in (-1, 1)]
    xs, ys = zip(*ends, strict=True)
    return (
        min(xs) < inner[0] != outer[0]
        or min(ys) < inner[1] != outer[1]
        or max(xs) > inner[2] != outer[2]
        or max(ys) > inner[3] != outer[3]
    )


def _merged(coarse: list[Found], fine: list[Found], large: float, least: float) -> list[Found]:
    """Where two views overlap, the coarse one is right about large print and the fine one about the rest."""
    coarse = [each for each in coarse if each.quad.height >= least]
    if not (coarse and fine):
        return coarse + fine
    these, those = ([each.quad for each in side] for side in (coarse, fine))
    overlap = holding(these, those) | holding(those, these).T
    scores = [np.array([each.score for each in side]) for side in (coarse, fine)]
    # A large line must also be about as likely as all that it would replace.
    rival = (overlap * scores[1]).max(axis=1)
    is_large = np.array([quad.height >= large for quad in these]) & (scores[0] > rival - 0.12)
    # The finer view may have caught only scraps of a line.
    covered = overlap.dot([each.quad.width * each.score for each in fine])
    wins = is_large | (covered < _SCRAPS * scores[0] * [quad.width for quad in these])
    return [*compress(coarse, wins), *compress(fine, ~overlap[wins].any(axis=0))]
