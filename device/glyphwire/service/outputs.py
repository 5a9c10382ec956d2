"""Gives each read to every output, and counts what becomes of it. The first output is the till."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from glyphwire.errors import InputError
from glyphwire.reading import Reading
from glyphwire.service.config import Config
from glyphwire.service.metrics import Metrics
from glyphwire.system.workers import stop_all
from glyphwire.till.delivery import Fate, Message
from glyphwire.till.framing import as_json, frame, no_read_reply
from glyphwire.till.link import SECONDS_TO_FINISH, Link, Settled
from glyphwire.till.outputs import TILL, Output, check_output

log = logging.getLogger(__name__)


def outputs_of(config: Config) -> list[Output]:
    """Raises InputError. Nothing is opened."""
    names, uses = [TILL], Counter[str]()
    for settings in config.all_outputs[1:]:
        uses[name := str(settings.address)] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return [check_output(settings, name) for settings, name in zip(config.all_outputs, names, strict=True)]


class Outputs:
    def __init__(self, notes: Path | None, metrics: Metrics, post: Callable[[object], None]) -> None:
        self._notes, self._metrics, self._post = notes, metrics, post
        self.links: list[Link] = []
        self.unsettled = Counter[str]()  # reads, by output

    def follow(self, outputs: list[Output], enabled: bool, must_open: bool = False) -> None:
        """Keeps the links that stay as they are. With `must_open`, a device that cannot be opened is an InputError."""
        kept = {link.name: link for link in self.links if link.output in outputs}
        stop_all([link for link in self.links if link.name not in kept], SECONDS_TO_FINISH + 0.2)
        self.links = [kept.get(each.name) or Link(each, self._notes, self._post, enabled) for each in outputs]
        for link in self.links:
            if link.name in kept:
                continue
            try:
                if must_open and link.output.settings.address.device:
                    link.open()
            except OSError as error:
                raise InputError(f"{link.output.settings.address}: {error.strerror or error}") from error
            link.start()

    def send(self, reading: Reading, symbology: str | None, source: str, now: float, is_enabled: bool) -> None:
        record = as_json(reading, source) if any(link.output.settings.sends_json for link in self.links) else None
        for link in self.links:
            settings = link.output.settings
            content = record if settings.sends_json else frame(reading.value or "", symbology, settings)
            self.unsettled[link.name] += 1
            if content and is_enabled:
                link.send(Message(content, now))
            else:
                fate = Fate.DROPPED if content else Fate.UNSENDABLE
                self._post(Settled(link.name, Message(content or b"", now), fate, time.monotonic() - now))

    def say_no_read(self, now: float) -> None:
        for link in self.links:
            if link.output.settings.no_read and not link.output.settings.sends_json:
                link.send(Message(no_read_reply(link.output.settings), now, is_read=False))

    def count(self, settled: Settled) -> None:
        name, fate, metrics = settled.output, settled.fate, self._metrics
        self.unsettled[name] -= 1
        if fate is not Fate.DELIVERED:
            log.warning("a read was not delivered%s: %s", "" if name == TILL else f" to {name}", fate)
            (metrics.undelivered.labels(fate) if name == TILL else metrics.output_undelivered.labels(name, fate)).inc()
        elif name == TILL:
            metrics.delivered.inc()
            metrics.latency.observe(settled.latency)
        else:
            metrics.output_delivered.labels(name).inc()

    def give_up(self) -> None:
        """Counts the reads of links that are still waiting for their peers."""
        for name in list(self.unsettled.elements()):
            self.count(Settled(name, Message(b"", 0), Fate.UNCONFIRMED, 0))

    def close(self) -> None:
        self.follow([], enabled=False)
