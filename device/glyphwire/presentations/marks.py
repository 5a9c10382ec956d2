"""An item's look is its print: each line's text and place. This finds that again in a later frame."""

import cmath
from collections.abc import Callable
from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein
from rapidfuzz.fuzz import partial_ratio

from glyphwire.geometry import Box
from glyphwire.reading import Line
from glyphwire.recognize.alphabet import UNKNOWN

MOST_MARKS = 16  # that are kept of an item
_MOST_COMPARED, _MOST_ANCHORS = 60, 6
_SURE = 0.9  # a line's mean confidence
_ALIKE, _UNLIKE, _UNLIKE_IF_FAR = 75, 55, 68  # per cent
_MOST_MISREAD = 3  # characters of a line
_CLEAR = 0.8  # its weakest character
_LIKE_SIZE = 1.6


@dataclass(eq=False, slots=True)
class Mark:
    """A line of print. Points in the frame are complex numbers, so that one product turns them."""

    text: str  # in lower case, without spaces
    at: complex
    half_length: complex  # from its middle to its end
    height: float
    is_sure: bool
    line: Line
    is_steady: bool = True  # no two sure readings of it contradict each other
    box: Box = field(init=False)

    @classmethod
    def of(cls, line: Line) -> "Mark":
        quad, confidences = line.quad, [each.confidence for each in line.characters if each.text.strip()]
        is_sure = sum(confidences) > _SURE * len(confidences) and any(map(str.isalnum, line.text))
        half_length = cmath.rect(max(1, quad.width) / 2, quad.angle)
        return cls(plain(line.text), complex(quad.x, quad.y), half_length, max(1, quad.height), is_sure, line)

    def __post_init__(self) -> None:
        along, across = self.half_length, self.half_length * self.height / 2 / abs(self.half_length)
        x, y, right, down = (
            self.at.real,
            self.at.imag,
            abs(along.real) + abs(across.imag),
            abs(along.imag) + abs(across.real),
        )
        self.box = int(x - right), int(y - down), int(x + right), int(y + down)

    @property
    def worth(self) -> tuple[bool, float]:
        return self.is_sure, self.height * min(12, len(self.text))

    @property
    def is_clear(self) -> bool:
        return self.is_sure and self.line.confidence > _CLEAR

    def is_like(self, other: "Mark") -> bool:
        """One may be a part of the other, or a little misread."""
        return 1 / _LIKE_SIZE < self.height / other.height < _LIKE_SIZE and is_like(self.text, other.text)

    def contradicts(self, other: "Mark") -> bool:
        """Whether both are sure, and they differ in more than a character or a cut."""
        is_part = self.text in other.text or other.text in self.text
        return self.is_sure and other.is_sure and not is_part and Levenshtein.distance(self.text, other.text) > 1


@dataclass(frozen=True, slots=True)
class Fit:
    """One way in which known marks lie on those of a new frame."""

    origin: complex
    target: complex  # where `origin` has gone
    turn: complex
    pairs: list[tuple[Mark, Mark]]  # known and seen
    clashes: list[tuple[Mark, Mark]]  # where other print stands in a known mark's place
    score: float

    @property
    def found(self) -> list[Mark]:
        return list(dict.fromkeys(new for _, new in self.pairs))

    def moved(self, point: complex) -> complex:
        return self.target + (point - self.origin) * self.turn


def plain(text: str) -> str:
    return "".join(text.replace(UNKNOWN, "").replace(",", ".").split()).lower()


def is_like(first: str, second: str) -> bool:
    return first == second or (min(len(first), len(second)) > 1 and partial_ratio(first, second) >= _ALIKE)


def box_of(marks: list[Mark]) -> Box:
    lefts, tops, rights, bottoms = zip(*[mark.box for mark in marks], strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def most_telling_marks(marks: list[Mark], most: int = _MOST_COMPARED) -> list[Mark]:
    return marks if len(marks) <= most else sorted(marks, key=lambda mark: mark.worth, reverse=True)[:most]


def best_fit(
    known: list[Mark], seen: list[Mark], expected: complex, strain: Callable[[complex, Mark], float]
) -> Fit | None:
    """`expected` is the likeliest shift. `strain` rates a shift that leads to a seen mark; over 1 it cannot be."""
    alike = [(old, new) for old in known for new in seen if old.is_like(new)]
    anchors = []
    for old, new in alike:
        target = _aligned(old, new, expected)
        if (cost := strain(target - old.at, new)) <= 1:
            anchors.append((old.text != new.text, cost, old, new, target))
    anchors.sort(key=lambda anchor: (anchor[0], anchor[1] - 0.02 * len(anchor[2].text)))
    fits: list[Fit] = []
    for _, cost, old, new, target in anchors[:_MOST_ANCHORS]:
        if not any((old, new) in fit.pairs for fit in fits):
            fits.append(_fit(old, new, target, known, seen, alike, cost))
    return max(fits, key=lambda fit: fit.score, default=None)


def are_different(first: list[Mark], second: list[Mark]) -> bool:
    """Whether each has clear print that is nothing like any of the other's."""
    return all(
        any(_can_clash(mark) and all(_is_unlike(mark, each) for each in those) for mark in these)
        for these, those in ((first, second), (second, first))
    )


def _aligned(old: Mark, new: Mark, expected: complex) -> complex:
    """Where the known line's middle is now. If one of the two is cut short, they share just one end."""
    if len(old.text) == len(new.text):
        return new.at
    spare = new.half_length * (1 - abs(old.half_length) / abs(new.half_length))
    return min(new.at - spare, new.at + spare, key=lambda target: abs(target - old.at - expected))


def _fit(
    anchor: Mark,
    found: Mark,
    target: complex,
    known: list[Mark],
    seen: list[Mark],
    alike: list[tuple[Mark, Mark]],
    cost: float,
) -> Fit:
    turn = found.half_length / anchor.half_length
    turn /= abs(turn)

    def offset(old: Mark, new: Mark) -> tuple[float, float]:
        """Past the overlap along the line, and across it."""
        miss = (target + (old.at - anchor.at) * turn - new.at) * abs(new.half_length) / new.half_length
        return abs(miss.real) - max(abs(old.half_length), abs(new.half_length)), abs(miss.imag)

    pairs = [
        (old, new) for old, new in alike if max(offset(old, new)) < 0.6 * new.height + 0.2 * abs(old.at - anchor.at)
    ]
    familiar = {mark for pair in alike for mark in pair}
    clashes = [
        (old, new)
        for old in known
        if old not in familiar and _can_clash(old)
        for new in seen
        if new not in familiar and _can_clash(new) and 1 / _LIKE_SIZE < old.height / new.height < _LIKE_SIZE
        if (miss := offset(old, new))[0] < 0 and miss[1] < 0.5 * new.height
        if _is_unlike(old, new)
        if (new.half_length / old.half_length / turn).real > 0  # not the same word, read upside down
    ]
    share = len({old for old, _ in pairs}) / len(known)
    return Fit(anchor.at, target, turn, pairs, clashes, share - cost)


def _is_unlike(first: Mark, second: Mark) -> bool:
    is_far = Levenshtein.distance(first.text, second.text) > _MOST_MISREAD
    return partial_ratio(first.text, second.text) < (_UNLIKE_IF_FAR if is_far else _UNLIKE)


def _can_clash(mark: Mark) -> bool:
    return mark.is_steady and len(mark.text) >= 3 and mark.is_clear
