"""Large prices as the device frames them: cut from a whole label, with its small print and its holder."""

import re
from dataclasses import replace
from random import Random

import cv2

from glyphwire.detect.framing import MARGIN_BESIDE, framed
from glyphwire.detect.large_print import WIDER, without_holder
from glyphwire.detect.sampling import sample
from glyphwire.geometry import MARGIN_ABOVE
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering import sheets, text_lines
from glyphwire_training.rendering.camera import at_any_contrast, expose, relight, sheared
from glyphwire_training.rendering.stock import stocked
from glyphwire_training.samples import Sample

_LONGEST = 6  # heights


def render_large_print(rng: Random) -> Sample:
    if rng.random() < 0.15:
        return _other_print(rng)
    sheet = stocked(rng, sheets.label, 5)
    if not (price := sheet.subject):
        return render_large_print(rng)
    unit, text = price.height, text_lines.label(sheet.text)
    start, end = (price.width / 2 + unit * rng.uniform(-0.1, rng.choice([0.15, 0.15, 0.7])) for _ in "ab")
    found = price.part(-start, end, rng.uniform(0.85, rng.choice([1.15, 1.45]))).moved(0, unit * rng.gauss(0, 0.05))
    found = replace(found, angle=rng.gauss(0, 0.1) / max(1.5, found.length))
    half = found.width / 2 + MARGIN_BESIDE * unit
    quad = framed(sheet.image, found) if rng.random() < 0.5 else found.part(-half, half, 1 + 2 * MARGIN_ABOVE)
    if rng.random() < 0.04 and set(text) & set("23457"):
        quad, text = quad.turned_over(), re.sub(r"\S", UNKNOWN, text[::-1])
    rows = min(round(quad.height), rng.choice([rng.randint(28, 48), rng.randint(40, 72)]))
    whole = sample(sheet.image, quad, round(quad.width), round(quad.height))
    size = max(8, round(rows * quad.length * rng.uniform(0.85, 1.15))), rows
    crop = sheared(cv2.resize(whole, size, interpolation=cv2.INTER_AREA), rng.gauss(0, 0.07))
    # The blur is as much as the small cents can bear.
    crop = expose(rng, relight(rng, at_any_contrast(rng, without_holder(crop)), rows), rows * rng.uniform(0.3, 0.65))
    return Sample(without_holder(cv2.resize(crop, None, fx=WIDER, fy=1)), text)


def _other_print(rng: Random) -> Sample:
    """Short lines of any kind, since not all that is large and has a digit is a price."""
    while (line := text_lines.render_text_line(rng)).crop.shape[1] > _LONGEST * len(line.crop):
        pass
    return Sample(without_holder(cv2.resize(line.crop, None, fx=WIDER, fy=1)), line.text)
