"""Displays as the device frames them: cut from a whole window with its housing, its legends and what may cover it."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from glyphwire.detect.displays import framed_display, without_housing
from glyphwire.detect.sampling import sample
from glyphwire.geometry import Grey, Quad
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering.camera import expose
from glyphwire_training.rendering.display_lines import render_display_line
from glyphwire_training.rendering.scenes import add_glare, add_thumb
from glyphwire_training.rendering.sheets import display
from glyphwire_training.samples import Sample


def render_display(rng: Random) -> Sample:
    if rng.random() < 0.3:
        return render_display_line(rng)
    sheet = display(rng)
    assert sheet.subject
    image, digits, text, roll = sheet.image, sheet.subject, sheet.text, rng.random()
    if roll < 0.1 and len(text) > 2:
        image, digits, text = _with_an_end_covered(rng, image, digits, text)
    unit = digits.height
    start, end = (side * (digits.width / 2 + unit * rng.uniform(-0.25, 0.35)) for side in (-1, 1))
    found = digits.part(start, max(end, start + 0.3 * unit), rng.uniform(0.88, 1.2)).moved(0, unit * rng.gauss(0, 0.04))
    quad = framed_display(image, replace(found, angle=rng.gauss(0, 0.1) / max(2, found.length)))
    if roll > 0.94 and set(text) & set(".347"):
        quad, text = quad.turned_over(), UNKNOWN * sum(each not in ".:" for each in text)
    crop = sample(image, quad, round(quad.width * rng.uniform(0.85, 1.3)), round(quad.height))
    crop = cv2.warpAffine(
        crop,
        np.array([[1, shear := rng.gauss(0, 0.08), -shear * len(crop) / 2], [0, 1, 0]]),
        crop.shape[::-1],
        borderMode=cv2.BORDER_REPLICATE,
    )
    return Sample(without_housing(expose(rng, crop, rng.uniform(0.4, 1) * len(crop))), text)


def _with_an_end_covered(rng: Random, image: Grey, digits: Quad, text: str) -> tuple[Grey, Quad, str]:
    """A thumb or glare lies where one more digit could be, so the number has no known end."""
    side, radius = rng.choice([-1, -1, 1]), digits.height * rng.uniform(0.6, 1.4)
    tip, y = digits.point(side * (digits.width / 2 + digits.height * rng.uniform(0.08, 0.35)), rng.gauss(0, 4))
    if rng.random() < 0.5:
        image = add_thumb(image, tip + side * 2 * radius, y, radius, rng.randint(60, 220), rng.choice([0, -side * 8]))
    else:
        image = cv2.convertScaleAbs(add_glare(image, tip + side * 1.15 * radius, y, radius), alpha=rng.uniform(0.7, 1))
    return image, digits, UNKNOWN + text if side < 0 else text + UNKNOWN
