"""The set-up page and the recorder. Each is off unless the config asks for it, and a reload turns it on or off."""

import logging
from collections.abc import Callable
from pathlib import Path

from glyphwire.preview.history import History
from glyphwire.preview.server import PreviewServer
from glyphwire.preview.workbench import Setup
from glyphwire.service.config import Config, RecordSettings
from glyphwire.service.recorder import Recorder

log = logging.getLogger(__name__)


class Onlookers:
    def __init__(self, setup: Callable[[], Setup]) -> None:
        self.history: History | None = None
        self.recorder: Recorder | None = None
        self._setup, self._record = setup, RecordSettings()
        self._server: PreviewServer | None = None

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
        history = History()
        self._server = PreviewServer(port, history, self._setup) if port else None
        self.history = history if port else None
        if port:
            log.info("the set-up page is at http://localhost:%d/", port)
        if old:
            old.close()
