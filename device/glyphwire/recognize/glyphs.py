"""Cuts a line into pieces of ink, any run of which may be one character, and centres glyphs for their features."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from glyphwire.detect.ink import ink_of
from glyphwire.geometry import Grey, Ints, Mask

LINE_HEIGHT = 48
MOST_PIECES = 5
_AROUND = np.ones((3, 3), np.uint8)
_RULES = np.ones((1, 2 * LINE_HEIGHT + 1), np.uint8), np.ones((2 * LINE_HEIGHT - 3, 1), np.uint8)
_LEAST_INK = 60


@dataclass(frozen=True, slots=True)
class Glyph:
    ink: Mask  # levels of ink, trimmed to the glyph
    # Its top, foot and width, in 1/64 of the height of the line's tall letters, and from the line's baseline.
    place: tuple[int, int, int] = (-64, 0, 40)


@dataclass(frozen=True)
class Pieces:
    """Numbered from 1, left to right. A dot is one piece with its stem; touching letters are several."""

    ink: Mask
    numbers: Mask  # each pixel's piece
    boxes: Ints  # left, top, right, bottom
    touches_next: list[bool]
    baseline: int
    unit: int  # the height of tall letters

    def runs(self) -> list[tuple[int, int]]:
        """Each start and end of a run that is narrow and close enough to be one character."""
        found = []
        boxes = self.boxes.tolist()
        for start, (left, _, right, _) in enumerate(boxes):
            found.append((start, start + 1))
            for end in range(start + 1, min(len(boxes), start + MOST_PIECES)):
                if 4 * (boxes[end][0] - right) > self.unit or 2 * (boxes[end][2] - left) > 3 * self.unit:
                    break
                right = max(right, boxes[end][2])
                found.append((start, end + 1))
        return found

    def extent(self, start: int, end: int) -> tuple[int, int]:
        return int(self.boxes[start:end, 0].min()), int(self.boxes[start:end, 2].max())

    def glyph(self, start: int, end: int) -> Glyph:
        lefts, tops, rights, bottoms = zip(*self.boxes[start:end].tolist(), strict=True)
        left, top, right, bottom = min(lefts), min(tops), max(rights), max(bottoms)
        box = np.s_[top:bottom, left:right]
        own = cv2.inRange(self.numbers[box], (start + 1,), (end,))
        top, bottom, width = (
            64 * each // self.unit for each in (top - self.baseline, bottom - self.baseline, right - left)
        )
        return Glyph(cv2.min(self.ink[box], cv2.dilate(own, _AROUND)), (top, bottom, width))


def cut_line(crop: Grey) -> Pieces:
    width = min(32000, max(1, crop.shape[1] * LINE_HEIGHT // len(crop)))
    ink = ink_of(
        cv2.resize(
            crop, (width, LINE_HEIGHT), interpolation=cv2.INTER_AREA if len(crop) > LINE_HEIGHT else cv2.INTER_CUBIC
        )
    )
    # No stroke of a letter is as long as an underline, or as tall as the wall of a box.
    for rule in [cv2.morphologyEx(ink, cv2.MORPH_OPEN, shape) for shape in _RULES if shape.shape[1] < width]:
        ink = cv2.subtract(ink, rule)
    blobs, boxes = _blobs(ink)
    is_print = [not _is_stray(box, LINE_HEIGHT) for box in boxes]
    groups = _stacked([number for number in np.argsort([box[0] for box in boxes]).tolist() if is_print[number]], boxes)
    numbers, pieces, touches = np.zeros(ink.shape, np.uint16), [], []
    for members, left, right in groups:
        own = blobs[:, left:right] == members[0] + 1
        for member in members[1:]:
            own |= blobs[:, left:right] == member + 1
        edges = [0, *_necks(own), right - left]
        for start, end in pairwise(edges):
            rows = np.flatnonzero(own[:, start:end].any(axis=1))
            if len(rows):
                pieces.append((left + start, rows[0], left + end, rows[-1] + 1))
                touches.append(end < right - left)
                numbers[:, left + start : left + end][own[:, start:end]] = len(pieces)
    whole = np.array([(boxes[members[0]][1], boxes[members[0]][3]) for members, _, _ in groups] or [(0, 1)])
    tall = whole[5 * (whole[:, 1] - whole[:, 0]) >= 2 * np.ptp(whole, axis=1).max()]
    baseline = int(np.sort(tall[:, 1])[(len(tall) - 1) // 3])
    unit = max(LINE_HEIGHT // 4, baseline - int(np.sort(tall[:, 0])[len(tall) // 6]))
    return Pieces(ink, numbers, np.array(pieces, np.int64).reshape(-1, 4), touches, baseline, unit)


def whole_glyph(crop: Grey) -> Glyph | None:
    """For an image of one character: all its strokes, without specks or what reaches in from outside."""
    if max(crop.shape) > 2 * LINE_HEIGHT:
        scale = 2 * LINE_HEIGHT / max(crop.shape)
        crop = cv2.resize(
            crop, [max(1, round(side * scale)) for side in crop.shape[::-1]], interpolation=cv2.INTER_AREA
        )
    ink = ink_of(crop)
    blobs, boxes = _blobs(ink)
    if not boxes:
        return None
    height, width = ink.shape
    largest = max(box[4] for box in boxes)
    kept = [
        area == largest
        or (
            25 * area > largest
            and not (5 * right < width or 5 * left > 4 * width or 8 * bottom < height or 8 * top > 7 * height)
        )
        for left, top, right, bottom, area in boxes
    ]
    own = np.array([0, *kept], np.uint8)[blobs] * np.uint8(255)
    left, top, across, down = cv2.boundingRect(own)
    return Glyph(
        cv2.min(ink, cv2.dilate(own, _AROUND))[top : top + down, left : left + across], (-64, 0, 64 * across // down)
    )


def centred(glyph: Glyph, size: int, body: int) -> Mask:
    """The glyph `body` pixels long on a square of `size`, with its centre of mass in the middle to 1/32 pixel."""
    ink = glyph.ink
    if max(ink.shape) > 3 * body // 2:
        ink = cv2.blur(cv2.copyMakeBorder(ink, 1, 1, 1, 1, cv2.BORDER_CONSTANT), (max(ink.shape) // body + 1,) * 2)
    # OpenCV sums these in integers.
    sums, scale = cv2.moments(ink), body / max(glyph.ink.shape)
    x, y = ((size - 1) / 2 - scale * sums[key] / (sums["m00"] or 1) for key in ("m10", "m01"))
    patch = cv2.warpAffine(ink, np.array([[scale, 0, x], [0, scale, y]]), (size, size))
    return cv2.convertScaleAbs(patch, alpha=255 / max(_LEAST_INK, cv2.minMaxLoc(patch)[1]))


def _blobs(ink: Mask) -> tuple[Ints, list[list[int]]]:
    """Each pixel's blob, from 1, and each blob's left, top, right, bottom and area."""
    level = max(_LEAST_INK, cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)[0] * 7 // 8)
    _, blobs, stats, _ = cv2.connectedComponentsWithStats(cv2.threshold(ink, level, 255, cv2.THRESH_BINARY)[1])
    return blobs, [
        [left, top, left + width, top + height, area] for left, top, width, height, area in stats[1:].tolist()
    ]


def _is_stray(box: list[int], height: int) -> bool:
    """A speck, or the tip of a letter in the next row."""
    _, top, _, bottom, area = box
    return area < 5 or (top == 0 and 5 * bottom < height) or (bottom == height and 6 * top > 5 * height)


def _stacked(order: list[int], boxes: list[list[int]]) -> list[tuple[list[int], int, int]]:
    """Joins blobs that stand one above another: a dot and its stem, or the halves of a broken stroke."""
    groups: list[tuple[list[int], int, int]] = []
    for blob in order:
        left, _, right, _, _ = boxes[blob]
        if groups:
            members, start, end = groups[-1]
            is_beside = any(
                2 * (min(boxes[blob][3], boxes[each][3]) - max(boxes[blob][1], boxes[each][1]))
                > boxes[blob][3] - boxes[blob][1]
                for each in members
            )
            is_inside = 4 * (left - start) > end - start < 4 * (end - right)  # as the dot of a zero is
            if is_inside or (2 * (min(end, right) - left) >= min(end - start, right - left) and not is_beside):
                groups[-1] = sorted([*members, blob], key=lambda each: -boxes[each][4]), start, max(end, right)
                continue
        groups.append(([blob], left, right))
    return groups


def _necks(own: Mask) -> list[int]:
    """Columns at which a blob is thin between two thicker parts, where letters may touch."""
    thickness = own.sum(axis=0).tolist()
    necks: list[int] = []
    for column in (
        sorted(range(3, len(thickness) - 3), key=thickness.__getitem__) if 3 * len(thickness) > LINE_HEIGHT else ()
    ):
        here = thickness[column]
        if 4 * here > LINE_HEIGHT:
            break
        is_valley = (
            here < max(thickness[max(0, column - 4) : column]) - 1
            and here < max(thickness[column + 1 : column + 8]) - 1
        )
        if is_valley and all(abs(column - each) > 6 for each in necks):
            start, end = column, column + 1
            while start > 1 and thickness[start - 1] <= here + 2:
                start -= 1
            while end < len(thickness) - 1 and thickness[end] <= here + 2:
                end += 1
            # A long thin stretch may be a dash of its own between two digits.
            necks += [start, end] if end - start > 7 else [column]
    return sorted(set(necks))
