"""Splits what a text scanner sends into scans. A pure state machine."""

import re

from glyphwire.sources.items import Damaged, Scan

MAX_SCAN_BYTES = 4096
_STX = b"\x02"


class TextSplitter:
    def __init__(self, terminator: bytes | None = None) -> None:
        """With no terminator given, CR, LF and ETX each end a scan."""
        self._terminators = (terminator,) if terminator else (b"\r", b"\n", b"\x03")
        self._pending = bytearray()
        self._spoilt = False

    def feed(self, data: bytes) -> list[Scan | Damaged]:
        found: list[Scan | Damaged] = []
        for byte in data:
            self._pending.append(byte)
            if ending := next(filter(self._pending.endswith, self._terminators), None):
                content = bytes(self._pending[: -len(ending)]).rpartition(_STX)[2].strip(b"\r\n")
                if self._spoilt:
                    found.append(Damaged("a scan was cut off or too long"))
                elif content:
                    found.append(scan_of(content))
                self._pending, self._spoilt = bytearray(), False
            elif len(self._pending) > MAX_SCAN_BYTES:
                del self._pending[:-8]
                self._spoilt = True
        return found

    def silence(self) -> list[Scan | Damaged]:
        """After a pause within a scan, what follows may be its tail or the next scan. Neither can be trusted."""
        self._spoilt |= bool(self._pending.strip(b"\r\n\0"))
        return []


def scan_of(content: bytes, symbology: str | None = None) -> Scan | Damaged:
    """Line noise shows as bytes outside ASCII, and then no part of the scan can be trusted."""
    if not content.isascii() or b"\0" in content:
        return Damaged("a scan holds bytes outside ASCII; check the feed's baud rate and parity")
    return Scan(re.sub("\r\n?", "\n", content.decode()), symbology)
