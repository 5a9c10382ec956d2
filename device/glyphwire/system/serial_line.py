"""A serial device that never blocks and reports every fault as OSError."""

import errno
import os
import re
import select
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Literal

import serial
from msgspec import Meta, Struct

Baud = Annotated[int, Meta(ge=50, le=4_000_000)]
Parity = Literal["none", "even", "odd", "mark", "space"]
_MARK = re.compile(rb"(\xff\xff|\xff\x00.|\xff\x00?\Z)", re.DOTALL)


class LineSettings(Struct, frozen=True, forbid_unknown_fields=True):
    baud: Baud = 9600
    bits: Literal[7, 8] = 8
    parity: Parity = "none"
    stop_bits: Literal[1, 2] = 1


class SerialLine:
    """A byte that came with bad parity or framing reads as zero, or with `mark_errors` as ErrorMarks expects."""

    def __init__(
        self,
        path: str,
        settings: LineSettings,
        xon_xoff: bool = False,
        rts_cts: bool = False,
        mark_errors: bool = False,
    ) -> None:
        # A pseudo-terminal has no parity or word length, and refuses to be told of them twice.
        shape = LineSettings() if os.path.realpath(path).startswith("/dev/pts/") else settings
        with _as_os_error():
            self._port = serial.Serial(
                path,
                settings.baud,
                shape.bits,
                shape.parity[0].upper(),
                settings.stop_bits,
                timeout=0,
                xonxoff=xon_xoff,
                rtscts=rts_cts,
                exclusive=True,
            )
            # pyserial turns the check off, and leaves on whatever made the last program's bad bytes vanish.
            flags = termios.tcgetattr(self.fileno())
            flags[0] &= ~(termios.IGNPAR | termios.BRKINT)
            flags[0] |= termios.INPCK | termios.PARMRK * mark_errors
            termios.tcsetattr(self.fileno(), termios.TCSANOW, flags)

    def fileno(self) -> int:
        return self._port.fileno()

    def read(self, seconds: float = 0) -> bytes:
        return read_ready(self.fileno(), seconds)

    def write(self, data: bytes) -> int:
        """How many bytes the kernel took. pyserial's own write does not tell, and spins on a full buffer."""
        return write_ready(self.fileno(), data)

    def unsent(self) -> int:
        with _as_os_error():
            return self._port.out_waiting

    def is_clear_to_send(self) -> bool:
        with _if_it_has_the_wire():
            return self._port.cts
        return True

    def request_to_send(self, is_wanted: bool) -> None:
        with _if_it_has_the_wire():
            self._port.rts = is_wanted

    def discard(self) -> None:
        with _as_os_error():
            self._port.reset_output_buffer()

    def close(self) -> None:
        with suppress(OSError):
            if self.unsent():  # closing would wait for those bytes, and might deliver them late
                self.discard()
        with suppress(OSError):
            self._port.close()


class ErrorMarks:
    """Undoes the kernel's marking, in which FF 00 stands before a bad byte and a real FF is doubled."""

    def __init__(self) -> None:
        self._unfinished = b""

    def split(self, data: bytes) -> list[bytes | None]:
        """Runs of good bytes, with None for each bad one."""
        runs: list[bytes | None] = []
        pieces, self._unfinished = _MARK.split(self._unfinished + data), b""
        good = [pieces[0]]
        for mark, after in zip(pieces[1::2], pieces[2::2], strict=True):
            if mark == b"\xff\xff":
                good.append(b"\xff")
            elif len(mark) == 3:
                runs += b"".join(good), None
                good = []
            else:
                self._unfinished = mark
            good.append(after)
        return [*runs, b"".join(good)]


def read_ready(descriptor: int, seconds: float = 0) -> bytes:
    if not select.select([descriptor], [], [], seconds)[0]:
        return b""
    try:
        data = os.read(descriptor, 65536)
    except BlockingIOError:
        return b""
    if not data:
        raise OSError(errno.EIO, "the other end is gone")
    return data


def write_ready(descriptor: int, data: bytes) -> int:
    try:
        return os.write(descriptor, data) if select.select([], [descriptor], [], 0)[1] else 0
    except BlockingIOError:
        return 0


@contextmanager
def _if_it_has_the_wire() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOTTY, errno.EINVAL):
            raise


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except serial.SerialException as error:
        in_use = error.errno == errno.EWOULDBLOCK
        raise OSError(
            error.errno,
            "in use by another program" if in_use else os.strerror(error.errno) if error.errno else str(error),
        ) from error
    except (termios.error, ValueError) as error:
        raise OSError(str(error)) from error
