"""A labelled folder with the rule that scores it, for `eval` and `bench`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from glyphwire import InputError, Reader, Reading
from glyphwire.geometry import Grey
from glyphwire.system.images import as_grey
from glyphwire_tools import options
from glyphwire_training.scoring.folders import Labelled, labelled_images, listed_images
from glyphwire_training.scoring.score import Measure, Rule
from glyphwire_training.scoring.set_table import SetEntry, load_set_table


def add_set_arguments(parser: ArgumentParser, how_many: str) -> None:
    parser.add_argument("folders", nargs=how_many, type=Path, metavar="FOLDER", help="images, each with NAME.gt.txt")
    parser.add_argument(
        "--sets", type=Path, metavar="TABLE", help="a TOML table of rules and floors for FOLDER, or the sets in it"
    )
    options.add_profile(parser, "default: text")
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
    entry: SetEntry | None = None

    @classmethod
    def open(cls, name: str, path: Path, arguments: Namespace, entry: SetEntry | None = None) -> "LabelledSet":
        items, listed = listed_images(path) if path.is_file() else labelled_images(path), entry or SetEntry("")
        reader = Reader(options.profiles_of(arguments.profile) or [listed.profile], arguments.model)
        is_line = arguments.line or listed.line
        usual: Measure = "line" if is_line else "words"
        measure = arguments.measure or listed.measure or (usual if reader.profiles[0].is_free_text else "field")
        return cls(name, Rule(reader.profiles[0].name, is_line, measure), reader, items, entry)

    def read(self, image: Grey | Path) -> Reading:
        return self.reader.read_line(as_grey(image)) if self.rule.is_line else self.reader.read(image)

    def answer(self, reading: Reading) -> str | None:
        return reading.value if self.rule.scores_value else reading.text

    def truth(self, item: Labelled, answer: str | None) -> str:
        """A field's label may be its value, or all the print in view, as the set-up page saves it."""
        label = item.truth()
        is_in_label = self.rule.scores_value and self.reader.read_text(label).value == answer
        return answer if answer and is_in_label and not self.entry else label


def labelled_sets(folders: list[Path], arguments: Namespace) -> Iterator[LabelledSet]:
    """With --sets, a folder is one of the table's sets or holds some of them."""
    table = load_set_table(arguments.sets) if arguments.sets else None
    for folder in folders:
        if table is None:
            yield LabelledSet.open(folder.resolve().name, folder, arguments)
            continue
        own = {name: folder for name, each in table.items() if each.path == folder.resolve().name}
        paths = own or {name: folder / each.path for name, each in table.items() if (folder / each.path).exists()}
        if not paths:
            raise InputError(f"{folder}: is no set of {arguments.sets}, and holds none")
        for name, path in paths.items():
            yield LabelledSet.open(name, path, arguments, table[name])
