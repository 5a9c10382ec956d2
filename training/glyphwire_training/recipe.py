"""A recipe: everything that decides what a training run makes."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from glyphwire.bundles.bundle import Bundle, Feature, Finder, Name
from glyphwire.errors import InputError
from glyphwire.system.text_files import nearest, read_toml
from glyphwire_training.rendering.renderers import RENDERERS

_BUILT_IN = Path(__file__).parent / "recipes"
Positive = Annotated[int, Meta(gt=0)]


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    renderer: str = "text"
    steps: Positive | None = None
    version: Positive = 1
    finder: Finder = "lines"
    seed: int = 0
    batch: Positive = 8  # strips of 1,024 columns, or a detector's views
    uses: Positive = 1  # of each, on average
    height: Literal[24, 48] = 24  # of a line, in pixels
    channels: Positive = 176
    blocks: Positive = 5
    quick_channels: Positive | None = None  # of a second, small model that learns from the first and reads before it
    quick_blocks: Positive = 3
    quick_learning_rate: Annotated[float, Meta(gt=0)] = 0.004
    learning_rate: Annotated[float, Meta(gt=0)] = 0.003
    real_share: Annotated[float, Meta(ge=0, le=1)] = 0.3
    risk: Annotated[float, Meta(gt=0)] = 1  # times the usual share of wrong lines that the thresholds allow
    validation_lines: Positive = 8000
    frozen_share: Annotated[float, Meta(ge=0, le=1)] = 0.02  # of the steps, at the end, with batch norm frozen
    credits: dict[str, str] = {}  # by the name of a data folder
    # For a per-character model in place of a line model.
    method: str | None = None
    features: list[Feature] = []
    hidden: list[Positive] = []
    characters: str = ""
    clean: bool = False

    def credits_for(self, folders: list[Path]) -> list[str]:
        names = (folder.resolve().name for folder in folders)
        return [self.credits.get(name, f"Labelled folder {name}") for name in names]


def fine_tuning_recipe(bundle: Bundle) -> Recipe:
    """Half the lines stay rendered, so that the model keeps what it knew."""
    info = bundle.manifest.models[0]
    fitting = [name for name, each in RENDERERS.items() if each.alphabet.startswith(info.alphabet)]
    renderer = bundle.manifest.name if bundle.manifest.name in fitting else next(iter(fitting), None)
    if info.input == "frame":
        raise InputError("the detector is fine-tuned by `train detector --weights training/weights/detector.npz`")
    if info.input != "line" or renderer is None:
        raise InputError(
            f"bundle {bundle.manifest.name} is no line model; a taught one is extended by `teach --add-to`"
        )
    manifest = bundle.manifest
    return Recipe(
        manifest.name,
        renderer,
        800,
        manifest.version + 1,
        info.finder,
        learning_rate=0.0002,
        quick_learning_rate=0.0002,
        real_share=0.5,
        frozen_share=1,
        validation_lines=3000,
    )


def load_recipe(name_or_path: str) -> Recipe:
    built_in = {path.stem: path for path in _BUILT_IN.glob("*.toml")}
    path = built_in.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise InputError(f"{name_or_path}: no such recipe or file; {nearest(name_or_path, sorted(built_in))}")
    return read_toml(path, Recipe)
