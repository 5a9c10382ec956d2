"""A recipe: everything that decides what a training run makes."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from glyphwire.errors import InputError
from glyphwire.models.bundle import Name
from glyphwire.text_files import nearest, read_toml

_BUILT_IN = Path(__file__).parent / "recipes"
Positive = Annotated[int, Meta(gt=0)]


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    renderer: str
    steps: Positive
    version: Positive = 1
    seed: int = 0
    channels: Positive = 176
    blocks: Positive = 5
    learning_rate: Annotated[float, Meta(gt=0)] = 0.003
    real_share: Annotated[float, Meta(ge=0, le=1)] = 0.3
    validation_lines: Positive = 8000
    credits: dict[str, str] = {}  # by the name of a data folder


def load_recipe(name_or_path: str) -> Recipe:
    built_in = {path.stem: path for path in _BUILT_IN.glob("*.toml")}
    path = built_in.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise InputError(f"{name_or_path}: no such recipe or file; {nearest(name_or_path, sorted(built_in))}")
    return read_toml(path, Recipe)
