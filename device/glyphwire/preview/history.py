"""What the daemon has just seen and sent, held in memory for the set-up page. Noting it is all the loop does."""

import time
from collections import deque
from dataclasses import dataclass, replace
from itertools import count

from glyphwire.geometry import Grey
from glyphwire.reading import Frame, Reading

_MOST_ENTRIES, _MOST_PIXELS = 12, 24_000_000
_SECONDS_OF_ONE_REFUSAL = 1.5


@dataclass(frozen=True)
class Entry:
    number: int
    time: float
    text: str
    outcome: str
    is_accepted: bool
    frame: Grey | None
    frames: int = 1


class History:
    """The loop writes, and the page's threads read. Each attribute is replaced whole, so no lock is needed."""

    def __init__(self) -> None:
        self.frame: Frame | None = None
        self.reads: tuple[Entry, ...] = ()
        self.sent: deque[tuple[float, bytes, str]] = deque(maxlen=_MOST_ENTRIES)
        self._numbers = count(1)

    def note_read(self, reading: Reading, is_accepted: bool, picture: Frame | None, item: int | None) -> None:
        frame = picture.pixels if picture else None
        text, outcome = (
            reading.value or reading.text,
            f"read as {reading.profile}" if is_accepted else str(reading.reason),
        )
        entry, earlier = Entry(next(self._numbers), time.time(), text, outcome, is_accepted, frame), self.reads
        # Frame after frame of one item is refused for the same cause.
        if (
            earlier
            and not is_accepted
            and earlier[0].outcome == outcome
            and entry.time - earlier[0].time < _SECONDS_OF_ONE_REFUSAL
        ):
            entry, earlier = replace(entry, number=earlier[0].number, frames=earlier[0].frames + 1), earlier[1:]
        kept, pixels = [entry], 0 if frame is None else frame.size
        for each in earlier[: _MOST_ENTRIES - 1]:
            pixels += 0 if each.frame is None else each.frame.size
            kept.append(each if pixels <= _MOST_PIXELS else replace(each, frame=None))
        self.reads = tuple(kept)

    def note_sent(self, content: bytes, fate: str) -> None:
        self.sent.appendleft((time.time(), content, fate))
