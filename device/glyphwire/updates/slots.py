"""The state folder: which version of each bundle is active, kept whole through any power cut.

A bundle file is named after its content and never changes. `models.json` says which are in use, and is
replaced in one rename, so every change takes effect at once or not at all.
"""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from glyphwire.bundles.bundle import Name, format_of, read_packed
from glyphwire.errors import InputError
from glyphwire.system.durable import UNFINISHED, write_durably

STATE_FORMAT = 1
SYSTEM_STATE = Path("/var/lib/glyphwire")
_INDEX, _SPARE_INDEX = "models.json", "models.spare.json"


class Stored(Struct, frozen=True):
    version: int
    sha256: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Slots(Struct, frozen=True):
    """For one bundle name. None stands for the factory bundle, or for none if the name is not shipped."""

    active: Stored | None = None
    previous: Stored | None = None
    on_trial: bool = False
    unconfirmed_starts: int = 0
    # What `previous` was before the trial, so that a revert puts everything back.
    before_previous: Stored | None = None
    highest_confirmed: int = 0
    note: str = ""  # why the active one is not the last one flashed


class Index(Struct):
    format: int = STATE_FORMAT
    bundles: dict[Name, Slots] = {}


def default_state_dir() -> Path:
    """The installed service's folder if there is one, or else the user's own."""
    if SYSTEM_STATE.is_dir():
        return SYSTEM_STATE
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "glyphwire"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def index(self) -> Index:
        """From the spare copy if the first has rotted."""
        damage = None
        for name in (_INDEX, _SPARE_INDEX):
            try:
                content = (self.folder / name).read_bytes()
                if (found := format_of(content)) > STATE_FORMAT:
                    raise InputError(f"{self.folder / name}: has format {found}, from a newer glyphwire")
                return msgspec.json.decode(content, type=Index)
            except FileNotFoundError:
                continue
            except (msgspec.DecodeError, UnicodeDecodeError, OSError) as error:
                damage = damage or f"{self.folder / name}: {error}"
        if damage:
            raise InputError(f"{damage}; delete {_INDEX} and {_SPARE_INDEX} to start from the factory bundles")
        return Index()

    def stamp(self) -> tuple[int, int] | None:
        """Changes whenever the index does."""
        with suppress(OSError):
            status = (self.folder / _INDEX).stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def read(self, name: str, stored: Stored) -> bytes:
        packed = read_packed(self._path(name, stored))
        if hashlib.sha256(packed).hexdigest() != stored.sha256:
            raise InputError("the stored file has rotted")
        return packed

    def add(self, name: str, version: int, packed: bytes) -> Stored:
        stored = Stored(version, hashlib.sha256(packed).hexdigest())
        write_durably(self._path(name, stored), packed)
        return stored

    @contextmanager
    def changing(self, wait: bool) -> Iterator[Index]:
        """Holds the folder's lock, and saves the index if the block changed it and raised nothing."""
        with self._locked(wait):
            index = self.index()
            before = msgspec.json.encode(index)
            try:
                yield index
                if (after := msgspec.json.encode(index)) != before:
                    write_durably(self.folder / _INDEX, msgspec.json.format(after))
                    with suppress(OSError):  # the change stands, even if the disk has no room for the spare
                        write_durably(self.folder / _SPARE_INDEX, msgspec.json.format(after))
            finally:
                with suppress(OSError):  # a file that is left over changes nothing
                    self._sweep()

    @contextmanager
    def _locked(self, wait: bool) -> Iterator[None]:
        descriptor = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            yield
        finally:
            os.close(descriptor)

    def _sweep(self) -> None:
        """Deletes the bundles that no slot names, and whatever a power cut left half written."""
        slots = self.index().bundles.items()
        used = {
            self._path(name, each)
            for name, slot in slots
            for each in (slot.active, slot.previous, slot.before_previous)
            if each
        }
        for path in {*self.folder.glob("*." + "[0-9a-f]" * 16 + ".gwm"), *self.folder.glob(UNFINISHED + "*")} - used:
            path.unlink(missing_ok=True)

    def _path(self, name: str, stored: Stored) -> Path:
        return self.folder / f"{name}.{stored.sha256[:16]}.gwm"
