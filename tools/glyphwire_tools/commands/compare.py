import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import cv2

from glyphwire_tools import options
from glyphwire_training import comparison
from glyphwire_training.classifiers.methods import METHODS

_HEADER = "| Data | Method | Float % | Int8 % | Bytes | Fitting s | µs a glyph |\n|---|---|--:|--:|--:|--:|--:|"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="*", type=Path, metavar="FOLDER", help="MNIST, or characters in train/LABEL/ and test/LABEL/"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for table.md and the confusion plots")
    parser.add_argument(
        "--method", action="append", choices=METHODS, metavar="M", help="only this one; may be repeated"
    )
    parser.add_argument(
        "--shrink", type=options.positive, default=1, metavar="N", help="use one sample in N, for a quick look"
    )
    parser.add_argument("--steps", type=options.positive, metavar="N", help="for the methods that learn by steps")


def run(arguments: Namespace) -> int:
    arguments.out.mkdir(parents=True, exist_ok=True)
    with (arguments.out / "table.md").open("w", encoding="utf-8") as table:
        for row in _rows(arguments):
            print(row, flush=True)
            print(row, file=table, flush=True)
    return 0


def _rows(arguments: Namespace) -> Iterator[str]:
    yield _HEADER
    methods = arguments.method or list(METHODS)
    for name, split in _cases(arguments, methods):
        result = comparison.measure(name, split, arguments.steps)
        plot = arguments.out / (re.sub(r"\W+", "-", f"{result.data} {name}".lower()) + ".png")
        plot.write_bytes(cv2.imencode(".png", comparison.confusion_plot(result))[1].tobytes())
        yield (
            f"| {result.data} | {name} | {result.float_percent:.2f} | {result.int8_percent:.2f} "
            f"| {result.size:,} | {result.fitting_seconds:.1f} | {result.microseconds:.0f} |"
        )
        if result.match_percent is not None:
            yield f"| {result.data} | {name}, match or non-match | | {result.match_percent:.2f} | | | |"
    if "artmap" in methods:
        in_float, in_int8, categories = comparison.circle_in_square()
        yield f"| circle in square | artmap, {categories} categories | {in_float:.2f} | {in_int8:.2f} | | | |"


def _cases(arguments: Namespace, methods: list[str]) -> Iterator[tuple[str, comparison.Split]]:
    for split in comparison.splits(arguments.folders, 1 / arguments.shrink):
        yield from ((name, split) for name in methods)
        if split.name == "mnist" and "moments" in methods:
            yield "moments", comparison.few_samples(split, 25)
    for split in comparison.courier(1 / arguments.shrink):
        yield from ((name, split) for name in methods if name.startswith("associator"))
