"""Types into this machine, as a keyboard that the kernel's uinput makes."""

import fcntl
import os
import struct
import time

from glyphwire.system.serial_line import read_ready
from glyphwire.till import keyboard
from glyphwire.till.ports import Port
from glyphwire.till.settings import TillSettings

# Between two reports. The kernel keeps only about twenty keys for a desktop that is busy.
LEAST_GAP_MS = 4
_SECONDS_TO_BE_NOTICED = 1  # a desktop misses what a new keyboard types at once

# From linux/uinput.h and linux/input-event-codes.h.
CREATE, SET_UP, ALLOW_KIND, ALLOW_KEY, ALLOW_LIGHT = 0x5501, 0x405C5503, 0x40045564, 0x40045565, 0x40045569
EVENT = struct.Struct("llHHi")  # two words of time, then kind, code and value
_SYNC, _KEY, _LIGHT, _CAPS_LOCK_LIGHT, _VIRTUAL_BUS = 0, 1, 0x11, 1, 6
_IDENTITY = struct.pack("4H80sI", _VIRTUAL_BUS, 0, 0, 1, b"glyphwire OCR scanner", 0)
_MODIFIERS = {keyboard.SHIFT: 42, keyboard.ALT_GR: 100}
_LETTERS = [30, 48, 46, 32, 18, 33, 34, 35, 23, 36, 37, 38, 50, 49, 24, 25, 16, 19, 31, 20, 22, 47, 17, 45, 21, 44]
_ENTER_TO_CAPS_LOCK = [28, 1, 14, 15, 57, 12, 13, 26, 27, 43, 43, 39, 40, 41, 51, 52, 53, 58]
# Linux's code for each USB usage number.
_CODES = dict(enumerate([*_LETTERS, *range(2, 12), *_ENTER_TO_CAPS_LOCK], start=4)) | {0x64: 86}
# udev calls a device a keyboard only if it has each of the first 31 keys.
_ALL_KEYS = {*range(1, 32), *_CODES.values(), *_MODIFIERS.values()}


class LocalKeyboardPort(Port):
    def __init__(self, settings: TillSettings) -> None:
        self._layout, self._caps_lock = settings.layout, False
        self._held: list[int] = []
        try:
            self._descriptor = os.open(settings.address.device, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
        except (FileNotFoundError, PermissionError) as error:
            cure = "load the uinput module and let this user write there; docs/outputs.md shows how"
            raise OSError(error.errno, f"{error.strerror}; {cure}") from error
        allowed = [(ALLOW_KIND, _KEY), (ALLOW_KIND, _LIGHT), (ALLOW_LIGHT, _CAPS_LOCK_LIGHT)]
        try:
            for request, argument in allowed + [(ALLOW_KEY, each) for each in _ALL_KEYS]:
                fcntl.ioctl(self._descriptor, request, argument)
            fcntl.ioctl(self._descriptor, SET_UP, _IDENTITY)
            fcntl.ioctl(self._descriptor, CREATE)
        except OSError:
            self.close()
            raise
        time.sleep(_SECONDS_TO_BE_NOTICED)

    def pieces(self, message: bytes) -> list[bytes]:
        return keyboard.reports(message, self._layout, self._caps_lock)

    def write(self, data: bytes) -> int:
        """Takes one USB report."""
        wanted = [code for bit, code in _MODIFIERS.items() if data[0] & bit] + [
            _CODES[each] for each in data[2:] if each
        ]
        changes = [(code, 0) for code in reversed(self._held)] + [(code, 1) for code in wanted]
        events = [EVENT.pack(0, 0, _KEY, *change) for change in changes]
        os.write(self._descriptor, b"".join(events) + EVENT.pack(0, 0, _SYNC, 0, 0))
        self._held = wanted
        return len(data)

    def read(self) -> bytes:
        for *_, kind, code, value in EVENT.iter_unpack(read_ready(self._descriptor)):
            if (kind, code) == (_LIGHT, _CAPS_LOCK_LIGHT):
                self._caps_lock = bool(value)
        return b""

    def input_descriptor(self) -> int | None:
        return self._descriptor

    def close(self) -> None:
        """The kernel removes the keyboard, and releases its keys."""
        os.close(self._descriptor)
