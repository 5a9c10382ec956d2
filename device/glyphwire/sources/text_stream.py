"""Splits what a text scanner sends into scans. A pure state machine."""

import re

from glyphwire.sources.items import Damaged, Scan

MAX_SCAN_BYTES = 4096
NO_TERMINATOR = "none"
# A scan has no pause this long in it: scanners can be set to wait up to 99 ms between characters.
PAUSE_SECONDS = 0.12
# For how long after a fragment the next text may still be its tail. One character alone is more likely noise.
_SECONDS_FOR_A_TAIL, _SECONDS_AFTER_ONE_CHARACTER = 5, 1
_STX = b"\x02"
_PRINTABLE = re.compile(rb"[ -~]")
_UNENDED = f'a scan did not end; if the scanner sends no suffix, set `feed.terminator` to "{NO_TERMINATOR}"'


class TextSplitter:
    """Begins by doubting, since the port may have been opened in the middle of a scan."""

    def __init__(self, terminator: str = "") -> None:
        """With no terminator given, CR, LF and ETX each end a scan. With NO_TERMINATOR, a pause does."""
        chosen = () if terminator == NO_TERMINATOR else (terminator.encode(),)
        self._terminators = chosen if terminator else (b"\r", b"\n", b"\x03")
        self._pending = bytearray()
        self._is_too_long = False
        self._quiet_needed = PAUSE_SECONDS  # until the line has been quiet for so long, what comes may be a tail

    def feed(self, data: bytes) -> list[Scan | Damaged]:
        found: list[Scan | Damaged] = []
        for byte in data:
            self._pending.append(byte)
            if ending := next(filter(self._pending.endswith, self._terminators), None):
                del self._pending[-len(ending) :]
                found += self._end()
            elif len(self._pending) > MAX_SCAN_BYTES + 32:
                del self._pending[:-32]  # the longest terminator
                self._is_too_long = True
        return found

    def silence(self, seconds: float) -> list[Scan | Damaged]:
        """Nothing has come for so long."""
        if seconds < PAUSE_SECONDS:
            return []
        found: list[Scan | Damaged] = []
        characters = len(_PRINTABLE.findall(self._pending))
        if characters > 1 and not self._terminators:
            found = self._end()
        elif characters:
            found = [Damaged(_UNENDED if characters > 1 else "a stray character came from a scanner")]
            wait = _SECONDS_FOR_A_TAIL if characters > 1 else _SECONDS_AFTER_ONE_CHARACTER
            self._quiet_needed = max(self._quiet_needed, wait)
        self._pending, self._is_too_long = bytearray(), False
        if seconds >= self._quiet_needed:
            self._quiet_needed = 0
        return found

    def _end(self) -> list[Scan | Damaged]:
        _, start_mark, content = bytes(self._pending).rpartition(_STX)
        is_too_long, may_be_a_tail = self._is_too_long, self._quiet_needed and not start_mark
        self._pending, self._is_too_long, self._quiet_needed = bytearray(), False, 0
        if not (content := content.strip(b"\r\n")):
            return []
        if is_too_long or len(content) > MAX_SCAN_BYTES:
            return [Damaged("a scan was too long")]
        return [Damaged("a scan may have lost its start") if may_be_a_tail else scan_of(content)]


def scan_of(content: bytes, symbology: str | None = None) -> Scan | Damaged:
    """Line noise shows as bytes outside ASCII, and bad parity as a zero. Then no part of the scan can be trusted."""
    if not content.isascii() or b"\0" in content:
        return Damaged("a scan holds bytes outside ASCII; check the feed's baud rate and parity")
    return Scan(re.sub("\r\n?", "\n", content.decode()), symbology)
