"""Measures shipped models on real single characters: alone, in boxed forms, and as cheque lines."""

import argparse
from collections import Counter as Tally
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import get_args

import cv2

from glyphwire import Reader
from glyphwire.fields.profile import Profile
from glyphwire.geometry import Grey
from glyphwire_training.character_sets import Split, load_characters
from glyphwire_training.real_glyphs import RealGlyphs
from glyphwire_training.rendering import micr_lines
from glyphwire_training.rendering.camera import loose_crop
from glyphwire_training.rendering.fonts import Glyph
from glyphwire_training.rendering.forms import Style, filled_form
from glyphwire_training.rendering.scans import crossed_out
from glyphwire_training.rendering.typeset import compose

_SIX_DIGITS = "bundle = 'hand-capitals'\npattern = '[0-9]{6}'"


def capitals(folder: Path, split: Split, count: int) -> Iterator[str]:
    reader = Reader("hand-capitals")
    for image, label in load_characters(folder, split):
        yield "right" if reader.read_line(image).text == label else "misread"


def forms(folder: Path, split: Split, count: int) -> Iterator[str]:
    """Six digits a form. Every fifth form is also read with one box crossed out or left blank."""
    reader, rng = Reader([Profile(_SIX_DIGITS, "six-digits", "trial")]), Random(0)
    digits = [each for each in load_characters(folder, split) if each[1].isdigit()]
    for number in range(count):
        chosen, style = rng.choices(digits, k=6), rng.choice(get_args(Style))
        written: list[Grey | None] = [image for image, _ in chosen]
        value = reader.read(filled_form(rng, written, style)).value
        yield "no read" if value is None else "right" if value == "".join(label for _, label in chosen) else "wrong"
        if number % 5 == 0:
            place, is_blank = rng.randint(1, 4), number % 10 == 0
            written[place] = None if is_blank else crossed_out(rng, chosen[place][0])
            is_sent = reader.read(filled_form(rng, written, style)).value is not None
            yield f"({'inner blank' if is_blank else 'crossed out'}: {'sent' if is_sent else 'refused'})"


def cheques(folder: Path, split: Split, count: int) -> Iterator[str]:
    """Whole lines of 26 characters from the images that training left out, badly cut ones included."""
    reader, rng = Reader("micr"), Random(0)
    [stock] = RealGlyphs([folder], micr_lines.ALPHABET, micr_lines.compose_micr_line).held_out
    for _ in range(count):
        text = "T#########T#########U####D".replace("#", "{}").format(*rng.choices("0123456789", k=22))
        inks = [micr_lines.to_size(cv2.bitwise_not(rng.choice(stock[each])), each) for each in text]
        line = compose(
            [Glyph(ink, 0, -(micr_lines.HEIGHT + len(ink)) // 2, 0) for ink in inks], micr_lines.HEIGHT, pitch=29
        )
        read = reader.read_line(cv2.bitwise_not(loose_crop(rng, line.ink, line.box, (0.1, 0.25), 0))).text
        yield "right" if read == text else "misread"


def main() -> None:
    trials = {each.__name__: each for each in (capitals, forms, cheques)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=get_args(Split), default="test")
    parser.add_argument("--count", type=int, default=1000)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    outcomes = Tally(trials[arguments.trial](arguments.folder, arguments.split, arguments.count))
    total = sum(count for outcome, count in outcomes.items() if not outcome.startswith("("))
    for outcome, count in outcomes.most_common():
        print(f"{count:6}  {outcome}" + f"  {100 * count / total:.1f}%" * (not outcome.startswith("(")))


if __name__ == "__main__":
    main()
