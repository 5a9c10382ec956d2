"""The host's side of Zebra's Simple Serial Interface. A pure state machine."""

import logging
import math
from collections import deque

from glyphwire.sources.items import Damaged, Scan
from glyphwire.sources.text_stream import MAX_SCAN_BYTES, PAUSE_SECONDS, scan_of

log = logging.getLogger(__name__)
ACK, NAK, DECODED, SET_PARAMETERS = 0xD0, 0xD1, 0xF3, 0xC6
COMMANDS = {"trigger": 0xE4, "cancel": 0xE5, "enable": 0xE9, "disable": 0xEA}
SCANNER, HOST = 0, 4
RESEND, MORE = 1, 2
WAKE_UP = b"\0"
_BAD_CHECKSUM = b"\x01"
# With no beep, set parameter 238 to 1: decoded data in packets. It lasts until the scanner loses power.
_USE_PACKETS = bytes([0xFF, 238, 1])
_SYMBOLOGIES = {0x01: "code-39", 0x03: "code-128", 0x08: "upc-a", 0x09: "upc-e", 0x0A: "ean-8", 0x0B: "ean-13"}
_SHORTEST_PACKET, _MOST_OF_A_FULL_PACKET = 6, 128
_SECONDS_TO_WAKE, _SECONDS_TO_ANSWER, _MOST_TRIES = 0.02, 1, 3
# A scanner sends a scan's next part at once. Unanswered, it sends a packet twice more, by default 2 s apart.
_SECONDS_TO_NEXT_PART, _SECONDS_OF_RESENDS, _SECONDS_TO_FORGET = 1, 5, 30


def packet(opcode: int, payload: bytes = b"", source: int = HOST, status: int = 0) -> bytes:
    body = bytes([4 + len(payload), opcode, source, status]) + payload
    return body + (-sum(body) & 0xFFFF).to_bytes(2)


class SsiHost:
    def __init__(self, opened_at: float) -> None:
        self._buffer = bytearray()
        self._replies = bytearray()
        self._skipped = 0  # bytes that were no packet, since the last that was
        self._has_refused = False  # whether they held one that was answered with NAK
        self._scans, self._commands = _Scans(opened_at), _Commands()
        self._commands.add(SET_PARAMETERS)

    def command(self, name: str) -> None:
        self._commands.add(COMMANDS[name])

    def output(self, now: float) -> bytes:
        """What must be written to the scanner now."""
        replies, self._replies = bytes(self._replies), bytearray()
        return replies + self._commands.output(now)

    def feed(self, data: bytes, now: float) -> list[Scan | Damaged]:
        self._buffer += data
        return self._split(now, starved=False)

    def silence(self, now: float) -> list[Scan | Damaged]:
        """The line has paused, so a false length byte must hold nothing up."""
        found = self._split(now, starved=True)
        if self._skipped > 1 and not self._has_refused:
            self._commands.add(SET_PARAMETERS)
            found.append(Damaged("an SSI scanner sent data outside a packet, and was told again to use packets"))
        self._scans.skip(self._skipped * (not self._has_refused), now, before_a_pause=True)
        self._skipped, self._has_refused = 0, False
        return found

    def _split(self, now: float, starved: bool) -> list[Scan | Damaged]:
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
                self._scans.miss(head[3], now)
                self._has_refused = True
                found.append(Damaged("a packet had a bad checksum"))
            del self._buffer[0]
            self._skipped += 1
        return found

    def _accept(self, opcode: int, status: int, payload: bytes, now: float) -> list[Scan | Damaged]:
        self._scans.skip(self._skipped * (not self._has_refused), now, before_a_pause=False)
        self._skipped, self._has_refused = 0, False
        if opcode in (ACK, NAK):
            self._commands.hear(wants_it_again=opcode == NAK and payload == _BAD_CHECKSUM)
            return []
        self._replies += packet(ACK)
        return self._scans.add(status, payload, now) if opcode == DECODED and payload else []


class _Scans:
    """Joins packets into scans. They carry no number, so a loss shows only by status bits, junk and time."""

    def __init__(self, opened_at: float) -> None:
        self._parts: bytearray | None = None
        self._is_spoilt = False
        self._last, self._last_at = b"", opened_at
        self._opened_at = opened_at
        self._missed: int | None = None  # the status of a packet that came damaged, and should come again
        self._missed_at = -math.inf

    def miss(self, status: int, now: float) -> None:
        self._missed, self._missed_at = status, now
        if not status & RESEND:  # it was new, so its resend is no repeat even if it holds the same
            self._last = self._last[:2]

    def skip(self, count: int, now: float, before_a_pause: bool) -> None:
        """Bytes that may have been a packet whose header was damaged."""
        is_between_parts = self._parts is not None and count >= _SHORTEST_PACKET
        if is_between_parts or (count >= _MOST_OF_A_FULL_PACKET and not before_a_pause):
            self._missed, self._missed_at = MORE, now

    def add(self, status: int, payload: bytes, now: float) -> list[Scan | Damaged]:
        content, is_resent = bytes([status & MORE]) + payload, bool(status & RESEND)
        waited, missed = now - self._last_at, self._missed if now - self._missed_at < _SECONDS_OF_RESENDS else None
        last, self._last, self._last_at, self._missed = self._last, content, now, None
        # Without the resend bit, the same data is a second item.
        if is_resent and content == last and waited < _SECONDS_TO_FORGET:
            return []
        found: list[Scan | Damaged] = []
        lost_a_packet = missed is not None and not is_resent
        lost_the_end = lost_a_packet and not (missed or 0) & MORE
        if self._parts is not None and (lost_the_end or waited > _SECONDS_TO_FORGET or last[1] != payload[0]):
            found.append(Damaged("a scan lost its end"))
            self._parts = None
        if self._parts is None:
            # Whoever had the port before may have taken the scan's start, or all of it.
            doubted_for = PAUSE_SECONDS if not is_resent or missed is not None else _SECONDS_OF_RESENDS
            self._parts, self._is_spoilt = bytearray(), not last and now - self._opened_at < doubted_for
        else:
            self._is_spoilt |= waited > (_SECONDS_OF_RESENDS if is_resent else _SECONDS_TO_NEXT_PART)
        self._is_spoilt |= lost_a_packet and not lost_the_end
        self._parts += payload[1 : max(1, MAX_SCAN_BYTES + 2 - len(self._parts))]
        if status & MORE:
            return found
        whole, self._parts = bytes(self._parts), None
        if self._is_spoilt or len(whole) > MAX_SCAN_BYTES:
            return [*found, Damaged("a scan may have lost a part" if self._is_spoilt else "a scan was too long")]
        return [*found, scan_of(whole, _SYMBOLOGIES.get(payload[0]))]


class _Commands:
    """Gives the scanner one command at a time: wakes it first, and tries twice more if it does not answer."""

    def __init__(self) -> None:
        self._waiting: deque[int] = deque()
        self._current: int | None = None
        self._tries, self._is_awake, self._due_at = 0, False, -math.inf

    def add(self, opcode: int) -> None:
        """Takes the place of one like it, or of its opposite, that still waits."""
        pairs = ({COMMANDS["trigger"], COMMANDS["cancel"]}, {COMMANDS["enable"], COMMANDS["disable"]})
        replaced = next((pair for pair in pairs if opcode in pair), {opcode})
        self._waiting = deque([*(each for each in self._waiting if each not in replaced), opcode])

    def hear(self, wants_it_again: bool) -> None:
        if self._tries:
            self._current, self._due_at = self._current if wants_it_again else None, -math.inf

    def output(self, now: float) -> bytes:
        if now < self._due_at:
            return b""
        if self._current is not None and self._tries == _MOST_TRIES:
            log.warning("an SSI scanner does not answer commands; check the wire to it, and that it is set to SSI")
            self._current = None
        if self._current is None:
            self._current, self._tries = self._waiting.popleft() if self._waiting else None, 0
        if self._current is None:
            return b""
        self._is_awake = not self._is_awake
        if self._is_awake:
            self._due_at = now + _SECONDS_TO_WAKE
            return WAKE_UP
        self._tries, self._due_at = self._tries + 1, now + _SECONDS_TO_ANSWER
        payload = _USE_PACKETS if self._current == SET_PARAMETERS else b""
        return packet(self._current, payload, status=RESEND * (self._tries > 1))
