"""Writes files so that they survive a power cut."""

import os
import tempfile
from pathlib import Path

UNFINISHED = ".unfinished-"


def write_durably(path: Path, content: bytes, private: bool = False) -> None:
    """After a power cut the file is wholly old or wholly new, and once this returns it is new."""
    descriptor, unfinished = tempfile.mkstemp(dir=path.parent, prefix=UNFINISHED)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, 0o600 if private else 0o644)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(unfinished, path)
    finally:
        Path(unfinished).unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
