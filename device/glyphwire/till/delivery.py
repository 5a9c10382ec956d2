"""Sends each message whole and at most once, or lets it expire. A state machine that is given its port and the time."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from glyphwire.till.framing import break_mark
from glyphwire.till.ports import Port
from glyphwire.till.settings import TillSettings

ACK, NAK = 0x06, 0x15
MOST_WAITING = 32
_MOST_TRIES = 3


class Fate(StrEnum):
    DELIVERED = "delivered"
    EXPIRED = "expired"  # nothing of it went out
    DROPPED = "dropped"  # the till disabled scanning, or too many were waiting
    BROKEN = "broken"  # part of it may have gone out
    REJECTED = "rejected"  # the till answered NAK every time
    UNCONFIRMED = "unconfirmed"  # the till never answered; it is not sent again, or it might be rung up twice


@dataclass(frozen=True)
class Message:
    content: bytes
    made_at: float
    is_read: bool = True  # False for a no-read reply or a break mark


@dataclass
class _Attempt:
    message: Message
    pieces: deque[bytes]
    moved_at: float  # when it last made progress
    tries: int = 1
    unsent: int = 0
    awaits_answer: bool = False


@dataclass
class Delivery:
    settings: TillSettings
    report: Callable[[Message, Fate], None]
    # Told True just before a message's first byte and False once the line is clean again, to outlive a crash.
    note_risk: Callable[[bool], None]
    is_broken: bool = False
    _waiting: deque[Message] = field(default_factory=deque)
    _attempt: _Attempt | None = None
    _not_before: float = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting or self._attempt)

    def submit(self, message: Message) -> None:
        if len(self._waiting) < MOST_WAITING:
            self._waiting.append(message)
        else:
            self.report(message, Fate.DROPPED)

    def drop_waiting(self) -> None:
        """A message that has begun goes on, since half of it would be worse than all."""
        while self._waiting:
            self.report(self._waiting.popleft(), Fate.DROPPED)

    def port_lost(self) -> None:
        if self._attempt:
            self._finish(self._attempt, Fate.UNCONFIRMED if self._attempt.awaits_answer else Fate.BROKEN, 0)

    def hear(self, data: bytes, port: Port, now: float) -> None:
        for byte in data:
            attempt = self._attempt
            # An answer can overtake the news that the last byte has left.
            if attempt is None or attempt.pieces or self.settings.handshake != "ack-nak" or byte not in (ACK, NAK):
                continue
            if byte == NAK and attempt.tries < _MOST_TRIES and attempt.message.content != break_mark(self.settings):
                self._attempt = _Attempt(
                    attempt.message, deque(port.pieces(attempt.message.content)), now, attempt.tries + 1
                )
            else:
                self._finish(attempt, Fate.DELIVERED if byte == ACK else Fate.REJECTED, now)

    def step(self, port: Port | None, now: float) -> None:
        """Does all that can be done now. Call it again soon while `is_busy`."""
        while self._waiting and now - self._waiting[0].made_at > self.settings.expire_seconds:
            self.report(self._waiting.popleft(), Fate.EXPIRED)
        while port and now >= self._not_before and (self._attempt or self._begin(port, now)):
            assert self._attempt
            if not self._advance(self._attempt, port, now):
                break

    def _begin(self, port: Port, now: float) -> bool:
        """A message stays among the waiting, where it can expire or be dropped, until its first byte is taken."""
        if not (self.is_broken or self._waiting) or port.unsent():
            return False
        message = Message(break_mark(self.settings), now, is_read=False) if self.is_broken else self._waiting[0]
        attempt = _Attempt(message, deque(port.pieces(message.content)), now)
        self.note_risk(True)
        if not self._write(attempt, port, now):
            self.note_risk(self.is_broken)
            return False
        if not self.is_broken:
            self._waiting.popleft()
        self._attempt = attempt
        return True

    def _advance(self, attempt: _Attempt, port: Port, now: float) -> bool:
        if now < self._not_before:
            return False
        if attempt.pieces and self._write(attempt, port, now):
            return True
        unsent = port.unsent()
        if unsent != attempt.unsent:
            attempt.unsent, attempt.moved_at = unsent, now
        if not attempt.pieces and not unsent:
            attempt.awaits_answer = self.settings.handshake == "ack-nak"
            if not attempt.awaits_answer:
                self._finish(attempt, Fate.DELIVERED, now)
                return True
        if now - attempt.moved_at > self.settings.expire_seconds:
            if not attempt.awaits_answer:
                port.discard()
            self._finish(attempt, Fate.UNCONFIRMED if attempt.awaits_answer else Fate.BROKEN, now)
        return False

    def _write(self, attempt: _Attempt, port: Port, now: float) -> bool:
        taken = port.write(attempt.pieces[0])
        if taken:
            attempt.pieces[0], attempt.moved_at = attempt.pieces[0][taken:], now
            if not attempt.pieces[0]:
                attempt.pieces.popleft()
                self._not_before = now + self.settings.character_gap_ms / 1000 * bool(attempt.pieces)
        return bool(taken)

    def _finish(self, attempt: _Attempt, fate: Fate, now: float) -> None:
        self._attempt, self.is_broken = None, fate is Fate.BROKEN
        self._not_before = now + self.settings.message_gap_ms / 1000
        self.note_risk(self.is_broken)
        self.report(attempt.message, fate)
