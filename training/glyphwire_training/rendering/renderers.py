"""The renderers that a recipe can name."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from glyphwire_training.rendering import display_lines, gtin_lines, micr_lines, mrz_lines, text_lines
from glyphwire_training.samples import Sample


@dataclass(frozen=True)
class Renderer:
    alphabet: str
    render: Callable[[Random], Sample]


RENDERERS = {
    "text": Renderer(text_lines.ALPHABET, text_lines.render_text_line),
    "mrz": Renderer(mrz_lines.ALPHABET, mrz_lines.render_mrz_line),
    "micr": Renderer(micr_lines.ALPHABET, micr_lines.render_micr_line),
    "gtin": Renderer(gtin_lines.ALPHABET, gtin_lines.render_gtin_line),
    "display": Renderer(display_lines.ALPHABET, display_lines.render_display_line),
}
