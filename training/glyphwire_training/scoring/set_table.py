"""A table of labelled sets: how each is scored, and what it must reach."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from glyphwire.system.text_files import convert_table, read_toml
from glyphwire_training.scoring.score import Measure, Score


class SetEntry(Struct, frozen=True, forbid_unknown_fields=True):
    path: Annotated[str, Meta(min_length=1)]  # a folder or a list of images
    profile: str = "text"
    line: bool = False
    measure: Measure | None = None
    floor: Annotated[float, Meta(ge=0, le=100)] = 0
    most_wrong: Annotated[int, Meta(ge=0)] | None = None

    def shortfalls(self, score: Score) -> list[str]:
        is_too_wrong = self.most_wrong is not None and score.wrong > self.most_wrong
        return [f"under its floor of {self.floor:g}%"] * (score.percent < self.floor) + [
            f"more than {self.most_wrong} wrong"
        ] * is_too_wrong


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    sets: dict[str, dict[str, Any]]


def load_set_table(path: Path) -> dict[str, SetEntry]:
    sets = read_toml(path, _Table).sets
    return {name: convert_table(each, SetEntry, f"{path}: [sets.{name}]") for name, each in sets.items()}
