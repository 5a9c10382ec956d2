"""Sends each message whole and at most once, or lets it expire. A state machine that is given its port and the time."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from glyphwire.till.framing import break_mark
from glyphwire.till.ports import Port
from glyphwire.till.settings import TillSettings

ACK, NAK = 0x06, 0x15
MOST_WAITING = 1024
_MOST_TRIES = 3
# Scanners wait up to 10 seconds for an answer, so a till may take that long.
_SECONDS_TO_ANSWER_LATE = 8


class Fate(StrEnum):
    DELIVERED = "delivered"
    EXPIRED = "expired"  # nothing of it went out
    DROPPED = "dropped"  # the till disabled scanning, or too many were waiting
    BROKEN = "broken"  # part of it may have gone out
    REJECTED = "rejected"  # the till answered NAK every time, or a broker or web hook refused it
    UNCONFIRMED = "unconfirmed"  # the peer never answered; it is not sent again, or it might be rung up twice
    UNSENDABLE = "unsendable"  # it cannot be framed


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
    is_indivisible: bool
    tries: int = 1
    unsent: int = 0
    awaits_answer: bool = False
    overheard: bool = False  # an answer came meanwhile, and was taken for an earlier message's

    @property
    def fate_if_cut_short(self) -> Fate:
        return Fate.UNCONFIRMED if self.awaits_answer or (self.is_indivisible and not self.pieces) else Fate.BROKEN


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
    _owed: deque[float] = field(default_factory=deque)  # for each unanswered message, until when its answer may come
    _held_until: float = 0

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
            self._finish(self._attempt, self._attempt.fate_if_cut_short, 0)

    def hear(self, data: bytes, port: Port, now: float) -> None:
        for byte in data if self.settings.handshake == "ack-nak" else b"":
            attempt = self._attempt
            if byte not in (ACK, NAK) or self._is_late_answer(now):
                continue
            # An answer can overtake the news that the last byte has left.
            if attempt is None or attempt.pieces:
                continue
            if byte == NAK and attempt.tries < _MOST_TRIES and attempt.message.content != break_mark(self.settings):
                self._attempt = _attempt(attempt.message, port, now, attempt.tries + 1)
            else:
                self._finish(attempt, Fate.DELIVERED if byte == ACK else Fate.REJECTED, now)

    def step(self, port: Port | None, now: float) -> bool:
        """Does what can be done now for one message, and says if that settled it. Call it again while `is_busy`."""
        while self._waiting and now - self._waiting[0].made_at > self.settings.expire_seconds:
            self.report(self._waiting.popleft(), Fate.EXPIRED)
        if not port or now < max(self._not_before, self._held_until) or not (self._attempt or self._begin(port, now)):
            return False
        assert self._attempt
        self._advance(self._attempt, port, now)
        return self._attempt is None

    def _is_late_answer(self, now: float) -> bool:
        """Answers carry no number, so the first is for the oldest message that still lacks one."""
        while self._owed and self._owed[0] < now:
            self._owed.popleft()
        if not self._owed:
            return False
        self._owed.popleft()
        self._held_until = 0
        if self._attempt:
            self._attempt.overheard = True
        return True

    def _expect_late_answer(self, attempt: _Attempt, now: float) -> None:
        """One lost answer would make each later one look late. A pause on the line puts the two ends back in step."""
        if attempt.overheard:
            self._held_until = now + self.settings.expire_seconds
            self._owed = deque([self._held_until])
        else:
            self._owed = deque([*(each for each in self._owed if each >= now), now + _SECONDS_TO_ANSWER_LATE])

    def _begin(self, port: Port, now: float) -> bool:
        """A message stays among the waiting, where it can expire or be dropped, until its first byte is taken."""
        if not (self.is_broken or self._waiting) or port.unsent():
            return False
        message = Message(break_mark(self.settings), now, is_read=False) if self.is_broken else self._waiting[0]
        attempt = _attempt(message, port, now)
        self.note_risk(self.is_broken or not attempt.is_indivisible)
        if not self._write(attempt, port, now):
            self.note_risk(self.is_broken)
            return False
        if not self.is_broken:
            self._waiting.popleft()
        self._attempt = attempt
        return True

    def _advance(self, attempt: _Attempt, port: Port, now: float) -> None:
        while attempt.pieces and now >= self._not_before and self._write(attempt, port, now):
            pass
        if now < self._not_before:
            return
        if (unsent := port.unsent()) != attempt.unsent:
            attempt.unsent, attempt.moved_at = unsent, now
        needs_ack = self.settings.handshake == "ack-nak"
        attempt.awaits_answer = not attempt.pieces and not unsent
        if attempt.awaits_answer and not needs_ack and (is_accepted := port.is_accepted()) is not None:
            self._finish(attempt, Fate.DELIVERED if is_accepted else Fate.REJECTED, now)
        elif now - attempt.moved_at > self.settings.expire_seconds:
            if attempt.awaits_answer and needs_ack:
                self._expect_late_answer(attempt, now)
            self._finish(attempt, attempt.fate_if_cut_short, now)
            port.discard()

    def _write(self, attempt: _Attempt, port: Port, now: float) -> bool:
        taken = port.write(attempt.pieces[0])
        if taken:
            attempt.pieces[0], attempt.moved_at = attempt.pieces[0][taken:], now
            if not attempt.pieces[0]:
                attempt.pieces.popleft()
                self._not_before = now + self.settings.character_gap_ms / 1000 * bool(attempt.pieces)
        return bool(taken)

    def _finish(self, attempt: _Attempt, fate: Fate, now: float) -> None:
        # A break mark that may not have arrived is still owed.
        self.is_broken = fate is Fate.BROKEN or (
            self.is_broken and fate is Fate.UNCONFIRMED and not attempt.awaits_answer
        )
        self._attempt = None
        self._not_before = now + self.settings.message_gap_ms / 1000
        self.note_risk(self.is_broken)
        self.report(attempt.message, fate)


def _attempt(message: Message, port: Port, now: float, tries: int = 1) -> _Attempt:
    return _Attempt(message, deque(port.pieces(message.content)), now, port.is_indivisible(message.content), tries)
