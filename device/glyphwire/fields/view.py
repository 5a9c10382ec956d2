"""Everything that was read, as one run of characters in which fields and words are looked for."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from glyphwire.geometry import Quad, gap_between
from glyphwire.reading import Character, Line, Rows

# Stands between lines of a row that are further apart than any space. Patterns see it as a space.
WIDE_GAP = "\t"
_WIDE_GAP_IN_HEIGHTS = 1.6
_SEPARATORS = {text: Character(text, 1, 0) for text in ("\n", " ", WIDE_GAP)}
# A line that some print runs through, and the positions of that print's characters in it.
Stretch = tuple[Line, list[float]]


class View:
    """A slot holds a character, or one that was half seen, or a separator. An offset is an index into `text`."""

    def __init__(self, rows: Rows, is_exact: bool = False) -> None:
        self.rows = rows
        self.is_exact = is_exact  # the text came as text, so nothing stands for its twin, and lines have no places
        self.characters: list[Character] = []
        self.lines: list[Line | None] = []  # by slot; None for a separator
        self.row_slots: list[range] = []
        self.line_slots: list[tuple[Line, range]] = []
        for row in rows:
            start = len(self.lines)
            for line, following in pairwise([*row, None]):
                assert line is not None
                self.line_slots.append((line, range(len(self.lines), len(self.lines) + len(line.characters))))
                self.characters += [*line.characters, _SEPARATORS[_separator(line, following)]]
                self.lines += [line] * len(line.characters) + [None]
            self.row_slots.append(range(start, len(self.lines)))
        texts = [each[0] for each in self.characters]
        self.text = "".join(texts)
        self.offsets = [0, *accumulate(map(len, texts))]  # by slot

    @cached_property
    def _row_starts(self) -> list[int]:
        return [self.offsets[slots.start] for slots in self.row_slots] + [len(self.text)]

    def row_number(self, offset: int) -> int:
        return bisect_right(self._row_starts, offset) - 1

    def row_span(self, number: int) -> tuple[int, int]:
        """The offsets of a row's start and of the break that ends it."""
        return self._row_starts[number], self._row_starts[number + 1] - 1

    def span_of(self, slots: range) -> tuple[int, int]:
        return self.offsets[slots.start], self.offsets[slots.stop]

    def slots_of(self, start: int, end: int) -> range:
        return range(bisect_right(self.offsets, start) - 1, bisect_left(self.offsets, end))

    def stretches(self, slots: list[int] | range) -> list[Stretch]:
        grouped = (list(group) for _, group in groupby(slots, lambda slot: id(self.lines[slot])))
        return [
            (line, [self.characters[slot].position for slot in group])
            for group in grouped
            if (line := self.lines[group[0]])
        ]

    def place_of(self, start: int, end: int) -> list[Quad]:
        """Where the text between two offsets stands in the frame."""
        return [quad_of(*each) for each in self.stretches(self.slots_of(start, end))]


def quad_of(line: Line, positions: list[float]) -> Quad:
    quad = line.quad
    x, y = quad.point((positions[0] + positions[-1] - 1) * quad.width / 2, 0)
    return Quad(x, y, (positions[-1] - positions[0]) * quad.width + quad.height, quad.height, quad.angle)


def _separator(line: Line, following: Line | None) -> str:
    if following is None:
        return "\n"
    first, second = line.quad, following.quad
    return WIDE_GAP if gap_between(first, second) > _WIDE_GAP_IN_HEIGHTS * min(first.height, second.height) else " "
