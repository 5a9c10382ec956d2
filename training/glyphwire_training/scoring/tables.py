"""The CSV files of labelled sets, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from glyphwire.errors import InputError
from glyphwire.system.images import SUFFIXES
from glyphwire.system.text_files import read_text

_SEPARATORS = ",;\t|"
_NAMES_AN_IMAGE = re.compile(rf"({'|'.join(map(re.escape, SUFFIXES))})\b", re.IGNORECASE)
_VALUE_COLUMNS = ("value", "truth", "label", "text")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")


def read_places(path: Path, numbers: tuple[str, ...]) -> list[tuple[list[int], str]]:
    """Each row's numbers and its text."""
    lines, columns = read_text(path).splitlines(keepends=True), (*numbers, "text")
    start = next((n for n, line in enumerate(lines) if all(name in line.lower() for name in columns)), None)
    if start is None:
        raise InputError(f"{path}: no header row with {', '.join(columns)}")
    (_, header), *rows = _rows(path, lines, start)
    table, has_decimal_points = [], _separator(lines[start]) != ";"
    for where, row in rows:
        cells = dict(zip(map(str.lower, header), row, strict=False))
        for number in (cells.get(name, "") for name in numbers):
            if _MAY_BE_THOUSANDS.fullmatch(number) and not has_decimal_points:
                raise InputError(f"{where}: the point in {number} may mark thousands; write whole pixels, with none")
        try:
            table.append(([round(float(cells[name])) for name in numbers], cells["text"].replace("\xa0", " ")))
        except (KeyError, ValueError, OverflowError):
            raise InputError(
                f"{where}: expected {len(numbers)} numbers and a text under {', '.join(columns)}"
            ) from None
    return table


def read_list(path: Path) -> list[tuple[str, str]]:
    """Each row's image and its value. The header is the last row before the first that names an image."""
    lines = read_text(path).splitlines(keepends=True)
    first = next((n for n, line in enumerate(lines) if _NAMES_AN_IMAGE.search(line)), 0)
    start = next((n for n in reversed(range(first)) if lines[n].strip(f' "\n{_SEPARATORS}')), None)
    if start is None:
        raise InputError(f"{path}: expected a header, and then an image and its value in each row")
    (_, header), *rows = _rows(path, lines, start)
    image = next((n for n, cell in enumerate(rows[0][1]) if _NAMES_AN_IMAGE.search(cell)), 0) if rows else 0
    others = [n for n, name in enumerate(header) if name and n != image]
    values = others if len(others) == 1 else [n for n in others if header[n].lower() in _VALUE_COLUMNS]
    if len(values) != 1:
        raise InputError(f"{path}, line {start + 1}: the header must have one column named `value`, beside the image's")
    for where, row in rows:
        if len(row) <= max(image, values[0]) or not _NAMES_AN_IMAGE.search(row[image]):
            raise InputError(f"{where}: expected an image's file and its value")
    return [(row[image], row[values[0]]) for _, row in rows]


def _rows(path: Path, lines: list[str], start: int) -> Iterator[tuple[str, list[str]]]:
    """The header at `start` and each row that is not empty, with its place for a message."""
    reader = csv.reader(lines[start:], delimiter=_separator(lines[start]), skipinitialspace=True)
    width = 0
    try:
        for row in reader:
            where, cells = f"{path}, line {start + reader.line_num}", [cell.strip() for cell in row]
            if any(cells[(width := width or len(cells)) :]):
                raise InputError(f"{where}: more cells than columns; put quotes around text that holds the separator")
            if any(cells):
                yield where, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {start + reader.line_num}: {error}; is a quote left open?") from error


def _separator(header: str) -> str:
    return max(_SEPARATORS, key=header.count)
