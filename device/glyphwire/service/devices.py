"""Everything that the daemon has open, started and stopped as one."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from glyphwire.errors import InputError
from glyphwire.service.capture import Capture
from glyphwire.service.config import Config
from glyphwire.service.signals import Signals
from glyphwire.service.status import running_bundles
from glyphwire.system.workers import Worker
from glyphwire.till.link import Command, TillLink
from glyphwire.updates.flashing import flash
from glyphwire.updates.serial_update import MaintenancePort
from glyphwire.updates.slots import Store

# Longer than any wait that a driver makes on its own, such as V4L2's ten seconds for a frame.
_SECONDS_UNTIL_STUCK = 20
_SECONDS_TO_STOP = 0.6


def same_devices(first: Config, second: Config) -> bool:
    keys = "sources", "camera", "feed", "replay", "till", "gpio", "updates"
    return first.needs_frames == second.needs_frames and all(
        getattr(first, key) == getattr(second, key) for key in keys
    )


class Devices:
    def __init__(
        self, config: Config, state_dir: Path | None, notes: Path | None, post: Callable[[object], None], enabled: bool
    ) -> None:
        self.captures = [Capture(source, config, post) for source in config.source_names if config.needs_frames]
        self.signals = Signals(config.gpio, lambda: post(Command("trigger")))
        self.till = TillLink(config.till, notes, post, enabled)
        self.workers: list[Worker] = [self.till, *self.captures]
        if config.updates.port and state_dir:
            trusted, running = Path(config.updates.trusted_keys), partial(running_bundles, state_dir)
            install = partial(
                flash, store=Store(state_dir), trusted=trusted, running=running, allow_ram=config.updates.allow_ram
            )
            self.workers.append(MaintenancePort(config.updates.port, config.updates.baud, install, post))
        if config.is_replay:
            try:
                self.till.open()
            except OSError as error:
                raise InputError(f"{config.till.port}: {error.strerror or error}") from error
        for worker in self.workers:
            worker.start()

    def stuck(self) -> list[str]:
        now = time.monotonic()
        return [each.name for each in self.workers if each.is_alive() and now - each.beat_at > _SECONDS_UNTIL_STUCK]

    def close(self) -> None:
        """Does not wait for a driver that hangs."""
        for worker in self.workers:
            worker.stop()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for worker in self.workers:
            worker.join(max(0, deadline - time.monotonic()))
        self.signals.close()
