import os
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from glyphwire import InputError
from glyphwire.models.bundle import load_bundle
from glyphwire_tools import options
from glyphwire_training.recipe import load_recipe


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "recipe", nargs="?", default="text", metavar="RECIPE", help="a shipped bundle's name or a TOML file (text)"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="BUNDLE", help="the .gwm file to write; run again to resume"
    )
    parser.add_argument(
        "--data", type=Path, action="append", default=[], metavar="FOLDER", help="real labelled data; may be repeated"
    )
    parser.add_argument(
        "--weights", type=Path, metavar="NPZ", help="float weights to fine-tune, such as training/weights/text.npz"
    )
    parser.add_argument("--steps", type=options.positive, metavar="N", help="in place of the recipe's")
    parser.add_argument("--seed", type=int, metavar="N", help="in place of the recipe's")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument("--threads", type=options.positive, default=len(os.sched_getaffinity(0)), metavar="N")


def run(arguments: Namespace) -> int:
    recipe = load_recipe(arguments.recipe)
    recipe = replace(
        recipe, **{key: value for key in ("steps", "seed") if (value := getattr(arguments, key)) is not None}
    )
    if find_spec("torch") is None:
        raise InputError('training needs torch; in the checkout, run: pip install ".[train]"')
    if arguments.out.suffix in (".npz", ".checkpoint") or arguments.out.is_dir():
        raise InputError(f"{arguments.out}: --out names the bundle to write, as in text.gwm")
    from glyphwire_training.train import train

    train(recipe, arguments.data, arguments.out, arguments.weights, arguments.device, arguments.threads)
    print(f"wrote {arguments.out} ({arguments.out.stat().st_size // 1000} kB); on held-out lines:")
    for measure, percent in load_bundle(arguments.out).manifest.accuracy.items():
        print(f"  {measure}: {percent:.1f}%")
    return 0
