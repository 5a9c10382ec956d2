"""Weighs all that one field was read as during an item's stay."""

from dataclasses import dataclass, replace

from glyphwire.geometry import Quad
from glyphwire.presentations.marks import is_like, plain
from glyphwire.reading import Reading, Reason, most_telling

# These say only that a frame could not be read. Any other refusal speaks against the item's value.
ILLEGIBLE = {
    Reason.NO_TEXT,
    Reason.MISSING_FIELD,
    Reason.FORBIDDEN,
    Reason.CHECK_FAILED,
    Reason.WEAK,
    Reason.CLOSE_RIVAL,
    Reason.NO_MARGIN,
    Reason.WAY_UP,
    Reason.UNCONVERTIBLE,
}
_DOUBTS = Reason.WEAK, Reason.CLOSE_RIVAL  # the value is there, and a character of it cannot be made out
_SURE_FRAMES = 3  # that outweigh any number of doubts
_MOST_OUTCOMES = 32
_SAME_SPOT = 1.5  # heights


@dataclass(frozen=True)
class View:
    """How much of an item one frame showed."""

    text: str  # all of it, as `plain` writes it
    words: list[str]  # those that were clear
    travel: complex = 0  # of the item, since it was first seen

    @property
    def size(self) -> int:
        return sum(map(len, self.words))

    def spot(self, quad: Quad) -> complex:
        """Where on the item a place in this frame is."""
        return complex(quad.x, quad.y) - self.travel

    def holds(self, other: "View") -> bool:
        return all(word in self.text for word in other.words)

    def nearly_holds(self, other: "View") -> bool:
        return all(word in self.text or is_like(word, self.text) for word in other.words)


@dataclass
class _Tally:
    """The frames that gave one outcome, with the one that showed most."""

    reading: Reading
    view: View
    frames: int = 0
    full_frames: int = 0  # that showed about as much as `view`
    sure_frames: int = 0  # that would have passed as stills

    @property
    def spot(self) -> complex:
        return self.view.spot(self.reading.place[0])

    def outweighs(self, doubts: int) -> bool:
        """A misreading that hovers at the threshold passes it now and then, but is seldom sure."""
        weight = self.frames + 3 * self.sure_frames
        return self.sure_frames >= _SURE_FRAMES or weight >= 4 + 2 * doubts


class FieldVotes:
    def __init__(self) -> None:
        self._tallies: dict[tuple[str | None, Reason | None, str | None], _Tally] = {}
        self._unconfirmed: _Tally | None = None
        self._is_overrun = False
        self._frames = self._doubts = 0
        self._refusal = Reading("", reason=Reason.NO_TEXT)

    @property
    def has_evidence(self) -> bool:
        return any(reason is not Reason.NO_MATCH or cause for _, reason, cause in self._tallies)

    @property
    def is_in_doubt(self) -> bool:
        """Whether a good share of the frames found a value that they could not make out."""
        return self._doubts > 1 and 3 * self._doubts >= self._frames

    @property
    def refusal(self) -> Reading:
        """Why there is no winner."""
        values = [tally.reading for tally in self._tallies.values() if tally.reading.value is not None]
        return most_telling([self._refusal, *map(unconfirmed, values[:1])])

    def vote(self, reading: Reading, view: View) -> None:
        self._unconfirmed = None
        if reading.value is None:
            self._refusal = most_telling([reading, self._refusal])
        self._frames += bool(view.text)
        self._doubts += reading.reason in _DOUBTS
        if reading.reason in ILLEGIBLE:
            return
        key = reading.identity, reading.reason, reading.cause if reading.reason is Reason.NO_MATCH else None
        if key not in self._tallies and len(self._tallies) >= _MOST_OUTCOMES:
            self._is_overrun = True
            return
        tally = self._tallies.setdefault(key, _Tally(reading, view))
        if view.size > 1.1 * tally.view.size:
            tally.full_frames = 0
        if view.size >= tally.view.size:
            tally.reading, tally.view = reading, view
        tally.frames += 1
        tally.sure_frames += reading.is_sure
        tally.full_frames += view.size >= 0.9 * tally.view.size
        self._unconfirmed = tally if reading.is_sure else None

    def repeat(self) -> None:
        """An unchanged frame backs the last reading, if that was sure enough to stand alone as a still."""
        if tally := self._unconfirmed:
            tally.frames += 1
            tally.full_frames += 1
            tally.sure_frames += 1

    def winner(self, least_frames: int) -> Reading | None:
        standing = [
            tally
            for tally in self._tallies.values()
            if tally.reading.value is not None and tally.frames >= least_frames and self._stands(tally)
        ]
        return standing[0].reading if len(standing) == 1 and not self._is_overrun else None

    def _stands(self, candidate: _Tally) -> bool:
        against = 0
        for other in self._tallies.values():
            if other is candidate or not _opposes(other, candidate):
                continue
            if not _may_be_a_misreading(other, candidate):
                return False
            against += other.full_frames
        return candidate.full_frames > 2 * against and candidate.outweighs(self._doubts)


def unconfirmed(reading: Reading) -> Reading:
    return replace(reading, value=None, profile=None, identity=None, reason=Reason.UNCONFIRMED)


def printed_value(reading: Reading) -> str:
    """The characters that stand in the value's place, as `plain` writes them."""
    return plain(
        "".join(
            character.text
            for quad in reading.place
            for line in reading.lines
            if line.quad.holds(quad)
            for character in line.characters
            if abs(quad.locate(*line.point_of(character))[0]) < quad.width / 2 - 0.4 * quad.height
        )
    )


def _opposes(other: _Tally, candidate: _Tally) -> bool:
    if other.reading.reason is Reason.VETOED:  # unless its word has turned out to be part of a longer one
        has_grown = len(candidate.view.text) > len(other.view.text) + 1
        return not (has_grown and _shows_cause(candidate, other) and candidate.view.nearly_holds(other.view))
    if candidate.view.holds(other.view) and not other.view.holds(candidate.view) and _shows_cause(candidate, other):
        return False  # that was a verdict on a part
    if other.reading.reason is Reason.NO_MATCH:  # it counts only if it passed over these very characters
        return bool(printed := printed_value(candidate.reading)) and printed in other.view.text
    return True


def _shows_cause(candidate: _Tally, other: _Tally) -> bool:
    is_quoted = other.reading.reason in (Reason.VETOED, Reason.NO_MATCH)
    return not is_quoted or plain(other.reading.cause or "") in candidate.view.text


def _may_be_a_misreading(other: _Tally, candidate: _Tally) -> bool:
    """Whether both saw the same print, so that more frames can outweigh the other. Hidden print they cannot."""
    if other.reading.reason is Reason.VETOED:
        return False  # its word is far more often misread than made up
    if not candidate.view.nearly_holds(other.view):
        return False
    if other.full_frames == 1:
        return len(candidate.view.text) >= 0.85 * other.view.size
    if other.reading.value is None:
        return len(candidate.view.text) >= other.view.size and _shows_cause(candidate, other)
    is_elsewhere = bool(other.reading.place and candidate.reading.place) and (
        abs(other.spot - candidate.spot) > _SAME_SPOT * candidate.reading.place[0].height
    )
    return len(candidate.view.text) >= other.view.size and not is_elsewhere
