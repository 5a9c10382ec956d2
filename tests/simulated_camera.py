"""A VC0706 camera on the far end of a pseudo-terminal."""

import threading
from itertools import cycle

from glyphwire.system.serial_line import read_ready


class SimulatedVc0706:
    def __init__(self, pictures):
        self._pictures, self._picture, self._pending = cycle(pictures), b"", b""

    def feed(self, data):
        self._pending += data
        replies = b""
        while len(self._pending) >= 4 and len(self._pending) >= 4 + self._pending[3]:
            end = 4 + self._pending[3]
            request, self._pending = self._pending[:end], self._pending[end:]
            replies += self._answer(request[2], request[4:])
        return replies

    def _answer(self, command, arguments):
        done = bytes([0x76, 0, command, 0, 0])
        if command == 0x26:
            return done + b"VC0703 1.00\r\nInit end\r\n"
        if command == 0x36:
            self._picture = next(self._pictures) if arguments == b"\0" else self._picture
            return done
        if command == 0x34:
            return done[:4] + b"\4" + len(self._picture).to_bytes(4)
        start, count = int.from_bytes(arguments[2:6]), int.from_bytes(arguments[6:10])
        assert command == 0x32 and count % 4 == 0
        return done + self._picture[start : start + count].ljust(count, b"\0") + done

    def __call__(self, wire):
        self._wire, self._stop = wire, threading.Event()
        return self

    def __enter__(self):
        def serve():
            while not self._stop.is_set():
                self._wire.send(self.feed(read_ready(self._wire.descriptor, 0.02)))

        self._thread = threading.Thread(target=serve, daemon=True)
        self._thread.start()

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join(1)
