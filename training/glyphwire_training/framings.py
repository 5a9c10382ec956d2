"""Frames the labelled lines of a real photo as the device would for each kind of model."""

from collections.abc import Callable

from glyphwire.detect.bars import digit_rows
from glyphwire.detect.centre_lines import Found
from glyphwire.detect.displays import framed_display
from glyphwire.detect.framing import MARGIN_BESIDE
from glyphwire.geometry import MARGIN_ABOVE, Grey, Quad
from glyphwire.recognize.alphabet import UNKNOWN

# Takes the photo, a tight quad, its text, and whether that is the photo's value. Gives each framing with its label.
Framing = Callable[[Grey, Quad, str, bool], list[tuple[Quad, str]]]
Finish = Callable[[Grey], Grey]


def as_it_is(crop: Grey) -> Grey:
    return crop


def as_text(photo: Grey, quad: Quad, text: str, is_value: bool) -> list[tuple[Quad, str]]:
    half = quad.width / 2 + MARGIN_BESIDE * quad.height
    return [] if UNKNOWN in text else [(quad.part(-half, half, 1 + 2 * MARGIN_ABOVE), text)]


def as_display(photo: Grey, quad: Quad, text: str, is_value: bool) -> list[tuple[Quad, str]]:
    return [(framed_display(photo, quad), text)] if is_value else []


def as_product_code(photo: Grey, quad: Quad, text: str, is_value: bool) -> list[tuple[Quad, str]]:
    """Only EAN-13, whose layout follows from its digits."""
    if not is_value or len(text) != 13 or text[0] == "0":
        return []
    framings = [each for row in digit_rows(photo, [Found(quad)])[:1] for each in row]
    is_upright = [abs(each.angle - quad.angle) < 1 for each in framings]
    return [(each, f"{text[0]}[{text[1:7]}|{text[7:]}]") for each in framings if all(is_upright)]
