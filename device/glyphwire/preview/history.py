"""What the daemon has just seen and sent, held in memory for the set-up page. Noting it is all the loop does."""

import re
import time
from collections import deque
from dataclasses import dataclass, replace
from itertools import count

import cv2

from glyphwire.detect.sampling import straighten
from glyphwire.geometry import Grey
from glyphwire.preview.pictures import whole_of
from glyphwire.reading import Frame, Line, Reading

_MOST_ENTRIES, _MOST_PIXELS = 12, 24_000_000
_SURE = 0.9


@dataclass(frozen=True)
class Entry:
    """One value that was read, or one item that was refused, with its clearest frame."""

    number: int
    item: int | None
    time: float
    reading: Reading
    is_accepted: bool
    frame: Frame | None
    clarity: tuple[float, float]
    frames: int = 1


class History:
    """The loop writes, and the page's threads read. Each attribute is replaced whole, so no lock is needed."""

    def __init__(self) -> None:
        self.reads: tuple[Entry, ...] = ()
        self.sent: deque[tuple[float, bytes, str]] = deque(maxlen=_MOST_ENTRIES)
        self.frame_came_at = 0.0  # on the monotonic clock
        self._frame: Frame | None = None
        self._numbers = count(1)

    @property
    def frame(self) -> Frame | None:
        return self._frame

    @frame.setter
    def frame(self, frame: Frame | None) -> None:
        self._frame, self.frame_came_at = frame, time.monotonic()

    def note_read(self, reading: Reading, is_accepted: bool, frame: Frame | None, item: int | None) -> None:
        earlier = next((each for each in self.reads if item is not None and each.item == item), None)
        if earlier and frame and _shows_other_numbers(earlier.reading, reading, frame.pixels):
            earlier = None
        if earlier and earlier.is_accepted and not is_accepted:  # it is on its way out
            return
        clarity = _clarity(reading, frame.pixels) if frame and not is_accepted else (0, 0)
        entry = Entry(next(self._numbers), item, time.time(), reading, is_accepted, frame, clarity)
        others = [each for each in self.reads if each is not earlier or each.is_accepted]
        if earlier and not is_accepted:
            clearest = entry if clarity > earlier.clarity else earlier
            entry = replace(clearest, number=earlier.number, time=earlier.time, frames=earlier.frames + 1)
        kept, pixels = list[Entry](), 0
        for each in sorted([entry, *others], key=lambda each: -each.number)[:_MOST_ENTRIES]:
            pixels += whole_of(each.frame).size if each.frame else 0
            kept.append(each if pixels <= _MOST_PIXELS or not kept else replace(each, frame=None))
        self.reads = tuple(kept)

    def note_sent(self, content: bytes, fate: str) -> None:
        self.sent.appendleft((time.time(), content, fate))


def _shows_other_numbers(first: Reading, second: Reading, pixels: Grey) -> bool:
    """Two labels of one design that follow each other in one place may have been tracked as one item."""

    def has_own_number(reading: Reading, other: Reading) -> bool:
        sure = [line for line in reading.lines if line.confidence > _SURE and _is_inside(line, pixels)]
        return any(number not in other.text for line in sure for number in re.findall(r"\d{2,}", line.text))

    return len(first.rows) == len(second.rows) and has_own_number(first, second) and has_own_number(second, first)


def _clarity(reading: Reading, pixels: Grey) -> tuple[float, float]:
    """How much print is sure and clear of the frame's edge, and then how sharp it is."""
    if not reading.lines:
        return 0, 0
    sure = sum(
        (1 if _is_inside(line, pixels) else 0.4)
        * sum(c.confidence > _SURE and c.text.isalnum() for c in line.characters)
        for line in reading.lines
    )
    longest = max(reading.lines, key=lambda line: len(line.text))
    slopes = cv2.spatialGradient(straighten(pixels, longest.quad, 24))
    return sure, min(cv2.norm(each) / each.size**0.5 for each in slopes)


def _is_inside(line: Line, pixels: Grey) -> bool:
    half = line.quad.width / 2 + line.quad.height
    corners = line.quad.part(-half, half, 1.5).corners()
    return all(0 <= x < pixels.shape[1] and 0 <= y < len(pixels) for x, y in corners)
