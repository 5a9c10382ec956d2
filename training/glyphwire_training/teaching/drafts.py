"""Drafts a profile from a labelled folder, as the set-up page does from the values that are pointed at."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from glyphwire import InputError, Reader
from glyphwire.bundles.library import Library
from glyphwire.fields.profile import Profile
from glyphwire.preview.drafting import Example, draft_profile
from glyphwire.preview.pointing import Mark, lacks_digits, mark_of, name_for, split_words, value_spans
from glyphwire.reading import Frame, Reading
from glyphwire.system.images import as_grey
from glyphwire_training.scoring.folders import labelled_images

_MOST_PHOTOS, _MOST_VALUES = 40, 8
_TO_BE_FIXED_PRINT = 3  # photos


@dataclass(frozen=True)
class Drafted:
    toml: str
    readings: dict[Path, Reading]  # of each photo that it was drafted from


def draft_from(folder: Path, library: Library, bundle: str) -> Drafted:
    """A value is what changes from one label to the next. Words that stay the same are taken to name it."""
    labelled = [each for each in labelled_images(folder) if each.truth()]
    labelled = labelled[:: len(labelled) // (_MOST_PHOTOS + 1) + 1]
    values = _values([each.truth() for each in labelled])
    if not any(values) or max(map(len, values)) > _MOST_VALUES:
        raise InputError(f"{folder}: to draft a profile, label each photo with 1 to {_MOST_VALUES} values")

    @lru_cache(1)
    def reader(source: str) -> Reader:
        return Reader([Profile(source, "draft", "the draft")], library)

    def trial(source: str, frame: Frame) -> Reading:
        return reader(source).read(frame.pixels)

    examples: list[Example] = []
    for photo, own in zip(labelled, values, strict=True):
        frame, marks = Frame(as_grey(photo.image), 0, still=True), list[Mark]()
        rows, earlier = trial(f'bundle = "{bundle}"\nname = "text"', frame).rows, [m for e in examples for m in e.marks]
        for label, text in own:
            mark = mark_of(frame.pixels, rows, text, label)
            is_the_only = earlier and max(map(len, values)) == 1
            name = earlier[0].name if is_the_only else name_for(mark, earlier, [each.name for each in marks])
            marks.append(replace(mark, name=name))
        examples.append(Example(frame, marks))
    toml = draft_profile(examples, trial, bundle, are_complete=True)
    return Drafted(toml, {photo.image: trial(toml, each.frame) for photo, each in zip(labelled, examples, strict=True)})


def _values(texts: list[str]) -> list[list[tuple[str, str]]]:
    """For each text, its values, each with the words before it."""
    counts = Counter(word for text in texts for word in set(split_words(text)))

    def is_caption(word: str) -> bool:
        recurs = counts[word] > len(texts) / 2 and len(word) > 2
        return lacks_digits(word) and (recurs or word.endswith(":"))

    def values_in(row: str) -> list[tuple[str, str]]:
        words = split_words(row)
        spans = value_spans(words, is_caption)
        starts = [0, *(span.stop for span in spans)]
        return [
            (" ".join(words[start : span.start]), " ".join(words[span.start : span.stop]))
            for start, span in zip(starts, spans, strict=False)
        ]

    found = [[value for row in text.split("\n") for value in values_in(row)] for text in texts]
    fixed = set.intersection(*map(set, found)) if len(found) >= _TO_BE_FIXED_PRINT else set()
    changing = [[value for value in own if value not in fixed] or own for own in found]
    return [[value for value in own if not lacks_digits(value[1])] or own for own in changing]
