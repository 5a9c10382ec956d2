"""The sources, pins and maintenance port that the daemon has open. A reload touches only those that it changes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from glyphwire.errors import InputError
from glyphwire.service.capture import Capture
from glyphwire.service.config import Config, GpioSettings, UpdateSettings
from glyphwire.service.signals import Signals
from glyphwire.service.status import running_bundles
from glyphwire.system.workers import Worker, stop_all
from glyphwire.till.link import Command
from glyphwire.updates.flashing import flash
from glyphwire.updates.serial_update import MaintenancePort
from glyphwire.updates.slots import Store

_SECONDS_TO_STOP = 0.6


class Devices:
    def __init__(self, state_dir: Path | None, post: Callable[[object], None]) -> None:
        self._state_dir, self._post = state_dir, post
        self._pins, self._updates = GpioSettings(), UpdateSettings()
        self._maintenance: list[Worker] = []
        self.captures: list[Capture] = []
        self.signals = self._signals(self._pins)

    @property
    def workers(self) -> list[Worker]:
        return [*self.captures, *self._maintenance]

    def follow(self, config: Config) -> None:
        """Raises InputError, with nothing changed, if a replay or a pin cannot be had."""
        captures = [
            next((each for each in self.captures if each.serves(source, config)), None)
            or Capture(source, config, self._post)
            for source in config.source_names
            if config.needs_frames
        ]
        if config.gpio != self._pins:
            self._change_pins(config.gpio)
        before = self.workers
        if config.updates != self._updates:
            self._updates, self._maintenance = config.updates, self._maintenance_ports(config.updates)
        self.captures = captures
        stop_all([each for each in before if each not in self.workers], _SECONDS_TO_STOP)
        for worker in self.workers:
            if worker not in before:
                worker.start()

    def stop_workers(self) -> None:
        stop_all([each for each in self.workers if not each.stopping.is_set()], _SECONDS_TO_STOP)

    def close(self) -> None:
        self.stop_workers()
        self.signals.close()

    def _change_pins(self, pins: GpioSettings) -> None:
        self.signals.close()
        try:
            self.signals, self._pins = self._signals(pins), pins
        except InputError:
            self.signals = self._signals(self._pins)
            raise

    def _signals(self, pins: GpioSettings) -> Signals:
        return Signals(pins, lambda: self._post(Command("trigger")))

    def _maintenance_ports(self, updates: UpdateSettings) -> list[Worker]:
        if not (updates.port and self._state_dir):
            return []
        install = partial(
            flash,
            store=Store(self._state_dir),
            trusted=Path(updates.trusted_keys),
            running=partial(running_bundles, self._state_dir),
            allow_ram=updates.allow_ram,
        )
        return [MaintenancePort(updates.port, updates.baud, install, self._post)]
