"""The three ways to a till: a serial line, a USB keyboard and standard output."""

import os
import select
import sys
from contextlib import suppress
from typing import Protocol

from glyphwire.system.serial_line import SerialLine, read_ready, write_ready
from glyphwire.till import keyboard
from glyphwire.till.settings import TillSettings

_CAPS_LOCK_LIGHT = 0x02


class Port(Protocol):
    """No call blocks. Any may raise OSError, after which the port is closed and opened again."""

    def pieces(self, message: bytes) -> list[bytes]:
        """The writes that carry a message, with the character gap between them."""

    def write(self, data: bytes) -> int:
        """How many bytes were taken; 0 if the till is not ready."""

    def unsent(self) -> int: ...
    def discard(self) -> None: ...
    def read(self) -> bytes: ...
    def input_descriptor(self) -> int | None: ...
    def is_clear_to_send(self) -> bool: ...
    def close(self) -> None: ...


class SerialPort(SerialLine):
    def __init__(self, settings: TillSettings) -> None:
        super().__init__(settings.port, settings, settings.handshake == "xon-xoff", settings.handshake == "rts-cts")
        self._settings = settings

    def pieces(self, message: bytes) -> list[bytes]:
        return [bytes([each]) for each in message] if self._settings.character_gap_ms else [message]

    def write(self, data: bytes) -> int:
        return super().write(data) if self.is_clear_to_send() else 0

    def is_clear_to_send(self) -> bool:
        return self._settings.handshake != "rts-cts" or super().is_clear_to_send()

    def input_descriptor(self) -> int | None:
        return self.fileno()


class KeyboardPort:
    def __init__(self, device: str, settings: TillSettings) -> None:
        self._descriptor = os.open(device, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
        self._layout, self._caps_lock = settings.layout, False
        self._must_release = True  # a key may still be down from before a crash

    def pieces(self, message: bytes) -> list[bytes]:
        return keyboard.reports(message, self._layout, self._caps_lock)

    def write(self, data: bytes) -> int:
        return write_ready(self._descriptor, data) if self._release() else 0

    def unsent(self) -> int:
        """The gadget holds one report until the host polls for it."""
        return 0 if select.select([], [self._descriptor], [], 0)[1] else len(keyboard.RELEASE)

    def discard(self) -> None:
        self._must_release = True

    def read(self) -> bytes:
        """A keyboard hears only the state of the till's lock lights."""
        self._release()
        if lights := read_ready(self._descriptor):
            self._caps_lock = bool(lights[-1] & _CAPS_LOCK_LIGHT)
        return b""

    def input_descriptor(self) -> int | None:
        return self._descriptor

    def is_clear_to_send(self) -> bool:
        return True

    def close(self) -> None:
        with suppress(OSError):
            select.select([], [self._descriptor], [], 0.1)
            write_ready(self._descriptor, keyboard.RELEASE)
        os.close(self._descriptor)

    def _release(self) -> bool:
        self._must_release = self._must_release and not write_ready(self._descriptor, keyboard.RELEASE)
        return not self._must_release


class StandardOutput:
    def pieces(self, message: bytes) -> list[bytes]:
        return [message]

    def write(self, data: bytes) -> int:
        return write_ready(sys.stdout.fileno(), data[: select.PIPE_BUF])

    def unsent(self) -> int:
        return 0

    def discard(self) -> None:
        pass

    def read(self) -> bytes:
        return b""

    def input_descriptor(self) -> int | None:
        return None

    def is_clear_to_send(self) -> bool:
        return True

    def close(self) -> None:
        pass


def open_port(settings: TillSettings) -> Port:
    if settings.port == "-":
        return StandardOutput()
    return KeyboardPort(settings.keyboard, settings) if settings.keyboard else SerialPort(settings)
