import os
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from glyphwire import InputError
from glyphwire.bundles.bundle import Bundle, Feature, Finder, load_bundle
from glyphwire.bundles.library import shipped_names, shipped_path
from glyphwire.system.durable import write_durably
from glyphwire_tools import options
from glyphwire_training.classifiers.methods import METHODS
from glyphwire_training.recipe import Recipe, fine_tuning_recipe, load_recipe
from glyphwire_training.train_glyphs import train_glyphs

_OVERRIDES = "steps", "seed", "method", "features", "hidden", "characters", "clean", "finder"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", metavar="RECIPE", help="a shipped bundle's name or a TOML file (text)")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="BUNDLE", help="the .gwm file to write; run again to resume"
    )
    parser.add_argument(
        "--data", type=Path, action="append", default=[], metavar="FOLDER", help="real labelled data; may be repeated"
    )
    parser.add_argument("--steps", type=options.positive, metavar="N", help="in place of the recipe's")
    parser.add_argument("--seed", type=int, metavar="N", help="in place of the recipe's")
    parser.add_argument(
        "--finder", choices=get_args(Finder), help="how the bundle finds print, unless a profile says otherwise"
    )

    lines = parser.add_argument_group("line models")
    lines.add_argument(
        "--from",
        dest="start",
        metavar="BUNDLE",
        help="fine-tune this bundle, a file or a shipped one's name, on --data",
    )
    lines.add_argument(
        "--weights", type=Path, metavar="NPZ", help="start from these float weights, such as training/weights/text.npz"
    )
    lines.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    lines.add_argument("--threads", type=options.positive, default=len(os.sched_getaffinity(0)), metavar="N")

    glyphs = parser.add_argument_group("per-character models")
    glyphs.add_argument("--method", choices=METHODS, metavar="M", help=", ".join(METHODS))
    glyphs.add_argument(
        "--font", type=Path, action="append", default=[], metavar="FILE", help="learn from simulated scans of this font"
    )
    glyphs.add_argument(
        "--clean", action="store_true", default=None, help="learn from the font's clean prototypes instead"
    )
    glyphs.add_argument("--characters", help="those to learn (from a font: capitals and digits)")
    glyphs.add_argument(
        "--features", nargs="+", choices=get_args(Feature), metavar="F", help="for the method `network`"
    )
    glyphs.add_argument(
        "--hidden", nargs="+", type=options.positive, metavar="N", help="the sizes of its hidden layers"
    )


def run(arguments: Namespace) -> int:
    if arguments.out.suffix in (".npz", ".checkpoint") or arguments.out.is_dir():
        raise InputError(f"{arguments.out}: --out names the bundle to write, as in text.gwm")
    start = (
        load_bundle(shipped_path(name) if name in shipped_names() else Path(name))
        if (name := arguments.start)
        else None
    )
    recipe = replace(
        _recipe(arguments, start),
        **{key: value for key in _OVERRIDES if (value := getattr(arguments, key)) is not None},
    )
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    if recipe.method:
        packed = train_glyphs(recipe, arguments.data, arguments.font)
    elif arguments.font:
        raise InputError("--font goes with --method; `glyphwire teach` chooses one for you")
    elif find_spec("torch") is None:
        raise InputError('training a line model needs torch; in the checkout, run: pip install ".[train]"')
    else:
        from glyphwire_training.train import train

        packed = train(
            recipe, arguments.data, arguments.out, arguments.weights or start, arguments.device, arguments.threads
        )
    write_durably(arguments.out, packed)
    print(f"wrote {arguments.out} ({len(packed) // 1000} kB); on held-out data:")
    for measure, percent in load_bundle(arguments.out).manifest.accuracy.items():
        print(f"  {measure}: {percent:.1f}%")
    return 0


def _recipe(arguments: Namespace, start: Bundle | None) -> Recipe:
    if start and (arguments.method or arguments.weights or arguments.recipe or not arguments.data):
        raise InputError("--from needs --data, and takes no recipe, method or weights")
    if start:
        return fine_tuning_recipe(start)
    if arguments.method and not arguments.recipe:
        return Recipe(options.bundle_name(arguments.out))
    return load_recipe(arguments.recipe or "text")
