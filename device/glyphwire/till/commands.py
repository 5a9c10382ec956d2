"""Picks the till's commands out of whatever else it sends. A pure state machine."""

import re

from msgspec.structs import asdict

from glyphwire.till.settings import Commands

# A command in plain letters counts once this much silence, or a control byte, shows that it was not part of a word.
QUIET_SECONDS = 0.02
_KEPT = 64


class CommandParser:
    def __init__(self, commands: Commands) -> None:
        self._names = {text.encode(): name for name, text in asdict(commands).items() if text}
        self._framed = [each for each in self._names if not each.decode().isprintable()]
        plain = sorted((each for each in self._names if each not in self._framed), key=len, reverse=True)
        self._plain = re.compile(b"|".join(map(re.escape, plain)) or b"(?!)")
        self._recent = b""
        self._word = b""
        self._heard_at = 0.0

    @property
    def is_waiting(self) -> bool:
        return bool(self._word)

    def feed(self, data: bytes, now: float) -> list[str]:
        """Call it with no data too, while `is_waiting`."""
        found = self._end_word() if now - self._heard_at >= QUIET_SECONDS else []
        for byte in data:
            self._heard_at, self._recent = now, self._recent[-_KEPT:] + bytes([byte])
            if command := next(filter(self._recent.endswith, self._framed), None):
                found.append(self._names[command])
                self._recent = self._word = b""
            elif 0x20 <= byte < 0x7F:
                self._word += bytes([byte])[: len(self._word) < _KEPT]
            else:
                found += self._end_word()
        return found

    def _end_word(self) -> list[str]:
        word, self._word = self._word, b""
        commands = self._plain.findall(word)
        return [self._names[each] for each in commands] if b"".join(commands) == word else []
