"""The set-up page and the recorder. Each is off unless the config asks for it, and a reload turns it on or off."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from glyphwire.bundles.library import Library
from glyphwire.fields.profile import Profile
from glyphwire.reading import Frame, Reading
from glyphwire.service.config import Config, RecordSettings
from glyphwire.service.recorder import Recorder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    """What the daemon runs with at present."""

    profiles: list[Profile]
    library: Library
    config: Config
    save_folder: Path
    problems: list[str]
    has_ended: bool  # every source is a replay that has run out
    ticked_at: float  # when the loop last went round, by the monotonic clock


class History(Protocol):
    """What the loop tells the set-up page."""

    frame: Frame | None

    def note_read(self, reading: Reading, is_accepted: bool, frame: Frame | None, item: int | None) -> None:
        """`item` numbers the presentation that the reading belongs to, where there is one."""

    def note_sent(self, content: bytes, fate: str) -> None: ...


class Page(Protocol):
    server_port: int

    @property
    def history(self) -> History: ...

    def close(self) -> None: ...


OpenPage = Callable[[int, Callable[[], Setup]], Page]


class Observers:
    def __init__(self, setup: Callable[[], Setup], open_page: OpenPage) -> None:
        self.history: History | None = None
        self.recorder: Recorder | None = None
        self._setup, self._open_page, self._record = setup, open_page, RecordSettings()
        self._server: Page | None = None

    def follow(self, config: Config) -> None:
        """Raises InputError, with nothing changed, if the port or the folder cannot be had."""
        recorder, record = self.recorder, config.record
        if record != self._record:
            recorder = Recorder(Path(record.folder), record.megabytes, config.is_replay) if record.folder else None
        self._serve(config.preview.port)
        if self.recorder and self.recorder is not recorder:
            self.recorder.close()
        self.recorder, self._record = recorder, record

    def close(self) -> None:
        self.follow(Config())

    def _serve(self, port: int | None) -> None:
        old = self._server
        if port == (old and old.server_port):
            return
        self._server = self._open_page(port, self._setup) if port else None
        self.history = self._server.history if self._server else None
        if port:
            log.info("the set-up page is at http://localhost:%d/", port)
        if old:
            old.close()
