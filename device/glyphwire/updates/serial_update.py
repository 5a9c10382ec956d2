"""Updates over a maintenance serial port: the word `flash`, the bundle by XMODEM, then one line of outcome."""

import io
import logging
import time
from collections.abc import Callable
from contextlib import closing

from xmodem import XMODEM

from glyphwire.bundles.bundle import MAX_BYTES
from glyphwire.system.serial_line import LineSettings, SerialLine
from glyphwire.system.workers import Worker
from glyphwire.updates.flashing import REFUSED, FlashResult

log = logging.getLogger(__name__)
logging.getLogger("xmodem").setLevel(logging.CRITICAL)
REQUEST, ANSWER = b"flash", b"glyphwire: "
# XMODEM pads its last block with this. A bundle ends with the zero length of its archive's comment, so never in it.
_PADDING = b"\x1a"


class ModemLine:
    """A serial line as the xmodem package wants it."""

    def __init__(self, line: SerialLine, keep_going: Callable[[], bool] = lambda: True) -> None:
        self._line, self._keep_going, self._unread = line, keep_going, b""
        self.modem = XMODEM(self.get, self.put, "xmodem1k")

    def get(self, size: int, timeout: float = 1) -> bytes | None:
        deadline = time.monotonic() + timeout
        while len(self._unread) < size and time.monotonic() < deadline and self._keep_going():
            self._unread += self._line.read(0.05)
        # Half a block is no use, and the package would take it for a whole one.
        data, self._unread = self._unread[:size], self._unread[size:]
        return data if len(data) == size else None

    def unget(self, data: bytes) -> None:
        self._unread = data + self._unread

    def put(self, data: bytes, timeout: float = 1) -> int | None:
        rest, deadline = data, time.monotonic() + 5 * timeout
        while (rest := rest[self._line.write(rest) :]) and time.monotonic() < deadline:
            time.sleep(0.005)
        return None if rest else len(data)

    def line(self, timeout: float) -> bytes | None:
        """The next line that is not empty, or its last 1,000 bytes."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline and self._keep_going():
            line, ended, rest = self._unread.replace(b"\n", b"\r").partition(b"\r")
            self._unread = rest if ended else line[-1000:] + self._line.read(0.05)
            if ended and line:
                return line
        return None


class _Capped(io.BytesIO):
    def write(self, block: bytes) -> int:  # type: ignore[override]
        if self.tell() > MAX_BYTES:
            raise OverflowError
        return super().write(block)


class MaintenancePort(Worker):
    def __init__(
        self, port: str, baud: int, flash: Callable[[bytes], FlashResult], post: Callable[[object], None]
    ) -> None:
        super().__init__(f"maintenance port {port}", post)
        self._port, self._settings, self._flash = port, LineSettings(baud), flash

    def work(self) -> None:
        while self._keep_going():
            try:
                with closing(SerialLine(self._port, self._settings)) as serial_line:
                    self.report_working()
                    line = ModemLine(serial_line, self._keep_going)
                    while self._keep_going():
                        if (line.line(60) or b"").strip().lower().endswith(REQUEST):
                            outcome = self._receive(line)
                            log.info("%s: %s", self.name, outcome.report)
                            line.put(b"\r\n%s%d %s\r\n" % (ANSWER, outcome.exit_status, outcome.report.encode()))
            except OSError as error:
                self.report_fault(str(error.strerror or error))
                self.stopping.wait(1)

    def _receive(self, line: ModemLine) -> FlashResult:
        received = _Capped()
        while line.get(1, 0.1):  # the rest of the request's line end
            pass
        try:
            if line.modem.recv(received, retry=20, timeout=2, delay=0, quiet=True) is None:
                return FlashResult(REFUSED, "refused, and nothing changed: the transfer was cut off")
        except OverflowError:
            line.modem.abort()
            return FlashResult(REFUSED, f"refused, and nothing changed: the bundle is over {MAX_BYTES >> 20} MB")
        return self._flash(received.getvalue().rstrip(_PADDING))

    def _keep_going(self) -> bool:
        self.beat()
        return not self.stopping.is_set()
