"""Writes CSV that a spreadsheet can open safely, whatever was printed on the item."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

# A spreadsheet that is set to split at semicolons or tabs starts a new cell after each, and after a line's end.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[^\S\t\r\n]*"*[-=+@－＝＋＠])""")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")


def write_sheet(file: TextIO, rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file).writerows([as_text("" if cell is None else str(cell)) for cell in row] for row in rows)


def as_text(cell: str) -> str:
    """With an apostrophe before whatever could start a formula."""
    if _NEGATIVE_NUMBER.fullmatch(cell):
        return cell
    guarded = _FORMULA.sub(r"\1'", cell)
    return "'" + guarded if guarded.startswith(("\t", "\r", "\n")) else guarded
