"""Drafts a profile from marked samples, by trying each likely one on their pictures. `teach` uses it too."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from glyphwire.errors import InputError
from glyphwire.geometry import Region
from glyphwire.preview.kinds import kinds_of, pattern_for, value_as
from glyphwire.preview.pictures import whole_of
from glyphwire.preview.pointing import Mark, label_words
from glyphwire.preview.profile_text import Keys, profile_toml
from glyphwire.reading import Frame, Reading
from glyphwire.recognize.alphabet import UNKNOWN

# Reads a frame with the profile that has this text.
Trial = Callable[[str, Frame], Reading]
_MOST_TRIED = 8  # pictures
_ROOM_BESIDE, _ROOM_ABOVE = 1.5, 0.3  # round a value's region, in its heights
# Their text looks like any number, so only the picture can speak for them.
_OWN_MODELS = "display", "hand-digits"


@dataclass(frozen=True)
class Example:
    frame: Frame
    marks: list[Mark]


def draft_profile(examples: list[Example], trial: Trial, bundle: str = "text", are_complete: bool = False) -> str:
    """If the examples `are_complete`, a value that one of them lacks is optional."""
    names = list(dict.fromkeys(mark.name for each in examples for mark in each.marks))
    fields = {}
    for name in names:
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
            raise InputError(f"`{name}` cannot name a value: use letters, digits and _, and start with a letter")
        samples = [(each.frame, mark) for each in examples for mark in each.marks if mark.name == name]
        if not all(mark.text.strip() and UNKNOWN not in mark.text for _, mark in samples):
            raise InputError(f"a sample of {name} is empty or unread: type it as it is printed, or remove it")
        fields[name] = _best_keys(name, samples, trial, bundle, is_alone=len(names) == 1)
        if are_complete and len(samples) < len(examples) and len(names) > 1:
            fields[name]["optional"] = True
    return _written(fields)


def _written(fields: dict[str, Keys]) -> str:
    first, *others = fields.values()
    if not others:
        return profile_toml(first)
    return profile_toml({"output": "\t".join(f"{{{name}}}" for name in fields), "fields": fields})


def _best_keys(name: str, samples: list[tuple[Frame, Mark]], trial: Trial, bundle: str, is_alone: bool) -> Keys:
    tried, best, best_worth = samples[-_MOST_TRIED:], Keys(), -float("inf")
    for keys in _candidates(samples, bundle, is_alone):
        source, kind = _written({name: keys}), keys.get("profile")
        if best.get("profile") not in (None, kind) and best_worth > len(tried) / 2:
            break  # a built-in profile's checks are worth more than a few further reads
        worth = sum(
            _worth(trial(source, frame), value_as(str(kind), mark.text) if kind else mark.text) for frame, mark in tried
        )
        if worth > best_worth + 0.5:
            best, best_worth = keys, worth
        if worth == len(tried):
            break
    return best


def _worth(reading: Reading, wanted: str | None) -> float:
    """A right value that is only too weak to send still shows that the profile looks in the right place."""
    value, guess, wanted = ((each or "").replace(" ", "") for each in (reading.value, reading.guess, wanted))
    return (1 if value == wanted else -3) if value else 0.9 * (guess == wanted)


def _candidates(samples: list[tuple[Frame, Mark]], bundle: str, is_alone: bool) -> Iterator[Keys]:
    """The likeliest first."""
    marks = [mark for _, mark in samples]
    texts, labels, region = [each.text.strip() for each in marks], _labels(marks), _region(samples)
    model: Keys = {} if bundle == "text" else {"bundle": bundle}
    kinds: list[Keys] = [{"profile": kind} | model for kind in kinds_of(texts)]
    kinds.append({"pattern": pattern_for(texts)} | model)
    kinds += [{"profile": kind} for kind in _OWN_MODELS if all(value_as(kind, each) == each for each in texts)]
    labelled: list[Keys] = [{"label": labels[0] if len(labels) == 1 else labels}] if labels else []
    # With a label, no other value can stand in. But the words before a lone price are often the product's name.
    is_lone_price = is_alone and len(set(texts)) == 1 and "price" in kinds_of(texts)
    places = [{}, *labelled] if is_lone_price else [*labelled, {}]
    places += [{"region": region}] if region else []
    return (kind | place for kind in kinds for place in places)


def _labels(marks: list[Mark]) -> list[str]:
    """The words that end every sample's label, or else the few labels that each recur."""
    labels = [label_words(each.label) for each in marks]
    from_the_end = map(set, zip(*map(reversed, labels), strict=False))
    if shared := [words.pop() for words in takewhile(lambda words: len(words) == 1, from_the_end)]:
        return [" ".join(shared[::-1])]
    counts = Counter(" ".join(words) for words in labels)
    recurring = [label for label, count in counts.items() if label and count > 1]
    return recurring if sum(counts[each] for each in recurring) > 0.7 * len(marks) else []


def _region(samples: list[tuple[Frame, Mark]]) -> Region | None:
    """Round every sample, with clear room at its ends."""
    boxes = []
    for frame, mark in samples:
        if mark.box:
            (left, top, right, bottom), (height, width) = mark.box, whole_of(frame).shape
            above = (bottom - top) / (1 + mark.text.count("\n"))
            beside = _ROOM_BESIDE * above * height / width
            boxes.append((left - beside, top - _ROOM_ABOVE * above, right + beside, bottom + _ROOM_ABOVE * above))
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return max(0, min(lefts)), max(0, min(tops)), min(1, max(rights)), min(1, max(bottoms))
