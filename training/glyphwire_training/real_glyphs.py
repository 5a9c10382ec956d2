"""Real E-13B characters from folders named after their class, composed into lines."""

from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire.arrays import Mask
from glyphwire.errors import InputError
from glyphwire.images import as_grey, image_files
from glyphwire_training.rendering.micr_lines import ALPHABET, HEIGHT, drawn_glyph, photograph_glyphs, some_text
from glyphwire_training.samples import Sample

_HOLD_OUT_ONE_IN = 5


class RealGlyphs:
    def __init__(self, folders: list[Path]) -> None:
        self.training: dict[str, list[Mask]] = {}
        self.held_out: dict[str, list[Mask]] = {}
        for character in ALPHABET[:-1] if folders else "":
            inks = [cv2.bitwise_not(as_grey(path)) for folder in folders for path in image_files(folder / character)]
            if len(inks) < 2:
                raise InputError(f"{folders[0] / character}: needs at least two images")
            self.held_out[character] = inks[::_HOLD_OUT_ONE_IN]
            self.training[character] = [ink for number, ink in enumerate(inks) if number % _HOLD_OUT_ONE_IN]
        rng = Random(0)
        self.validation = [_line(rng, self.held_out) for _ in range(1000 if folders else 0)]

    def sample(self, rng: Random) -> Sample:
        return _line(rng, self.training)


def _line(rng: Random, inks: dict[str, list[Mask]]) -> Sample:
    text = some_text(rng)
    # As cut, the glyphs differ in size and level, like print on a creased cheque.
    fit = _as_cut if rng.random() < 0.4 else _to_size
    return photograph_glyphs(
        rng, text, [fit(rng.choice(inks[each]), each) if each in inks else drawn_glyph(each) for each in text]
    )


def _as_cut(ink: Mask, character: str) -> Mask:
    return ink


def _to_size(ink: Mask, character: str) -> Mask:
    left, top, width, height = cv2.boundingRect(cv2.compare(ink, np.full_like(ink, 127), cv2.CMP_GT))
    scale = min(cv2.boundingRect(drawn_glyph(character))[3] / max(height, 1), HEIGHT / max(width, 1))
    return cv2.resize(ink[top : top + height + 1, left : left + width + 1], None, fx=scale, fy=scale)
