"""The thread that owns the till's port, so that a slow till never stalls capture."""

import os
import select
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from glyphwire.system.crash_note import CrashNote
from glyphwire.system.workers import Worker
from glyphwire.till.commands import CommandParser
from glyphwire.till.delivery import Delivery, Fate, Message
from glyphwire.till.ports import Port, open_port
from glyphwire.till.settings import TillSettings

_BUSY_POLL, _IDLE_POLL, _SECONDS_BETWEEN_OPENS = 0.001, 0.2, 0.25
_SECONDS_TO_FINISH = 0.5


@dataclass(frozen=True)
class Command:
    name: str  # one of the keys of `[till.commands]`


@dataclass(frozen=True)
class Settled:
    message: Message
    fate: Fate
    latency: float


class TillLink(Worker):
    def __init__(
        self, settings: TillSettings, notes: Path | None, post: Callable[[object], None], enabled: bool
    ) -> None:
        super().__init__("till", post)
        self.settings = settings
        self._port: Port | None = None
        self._open_at, self._enabled, self._clear_to_send = 0.0, enabled, enabled
        self._outbox: SimpleQueue[Message] = SimpleQueue()
        self._wake = os.eventfd(0, os.EFD_NONBLOCK)
        self._note = CrashNote(notes, "till-line")
        self._commands = CommandParser(settings.commands)
        self._delivery = Delivery(settings, self._report, self._note.note, self._note.was_at_risk)

    def open(self) -> None:
        """Raises OSError. The thread opens the port by itself, and again whenever it is lost."""
        self._port = open_port(self.settings)
        self.report_working()

    def send(self, message: Message) -> None:
        self._outbox.put(message)
        os.eventfd_write(self._wake, 1)

    def stop(self) -> None:
        super().stop()
        os.eventfd_write(self._wake, 1)

    def work(self) -> None:
        while not self.stopping.is_set():
            self._turn()
        self._take_outbox()
        self._delivery.drop_waiting()
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        while self._delivery.is_busy and time.monotonic() < deadline:
            self._turn()
        self._lose_port()
        self._note.close()

    def _turn(self) -> None:
        self.beat()
        try:
            if self._port is None and time.monotonic() >= self._open_at:
                self._open_at = time.monotonic() + _SECONDS_BETWEEN_OPENS
                self.open()
            self._wait()
            if self._port:
                self._listen(self._port)
            self._take_outbox()
            self._delivery.step(self._port, time.monotonic())
        except OSError as error:
            self.report_fault(f"{self.settings.port}: {error.strerror or error}")
            self._lose_port()

    def _wait(self) -> None:
        heard_on = self._port.input_descriptor() if self._port else None
        is_urgent = (self._port and self._delivery.is_busy) or self._commands.is_waiting
        select.select(
            [self._wake, *([] if heard_on is None else [heard_on])], [], [], _BUSY_POLL if is_urgent else _IDLE_POLL
        )
        with suppress(BlockingIOError):
            os.eventfd_read(self._wake)

    def _listen(self, port: Port) -> None:
        data, now = port.read(), time.monotonic()
        self._delivery.hear(data, port, now)
        commands = self._commands.feed(data, now)
        if self.settings.cts_enables and port.is_clear_to_send() != self._clear_to_send:
            self._clear_to_send = not self._clear_to_send
            commands.append("enable" if self._clear_to_send else "disable")
        # A till that floods the line with one command is heard once for each read.
        for name in reversed(dict.fromkeys(reversed(commands))):
            if name in ("enable", "disable"):
                self._take_outbox()
                self._enabled = name == "enable"
                self._take_outbox()
            self.post(Command(name))

    def _take_outbox(self) -> None:
        while not self._outbox.empty():
            self._delivery.submit(self._outbox.get())
        if not self._enabled:
            self._delivery.drop_waiting()

    def _lose_port(self) -> None:
        self._delivery.port_lost()
        if self._port:
            # Closed first, or a replugged adapter would come back under another name.
            self._port.close()
            self._port = None

    def _report(self, message: Message, fate: Fate) -> None:
        self.post(Settled(message, fate, time.monotonic() - message.made_at))
