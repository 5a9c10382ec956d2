"""A thread for each source. It reopens a lost device and hands the loop only what the loop can take."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from glyphwire.reading import Frame
from glyphwire.service.config import Config
from glyphwire.sources import feeds
from glyphwire.sources.camera import pi_camera, usb_camera
from glyphwire.sources.items import Item, Scan, Stream
from glyphwire.sources.names import FEED_BAUD, SourceName
from glyphwire.sources.replay import replay
from glyphwire.system.workers import Worker

_FIRST_RETRY, _LAST_RETRY = 0.25, 4
_MOST_FRAMES = 4
# A feed that had to wait for the loop would miss the pause that parts a fragment from the next scan.
_MOST_SCANS = 1024


@dataclass(frozen=True)
class Opened:
    """The device has started, or started again, so what it shows may have been sent already."""


@dataclass(frozen=True)
class Ended:
    pass


class Capture(Worker):
    """Posts itself to the loop once for each item that waits in it."""

    def __init__(self, source: SourceName, config: Config, post: Callable[[object], None]) -> None:
        super().__init__(str(source), post)
        self.source, self._config = source, config
        self.commands: deque[str] = deque(maxlen=8)
        self._waiting: deque[tuple[Item | Opened | Ended, float]] = deque()
        self._room = threading.Condition()
        self._replay = replay(Path(source.device), config.replay.stills) if source.kind == "replay" else None
        has_audience = config.all_outputs[0].port != "-" or config.preview.port is not None
        self._real_time = has_audience if config.replay.real_time is None else config.replay.real_time

    @property
    def gives_text(self) -> bool:
        return self.source.kind in ("serial-text", "ssi")

    def serves(self, source: SourceName, config: Config) -> bool:
        """Whether this capture is just what that source would be under that config."""
        table = "replay" if self._replay else "feed" if source.kind in FEED_BAUD else "camera"
        return source == self.source and getattr(config, table) == getattr(self._config, table)

    def take(self) -> tuple[Item | Opened | Ended, float]:
        """The oldest item, and when it arrived."""
        with self._room:
            self._room.notify()
            return self._waiting.popleft()

    def work(self) -> None:
        if self._replay:
            self._pass_on(self._replay)
            self._hand_over(Ended())
            return
        pause = _FIRST_RETRY
        while not self.stopping.is_set():
            try:
                self._pass_on(self._open())
            except OSError as error:
                pause = _FIRST_RETRY if self.fault is None else min(2 * pause, _LAST_RETRY)
                self.report_fault(str(error.strerror or error))
                self.beat()
                self.stopping.wait(pause)

    def _open(self) -> Stream:
        kind, device, config = self.source.kind, self.source.device, self._config
        if kind in ("camera", "v4l2"):
            return usb_camera(device, config.camera) if device else pi_camera(config.camera)
        line = replace(config.feed, baud=config.feed.baud or FEED_BAUD[kind])
        if kind == "serial-text":
            return feeds.serial_text(device, line, line.terminator)
        if kind == "ssi":
            return feeds.ssi_scanner(device, line, self.commands)
        return feeds.vc0706_camera(device, line) if kind == "vc0706" else feeds.serial_image(device, line)

    def _pass_on(self, stream: Stream) -> None:
        started = time.monotonic()
        with closing(stream):
            for number, item in enumerate(stream):
                self.beat()
                if self.stopping.is_set() and not isinstance(item, Scan):
                    return
                if number == 0 and not self._replay:
                    self._hand_over(Opened())
                # A silent VC0706 opens as well as a working one.
                if self.fault and (item or self.source.kind != "vc0706"):
                    self.report_working()
                if self._replay and self._real_time and isinstance(item, Frame):
                    self.stopping.wait(started + item.time - time.monotonic())
                if item:
                    self._hand_over(item)

    def _hand_over(self, item: Item | Opened | Ended) -> None:
        """A camera's newest frame replaces one that still waits. Nothing else is ever dropped."""
        most = _MOST_FRAMES if isinstance(item, Frame) else _MOST_SCANS
        with self._room:
            if self._waiting and self._is_live(item) and self._is_live(self._waiting[-1][0]):
                self._waiting[-1] = item, time.monotonic()
                return
            while len(self._waiting) >= most and not self.stopping.is_set():
                self.beat()
                self._room.wait(0.1)
            self._waiting.append((item, time.monotonic()))
        self.post(self)

    def _is_live(self, item: object) -> bool:
        return isinstance(item, Frame) and not item.still and not self._replay
