"""Which candidate a printed label names: the one after it, under it or beside it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from glyphwire.fields.candidate import Candidate, Refusal
from glyphwire.fields.view import WIDE_GAP, View
from glyphwire.fields.words import Words
from glyphwire.geometry import Quad, gap_between
from glyphwire.reading import Reason

OWN, OTHER = "own", "other"  # kinds of label: this field's, and that of another field of the record
_MOST_LABELS = 100
_FILLERS = re.compile(r"(?i)(?:[\W_]|(?:no|nr|num|number|code|id|date)\b)*+")
_FIGURE = re.compile(r"\d(?![\d.,]* ?%)")  # a rate, as in "Tax 6%", is part of a label
# In heights of the taller print: how far under a label its value may start, and how far beside it.
_UNDER, _BESIDE, _OFF_LEVEL = 1.3, 12, 0.65


@dataclass(eq=False)
class Label:
    view: View
    kind: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.view.text[self.start : self.end]

    @cached_property
    def row(self) -> int:
        return self.view.row_number(self.start)

    @cached_property
    def place(self) -> list[Quad]:
        return self.view.place_of(self.start, self.end)

    @property
    def rest_of_row(self) -> str:
        return self.view.text[self.end : self.view.row_span(self.row)[1]]


def find_labels(view: View, words: Words, rows: Iterable[int]) -> list[Label]:
    labels = [Label(view, *each) for row in rows for each in words.find(view.text, *view.row_span(row))]
    if len(labels) > _MOST_LABELS:
        raise Refusal(Reason.SEVERAL_VALUES, f"more than {_MOST_LABELS} labels")
    return labels


def labelled(view: View, candidates: list[Candidate], words: Words) -> list[Candidate]:
    """The candidates that the field's own labels name."""
    labels = find_labels(view, words, range(len(view.rows)))
    own = [each for each in labels if each.kind == OWN]
    if not own:
        raise Refusal(Reason.NO_MATCH)
    values = [each for each in candidates if not any(_is_part_of(label, each) for label in labels)]
    if not (named := list(dict.fromkeys(each for label in own for each in named_by(label, labels, values)))):
        raise Refusal(Reason.MISSING_FIELD, f"nothing that fits stands by {own[0].text}", own[0].place)
    return named


def _is_part_of(label: Label, candidate: Candidate) -> bool:
    """A pattern may take in its label, but a label, or a word such as NUMBER after it, is never the whole value."""
    fillers = _FILLERS.match(label.view.text, label.end, label.view.row_span(label.row)[1])
    assert fillers
    return label.start < candidate.end <= fillers.end()


def named_by(label: Label, labels: list[Label], candidates: list[Candidate]) -> list[Candidate]:
    """One candidate, or none, or two if the layout leaves it open."""
    text, row_end = label.view.text, label.view.row_span(label.row)[1]
    stop = min([each.start for each in labels if label.end <= each.start and each.kind != label.kind] + [row_end])
    in_row = [each for each in candidates if label.end < each.end and each.start < stop]
    # A pattern may take in its label. If it also fits without it, that is the value.
    after = next((each for each in in_row if each.start == label.end), in_row[0] if in_row else None)
    between = text[label.end : after.start if after else stop]
    if _FIGURE.search(between.lstrip().partition(WIDE_GAP)[0]):
        return []  # its value is there, and was not read as one
    if after and WIDE_GAP not in between:
        return [after]
    free = [each for each in candidates if each is not after and not _has_own_label(each, label, labels)]
    under = _nearest_under(label.place[-1], free)
    if after and _FILLERS.fullmatch(between):
        # In a table, the print across the gap may be the next heading, and the print below may be the next label.
        both = [after, under] if under else [after]
        return [each for each in both if _FIGURE.search(each.text)] or both
    beside = _nearest_beside(label.place[-1], free, 1) if not between.strip(" :.") else None
    before = (
        _nearest_beside(label.place[0], free, -1) if not label.rest_of_row.partition(WIDE_GAP)[0].strip(" .") else None
    )
    return [each for each in (beside, under, None if _FIGURE.search(between) else after, before) if each][:1]


def _has_own_label(candidate: Candidate, label: Label, labels: list[Label]) -> bool:
    text = candidate.view.text
    return any(
        each is not label and each.row == candidate.row and _FILLERS.fullmatch(text, each.end, candidate.start)
        for each in labels
        if each.end <= candidate.start
    )


def _nearest_under(label: Quad, candidates: list[Candidate]) -> Candidate | None:
    def distance(value: Quad) -> float | None:
        (along, down), height = label.locate(value.x, value.y), max(label.height, value.height)
        is_under = 0.5 * height < down < (label.height + value.height) / 2 + _UNDER * height
        return down + abs(along) / 10 if is_under and gap_between(label, value) < 0 else None

    return _nearest(candidates, [distance(each.place[0]) for each in candidates])


def _nearest_beside(label: Quad, candidates: list[Candidate], side: int) -> Candidate | None:
    def distance(value: Quad) -> float | None:
        (along, down), height = label.locate(value.x, value.y), max(label.height, value.height)
        is_beside = side * along > label.width / 2 and abs(down) < _OFF_LEVEL * height
        return abs(along) if is_beside and gap_between(label, value) < _BESIDE * height else None

    return _nearest(candidates, [distance(each.place[0]) for each in candidates])


def _nearest(candidates: list[Candidate], distances: list[float | None]) -> Candidate | None:
    near = [(distance, number) for number, distance in enumerate(distances) if distance is not None]
    return candidates[min(near)[1]] if near else None
