"""From a click, a drag or a labelled text to a mark: a value in a picture, where it is and what it is labelled."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated

from msgspec import Meta, Struct
from rapidfuzz import fuzz

from glyphwire.errors import InputError
from glyphwire.geometry import Grey, Quad, Region
from glyphwire.preview.kinds import kinds_of, shape_of
from glyphwire.reading import Line, Rows, bounds

_MOST_WORDS, _MOST_LABEL_WORDS, _MOST_ROWS = 9, 3, 3
_WORD = re.compile(r"[^\W\d][^\s\d:]*:|\S+")  # a colon ends a label, but not the hours of a time
_ALIKE = 50  # per cent


class Mark(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=40)]
    text: Annotated[str, Meta(max_length=200)]
    label: Annotated[str, Meta(max_length=200)] = ""
    box: Region | None = None

    def overlaps(self, other: "Mark") -> bool:
        """Whether the middle of either lies within the other."""

        def holds(outer: Region, inner: Region) -> bool:
            return all(outer[axis] < (inner[axis] + inner[axis + 2]) / 2 < outer[axis + 2] for axis in (0, 1))

        return bool(self.box and other.box and (holds(self.box, other.box) or holds(other.box, self.box)))


@dataclass(frozen=True)
class Word:
    text: str
    quad: Quad
    line: int  # its place in the row


def words_of(row: list[Line]) -> list[Word]:
    words = []
    for number, line in enumerate(row):
        shown, quad = [each for each in line.characters if each.text], line.quad
        for found in _WORD.finditer("".join(each.text for each in shown)):
            start, end = ((shown[place].position - 0.5) * quad.width for place in (found.start(), found.end() - 1))
            words.append(Word(found[0], quad.part(start - 0.3 * quad.height, end + 0.3 * quad.height), number))
    return words


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)


def lacks_digits(word: str) -> bool:
    return not any(map(str.isdigit, word))


def value_spans(words: list[str], is_caption: Callable[[str], bool] = lacks_digits) -> list[range]:
    """Each value of a built-in kind, longest first, and then each run of other words that are no caption."""
    spans: list[range] = []
    for length in range(min(_MOST_WORDS, len(words)), 0, -1):
        for span in (range(start, start + length) for start in range(len(words) - length + 1)):
            text = " ".join(words[span.start : span.stop])
            if not (lacks_digits(text) or any(set(span) & set(each) for each in spans)) and kinds_of([text]):
                spans.append(span)
    taken = {place for span in spans for place in span}
    for is_value, places in groupby(range(len(words)), lambda at: at not in taken and not is_caption(words[at])):
        run = list(places)
        spans += [range(run[0], run[-1] + 1)] * is_value
    return sorted(spans, key=lambda span: span.start)


def mark_at(picture: Grey, rows: Rows, where: Region) -> Mark:
    """A region with no size is a click, which takes the value that it is on, or the one that it labels."""
    height, width = picture.shape
    left, top, right, bottom = (share * side for share, side in zip(where, (width, height) * 2, strict=True))
    spot = Quad((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    worded = [words for words in map(words_of, rows) if words]
    if spot.width:
        chosen = [[word for word in row if spot.holds(word.quad)] for row in worded]
    else:
        chosen = _clicked(worded, spot)
    if not (chosen := [row for row in chosen if row]):
        raise InputError("no print was found there; point at a line that is outlined in blue")
    text = "\n".join(" ".join(word.text for word in row) for row in chosen)
    return _mark(picture, worded, text, [word for row in chosen for word in row])


def mark_of(picture: Grey, rows: Rows, text: str, label: str) -> Mark:
    """For a value whose text is known. It has no box if nothing in the picture reads at all like it."""
    worded, count = [words_of(row) for row in rows], len(split_words(text))
    runs = [row[at : at + n] for row in worded for at in range(len(row)) for n in range(1, count + 3)]
    best = max(runs, key=lambda run: fuzz.ratio(text, " ".join(word.text for word in run)), default=[])
    if fuzz.ratio(text, " ".join(word.text for word in best)) < _ALIKE:
        return Mark("", text, label)
    found = _mark(picture, worded, text, best)
    return Mark("", text, label or found.label, found.box)


def name_for(mark: Mark, earlier: list[Mark], taken: list[str]) -> str:
    """The name of the value that this is a further sample of, or else a new one. `taken` are in its own picture."""

    def likeness(other: Mark) -> float:
        is_alike = bool(kinds_of([mark.text, other.text])) or shape_of(mark.text) == shape_of(other.text)
        labels = [label_words(each.label)[-1:] for each in (mark, other)]
        apart = math.dist(mark.box, other.box) if mark.box and other.box else 0.5
        is_unknown = not (kinds_of([mark.text]) or kinds_of([other.text]))
        return 3 * (labels[0] == labels[1] != []) + 2 * is_alike + 1.5 * is_unknown - apart / 2

    closest = max((each for each in earlier if each.name not in taken), key=likeness, default=None)
    if closest and likeness(closest) > 0:
        return closest.name
    words = label_words(mark.label)[-2:] or kinds_of([mark.text])[:1]
    stem = re.sub("[^a-z]+", "_", " ".join(words)).strip("_")[:30] or "code"
    stem = "code" if stem == "value" else stem  # a template keeps that name for the whole record
    names = {each.name for each in earlier} | set(taken)
    return next(name for n in range(1, len(names) + 2) if (name := stem if n == 1 else f"{stem}{n}") not in names)


def label_words(label: str) -> list[str]:
    return re.findall(r"[a-z]+", label.lower())


def _clicked(rows: list[list[Word]], spot: Quad) -> list[list[Word]]:
    def distance(word: Word) -> float:
        along, down = word.quad.locate(spot.x, spot.y)
        return math.hypot(max(0, abs(along) - word.quad.width / 2), down) / word.quad.height

    places = [(distance(word), number, at) for number, row in enumerate(rows) for at, word in enumerate(row)]
    apart, number, at = min(places, default=(math.inf, 0, 0))
    if apart > 1:
        return []
    for count in range(_MOST_ROWS, 1, -1):  # a passport's zone
        for start in range(max(0, number - count + 1), number + 1):
            zone = rows[start : start + count]
            if "mrz" in kinds_of(["\n".join("".join(word.text for word in row) for row in zone)]):
                return zone
    row = rows[number]
    # Far-apart print is never one value.
    lines = [list(words) for _, words in groupby(row, lambda word: word.line)]
    values = [line[span.start : span.stop] for line in lines for span in value_spans([word.text for word in line])]
    following = [value for value in values if row.index(value[-1]) >= at]
    own = next(line for line in lines if row[at] in line)
    return following[:1] or [value for value in values if value[0] in own][-1:] or [own]


def _mark(picture: Grey, rows: list[list[Word]], text: str, words: list[Word]) -> Mark:
    height, width = picture.shape
    left, top, right, bottom = bounds([word.quad for word in words])
    box = min(1, left / width), min(1, top / height), min(1, right / width), min(1, bottom / height)
    return Mark("", text[:200], _label(rows, words[0])[-200:], box)


def _label(rows: list[list[Word]], first: Word) -> str:
    """The words just before the value in its row, or else those just above it."""
    number = next(number for number, row in enumerate(rows) if first in row)
    before = rows[number][: rows[number].index(first)]
    if number and not before and all(lacks_digits(word.text) for word in rows[number - 1]):
        places = [(word, *first.quad.locate(word.quad.x, word.quad.y)) for word in rows[number - 1]]
        over = {
            word.line for word, along, down in places if -down < 3 * word.quad.height and abs(along) < first.quad.width
        }
        before = [word for word in rows[number - 1] if word.line in over]
    label: list[Word] = []
    while before and lacks_digits(before[-1].text) and len(label) < _MOST_LABEL_WORDS:
        label.insert(0, before.pop())
    # In "9.29 per kg     3.25", the words belong to the value that they follow closely.
    if label and before and before[-1].line == label[-1].line != first.line and kinds_of([before[-1].text]):
        return ""
    return " ".join(word.text for word in label)
