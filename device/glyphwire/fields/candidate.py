"""One place in view where a field's pattern fits, and the refusal that any rule may end a decision with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from glyphwire.fields.search import Spelling
from glyphwire.fields.view import Stretch, View, quad_of
from glyphwire.geometry import Quad
from glyphwire.reading import Line, Reason

# A value this likely is taken to be in view, even though it could not be sent itself.
PLAUSIBLE = 0.3


class Parsed(NamedTuple):
    value: str
    fields: dict[str, str]
    identity: str  # equal for two printed forms of one thing
    is_checked: bool  # a check digit passed
    plain: str  # the value before any output template
    unconvertible: str | None = None  # why a filter of that template gave no value


class Doubt(NamedTuple):
    size: float  # the probability that the value is another
    reason: Reason
    slot: int  # the character that is most in doubt


@dataclass(eq=False)
class Candidate:
    view: View
    spelling: Spelling
    start: int  # offsets in the view's text
    end: int
    in_row: tuple[str, str, str]  # the rest of its row before it, its text, and the rest after it
    parsed: Parsed | None  # None if a check fails
    ruled_out_by: str | None  # the print beside it that makes it something else
    weigh: Callable[["Candidate"], Doubt]  # this takes time, and most candidates never need it
    is_confirmed: bool = False  # other print bears it out, as a check digit would
    is_closed: bool = False  # nothing can be hiding more of it, so it needs no clear margin

    @cached_property
    def doubt(self) -> Doubt:
        return self.weigh(self)

    @property
    def confidence(self) -> float:
        return max(0, 1 - self.doubt.size)

    @property
    def is_plausible(self) -> bool:
        return self.confidence > PLAUSIBLE

    @property
    def text(self) -> str:
        return self.in_row[1]

    @property
    def plain(self) -> str:
        return self.parsed.plain if self.parsed else self.text

    @property
    def row(self) -> int:
        return self.view.row_number(self.start)

    @cached_property
    def stretches(self) -> list[Stretch]:
        return self.view.stretches([slot for slot, text in self.spelling.items() if text.strip()])

    @cached_property
    def line(self) -> Line:
        """The one that holds most of it."""
        return max(self.stretches, key=lambda stretch: len(stretch[1]))[0]

    @cached_property
    def place(self) -> list[Quad]:
        return [quad_of(*each) for each in self.stretches]


class Refusal(Exception):
    def __init__(
        self, reason: Reason, cause: str | None = None, place: Sequence[Quad] = (), confidence: float = 0
    ) -> None:
        self.reason, self.cause, self.place = reason, cause, list(place)
        self.confidence = confidence  # that the cause was read right


def refusal_over(reason: Reason, candidates: list[Candidate]) -> Refusal:
    texts = list(dict.fromkeys(each.text for each in candidates))
    cause = ", ".join(texts[:4] + ["..."] * (len(texts) > 4))
    return Refusal(reason, cause, [quad for each in candidates for quad in each.place])


def demand_one_value(candidates: list[Candidate]) -> None:
    if len({each.parsed.identity for each in candidates if each.parsed}) > 1:
        plausible = [each for each in candidates if each.is_plausible]
        if len({each.parsed.identity for each in plausible if each.parsed}) > 1:
            raise refusal_over(Reason.SEVERAL_VALUES, plausible)
