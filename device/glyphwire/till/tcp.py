"""A TCP connection to a till, or to a serial device server in front of one."""

import fcntl
import socket
import struct
import termios
from contextlib import suppress

from glyphwire.system.serial_line import write_ready
from glyphwire.till.ports import BytePort
from glyphwire.till.settings import TillSettings

_SMALLEST_SEGMENT = 536
# A peer that lost power is noticed within 20 seconds, before a read is spent on finding out.
_KEEP_ALIVE = {socket.TCP_KEEPIDLE: 5, socket.TCP_KEEPINTVL: 5, socket.TCP_KEEPCNT: 3}


class TcpPort(BytePort):
    def __init__(self, settings: TillSettings) -> None:
        super().__init__(settings)
        self._socket = socket.create_connection(
            (settings.address.host, settings.address.port), settings.timeout_seconds
        )
        self._socket.setblocking(False)
        self._is_closed = False
        tune(self._socket)

    def is_indivisible(self, message: bytes) -> bool:
        return len(message) <= _SMALLEST_SEGMENT and len(self.pieces(message)) == 1

    def write(self, data: bytes) -> int:
        return 0 if self._is_closed else write_ready(self._socket.fileno(), data)

    def unsent(self) -> int:
        """What the peer's machine has not acknowledged."""
        return int(struct.unpack("i", fcntl.ioctl(self._socket, termios.TIOCOUTQ, bytes(4)))[0])

    def discard(self) -> None:
        if self.unsent():
            raise TimeoutError("the other end stopped taking data")

    def read(self) -> bytes:
        if self._is_closed:
            raise ConnectionError("the other end closed the connection")
        with suppress(BlockingIOError):
            data = self._socket.recv(65536)
            self._is_closed = not data  # said at the next read, since the peer may have taken the last message first
            return data
        return b""

    def input_descriptor(self) -> int | None:
        return self._socket.fileno()

    def close(self) -> None:
        with suppress(OSError):
            if self.unsent():
                forget_unsent(self._socket)
        self._socket.close()


def tune(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in {socket.TCP_NODELAY: 1, **_KEEP_ALIVE}.items():
        connection.setsockopt(socket.IPPROTO_TCP, option, value)


def forget_unsent(connection: socket.socket) -> None:
    """Or the kernel would go on trying after the close, and a message could arrive minutes late."""
    with suppress(OSError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
