"""Saves what is made on the page: frames with their text, as a labelled folder for teaching, and profiles."""

import re
from itertools import count
from pathlib import Path

import cv2

from glyphwire.errors import InputError
from glyphwire.geometry import Grey
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.system.durable import write_durably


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


def add_profile(folder: Path, name: str, source: str) -> Path:
    """Never over another profile, which the config may be using."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    paths = (folder / (f"{name}.toml" if number == 1 else f"{name}-{number}.toml") for number in count(1))
    path = next(each for each in paths if not each.exists() or each.read_bytes() == source.encode())
    write_durably(path, source.encode())
    return path
