"""The daemon: one loop that takes events from the device threads, in order."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from enum import Enum, auto
from pathlib import Path
from queue import Empty, SimpleQueue

from prometheus_client import start_http_server

from glyphwire.errors import InputError
from glyphwire.reading import Frame, Reading
from glyphwire.service import systemd
from glyphwire.service.capture import Capture, Ended, Opened
from glyphwire.service.config import Config
from glyphwire.service.devices import Devices
from glyphwire.service.dispatcher import Dispatcher
from glyphwire.service.metrics import Metrics, software_version
from glyphwire.service.observers import Observers, OpenPage, Setup
from glyphwire.service.outputs import Outputs, outputs_of
from glyphwire.service.recognition import Recognition
from glyphwire.service.status import Status, StatusServer, runtime_dir
from glyphwire.sources.items import Damaged, Scan
from glyphwire.system.crash_note import CrashNote
from glyphwire.system.workers import Crash, Worker
from glyphwire.till.delivery import Fate
from glyphwire.till.disabled_note import note_disabled, was_disabled
from glyphwire.till.link import Command, Settled
from glyphwire.till.outputs import TILL
from glyphwire.updates.live_models import LiveModels
from glyphwire.updates.slots import Store, default_state_dir

log = logging.getLogger(__name__)
_TICK_SECONDS = 0.2
NO_PROFILE = "no profile is chosen, so nothing is sent; set `profiles` in the config and reload"


class Request(Enum):
    STOP = auto()
    RELOAD = auto()


class Daemon:
    def __init__(self, load_config: Callable[[], Config], open_page: OpenPage, events: SimpleQueue[object]) -> None:
        """A Request that is put in `events`, which is safe in a signal handler, is obeyed once `run` is called."""
        self._load_config, self._events, post = load_config, events, events.put
        self.metrics = Metrics()
        self._config = config = load_config()
        self._state_dir = folder = _state_dir(config)
        self._notes = runtime_dir(folder) if folder and not os.access(folder, os.W_OK) else folder
        self._ticked_at, self._reload_error = time.monotonic(), ""
        self._held_back: list[Capture] = []
        self._ended: set[Capture] = set()
        with ExitStack() as held:
            status_server = held.enter_context(closing(StatusServer(folder, self.status, post))) if folder else None
            self._item_note = held.enter_context(closing(CrashNote(self._notes, "item-in-view")))
            self._observers = held.enter_context(closing(Observers(self._setup, open_page)))
            self._outputs = held.enter_context(closing(Outputs(self._notes, self.metrics, post)))
            self._devices = held.enter_context(closing(Devices(folder, post)))
            self._start(config)
            if status_server:
                status_server.start()
            self._held = held.pop_all()

    def _start(self, config: Config) -> None:
        outputs, enabled = outputs_of(config), not was_disabled(self._notes, config.all_outputs[0])
        store = Store(self._state_dir) if self._state_dir else None
        self._models = LiveModels(store, Path(config.updates.trusted_keys), config.updates.trial_seconds)
        self._models.refresh()
        recognition = Recognition(config, self._models.library(), config.profiles if self._models.has_history else ())
        self._dispatcher = Dispatcher(
            config, recognition, self.metrics, self._observers, self._accept, self._outputs.say_no_read, enabled
        )
        if config.metrics.port:
            start_http_server(config.metrics.port, config.metrics.address, self.metrics.registry)
        self._devices.follow(config)
        self._outputs.follow(outputs, enabled, must_open=config.is_replay)
        self._announce()
        self._observers.follow(config)

    def run(self) -> None:
        """Until it is asked to stop, or a replay has ended and its last message is settled."""
        with self._held:
            try:
                while not self._has_replayed_all() and (event := self._next_event()) is not Request.STOP:
                    self._handle(event)
                    self._tick()
            finally:
                systemd.notify("STOPPING=1")
            self._wind_down()

    def status(self) -> Status:
        recognition, workers = self._dispatcher.recognition, self._workers()
        problems = [NO_PROFILE] * (not self._config.profiles) + [*recognition.disabled.values()]
        problems += filter(None, (self._reload_error, self._models.fault))
        problems += [f"gpio: {fault}"] if (fault := self._devices.signals.fault) else []
        problems += [f"{each.name}: {each.fault}" for each in workers if each.fault]
        problems += [f"{each.name}: stuck" for each in workers if each.is_stuck]
        return Status(
            "idle" if not recognition.reader else "reading" if self._dispatcher.is_enabled else "disabled by the till",
            problems,
            recognition.profile_names,
            {each.name: each.fault or "ok" for each in workers},
            recognition.versions,
            self._live,
            self.metrics.counts(),
            self.metrics.exposition(),
            software_version(),
        )

    def _handle(self, event: object) -> None:
        match event:
            case Capture():
                self._on_item(event)
            case Command(name):
                self._on_command(name)
            case Settled():
                self._on_settled(event)
            case Request.RELOAD:
                self._reload()
                self.metrics.reloads.inc()
            case Crash(error):
                raise error

    def _wind_down(self) -> None:
        """Each scan that has been taken in is still sent, and each read is counted."""
        self._devices.stop_workers()
        self._handle_waiting(lambda event: not isinstance(event, Capture) or event.gives_text)
        self._outputs.close()
        self._handle_waiting(lambda event: not isinstance(event, Capture))
        self._outputs.give_up()

    def _handle_waiting(self, is_wanted: Callable[[object], bool]) -> None:
        for _ in range(self._events.qsize()):
            if (event := self._events.get()) is not Request.RELOAD and is_wanted(event):
                self._handle(event)

    def _workers(self) -> list[Worker]:
        return [*self._outputs.links, *self._devices.workers]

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
        return self._has_ended() and not self._outputs.unsettled.total() and not self._config.preview.port

    def _next_event(self) -> object:
        if self._held_back and not self._outputs.unsettled[TILL]:
            return self._held_back.pop(0)
        with suppress(Empty):
            return self._events.get(timeout=_TICK_SECONDS)
        return None

    def _on_item(self, capture: Capture) -> None:
        is_replay = capture.source.kind == "replay"
        if capture not in self._devices.captures and not capture.gives_text:
            return
        if is_replay and self._outputs.unsettled[TILL]:  # a replay can outrun any till, so it waits for it
            self._held_back.append(capture)
            return
        item, arrived_at = capture.take()
        # Neither a replay nor a burst of scans may expire while it waits for this loop.
        arrived_at = time.monotonic() if is_replay or capture.gives_text else arrived_at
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
                self._dispatcher.on_end(capture.name, arrived_at)
                self._ended.add(capture)

    def _on_command(self, name: str) -> None:
        if name == "beep":
            self._devices.signals.good_read()
            return
        self._dispatcher.on_command(name, time.monotonic())
        if name in ("enable", "disable"):
            note_disabled(self._notes, self._config.all_outputs[0], name == "disable")
        for capture in self._devices.captures:
            capture.commands.append(name)

    def _accept(self, reading: Reading, source: str, now: float) -> None:
        symbology = self._dispatcher.recognition.symbology(reading)
        self._outputs.send(reading, symbology, source, now, self._dispatcher.is_enabled)

    def _on_settled(self, settled: Settled) -> None:
        if settled.message.is_read:
            self._outputs.count(settled)
        if settled.output != TILL:
            return
        if self._observers.history:
            self._observers.history.note_sent(settled.message.content, settled.fate)
        if settled.message.is_read:
            signals = self._devices.signals
            (signals.good_read if settled.fate is Fate.DELIVERED else signals.not_delivered)()

    def _tick(self) -> None:
        now = time.monotonic()
        self._dispatcher.on_time(now)
        if now - self._ticked_at < _TICK_SECONDS:
            return
        if stuck := [each.name for each in self._workers() if each.is_stuck]:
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
            outputs = outputs_of(config)
            self._observers.follow(config)
            self._devices.follow(config)
        except InputError as error:
            with suppress(InputError):
                self._observers.follow(self._config)
            self._reload_error = f"the last reload was refused, and the config before it stays: {error}"
            log.error("%s", self._reload_error)
            return
        till_before, till = self._config.all_outputs[0], config.all_outputs[0]
        self._config, self._reload_error = config, ""
        self._models.trusted, self._models.trial_seconds = (
            Path(config.updates.trusted_keys),
            config.updates.trial_seconds,
        )
        self._dispatcher.switch(config, recognition)
        if (
            not self._dispatcher.is_enabled
            and till != till_before
            and not (till.can_enable and till.port == till_before.port)
        ):
            self._on_command("enable")  # this is another till, or one that has no way to say so
        self._outputs.follow(outputs, self._dispatcher.is_enabled)
        self._announce()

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
