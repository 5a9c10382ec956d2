import io
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from glyphwire_tools import options
from glyphwire_tools.batch import STANDARD_INPUT, Batch, Outcome
from glyphwire_tools.cli import BAD_INPUT, complain
from glyphwire_tools.spreadsheet import write_sheet

READ, NO_READ = 0, 1
_COLUMNS = ["file", "page", "value", "profile", "reason"]


def add_arguments(parser: ArgumentParser) -> None:
    help_text = f"an image or PDF, a folder of them, or {STANDARD_INPUT} for standard input"
    parser.add_argument("images", nargs="+", metavar="IMAGE", help=help_text)
    options.add_profile(parser, "default: text")
    parser.add_argument("--line", action="store_true", help="each image is one line, cropped")
    parser.add_argument("--barcodes", action="store_true", help="decode barcodes too")
    options.add_model(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object for each page")
    form.add_argument("--csv", action="store_true", help="print a sheet with one row for each page")
    form.add_argument("--no-names", action="store_true", help="print the values alone, even from several files")
    parser.add_argument("--explain", type=Path, metavar="DIR", help="save a picture of each stage, with its time")
    parser.epilog = "Exit status: 0 every page gave a value, 1 one gave none, 2 one could not be opened."


def run(arguments: Namespace) -> int:
    if arguments.csv and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # csv ends its own lines
    status, kept = READ, []
    for outcome in Batch(arguments).outcomes():
        status = max(status, BAD_INPUT if outcome.is_fault else NO_READ if outcome.value is None else READ)
        if arguments.csv:
            kept.append(outcome)
        if outcome.is_fault:
            complain(_printable(str(outcome.why)))
        elif arguments.json:
            print(json.dumps({"file": outcome.file, "page": outcome.page, **outcome.details}))
        elif not arguments.csv:
            _print(outcome, is_named=not arguments.no_names and arguments.images != [outcome.file])
    if arguments.csv:
        _print_sheet(kept)
    return status


def _print(outcome: Outcome, is_named: bool) -> None:
    if outcome.value is None:
        complain(_printable(f"{outcome.place}: no read: {outcome.why}"))
    elif is_named:
        print(*(f"{_printable(outcome.place)}: {row}" for row in outcome.value.splitlines()), sep="\n")
    else:
        print(outcome.value)


def _print_sheet(outcomes: list[Outcome]) -> None:
    names = list(dict.fromkeys(name for each in outcomes for name in each.fields))
    header = [*_COLUMNS, *(f"fields.{name}" if name in _COLUMNS else name for name in names)]
    rows = [
        [each.file, each.page, each.value, each.profile, each.why, *map(each.fields.get, names)] for each in outcomes
    ]
    write_sheet(sys.stdout, [header, *rows])


def _printable(text: str) -> str:
    """A file's name must not start a line of its own, or steer the terminal."""
    return "".join(each if each.isprintable() or each in "\xa0\u202f" else ascii(each)[1:-1] for each in text)
