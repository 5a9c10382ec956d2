"""Labelled folders: images with NAME.gt.txt, and pages with NAME.boxes.csv."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import cv2

from glyphwire.arrays import Grey
from glyphwire.durable import write_durably
from glyphwire.errors import InputError
from glyphwire.images import image_files
from glyphwire.models.alphabet import UNKNOWN
from glyphwire.text_files import read_text

_BOX_COLUMNS = ("left", "top", "right", "bottom", "text")


@dataclass(frozen=True)
class Labelled:
    image: Path
    truth_file: Path | None
    boxes_file: Path | None

    def truth(self) -> str:
        """The text, with no empty rows and no space around a row."""
        if self.truth_file is None:
            return "\n".join(box.text for box in self.boxes())
        return "\n".join(row.strip() for row in read_text(self.truth_file).splitlines() if row.strip())

    def boxes(self) -> list["TextBox"]:
        return _read_boxes(self.boxes_file) if self.boxes_file else []


@dataclass(frozen=True)
class TextBox:
    left: int
    top: int
    right: int
    bottom: int
    text: str


def labelled_images(folder: Path) -> list[Labelled]:
    images = image_files(folder)
    by_name = {path.name.lower(): path for path in folder.iterdir()}
    found = [
        Labelled(image, *(by_name.get(image.stem.lower() + ending) for ending in (".gt.txt", ".boxes.csv")))
        for image in images
    ]
    labelled = [each for each in found if each.truth_file or each.boxes_file]
    if not labelled:
        raise InputError(f"{folder}: no image there has a NAME.gt.txt or NAME.boxes.csv beside it")
    return labelled


def add_labelled(folder: Path, image: Grey, text: str) -> Path:
    """Saves the image and its text under the next free number, and gives the image's path."""
    rows = [" ".join(row.split()) for row in text.splitlines() if row.strip()]
    if not rows or UNKNOWN in text or not all(map(str.isprintable, rows)):
        raise InputError("type the text as it is printed, with no character left unknown")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    taken = [
        int(found[1]) for path in folder.iterdir() if (found := re.match(r"frame-(\d+)", path.name, re.IGNORECASE))
    ]
    path = folder / f"frame-{max(taken, default=0) + 1:04}.png"
    write_durably(path, cv2.imencode(".png", image)[1].tobytes(), private=True)
    write_durably(path.with_suffix(".gt.txt"), "\n".join([*rows, ""]).encode(), private=True)
    return path


def _read_boxes(path: Path) -> list[TextBox]:
    lines = read_text(path).splitlines(keepends=True)
    start = next((n for n, line in enumerate(lines) if all(name in line.lower() for name in _BOX_COLUMNS)), None)
    if start is None:
        raise InputError(f"{path}: no header row with {', '.join(_BOX_COLUMNS)}")
    rows = csv.reader(lines[start:], delimiter=max(",;\t|", key=lines[start].count), skipinitialspace=True)
    header = [name.strip().lower() for name in next(rows)]
    boxes = []
    for row in rows:
        cells = dict(zip(header, map(str.strip, row), strict=False))
        if not any(cells.values()):
            continue
        where = f"{path}, line {start + rows.line_num}"
        if any(row[len(header) :]):
            raise InputError(f"{where}: more cells than columns; put quotes around text that holds the separator")
        try:
            left, top, right, bottom = (round(float(cells[name])) for name in _BOX_COLUMNS[:4])
            boxes.append(TextBox(left, top, right, bottom, cells["text"]))
        except (KeyError, ValueError, OverflowError):
            raise InputError(f"{where}: expected four numbers and a text under {', '.join(_BOX_COLUMNS)}") from None
    return boxes
