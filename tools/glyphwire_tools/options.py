"""Options that several subcommands share."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_profile(parser: ArgumentParser, default: str) -> None:
    help_text = f"a built-in profile or a TOML file; give several and the first that accepts wins ({default})"
    parser.add_argument("--profile", action="append", metavar="P", help=help_text)


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="BUNDLE", help="use this bundle in place of the shipped one")


def add_state_dir(parser: ArgumentParser) -> None:
    help_text = "where flashed bundles are kept (/var/lib/glyphwire if it exists, else ~/.local/state/glyphwire)"
    parser.add_argument("--state-dir", type=Path, metavar="D", help=help_text)


def profiles_of(given: list[str] | None) -> list[str]:
    """`--profile a,b` means the same as `--profile a --profile b`."""
    return [name.strip() for each in given or [] for name in ([each] if Path(each).is_file() else each.split(","))]


def bundle_name(file: Path) -> str:
    return re.sub("[^a-z0-9]+", "-", file.stem.lower()).strip("-")[:40] or "taught"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
