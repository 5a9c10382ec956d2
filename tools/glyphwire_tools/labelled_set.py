"""A labelled folder with the rule that scores it, for `eval` and `bench`."""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from glyphwire import Reader, Reading
from glyphwire.arrays import Grey
from glyphwire.images import as_grey
from glyphwire.scoring.folders import Labelled, labelled_images
from glyphwire.scoring.score import KNOWN_SETS, Measure, Rule
from glyphwire_tools import options


def add_set_arguments(parser: ArgumentParser, how_many: str) -> None:
    parser.add_argument("folders", nargs=how_many, type=Path, metavar="FOLDER", help="images, each with NAME.gt.txt")
    options.add_profile(parser, "default: the set's own, else text")
    parser.add_argument("--line", action="store_true", help="each image is one line, cropped")
    parser.add_argument(
        "--measure", choices=get_args(Measure), help="default: field for a field profile, else line or words"
    )
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object for each folder")


@dataclass(frozen=True)
class LabelledSet:
    name: str
    rule: Rule
    reader: Reader
    items: list[Labelled]

    @classmethod
    def open(cls, folder: Path, arguments: Namespace) -> "LabelledSet":
        name, items = folder.resolve().name, labelled_images(folder)
        known = KNOWN_SETS.get(name, Rule("text", False, "words"))
        profiles = options.profiles_of(arguments.profile) or [known.profile]
        reader, is_line = Reader(profiles, arguments.model), arguments.line or known.is_line
        usual: Measure = "field" if reader.profiles[0].field else "line" if is_line else "words"
        measure = arguments.measure or (known.measure if name in KNOWN_SETS and profiles == [known.profile] else usual)
        return cls(name, Rule(reader.profiles[0].name, is_line, measure), reader, items)

    def read(self, image: Grey | Path) -> Reading:
        return self.reader.read_line(as_grey(image)) if self.rule.is_line else self.reader.read(image)

    def answer(self, reading: Reading) -> str | None:
        return reading.value if self.rule.scores_value else reading.text

    def truth(self, item: Labelled, answer: str | None) -> str:
        """A field's label may be its value, or all the print in view, as the set-up page saves it."""
        label = item.truth()
        is_in_label = self.rule.scores_value and self.reader.read_text(label).value == answer
        return answer if answer and is_in_label and self.name not in KNOWN_SETS else label
