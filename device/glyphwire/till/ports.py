"""What every output's port does, and the ports to a serial line, a USB keyboard and standard output."""

import os
import select
import sys
import time
from contextlib import suppress

from glyphwire.system.serial_line import SerialLine, read_ready, write_ready
from glyphwire.till import keyboard
from glyphwire.till.settings import TillSettings

_CAPS_LOCK_LIGHT = 0x02
_MOST_BITS_A_CHARACTER, _SECONDS_IN_AN_ADAPTER = 12, 0.01


class Port:
    """Any call may raise OSError, after which the port is closed and opened again."""

    complaint: str | None = None  # why the peer refused the last message

    def pieces(self, message: bytes) -> list[bytes]:
        """The writes that carry a message, with the character gap between them."""
        return [message]

    def is_indivisible(self, message: bytes) -> bool:
        """Whether the peer gets all of it or none, so that it never needs a break mark."""
        return False

    def ask_to_send(self, has_a_message: bool) -> None:
        pass

    def write(self, data: bytes) -> int:
        """How many bytes were taken; 0 if the peer is not ready."""
        raise NotImplementedError

    def unsent(self) -> int:
        return 0

    def is_accepted(self) -> bool | None:
        """What the peer says of the message that has left; None while it has not said."""
        return True

    def discard(self) -> None:
        """Sees to it that a message which has stalled does not arrive late."""

    def read(self) -> bytes:
        return b""

    def input_descriptor(self) -> int | None:
        return None

    def is_clear_to_send(self) -> bool:
        return True

    def close(self) -> None:
        pass


class BytePort(Port):
    def __init__(self, settings: TillSettings) -> None:
        self._settings = settings

    def pieces(self, message: bytes) -> list[bytes]:
        return [bytes([each]) for each in message] if self._settings.character_gap_ms else [message]


class SerialPort(BytePort):
    def __init__(self, settings: TillSettings) -> None:
        super().__init__(settings)
        self._heeds_cts = settings.handshake == "rts-cts"
        # Under the kernel's flow control, RTS is the driver's and says that there is room to receive.
        self._requests = self._heeds_cts and settings.rts_requests
        self._line = SerialLine(
            settings.port, settings, settings.handshake == "xon-xoff", self._heeds_cts and not self._requests
        )
        self._is_asking, self._sent_at = True, 0.0  # opening a port raises RTS

    def ask_to_send(self, has_a_message: bool) -> None:
        if self._requests and has_a_message != self._is_asking:
            self._line.request_to_send(has_a_message)
            self._is_asking = has_a_message

    def write(self, data: bytes) -> int:
        if not (taken := self._line.write(data) if self.is_clear_to_send() else 0):
            return 0
        self._sent_at = max(self._sent_at, time.monotonic()) + taken * _MOST_BITS_A_CHARACTER / self._settings.baud
        return taken

    def unsent(self) -> int:
        """The kernel does not count what is in the UART, and RTS must stay up until that has left too."""
        return self._line.unsent() or (self._requests and time.monotonic() < self._sent_at + _SECONDS_IN_AN_ADAPTER)

    def discard(self) -> None:
        self._line.discard()

    def read(self) -> bytes:
        return self._line.read()

    def input_descriptor(self) -> int | None:
        return self._line.fileno()

    def is_clear_to_send(self) -> bool:
        return not self._heeds_cts or self._line.is_clear_to_send()

    def close(self) -> None:
        self._line.close()


class KeyboardPort(Port):
    def __init__(self, settings: TillSettings) -> None:
        self._descriptor = os.open(settings.address.device, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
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

    def close(self) -> None:
        with suppress(OSError):
            select.select([], [self._descriptor], [], 0.1)
            write_ready(self._descriptor, keyboard.RELEASE)
        os.close(self._descriptor)

    def _release(self) -> bool:
        self._must_release = self._must_release and not write_ready(self._descriptor, keyboard.RELEASE)
        return not self._must_release


class StandardOutput(Port):
    def __init__(self) -> None:
        (watch := select.poll()).register(sys.stdout, select.POLLERR)
        if watch.poll(0):
            raise BrokenPipeError("nothing reads it any more")

    def write(self, data: bytes) -> int:
        return write_ready(sys.stdout.fileno(), data[: select.PIPE_BUF])
