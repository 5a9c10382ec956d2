"""Serial feeds: each joins a serial line to the state machine of its protocol."""

import io
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing

from glyphwire.errors import InputError
from glyphwire.reading import Frame
from glyphwire.sources import ssi, vc0706
from glyphwire.sources.image_stream import ImageSplitter
from glyphwire.sources.items import Damaged, Item, Stream
from glyphwire.sources.text_stream import TextSplitter
from glyphwire.system.images import decode_pages
from glyphwire.system.serial_line import LineSettings, SerialLine

_POLL_SECONDS = 0.05
_MAX_FRAME_PIXELS = 12_000_000


def serial_image(path: str, settings: LineSettings) -> Stream:
    splitter = ImageSplitter()
    with closing(SerialLine(path, settings)) as line:
        for data, quiet in _chunks(line):
            yield from map(_still, splitter.silence() if quiet > 1 else splitter.feed(data) if data else [])
            yield None


def serial_text(path: str, settings: LineSettings, terminator: bytes | None) -> Stream:
    splitter = TextSplitter(terminator)
    with closing(SerialLine(path, settings)) as line:
        for data, quiet in _chunks(line):
            yield from splitter.silence() if quiet > 1 else splitter.feed(data)
            yield None


def ssi_scanner(path: str, settings: LineSettings, commands: deque[str]) -> Stream:
    """`commands` holds the till's commands that are still to be passed on."""
    host = ssi.SsiHost()
    with closing(SerialLine(path, settings)) as line:
        for data, quiet in _chunks(line):
            scans = host.feed(data, time.monotonic(), starved=quiet > 0.2)
            if replies := host.replies() + (ssi.packet(ssi.COMMANDS[commands.popleft()]) if commands else b""):
                line.write(replies)
            yield from scans
            yield None


def vc0706_camera(path: str, settings: LineSettings) -> Stream:
    with closing(SerialLine(path, settings)) as line:
        line.write(vc0706.RESET)
        # A reset is answered, and then followed by a banner.
        started = time.monotonic()
        for _, quiet in _chunks(line):
            if quiet > 0.5 or time.monotonic() - started > 5:
                break
            yield None
        host = vc0706.Vc0706Host()
        for data, quiet in _chunks(line):
            if quiet > 2:
                raise OSError("the camera does not answer")
            pictures = host.feed(data)
            if request := host.requests():
                line.write(request)
            yield from map(_still, pictures)
            yield None


def _chunks(line: SerialLine) -> Iterator[tuple[bytes, float]]:
    """What arrives, and how many seconds the line has been quiet."""
    heard_at = time.monotonic()
    while True:
        data = line.read(_POLL_SECONDS)
        heard_at = time.monotonic() if data else heard_at
        yield data, time.monotonic() - heard_at


def _still(image: bytes | Damaged) -> Item:
    if isinstance(image, Damaged):
        return image
    try:
        return Frame(next(decode_pages(io.BytesIO(image), _MAX_FRAME_PIXELS)), time.monotonic(), still=True)
    except InputError as error:
        return Damaged(str(error))
