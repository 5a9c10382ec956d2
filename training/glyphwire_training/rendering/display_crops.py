"""Displays as the device frames them: cut from a whole window with its housing, its legends and what may cover it."""

from dataclasses import replace
from random import Random

import numpy as np

from glyphwire.detect.displays import framed_display, without_housing
from glyphwire.detect.sampling import sample
from glyphwire.geometry import Grey, Quad
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering.camera import at_any_contrast, expose, sheared
from glyphwire_training.rendering.display_lines import render_display_line
from glyphwire_training.rendering.scenes import add_glare, add_thumb
from glyphwire_training.rendering.sheets import display
from glyphwire_training.rendering.stock import stocked
from glyphwire_training.samples import Sample

_PLAIN_TO_SEE = 30  # grey levels


def render_display(rng: Random) -> Sample:
    if rng.random() < 0.25:
        return render_display_line(rng)
    sheet = stocked(rng, display, 4)
    assert sheet.subject
    image, digits, text, roll = sheet.image, sheet.subject, sheet.text, rng.random()
    if roll < 0.16 and len(text) > 2:
        image, digits, text = _with_an_end_covered(rng, image, digits, text)
    unit = digits.height
    # The detector may miss a faint first digit, or run on over a unit.
    start = -digits.width / 2 - unit * rng.choice([rng.uniform(-0.25, 0.35)] * 3 + [rng.uniform(-0.9, 0.9)])
    end = digits.width / 2 + unit * rng.choice([rng.uniform(-0.3, 0.35)] * 2 + [rng.uniform(0, 1.5)])
    found = digits.part(start, max(end, start + 0.3 * unit), rng.uniform(0.8, 1.5)).moved(0, unit * rng.gauss(0, 0.05))
    quad = framed_display(image, replace(found, angle=rng.gauss(0, 0.1) / max(2, found.length)))
    if roll > 0.94 and set(text) & set(".347"):
        quad, text = quad.turned_over(), UNKNOWN * sum(each not in ".:" for each in text)
    crop = sample(image, quad, round(quad.width * rng.uniform(0.75, 1.3)), round(quad.height))
    crop = at_any_contrast(rng, without_housing(sheared(crop, rng.gauss(0, 0.08))))
    return Sample(without_housing(expose(rng, crop, rng.uniform(0.25, 0.75) * len(crop))), text)


def _with_an_end_covered(rng: Random, image: Grey, digits: Quad, text: str) -> tuple[Grey, Quad, str]:
    """A thumb or glare lies where one more digit could be, so the number has no known end."""
    side, radius = rng.choice([-1, -1, 1]), digits.height * rng.uniform(0.6, 2)
    # It may hide half of the outermost digit, which then has no name.
    bites = rng.random() < 0.45 and text[-(side > 0)] in "02345689" and "." not in text[-2:] * (side > 0)
    past = rng.uniform(-0.36, -0.22) if bites else rng.uniform(0.05, 0.35)
    tip, y = digits.point(side * (digits.width / 2 + digits.height * past), rng.gauss(0, 4))
    if bites and rng.random() < 0.4:
        covered = image.copy()
        covered[:, slice(round(tip)) if side < 0 else slice(round(tip), None)] = rng.randint(20, 255)
    elif rng.random() < 0.55:
        covered = add_thumb(image, tip + side * 2 * radius, y, radius, rng.randint(60, 220), rng.choice([0, -side * 8]))
    else:
        covered = add_glare(image, tip + side * rng.uniform(1, 1.1 if bites else 1.4) * radius, y, radius)
    place = Quad(tip + side * (0.55 if bites else 0.3) * digits.height, y, 0.4 * digits.height, digits.height / 2)
    bare, hidden, glass = (
        float(np.median(sample(*each, 6, 6))) for each in ((image, place), (covered, place), (image, digits))
    )
    if abs(hidden - bare) < _PLAIN_TO_SEE or abs(bare - glass) > 0.3 * glass:  # or it lies on the housing
        return image, digits, text
    return covered, digits, UNKNOWN + text[bites:] if side < 0 else text[: len(text) - bites] + UNKNOWN
