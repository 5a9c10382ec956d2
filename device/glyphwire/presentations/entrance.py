"""Tells when all of an item's print that is going to show has shown."""

import math
from dataclasses import dataclass

from glyphwire.geometry import Box

_INWARD = 1, 1j, -1, -1j  # from each side of the frame, numbered as in a box
# Seconds without growth, for an item that runs out of the frame: lying still; moving; and halted on its way in
# with print right up to the side.
_STILL, _QUIET, _HALTED = 0.06, 0.35, 1.0
# In heights of the print.
_STEP, _SLID, _CLEAR = 0.1, 0.5, 2
_MORE_CHARACTERS, _MORE_AREA = 2, 1.05


@dataclass
class _Side:
    """A side of the frame that the item has always run out of, so that more of it may lie beyond."""

    grew_at: float
    furthest: float = 0  # that the item has come in from it
    room: float = 0  # between it and the print, in heights of that
    most_room: float = 0  # since the print last grew


class Entrance:
    def __init__(self, time: float, came_unread: bool) -> None:
        """`came_unread`: its sheet showed before its print did, so its slide may have been missed."""
        self._came_unread = came_unread
        self._sides = {side: _Side(time) for side in range(4)}
        self._grew_at, self._characters, self._area, self._height = time, 0, 0, 1.0
        self._stayed_at, self._stayed_since, self._whole_at = 0j, time, math.inf

    def has_been_whole(self, time: float) -> bool:
        """Whether a frame before this one has shown all of it."""
        return time > self._whole_at

    def see_print(self, time: float, characters: int, room: Box, height: float) -> None:
        """`room` is how far the print is from each side of the frame."""
        self._height = height
        if has_grown := characters >= self._characters + _MORE_CHARACTERS:
            self._grew_at, self._characters = time, characters
        for number, side in self._sides.items():
            side.room = room[number] / height
            side.most_room = side.room if has_grown else max(side.most_room, side.room)

    def see_shape(self, time: float, sides_reached: set[int], area: int, travel: complex) -> None:
        self._sides = {number: side for number, side in self._sides.items() if number in sides_reached}
        for number, side in self._sides.items():
            if (inward := (travel / _INWARD[number]).real) > side.furthest + _STEP * self._height:
                side.furthest, side.grew_at = inward, time
        if not self._sides and area > _MORE_AREA * self._area:  # it may be coming out from under something
            self._grew_at = time
        if not self._sides:
            self._whole_at = min(self._whole_at, time)
        self._area = max(self._area, area)
        if abs(travel - self._stayed_at) > self._height:
            self._stayed_at, self._stayed_since = travel, time

    def is_complete(self, time: float, still_for: float, has_left: bool, is_fast: bool = False) -> bool:
        if not self._sides:
            # Speed smears small print first, and a veto is often small. A later frame may yet show it.
            return time > self._grew_at + (_QUIET if is_fast else 0)
        quiet_for = time - max(self._grew_at, *(side.grew_at for side in self._sides.values()))
        # Where the print stands close to a side, its next row or word may be just out of view.
        pokes_in = self._came_unread and len(self._sides) == 1
        is_halted = any(
            (side.room < _CLEAR and side.furthest > _SLID * self._height) or (pokes_in and side.most_room < _CLEAR)
            for side in self._sides.values()
        )
        if not is_halted and all(side.most_room >= _CLEAR for side in self._sides.values()):
            return has_left or still_for >= _STILL or quiet_for >= _QUIET
        stayed_for = 0 if has_left else min(quiet_for, time - self._stayed_since)
        if is_halted:
            return stayed_for >= _HALTED
        return still_for >= _STILL or stayed_for >= _QUIET
