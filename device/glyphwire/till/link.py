"""The thread that owns one output's port, so that a slow output holds up neither capture nor another output."""

import select
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from glyphwire.system.crash_note import CrashNote
from glyphwire.system.workers import Worker
from glyphwire.till.commands import CommandParser
from glyphwire.till.delivery import MOST_WAITING, Delivery, Fate, Message
from glyphwire.till.outputs import TILL, Output
from glyphwire.till.ports import Port

_BUSY_POLL, _IDLE_POLL = 0.001, 0.2
_SECONDS_BETWEEN_OPENS, _SECONDS_BETWEEN_IDLE_CONNECTS = 0.25, 4
SECONDS_TO_FINISH = 0.5


@dataclass(frozen=True)
class Command:
    name: str  # one of the keys of `[till.commands]`


@dataclass(frozen=True)
class Settled:
    output: str
    message: Message
    fate: Fate
    latency: float


class Link(Worker):
    def __init__(self, output: Output, notes: Path | None, post: Callable[[object], None], enabled: bool) -> None:
        super().__init__(output.name, post)
        self.output, settings = output, output.settings
        # No restart cures a slow name server or peer, and a restart would hold up the till.
        self.is_watched = not settings.address.host
        self._port: Port | None = None
        self._tried_at, self._pause = 0.0, 0.0
        self._enabled = self._clear_to_send = enabled or output.name != TILL
        self._outbox: SimpleQueue[Message] = SimpleQueue()
        # Each end is closed by the thread that uses it.
        self._waker, self._woken = socket.socketpair()
        self._waker.setblocking(False)
        note = f"{TILL if output.name == TILL else settings.fingerprint}-line"
        # What was typed into this machine is gone when it has lost power.
        self._note = CrashNote(None if settings.sends_json else notes, note, settings.address.kind != "uinput")
        self._commands = CommandParser(settings.commands)
        self._delivery = Delivery(settings, self._report, self._note.note, self._note.was_at_risk)

    def open(self) -> None:
        """Raises OSError. The thread opens the port by itself, and again whenever it is lost."""
        self._tried_at = time.monotonic()
        self._port = self.output.open()
        self.report_working()

    def send(self, message: Message) -> None:
        if self._outbox.qsize() >= MOST_WAITING:
            self._report(message, Fate.DROPPED)
            return
        self._outbox.put(message)
        with suppress(BlockingIOError, BrokenPipeError):
            self._waker.send(b"!")

    def stop(self) -> None:
        super().stop()
        self._waker.close()

    def work(self) -> None:
        while not self.stopping.is_set():
            self._turn()
        self._take_outbox()
        deadline = time.monotonic() + SECONDS_TO_FINISH
        while self._port and self._delivery.is_busy and (left := deadline - time.monotonic()) > 0:
            if left < SECONDS_TO_FINISH / 2:  # the rest is for a message that has begun
                self._delivery.drop_waiting()
            self._turn()
        self._delivery.drop_waiting()
        self._lose_port()
        self._note.close()
        self._woken.close()

    def _turn(self) -> None:
        self.beat()
        try:
            self._wait()
            self._take_outbox()
            if self._port is None:
                self._reopen()
            while self._step() and not self.stopping.is_set():
                self.beat()
        except OSError as error:
            if isinstance(error, BrokenPipeError) and self.name == TILL and self.output.settings.port == "-":
                raise  # the pipeline has ended, as with `| head`, and this program ends with it
            self.report_fault(self._describe(error.strerror or error))
            self._lose_port()

    def _step(self) -> bool:
        """True if that settled a message."""
        if port := self._port:
            self._listen(port)
            self._take_outbox()
            port.ask_to_send(self._delivery.is_busy or self._delivery.is_broken)
        has_settled = self._delivery.step(port, time.monotonic())
        if port and has_settled:
            port.ask_to_send(False)
            self.fault, self._pause = port.complaint and self._describe(port.complaint), 0
        return has_settled

    def _reopen(self) -> None:
        """A peer on the network is tried less and less often, while no message waits for it."""
        is_urgent = self._delivery.is_busy or not self.output.settings.address.host
        if time.monotonic() - self._tried_at < (_SECONDS_BETWEEN_OPENS if is_urgent else self._pause):
            return
        self._delivery.step(None, time.monotonic())  # so that messages expire even if every try takes long
        self._pause = min(max(2 * self._pause, _SECONDS_BETWEEN_OPENS), _SECONDS_BETWEEN_IDLE_CONNECTS)
        self.open()

    def _wait(self) -> None:
        heard_on = self._port.input_descriptor() if self._port else None
        watched = [] if heard_on is None else [heard_on]
        if not self.stopping.is_set():
            watched.append(self._woken.fileno())
        is_urgent = (self._port and self._delivery.is_busy) or self._commands.is_waiting or not self._tried_at
        if self._woken.fileno() in select.select(watched, [], [], _BUSY_POLL if is_urgent else _IDLE_POLL)[0]:
            self._woken.recv(4096)

    def _listen(self, port: Port) -> None:
        data, now = port.read(), time.monotonic()
        self._delivery.hear(data, port, now)
        if self.name != TILL:
            return
        commands = self._commands.feed(data, now)
        if self.output.settings.cts_enables and port.is_clear_to_send() != self._clear_to_send:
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

    def _describe(self, fault: object) -> str:
        return f"{self.output.settings.address}: {fault}" if self.name == TILL else str(fault)

    def _report(self, message: Message, fate: Fate) -> None:
        self.post(Settled(self.name, message, fate, time.monotonic() - message.made_at))
