"""Images of single characters: scanned print, and block capitals as a hand might write them."""

from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey, Mask
from glyphwire_training.rendering.camera import expose, loose_crop, on_paper
from glyphwire_training.rendering.fonts import CAP_HEIGHT, Face, pick_face
from glyphwire_training.rendering.pen import STYLES, cross_out, pen_stroke
from glyphwire_training.rendering.surfaces import wobble

_SIDE = 56


def printed(face: Face, character: str) -> Mask:
    glyph = face.glyph(character)
    ink = glyph.ink[:_SIDE, :_SIDE] if glyph else np.zeros((0, 0), np.uint8)
    top, left = ((_SIDE - side) // 2 for side in ink.shape)
    return np.pad(ink, ((top, _SIDE - len(ink) - top), (left, _SIDE - ink.shape[1] - left)))


def scanned(rng: Random, face: Face, character: str) -> Grey:
    """As 12 point print scans at 150 to 200 dots an inch: at any offset, a little askew, soft and noisy."""
    scale = rng.uniform(14, 20) / CAP_HEIGHT
    move = cv2.getRotationMatrix2D((_SIDE / 2, _SIDE / 2), rng.gauss(0, 1), 1)
    move[:, 2] = move[:, 2] + np.array([rng.uniform(-7, 7), rng.uniform(-7, 7)])
    ink = cv2.resize(
        cv2.warpAffine(printed(face, character), move, (_SIDE, _SIDE)),
        None,
        fx=scale,
        fy=scale,
        interpolation=cv2.INTER_AREA,
    )
    return expose(rng, cv2.addWeighted(ink, -rng.uniform(0.55, 0.9), ink, 0, rng.uniform(215, 250)), CAP_HEIGHT * scale)


def handwritten(rng: Random, character: str) -> Grey:
    """A drawn digit, or a plain face's letter thinned to a pen's line and shaken out of shape."""
    if character in STYLES:
        ink = pen_stroke(rng, character, rng.randrange(len(STYLES[character])), rng.randint(1, 3))
    else:
        ink = printed(pick_face(rng, rng.choice(["sans", "sans", "mono", "display"])), character)
        depth = cv2.distanceTransform(cv2.threshold(ink, 100, 255, cv2.THRESH_BINARY)[1], cv2.DIST_L2, 3)
        ink = cv2.min(
            ink, np.where(depth > 0.6 * cv2.dilate(depth, np.ones((5, 5), np.uint8)), np.uint8(255), np.uint8(0))
        )
    return rewritten(rng, on_paper(rng, wobble(rng, ink, 1.6)))


def rewritten(rng: Random, image: Grey) -> Grey:
    """A photographed character with another slant, size and camera."""
    image = loose_crop(rng, image, (0, 0, *image.shape[::-1]), (0, 0.08), distort=0.6)
    scale = rng.uniform(28, 52) / len(image)
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    return expose(rng, image, len(image) / 3)


def crossed_out(rng: Random, image: Grey) -> Grey:
    height, width = image.shape
    strokes = np.zeros_like(image)
    cross_out(rng, strokes, 3 * width // 10, height // 4, 7 * width // 10, 3 * height // 4)
    return cv2.min(
        image, cv2.addWeighted(strokes, (int(image.min()) - int(image.max())) / 255, strokes, 0, int(image.max()))
    )
