"""Training views: a sheet or a photo as some camera sees it, with the maps that the detector should give."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire.detect.centre_lines import Found
from glyphwire.detect.maps import END_INSET, USUAL_HEIGHT
from glyphwire.detect.rows import joined
from glyphwire.geometry import Floats, Grey, Quad
from glyphwire.system.images import as_grey
from glyphwire_training.outlines import tightened
from glyphwire_training.rendering.camera import expose, relight
from glyphwire_training.rendering.clutter import clutter
from glyphwire_training.rendering.noise import smooth_noise
from glyphwire_training.rendering.sheets import Sheet, any_sheet
from glyphwire_training.rendering.stock import stocked
from glyphwire_training.scoring.folders import IGNORED, images_with_labels

SHAPE = 224, 288
# In pixels of the view: rows lower than the first are not outlined, those lower than the second are also flagged as
# small, and those higher than the third are left to a coarser view.
_LEAST, _SMALL, _MOST = 5, 8.5, 140
_ONE_PHOTO_IN = 12
_SIGNS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


@dataclass(frozen=True)
class View:
    image: Grey
    centres: Floats  # at stride 2
    weights: Floats  # at stride 2; 0 where the truth is not known
    shapes: Floats  # at stride 4: the four numbers, and their weight
    small: Floats  # at stride 8: the flag, and its weight
    rows: list[Quad]


class Photos:
    """Labelled photos, by folder. A folder with no labels is taken to hold no print, and serves as backgrounds."""

    def __init__(self, folders: list[Path]) -> None:
        self.training: list[list[Sheet]] = []
        self.validation: list[Sheet] = []
        self.backgrounds: list[Grey] = []
        for folder in folders:
            images, sheets = images_with_labels(folder), []
            if not any(each.boxes_file or each.quads_file for each in images):
                self.backgrounds += [as_grey(each.image) for each in images]
                continue
            for each in images:
                photo, lines = as_grey(each.image), each.quads()
                # Some sets outline words and some phrases. The detector needs one convention.
                words = [Found(tightened(photo, line.quad)) for line in lines if line.text != IGNORED]
                rows = [row.quad for row in joined(words, gap=1.1)]
                ignored = [line.quad for line in lines if line.text == IGNORED]
                sheets += [Sheet(photo, rows, ignored=ignored, is_scene=True)] if rows else []
            self.validation += sheets[::_ONE_PHOTO_IN]
            self.training.append([each for number, each in enumerate(sheets) if number % _ONE_PHOTO_IN] or sheets)


def views(rng: Random, photos: Photos, real_share: float) -> Iterator[View]:
    weights = [sum(len(each.rows) for each in folder) ** 0.35 for folder in photos.training]
    while True:
        if photos.training and rng.random() < real_share:
            yield view_of(rng, rng.choice(rng.choices(photos.training, weights)[0]), photos.backgrounds)
        else:
            yield view_of(rng, stocked(rng, any_sheet, 7), photos.backgrounds)


def view_of(rng: Random, sheet: Sheet, backgrounds: list[Grey]) -> View:
    lines = sheet.rows + sheet.columns
    subject = sheet.subject if sheet.subject and rng.random() < 0.8 else rng.choice(lines or [Quad.whole(sheet.image)])
    least, most = rng.choices([(2.5, 6), (6, 14), (10, 36), (30, 125)], [8, 30, 37, 45 if sheet.subject else 12])[0]
    scale = min(math.exp(rng.uniform(math.log(least), math.log(most))) / subject.height, 2.2 if sheet.is_scene else 3.5)
    matrix = _camera(rng, subject, scale)
    source, halvings = sheet.image, 0
    while scale * 2**halvings < 0.6 and min(source.shape) > 8:
        source, halvings = cv2.resize(source, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), halvings + 1
    times = 2**halvings
    from_source = matrix @ np.array([[times, 0, (times - 1) / 2], [0, times, (times - 1) / 2], [0, 0, 1]])
    image = _background(rng, backgrounds)
    if not sheet.is_scene and rng.random() < 0.25:  # it lies on a surface like its own
        image[:] = cv2.mean(source[:, -1:])[0]
    cv2.warpPerspective(source, from_source, SHAPE[::-1], image, borderMode=cv2.BORDER_TRANSPARENT)
    sag = rng.uniform(-1, 1) * 25 if rng.random() < 0.15 else 0
    image = _sagged(image, sag, cv2.INTER_LINEAR)
    if rng.random() < 0.3:
        gain = rng.uniform(0.2, 0.8)
        image = cv2.convertScaleAbs(image, alpha=gain, beta=rng.uniform(0, 255 * (1 - gain)))
    image = cv2.bitwise_not(image) if sheet.is_scene and rng.random() < 0.2 else image
    image = expose(rng, relight(rng, image, rng.uniform(15, 60)), min(50, subject.height * scale))
    rows, columns, ignored = (_projected(each, matrix) for each in (sheet.rows, sheet.columns, sheet.ignored))
    return View(image, *_maps(rows, columns, ignored, sag), rows + columns)


def _camera(rng: Random, subject: Quad, scale: float) -> Floats:
    """From the sheet to the view, with some point of the subject near the middle."""
    angle = rng.choices(
        [rng.gauss(0, 0.04), rng.gauss(0, 0.2), rng.randrange(4) * math.pi / 2, rng.uniform(0, 7)], [45, 25, 12, 18]
    )[0]
    angle = rng.gauss(0, 0.08) if subject.angle > 1.5 else angle
    x, y = subject.point(rng.uniform(-0.4, 0.4) * subject.width, 0)
    cos, sin, wider, shear = math.cos(angle), math.sin(angle), math.exp(rng.gauss(0, 0.12)), rng.gauss(0, 0.07)
    centred = np.array([[scale * wider, scale * shear, 0], [0, scale, 0], [0, 0, 1]]) @ [
        [1, 0, -x],
        [0, 1, -y],
        [0, 0, 1],
    ]
    tilt = rng.choice([0, 0.0006])
    turned = np.array([[cos, -sin, 0], [sin, cos, 0], [rng.gauss(0, tilt), rng.gauss(0, tilt), 1]])
    down, across = (side * rng.uniform(0.2, 0.8) for side in SHAPE)
    return np.array([[1, 0, across], [0, 1, down], [0, 0, 1]]) @ turned @ centred


def _background(rng: Random, photos: list[Grey]) -> Grey:
    roll = rng.random()
    if photos and roll < 0.6:
        photo = rng.choice(photos)
        height, width = (round(side * share) for share in [rng.uniform(0.3, 1)] for side in photo.shape)
        top, left = rng.randint(0, len(photo) - height), rng.randint(0, photo.shape[1] - width)
        return cv2.resize(photo[top : top + height, left : left + width], SHAPE[::-1])
    if roll > 0.92:
        return cv2.resize(np.vstack([cv2.resize(clutter(rng), (150, 36)) for _ in range(3)]), SHAPE[::-1])
    texture = smooth_noise(rng, SHAPE, rng.choice([2, 3, 5, 9, 20, 60]))
    if roll > 0.87:
        return cv2.blur(
            cv2.threshold(texture, rng.randint(120, 200), rng.randint(80, 255), cv2.THRESH_BINARY_INV)[1], (2, 2)
        )
    return cv2.convertScaleAbs(texture, alpha=rng.uniform(0, 1) ** 2, beta=rng.uniform(0, 140))


def _sagged(image: Grey, sag: float, blend: int) -> Grey:
    if not sag:
        return image
    rows, columns = np.indices(SHAPE, np.float32)
    rows += sag * ((2 * columns[0] / SHAPE[1] - 1) ** 2 - 0.4)
    return cv2.remap(image, columns, rows, blend, borderMode=cv2.BORDER_REPLICATE)


def _projected(quads: list[Quad], matrix: Floats) -> list[Quad]:
    """Those that are in view."""
    if not quads:
        return []
    x, y, width, height, angle = np.array([[q.x, q.y, q.width, q.height, q.angle] for q in quads]).T[:, :, None]
    points = x + 1j * y + np.exp(1j * angle) * (_SIGNS[:, 0] * width + 1j * _SIGNS[:, 1] * height) / 2
    seen = np.stack([points.real, points.imag, np.ones(points.shape)], axis=2) @ matrix.T
    corners = seen[..., :2] / seen[..., 2:]
    shown = (seen[..., 2].min(1) > 0.3) & (corners.max(1) > 0).all(1) & (corners.min(1) < SHAPE[::-1]).all(1)
    return [Quad.through(each) for each in corners[shown]]


def _fill(image: Grey, quad: Quad, width: float, height: float, level: int) -> None:
    # OpenCV fills the pixels on a polygon's edge too.
    corners = replace(quad, width=max(0.1, width - 1), height=max(0.1, height - 1)).corners()
    cv2.fillConvexPoly(image, (np.array(corners) * 16).astype(np.int32), level, cv2.LINE_8, 4)


def _maps(
    rows: list[Quad], columns: list[Quad], ignored: list[Quad], sag: float
) -> tuple[Floats, Floats, Floats, Floats]:
    centres, owner, small = (np.zeros(SHAPE, np.uint8) for _ in range(3))
    known = np.full(SHAPE, 255, np.uint8)
    for quad in ignored:
        _fill(known, quad, quad.width + 2, quad.height + 2, 0)
    lines = sorted([(each, -1) for each in rows] + [(each, 1) for each in columns], key=lambda each: -each[0].height)[
        :255
    ]
    table = np.zeros((256, 5), np.float32)
    for number, (quad, column) in enumerate(lines, 1):
        width, height = quad.width, quad.height
        if height < _SMALL:
            _fill(small, quad, width + 4, height + 6, 255)
        if not _LEAST <= height <= _MOST:
            _fill(known, quad, width + 2, height + 2, 0)
            continue
        _fill(centres, quad, max(width - 2 * END_INSET * height, 0.3 * height, 3), max(2.6, 0.36 * height), 255)
        _fill(owner, quad, width, 0.6 * height + 1, number)
        # A large row has many more points than a small one, and should not count that much more.
        weight = min(1, 14 / height) ** 0.8
        table[number] = (
            math.log2(height / USUAL_HEIGHT),
            math.cos(2 * quad.angle),
            math.sin(2 * quad.angle),
            column,
            weight,
        )
    centres, owner, small, known = (_sagged(each, sag, cv2.INTER_NEAREST) for each in (centres, owner, small, known))

    def reduced(image: Grey, stride: int) -> Floats:
        return cv2.resize(image, None, fx=1 / stride, fy=1 / stride, interpolation=cv2.INTER_AREA) / np.float32(255)

    flags = reduced(small, 8)
    return (
        reduced(centres, 2),
        reduced(known, 2) * np.where(table[:, 4] > 0, table[:, 4] ** 0.5, 1).astype(np.float32)[owner[::2, ::2]],
        table[owner[2::4, 2::4]],
        np.dstack([flags, np.maximum(flags, reduced(known, 8))]),
    )
