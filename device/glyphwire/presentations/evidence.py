"""Gathers an item's readings under each profile, and says what they add up to."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from glyphwire.presentations.agreement import Agreement
from glyphwire.presentations.field_votes import FieldVotes, View
from glyphwire.presentations.settling import Settling
from glyphwire.reading import Reading, Reason


@dataclass(frozen=True)
class Rules:
    gone_seconds: float = 0.5
    send_doubtful: bool = False
    settle_seconds: Mapping[str, float] = field(default_factory=dict)  # by profile
    is_triggered: bool = False  # one message is wanted, so all that is in view is one item
    is_a_picture_an_item: bool = False  # the source takes a still of each item, and of nothing between


class _ProfileEvidence:
    """A profile gives a field, a record or free text, and only its readings show which."""

    def __init__(self, settle_seconds: float) -> None:
        self.last = Reading("")
        self._settling = Settling(settle_seconds) if settle_seconds else None
        self._field, self._text = FieldVotes(), Agreement()
        self._parts: dict[str, FieldVotes] = defaultdict(FieldVotes)

    @property
    def exists(self) -> bool:
        return any(
            each and each.has_evidence for each in (self._settling, self._field, self._text, *self._parts.values())
        )

    @property
    def may_fit(self) -> bool:
        return self.last.value is not None or self._field.is_in_doubt

    def vote(self, time: float, reading: Reading, view: View) -> None:
        self.last = reading
        if self._settling:
            self._settling.vote(time, reading)
        elif reading.join:
            for name, part in reading.parts.items():
                self._parts[name].vote(part, view)
        else:
            is_text = reading.value is not None and reading.identity is None
            self._text.vote(reading if is_text else Reading(""))
            if not is_text:
                self._field.vote(reading, view)

    def repeat(self, time: float) -> None:
        if self._settling:
            self._settling.repeat(time)
        self._text.repeat()
        for votes in (self._field, *self._parts.values()):
            votes.repeat()

    def winner(self, least_frames: int, send_doubtful: bool) -> Reading | None:
        if self._settling:
            settled = self._settling.winner()
            return settled if settled and (send_doubtful or not settled.is_doubtful) else None
        if self.last.join:
            record = self.last.join(
                {name: each.winner(least_frames) or each.refusal for name, each in self._parts.items()}
            )
            return record if record.value is not None else None
        return self._field.winner(least_frames) or self._text.winner(least_frames == 1, send_doubtful)


class Evidence:
    def __init__(self) -> None:
        self._profiles: dict[str, _ProfileEvidence] = {}  # in the order in which they are tried
        self._tried: list[_ProfileEvidence] = []

    @property
    def exists(self) -> bool:
        """Whether anything was read that should be remembered while the item is out of sight."""
        return any(each.exists for each in self._profiles.values())

    def vote(self, time: float, reading: Reading, view: View, settle_seconds: Mapping[str, float]) -> None:
        self._tried = []
        for name, attempt in reading.attempts.items():
            if name not in self._profiles:
                self._profiles[name] = _ProfileEvidence(settle_seconds.get(name, 0))
            self._tried.append(self._profiles[name])
            self._profiles[name].vote(time, attempt, view)

    def miss(self, time: float) -> None:
        """A frame in which the item's print was not read."""
        for each in self._tried:
            each.vote(time, Reading("", reason=Reason.NO_TEXT, join=each.last.join), View("", []))

    def repeat(self, time: float) -> None:
        for each in self._tried:
            each.repeat(time)

    def winner(self, least_frames: int, send_doubtful: bool) -> Reading | None:
        """By the first profile that has one."""
        for name, evidence in self._profiles.items():
            if won := evidence.winner(least_frames, send_doubtful):
                return replace(won, profile=name)
            if evidence.may_fit:
                break
        return None
