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
from glyphwire.sources.text_stream import PAUSE_SECONDS, TextSplitter
from glyphwire.system.images import decode_pages
from glyphwire.system.serial_line import ErrorMarks, LineSettings, SerialLine

_POLL_SECONDS = 0.03
_MAX_FRAME_PIXELS = 12_000_000


def serial_image(path: str, settings: LineSettings) -> Stream:
    splitter, has_parity = ImageSplitter(), settings.parity != "none"
    marks = ErrorMarks()
    with closing(SerialLine(path, settings, mark_errors=has_parity)) as line:
        for data, quiet in _chunks(line):
            # None stands for what no image survives: a long pause, or a byte with bad parity.
            for run in [None] if quiet > 1 else marks.split(data) if has_parity else [data]:
                yield from map(_still, splitter.silence() if run is None else splitter.feed(run) if run else [])
            yield None


def serial_text(path: str, settings: LineSettings, terminator: str) -> Stream:
    splitter = TextSplitter(terminator)
    with closing(SerialLine(path, settings)) as line:
        for data, quiet in _chunks(line, settle=True):
            yield from splitter.feed(data) if data else splitter.silence(quiet)
            yield None


def ssi_scanner(path: str, settings: LineSettings, commands: deque[str]) -> Stream:
    """`commands` holds the till's commands that are still to be passed on."""
    with closing(SerialLine(path, settings)) as line:
        host = ssi.SsiHost(time.monotonic())
        for data, quiet in _chunks(line, settle=True):
            now = time.monotonic()
            scans = host.silence(now) if quiet >= PAUSE_SECONDS else host.feed(data, now)
            while commands:
                host.command(commands.popleft())
            if output := host.output(now):
                line.write(output)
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


def _chunks(line: SerialLine, settle: bool = False) -> Iterator[tuple[bytes, float]]:
    """What arrives, or else for how many seconds the line is known to have been quiet.

    With `settle` the first wait is a whole pause, so that a feed which says that it is open trusts its next scan.
    """
    heard_at, wait = time.monotonic(), PAUSE_SECONDS if settle else _POLL_SECONDS
    while True:
        # Time for which this thread is held up after the read must not pass for silence.
        quiet = time.monotonic() - heard_at + wait
        if data := line.read(wait):
            heard_at, quiet = time.monotonic(), 0
        wait = _POLL_SECONDS
        yield data, quiet


def _still(image: bytes | Damaged) -> Item:
    if isinstance(image, Damaged):
        return image
    try:
        return Frame(next(decode_pages(io.BytesIO(image), _MAX_FRAME_PIXELS)), time.monotonic(), still=True)
    except InputError as error:
        return Damaged(str(error))
