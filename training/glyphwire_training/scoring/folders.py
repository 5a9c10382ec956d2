"""Labelled folders: images with NAME.gt.txt, and pages with NAME.boxes.csv or NAME.quads.csv."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from glyphwire.errors import InputError
from glyphwire.geometry import Quad
from glyphwire.system.images import image_files
from glyphwire.system.text_files import read_text
from glyphwire_training.scoring.tables import read_list, read_places

_BOX_COLUMNS = ("left", "top", "right", "bottom")
_QUAD_COLUMNS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")
IGNORED = "###"  # the text of print that no one could read


@dataclass(frozen=True)
class Labelled:
    image: Path
    truth_file: Path | None
    boxes_file: Path | None
    quads_file: Path | None
    listed_truth: str | None = field(default=None, kw_only=True)  # from a list of images, in place of a file

    def truth(self) -> str:
        """The text, with no empty rows and no space around a row."""
        if self.listed_truth is not None:
            return self.listed_truth
        if self.truth_file is None:
            return "\n".join(each.text for each in self.quads() if each.text != IGNORED)
        return "\n".join(row.strip() for row in read_text(self.truth_file).splitlines() if row.strip())

    def boxes(self) -> list["TextBox"]:
        rows = read_places(self.boxes_file, _BOX_COLUMNS) if self.boxes_file else []
        return [TextBox(left, top, right, bottom, text) for (left, top, right, bottom), text in rows]

    def quads(self) -> list["TextQuad"]:
        if self.quads_file is None:
            return [TextQuad(box.quad(), box.text) for box in self.boxes()]
        rows = read_places(self.quads_file, _QUAD_COLUMNS)
        return [TextQuad(Quad.through(np.reshape(corners, (4, 2))), text) for corners, text in rows]


@dataclass(frozen=True)
class TextBox:
    left: int
    top: int
    right: int
    bottom: int
    text: str

    def quad(self) -> Quad:
        middle = (self.left + self.right - 1) / 2, (self.top + self.bottom - 1) / 2
        return Quad(*middle, self.right - self.left, self.bottom - self.top)


@dataclass(frozen=True)
class TextQuad:
    quad: Quad
    text: str
    score: float = 1


def images_with_labels(folder: Path) -> list[Labelled]:
    """Every image, with whichever label files stand beside it."""
    images = image_files(folder)
    by_name = {path.name.lower(): path for path in folder.iterdir()}
    endings = ".gt.txt", ".boxes.csv", ".quads.csv"
    return [Labelled(image, *(by_name.get(image.stem.lower() + each) for each in endings)) for image in images]


def labelled_images(folder: Path) -> list[Labelled]:
    labelled = [each for each in images_with_labels(folder) if each.truth_file or each.boxes_file or each.quads_file]
    if not labelled:
        raise InputError(f"{folder}: no image there has a NAME.gt.txt or NAME.boxes.csv beside it")
    return labelled


def listed_images(path: Path) -> list[Labelled]:
    """From a table with a header: an image's path from the table's folder, and its truth."""
    return [Labelled(path.parent / image, None, None, None, listed_truth=value) for image, value in read_list(path)]


def write_quads(path: Path, lines: list[TextQuad]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ([*np.round(each.quad.corners()).astype(int).ravel(), each.text] for each in lines)
        csv.writer(file).writerows([[*_QUAD_COLUMNS, "text"], *rows])
