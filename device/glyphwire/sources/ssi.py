"""The host's side of Zebra's Simple Serial Interface. A pure state machine."""

from glyphwire.sources.items import Damaged, Scan
from glyphwire.sources.text_stream import MAX_SCAN_BYTES, scan_of

ACK, NAK, DECODED = 0xD0, 0xD1, 0xF3
COMMANDS = {"trigger": 0xE4, "cancel": 0xE5, "enable": 0xE9, "disable": 0xEA}
SCANNER, HOST = 0, 4
RESEND, MORE = 1, 2
_BAD_CHECKSUM = b"\x01"
_SYMBOLOGIES = {0x01: "code-39", 0x03: "code-128", 0x08: "upc-a", 0x09: "upc-e", 0x0A: "ean-8", 0x0B: "ean-13"}
# A scanner gives up on a packet after two resends, well within this time.
_SECONDS_TO_FORGET = 10


def packet(opcode: int, payload: bytes = b"", source: int = HOST, status: int = 0) -> bytes:
    body = bytes([4 + len(payload), opcode, source, status]) + payload
    return body + (-sum(body) & 0xFFFF).to_bytes(2)


class SsiHost:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._replies = bytearray()
        self._parts: bytearray | None = None  # of a scan in several packets
        self._last: tuple[bytes, float] = b"", 0

    def replies(self) -> bytes:
        """What must be written to the scanner now."""
        replies, self._replies = bytes(self._replies), bytearray()
        return replies

    def feed(self, data: bytes, now: float, starved: bool = False) -> list[Scan | Damaged]:
        """`starved` says that the line has gone quiet, so that a false length byte holds nothing up."""
        self._buffer += data
        found: list[Scan | Damaged] = []
        while len(self._buffer) >= 4 or (starved and self._buffer):
            head, length = self._buffer[:4], self._buffer[0]
            is_header = len(head) == 4 and length >= 4 and head[2] == SCANNER and head[3] < 16
            if is_header and len(self._buffer) < length + 2 and not starved:
                break
            body, checksum = bytes(self._buffer[:length]), self._buffer[length : length + 2]
            if is_header and len(checksum) == 2 and (sum(body) + int.from_bytes(checksum)) & 0xFFFF == 0:
                found += self._accept(body[1], body[3], body[4:], now)
                del self._buffer[: length + 2]
                continue
            if is_header and head[1] == DECODED:
                self._replies += packet(NAK, _BAD_CHECKSUM)
                found.append(Damaged("a packet had a bad checksum"))
            del self._buffer[0]
        return found

    def _accept(self, opcode: int, status: int, payload: bytes, now: float) -> list[Scan | Damaged]:
        if opcode not in (ACK, NAK):
            self._replies += packet(ACK)
        if opcode != DECODED or not payload:
            return []
        (last, last_at), self._last = self._last, (bytes([status & MORE]) + payload, now)
        is_recent = now - last_at < _SECONDS_TO_FORGET
        # Without the resend bit, the same data is a second item.
        if status & RESEND and is_recent and last == self._last[0]:
            return []
        is_orphan = self._parts is not None and (not is_recent or last[1] != payload[0])
        parts = bytearray() if self._parts is None or is_orphan else self._parts
        parts += payload[1 : max(1, MAX_SCAN_BYTES + 2 - len(parts))]
        self._parts = parts if status & MORE else None
        lost: list[Scan | Damaged] = [Damaged("a scan was cut off")] if is_orphan else []
        if status & MORE:
            return lost
        too_long = len(parts) > MAX_SCAN_BYTES
        return [
            *lost,
            Damaged("a scan was too long") if too_long else scan_of(bytes(parts), _SYMBOLOGIES.get(payload[0])),
        ]
