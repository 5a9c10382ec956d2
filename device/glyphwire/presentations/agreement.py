"""Weighs camera frames together until they agree on a value."""

import math
from dataclasses import replace

from glyphwire.presentations.marked_text import likeness, settle
from glyphwire.reading import DOUBT_MARK, Reading, bounds

_SECONDS_A_VOTE_COUNTS = 1.0
TEXT_FRAMES = 6
SAME_TEXT = 0.6


class Agreement:
    def __init__(self) -> None:
        self._votes: list[tuple[float, Reading]] = []

    @property
    def is_open(self) -> bool:
        return bool(self._votes)

    def clear(self) -> None:
        self._votes = []

    def vote(self, time: float, reading: Reading, send_doubtful: bool) -> Reading | None:
        """`reading` has a value and was freshly read. Gives the agreed reading, once there is one."""
        self._votes = [each for each in self._votes[1 - TEXT_FRAMES :] if time - each[0] <= _SECONDS_A_VOTE_COUNTS]
        earlier = [each for _, each in self._votes if each.profile == reading.profile]
        self._votes.append((time, reading))
        if reading.identity is None:
            return self._settle_text(reading, earlier, send_doubtful)
        agreeing = sum(each.identity == reading.identity for each in earlier)
        # Each sure disagreement must be outweighed by two more frames.
        return reading if agreeing > 2 * (len(earlier) - agreeing) else None

    def _settle_text(self, reading: Reading, earlier: list[Reading], send_doubtful: bool) -> Reading | None:
        newest = reading.value or ""
        alike = [
            each.value or "" for each in earlier if likeness(each.value or "", newest) > SAME_TEXT or len(newest) < 8
        ]
        if not alike or _is_sliding(earlier[-1], reading):
            return None
        settled = settle(newest, alike)
        will_not_improve = len(alike) == TEXT_FRAMES - 1 or alike[-1] == newest
        if DOUBT_MARK not in settled or (send_doubtful and will_not_improve and any(map(str.isalnum, settled))):
            return replace(reading, value=settled)
        return None


def _is_sliding(earlier: Reading, later: Reading) -> bool:
    """Text on its way into view may have rows still to come."""
    before, after = bounds(earlier.place), bounds(later.place)
    moved = min(math.dist(before[:2], after[:2]), math.dist(before[2:], after[2:]))
    return moved > max(24, later.place[0].height)
