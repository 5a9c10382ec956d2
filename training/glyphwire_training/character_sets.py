"""Sets of single characters on disk: folders named after their class, or MNIST's IDX files."""

import gzip
from pathlib import Path
from typing import Literal

import numpy as np

from glyphwire.errors import InputError
from glyphwire.geometry import Grey
from glyphwire.system.images import as_grey, image_files

Split = Literal["train", "test"]


def load_characters(folder: Path, split: Split = "train") -> list[tuple[Grey, str]]:
    """Dark on light, with labels. A folder that is not split into `train` and `test` is all for training."""
    prefix = "train" if split == "train" else "t10k"
    if (pixels := folder / f"{prefix}-images-idx3-ubyte.gz").exists():
        images = np.frombuffer(gzip.decompress(pixels.read_bytes()), np.uint8, offset=16).reshape(-1, 28, 28)
        labels = gzip.decompress((folder / f"{prefix}-labels-idx1-ubyte.gz").read_bytes())[8:]
        return list(zip(255 - images, map(str, labels), strict=True))
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    root = folder / split if (folder / "train").is_dir() else folder if split == "train" else None
    classes = sorted(each for each in root.glob("?") if each.is_dir()) if root else []
    found = [(as_grey(path), each.name) for each in classes for path in image_files(each)]
    if not found and split == "train":
        raise InputError(f"{folder}: expected images in folders named after their character, such as {folder}/7/")
    return found
