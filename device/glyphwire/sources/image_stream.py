"""Finds JPEG and PGM images in a stream of bytes with any junk between them. A pure state machine."""

import re

from glyphwire.sources.items import Damaged

MAX_IMAGE_BYTES = 2 << 20  # room for a 1080p PGM
_GAP = rb"(?:\s|#[^\r\n]{0,100}[\r\n]){1,8}"
_START = re.compile(rb"\xff\xd8\xff|P5" + _GAP + rb"(\d{1,5})" + _GAP + rb"(\d{1,5})" + _GAP + rb"(\d{1,5})\s")
_LONGEST_START = 2600
_MARKER_IN_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, 0xD9
_MORE, _BROKEN = 0, -1


class ImageSplitter:
    def __init__(self) -> None:
        self._buffer = bytearray()  # starts with the image in progress, if there is one
        self._walked = 0  # how far that image is known to be sound
        self._in_scan = False
        self._had_scan = False

    def feed(self, data: bytes) -> list[bytes | Damaged]:
        self._buffer += data
        return self._split(starved=False)

    def silence(self) -> list[bytes | Damaged]:
        """The line has gone quiet, so an unfinished image never will be. Whole ones may hide behind it."""
        return self._split(starved=True)

    def _split(self, starved: bool) -> list[bytes | Damaged]:
        found: list[bytes | Damaged] = []
        while start := _START.search(self._buffer):
            header, size = bytes(start[0]), [int(each) for each in start.groups() if each]
            del self._buffer[: start.start()]
            end = self._pgm_end(header, *size) if size else self._jpeg_end()
            if end == _MORE and not starved and len(self._buffer) <= MAX_IMAGE_BYTES:
                return found
            if end > 0:
                found.append(bytes(self._buffer[:end]))
            elif size or self._had_scan:  # anything less was a false start, not an image
                found.append(Damaged("an image was cut off or too large"))
            del self._buffer[: max(end, 2)]
            self._walked, self._in_scan, self._had_scan = 0, False, False
        del self._buffer[:-_LONGEST_START]
        return found

    def _pgm_end(self, header: bytes, width: int, height: int, white: int) -> int:
        end = len(header) + width * height * (1 + (white > 255))
        # A PGM has no end mark. One that was cut off shows by the next header standing among its pixels.
        interrupted = self._buffer.find(header, max(2, self._walked - len(header)), end + len(header) - 1) >= 0
        self._walked = len(self._buffer)
        return _BROKEN if interrupted or end > MAX_IMAGE_BYTES else end if len(self._buffer) >= end else _MORE

    def _jpeg_end(self) -> int:
        """Walks the segments, so that the end mark of an embedded thumbnail is not taken for the image's."""
        buffer, self._walked = self._buffer, max(2, self._walked)
        while True:
            if self._in_scan:
                marker = _MARKER_IN_SCAN.search(buffer, self._walked)
                if not marker:
                    self._walked = max(self._walked, len(buffer) - 1)
                    return _MORE
                self._walked, self._in_scan = marker.start(), False
            head = buffer[self._walked : self._walked + 4]
            if len(head) < 2:
                return _MORE
            if head[0] != 0xFF or head[1] < 0xC0 or 0xD0 <= head[1] <= 0xD8:
                return _BROKEN
            if head[1] == _END_OF_IMAGE:
                return self._walked + 2 if self._had_scan else _BROKEN
            if head[1] == 0xFF:  # padding
                self._walked += 1
                continue
            if len(head) < 4:
                return _MORE
            end = self._walked + 2 + int.from_bytes(head[2:])
            if len(buffer) < end + 2:
                return _MORE
            # Only an application segment may hold another image. Anywhere else, one has cut in.
            if not 0xE0 <= head[1] <= 0xEF and buffer.find(b"\xff\xd8\xff", self._walked, end + 2) >= 0:
                return _BROKEN
            self._walked = end
            self._in_scan = head[1] == _START_OF_SCAN
            self._had_scan |= self._in_scan
