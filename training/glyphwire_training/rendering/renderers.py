"""The renderers that a recipe can name."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from glyphwire.detect.displays import without_housing
from glyphwire.geometry import Grey
from glyphwire_training import framings
from glyphwire_training.rendering import (
    display_crops,
    display_lines,
    gtin_lines,
    hand_lines,
    large_print_crops,
    micr_lines,
    mrz_lines,
    text_lines,
)
from glyphwire_training.samples import Sample


@dataclass(frozen=True)
class Renderer:
    alphabet: str
    render: Callable[[Random], Sample]
    # For a model whose real data is single characters: makes a line from images of them.
    compose: Callable[[Random, dict[str, list[Grey]]], Sample] | None = None
    # The profile on whose values the thresholds for fields are set, if the model also reads what is no field.
    profile: str | None = None
    frame: framings.Framing = framings.as_text  # for the lines of real photos
    finish: framings.Finish = framings.as_it_is  # and for their crops


RENDERERS = {
    "text": Renderer(text_lines.ALPHABET, text_lines.render_text_line, profile="price"),
    "large-print": Renderer(text_lines.ALPHABET, large_print_crops.render_large_print, profile="price"),
    "mrz": Renderer(mrz_lines.ALPHABET, mrz_lines.render_mrz_line),
    "micr": Renderer(micr_lines.ALPHABET, micr_lines.render_micr_line, micr_lines.compose_micr_line),
    "gtin": Renderer(gtin_lines.ALPHABET, gtin_lines.render_gtin_line, frame=framings.as_product_code),
    "display": Renderer(
        display_lines.ALPHABET, display_crops.render_display, frame=framings.as_display, finish=without_housing
    ),
    "hand-digits": Renderer(hand_lines.ALPHABET, hand_lines.render_hand_line, hand_lines.compose_hand_line),
}
