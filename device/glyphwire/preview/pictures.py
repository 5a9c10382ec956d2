"""The frames that the page has shown, by number, so that it can go on working with one while more arrive."""

import secrets
from itertools import count
from weakref import ref

from glyphwire.errors import InputError
from glyphwire.geometry import Grey
from glyphwire.reading import Frame

MOST_HELD = 16
_MOST_SHOWN, _MOST_PIXELS = 24, 24_000_000  # of those that only went by


def whole_of(frame: Frame) -> Grey:
    """All that the camera saw, whatever region the config cuts from it."""
    return frame.pixels if frame.uncut is None else frame.uncut


class Pictures:
    def __init__(self) -> None:
        # A tab that outlives a restart must not find another picture under the number that it holds.
        self._numbers = count(1 + secrets.randbits(40))
        self._known: dict[int, ref[Frame]] = {}
        self._shown: dict[int, Frame] = {}
        self._held: dict[int, Frame] = {}

    def __contains__(self, number: int) -> bool:
        return number in self._held or number in self._shown

    def number(self, frame: Frame) -> int:
        self._known = {number: each for number, each in self._known.items() if each() is not None}
        number = next((number for number, each in self._known.items() if each() is frame), 0) or next(self._numbers)
        self._known[number] = ref(frame)
        return number

    def show(self, frame: Frame) -> int:
        """Keeps it for a few seconds, in case the page asks to hold it."""
        _keep(
            self._shown, number := self.number(frame), frame, min(_MOST_SHOWN, 2 + _MOST_PIXELS // whole_of(frame).size)
        )
        return number

    def hold(self, number: int) -> Frame:
        """It stays until MOST_HELD others have been held since."""
        if (frame := self._held.get(number) or self._shown.get(number)) is None:
            raise InputError("that picture is no longer held; hold another")
        _keep(self._held, number, frame, MOST_HELD)
        return frame


def _keep(frames: dict[int, Frame], number: int, frame: Frame, most: int) -> None:
    frames.pop(number, None)
    frames[number] = frame
    for oldest in list(frames)[:-most]:
        del frames[oldest]
