"""The daemon: one loop that takes events from the device threads, in order."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from queue import Empty, SimpleQueue

from prometheus_client import start_http_server

from glyphwire.errors import InputError
from glyphwire.reading import Frame, Reading
from glyphwire.service import systemd
from glyphwire.service.capture import Capture, Ended, Opened
from glyphwire.service.config import Config
from glyphwire.service.devices import Devices, same_devices
from glyphwire.service.dispatcher import Dispatcher
from glyphwire.service.metrics import Metrics
from glyphwire.service.observers import Observers, OpenPage, Setup
from glyphwire.service.recognition import Recognition
from glyphwire.service.status import Status, StatusServer, runtime_dir
from glyphwire.sources.items import Damaged, Scan
from glyphwire.system.crash_note import CrashNote
from glyphwire.system.workers import Crash
from glyphwire.till.delivery import Fate, Message
from glyphwire.till.framing import frame, no_read_reply
from glyphwire.till.link import Command, Settled
from glyphwire.updates.live_models import LiveModels
from glyphwire.updates.slots import Store, default_state_dir

log = logging.getLogger(__name__)
_TICK_SECONDS = 0.2
NO_PROFILE = "no profile is chosen, so nothing is sent; set `profiles` in the config and reload"


class Request(Enum):
    STOP = auto()
    RELOAD = auto()


class Daemon:
    def __init__(self, load_config: Callable[[], Config], open_page: OpenPage) -> None:
        self._load_config, self._events = load_config, SimpleQueue[object]()
        self.post = self._events.put  # safe in a signal handler
        self.metrics = Metrics()
        self._config = config = load_config()
        self._state_dir = _state_dir(config)
        if self._state_dir:
            self._status_server = StatusServer(self._state_dir, self.status, self.post)
        folder = self._state_dir
        self._notes = runtime_dir(folder) if folder and not os.access(folder, os.W_OK) else folder
        self._item_note = CrashNote(self._notes, "item-in-view")
        store = Store(self._state_dir) if self._state_dir else None
        self._models = LiveModels(store, Path(config.updates.trusted_keys), config.updates.trial_seconds)
        self._models.refresh()
        recognition = Recognition(config, self._models.library(), config.profiles if self._models.has_history else ())
        self._observers = Observers(self._setup, open_page)
        self._dispatcher = Dispatcher(config, recognition, self.metrics, self._observers, self._accept, self._no_read)
        self._in_flight, self._ticked_at, self._reload_error = 0, time.monotonic(), ""
        self._held_back: list[Capture] = []
        self._ended: set[Capture] = set()
        if config.metrics.port:
            start_http_server(config.metrics.port, config.metrics.address, self.metrics.registry)
        self._devices = self._open_devices(config)
        self._announce()
        self._observers.follow(config)
        if self._state_dir:
            self._status_server.start()

    def run(self) -> None:
        """Until it is asked to stop, or a replay has ended and its last message is settled."""
        try:
            while not self._has_replayed_all():
                match event := self._next_event():
                    case Capture():
                        self._on_item(event)
                    case Command(name):
                        self._on_command(name)
                    case Settled():
                        self._on_settled(event)
                    case Request.RELOAD:
                        self._reload()
                    case Request.STOP:
                        break
                    case Crash(error):
                        raise error
                self._tick()
        finally:
            systemd.notify("STOPPING=1")
            self._devices.close()
            self._observers.close()
            self._item_note.close()

    def status(self) -> Status:
        recognition, workers = self._dispatcher.recognition, self._devices.workers
        problems = (
            [NO_PROFILE] * (not self._config.profiles)
            + [*recognition.disabled.values()]
            + [self._reload_error] * bool(self._reload_error)
        )
        problems += [f"{each.name}: {each.fault}" for each in workers if each.fault]
        problems += [f"{name}: stuck" for name in self._devices.stuck()]
        return Status(
            "idle" if not recognition.reader else "reading" if self._dispatcher.is_enabled else "disabled by the till",
            problems,
            recognition.profile_names,
            {each.name: each.fault or "ok" for each in workers},
            recognition.versions,
            self._live,
            self.metrics.counts(),
            self.metrics.exposition(),
        )

    def _setup(self) -> Setup:
        recognition, config = self._dispatcher.recognition, self._config
        folder = Path(config.preview.folder or (self._state_dir or Path()) / "labelled").absolute()
        profiles = recognition.reader.profiles if recognition.reader else []
        return Setup(
            profiles, recognition.library, config, folder, self.status().problems, self._has_ended(), self._ticked_at
        )

    def _has_ended(self) -> bool:
        return bool(self._ended) and self._ended >= set(self._devices.captures)

    def _has_replayed_all(self) -> bool:
        """The set-up page stays up after a replay, to be looked at."""
        return self._has_ended() and not self._in_flight and not self._config.preview.port

    def _next_event(self) -> object:
        if self._held_back and not self._in_flight:
            return self._held_back.pop(0)
        with suppress(Empty):
            return self._events.get(timeout=_TICK_SECONDS)
        return None

    def _on_item(self, capture: Capture) -> None:
        is_replay = capture.source.kind == "replay"
        if capture not in self._devices.captures:
            return
        if is_replay and self._in_flight:  # a replay can outrun any till, so it waits for it
            self._held_back.append(capture)
            return
        item, arrived_at = capture.take()
        arrived_at = time.monotonic() if is_replay else arrived_at
        match item:
            case Frame():
                self._dispatcher.on_frame(capture.name, item, arrived_at, is_separate=is_replay and item.still)
                self._item_note.note(self._dispatcher.holds_an_item)
                self._item_note.was_at_risk = False
            case Scan():
                self._dispatcher.on_scan(capture.name, item, arrived_at)
            case Damaged(cause):
                self.metrics.damaged.inc()
                log.warning("skipped: %s", cause)
            case Opened():
                # An image feed may send one picture for each item, so its first is doubted only for a reason.
                if capture.source.kind != "serial-image" or self._item_note.was_at_risk:
                    self._dispatcher.distrust_view(capture.name)
                capture.commands.append("enable" if self._dispatcher.is_enabled else "disable")
            case Ended():
                self._ended.add(capture)

    def _on_command(self, name: str) -> None:
        if name == "beep":
            self._devices.signals.good_read()
            return
        self._dispatcher.on_command(name, time.monotonic())
        for capture in self._devices.captures:
            capture.commands.append(name)

    def _accept(self, reading: Reading, source: str, now: float) -> None:
        content = frame(reading.value or "", self._dispatcher.recognition.symbology(reading), self._config.till)
        if content is None:
            self._undelivered("unsendable")
        else:
            self._send(Message(content, now))

    def _no_read(self, now: float) -> None:
        if self._config.till.no_read:
            self._send(Message(no_read_reply(self._config.till), now, is_read=False))

    def _send(self, message: Message) -> None:
        self._in_flight += message.is_read
        self._devices.till.send(message)

    def _on_settled(self, settled: Settled) -> None:
        if self._observers.history:
            self._observers.history.note_sent(settled.message.content, settled.fate)
        if not settled.message.is_read:
            return
        self._in_flight -= 1
        if settled.fate is not Fate.DELIVERED:
            self._undelivered(settled.fate)
            return
        self._devices.signals.good_read()
        self.metrics.delivered.inc()
        self.metrics.latency.observe(settled.latency)

    def _undelivered(self, cause: str) -> None:
        log.warning("a read was not delivered: %s", cause)
        self._devices.signals.not_delivered()
        self.metrics.undelivered.labels(cause).inc()

    def _tick(self) -> None:
        now = time.monotonic()
        self._dispatcher.on_time(now)
        if now - self._ticked_at < _TICK_SECONDS:
            return
        if stuck := self._devices.stuck():
            log.error("stuck in a driver: %s; the watchdog is no longer fed", ", ".join(stuck))
        else:
            systemd.notify("WATCHDOG=1")
            self._models.note_progress(min(now - self._ticked_at, 1))
        self._ticked_at = now
        if self._models.refresh():
            self._dispatcher.switch(
                self._config, Recognition(self._config, self._models.library(), self._config.profiles)
            )
            self._announce()

    def _reload(self) -> None:
        try:
            config = self._load_config()
            recognition = Recognition(config, self._models.library(), self._dispatcher.recognition.disabled)
            if (config.state_dir, config.metrics) != (self._config.state_dir, self._config.metrics):
                raise InputError("a change to `state_dir` or `metrics` needs a restart")
            self._observers.follow(config)
            if not same_devices(config, self._config):
                self._replace_devices(config)
        except InputError as error:
            with suppress(InputError):
                self._observers.follow(self._config)
            self._reload_error = f"the last reload was refused, and the config before it stays: {error}"
            log.error("%s", self._reload_error)
            return
        self._config, self._reload_error = config, ""
        self._models.trusted, self._models.trial_seconds = (
            Path(config.updates.trusted_keys),
            config.updates.trial_seconds,
        )
        self._dispatcher.switch(config, recognition)
        self._announce()

    def _replace_devices(self, config: Config) -> None:
        self._devices.close()
        try:
            self._devices = self._open_devices(config)
        except InputError:
            self._devices = self._open_devices(self._config)
            raise

    def _open_devices(self, config: Config) -> Devices:
        return Devices(config, self._state_dir, self._notes, self.post, self._dispatcher.is_enabled)

    def _announce(self) -> None:
        recognition, self._live = self._dispatcher.recognition, self._models.running
        self.metrics.model_version.clear()
        for name, version in recognition.versions.items():
            self.metrics.model_version.labels(name).set(version)
        summary = (
            f"reading {', '.join(recognition.profile_names) or 'nothing'}" if self._config.profiles else NO_PROFILE
        )
        log.log(logging.INFO if recognition.reader else logging.WARNING, "%s", summary)
        systemd.notify("READY=1", f"STATUS={summary}")


def _state_dir(config: Config) -> Path | None:
    """A replay has none, so that it always gives the same result, unless the config or systemd gives it one."""
    if config.state_dir is None and config.is_replay and "STATE_DIRECTORY" not in os.environ:
        return None
    folder = Path(config.state_dir) if config.state_dir else default_state_dir()
    folder.mkdir(parents=True, exist_ok=True)
    return folder
