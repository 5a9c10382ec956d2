"""A frame, and what reading it gives back."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from glyphwire.geometry import Grey, Point, Quad

DOUBT_MARK = "_"
Rivals = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Frame:
    pixels: Grey
    time: float  # seconds, on the source's own clock
    still: bool = False  # decided alone, not weighed with its neighbours
    presentation: int | None = None  # in a recording, the one that it belongs to
    uncut: Grey | None = None  # the whole picture, if `pixels` is a region of it


class Character(NamedTuple):
    text: str  # empty where the model half saw something and left it out
    confidence: float  # doubt about spacing alone does not lower it
    position: float  # of its middle, from 0 at the line's left end to 1 at its right
    rivals: Rivals = ()  # what else may stand here, with probabilities; "" is nothing at all


class Reason(StrEnum):
    """Why there is no value, from the least telling to the most."""

    NO_TEXT = "no text"
    NO_MATCH = "nothing fits the profile"
    MISSING_FIELD = "a field is missing"
    FORBIDDEN = "a character that the field forbids scored far higher"
    CHECK_FAILED = "a check failed"
    WEAK = "a character is weak"
    CLOSE_RIVAL = "the runner-up for a character is close"
    NO_MARGIN = "no clear margin at an end of the field"
    WAY_UP = "the print reads differently upside down, and nothing shows which way is up"
    UNCONFIRMED = "the frames have not yet agreed on the whole item"
    UNCONVERTIBLE = "the value does not suit the output template"
    VETOED = "the profile's veto is in view"
    BARS_DISAGREE = "the bars and the printed digits disagree"
    SUMS_DISAGREE = "the receipt's sums give another total"
    TALLER_AMOUNT = "a taller amount is in view"
    SEVERAL_VALUES = "different values fit"


@dataclass(frozen=True)
class Line:
    characters: list[Character] = field(repr=False)
    quad: Quad = field(repr=False)
    text: str
    is_column: bool = field(default=False, repr=False)  # its characters stand upright, one under another
    is_reversible: bool = field(default=False, repr=False)  # it reads as something else the other way up

    @classmethod
    def of(cls, characters: list[Character], quad: Quad, is_column: bool = False) -> "Line":
        return cls(characters, quad, " ".join("".join([each.text for each in characters]).split()), is_column)

    @property
    def confidence(self) -> float:
        """That of its weakest character."""
        return min([confidence for _, confidence, _, _ in self.characters], default=0)

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom in the frame. `quad.corners()` gives the turned rectangle."""
        return bounds([self.quad])

    def moved(self, right: float, down: float) -> "Line":
        return replace(self, quad=self.quad.moved(right, down))

    def point_of(self, character: Character) -> Point:
        """Where the character's middle is in the frame."""
        return self.quad.point((character.position - 0.5) * self.quad.width, 0)


Rows = list[list[Line]]


@dataclass(frozen=True)
class Reading:
    text: str  # what was seen: the best guess, rows joined by "\n"
    value: str | None = None  # what may be sent to the till
    reason: Reason | None = None  # why value is None
    profile: str | None = None  # the one that gave the value
    fields: dict[str, str] = field(default_factory=dict)
    rows: Rows = field(default_factory=list, repr=False)
    confidence: float = 0  # of the weakest character of `guess`
    guess: str | None = field(default=None, repr=False)  # a value that lacks at most confidence; never send it
    identity: str | None = field(default=None, repr=False)  # of a field; equal for two printed forms of one thing
    place: list[Quad] = field(default_factory=list, repr=False)  # where `guess` stands
    is_sure: bool = field(default=False, repr=False)  # the value would pass the threshold for a still too
    cause: str | None = field(default=None, repr=False)  # the print that `reason` is about, such as the veto's word
    cause_place: list[Quad] = field(default_factory=list, repr=False)
    # Of a record: each field's own reading, the fields that hold it back, and how parts from any frames make one.
    parts: dict[str, "Reading"] = field(default_factory=dict, repr=False)
    missing: list[str] = field(default_factory=list, repr=False)
    join: Callable[[Mapping[str, "Reading"]], "Reading"] | None = field(default=None, repr=False, compare=False)
    # By profile, the reading of each one that was tried. None is tried after the first that accepts.
    attempts: dict[str, "Reading"] = field(default_factory=dict, repr=False, compare=False)

    @property
    def why(self) -> str | None:
        """The refusal in words, with its cause. It may quote the print, so it is not for logs."""
        if self.missing:
            return "; ".join(f"the field {name} is missing ({self.parts[name].why})" for name in self.missing)
        return f"{self.reason}: {self.cause}" if self.cause else self.reason

    @property
    def is_doubtful(self) -> bool:
        """Whether this is free text with a marked character."""
        return self.identity is None and DOUBT_MARK in (self.value or "")

    @property
    def lines(self) -> list[Line]:
        return [line for row in self.rows for line in row]


def most_telling(refusals: list[Reading]) -> Reading:
    return max(refusals, key=lambda refusal: list(Reason).index(refusal.reason or Reason.NO_TEXT))


def text_of(rows: Rows) -> str:
    return "\n".join(filter(None, (" ".join([line.text for line in row if line.text]) for row in rows)))


def bounds(quads: list[Quad]) -> tuple[int, int, int, int]:
    xs, ys = zip(*(corner for quad in quads for corner in quad.corners()), strict=True)
    return max(0, math.ceil(min(xs))), max(0, math.ceil(min(ys))), math.ceil(max(xs)), math.ceil(max(ys))
