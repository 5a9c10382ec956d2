"""The local socket on which the daemon says how it is. It takes no commands."""

import fcntl
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from glyphwire.errors import InputError
from glyphwire.system.workers import Worker, stop_all
from glyphwire.updates.slots import SYSTEM_STATE, Stored

_SOCKET = "status.sock"
# Where the installed service keeps its socket, since its state folder may be read-only.
_SYSTEM_RUNTIME = Path("/run/glyphwire")


class Status(Struct):
    state: str
    problems: list[str]
    profiles: list[str]
    devices: dict[str, str]
    versions: dict[str, int]  # of the bundles that the profiles use
    flashed: dict[str, Stored]
    counts: dict[str, int]
    metrics: str
    version: str = ""  # of the software; a daemon from before an upgrade may give none


def runtime_dir(state_dir: Path) -> Path:
    return _SYSTEM_RUNTIME if state_dir == SYSTEM_STATE and _SYSTEM_RUNTIME.is_dir() else state_dir


class StatusServer(Worker):
    def __init__(self, state_dir: Path, status: Callable[[], Status], post: Callable[[object], None]) -> None:
        super().__init__("status", post)
        self._status, folder = status, runtime_dir(state_dir)
        self._socket_path = folder / _SOCKET
        with ExitStack() as held:
            # A second daemon would take this one's socket and miscount its trials.
            lock = os.open(folder / "daemon.lock", os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644)
            held.callback(os.close, lock)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"another glyphwire is running with {state_dir}; stop it, or give this one its own --state-dir"
                ) from None
            self._socket_path.unlink(missing_ok=True)
            self._listener = held.enter_context(socket.socket(socket.AF_UNIX))
            with _address(folder) as address:
                self._listener.bind(address)
                os.chmod(address, 0o666)
            self._listener.listen()
            self._held = held.pop_all()

    def work(self) -> None:
        while not self.stopping.is_set():
            with suppress(OSError), self._listener.accept()[0] as client:
                client.settimeout(1)
                client.sendall(msgspec.json.encode(self._status()))

    def close(self) -> None:
        """Frees the state folder for another daemon."""
        self.stop()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)  # which ends the wait for a client
            self._socket_path.unlink()
        stop_all([self], 1)
        self._held.close()


def ask_status(state_dir: Path) -> Status | None:
    """None if no daemon answers."""
    try:
        with socket.socket(socket.AF_UNIX) as channel, _address(runtime_dir(state_dir)) as address:
            channel.settimeout(5)
            channel.connect(address)
            return msgspec.json.decode(channel.makefile("rb").read(), type=Status)
    except (OSError, msgspec.DecodeError):
        return None


def running_bundles(state_dir: Path) -> dict[str, Stored] | None:
    status = ask_status(state_dir)
    return status.flashed if status else None


@contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's address has room for 107 bytes, and a folder's path may be longer."""
    descriptor = os.open(folder, os.O_PATH)
    try:
        yield f"/proc/self/fd/{descriptor}/{_SOCKET}"
    finally:
        os.close(descriptor)
