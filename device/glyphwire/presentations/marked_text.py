"""Compares and merges readings of free text, in which each doubtful character is marked."""

import re
from collections import Counter

from rapidfuzz.distance import Levenshtein

from glyphwire.fields.search import TWINS
from glyphwire.reading import DOUBT_MARK

# Shapes that swap from frame to frame with no change in the print.
_FOLD = str.maketrans({each: min(each + twins) for each, twins in TWINS.items()} | {",": ".", ";": ":"})


def likeness(first: str, second: str) -> float:
    return Levenshtein.normalized_similarity(first, second)


def settle(newest: str, earlier: list[str]) -> str:
    """The newest text, keeping a character only where two frames are sure of it and none is sure of another."""
    shown = [place for place, each in enumerate(newest) if not each.isspace()]
    base = "".join(newest[place] for place in shown)
    votes = [Counter([each]) for each in base]
    missed: set[int] = set()
    for text in earlier:
        other = "".join(text.split())
        # A blurred frame drops characters without knowing it, so it gets no say on what is absent.
        is_sharp = other.count(DOUBT_MARK) <= base.count(DOUBT_MARK) + 1
        for kind, start, end, other_start, other_end in Levenshtein.opcodes(base, other).as_list():
            if kind in ("equal", "replace"):
                for vote, each in zip(votes[start:end], other[other_start:other_end], strict=True):
                    vote[each] += 1
            elif kind == "delete" and is_sharp:
                for vote in votes[start:end]:
                    vote[""] += 1
            elif kind == "insert" and is_sharp and other[other_start:other_end].strip(DOUBT_MARK):
                missed.add(max(0, start - 1))
    settled = list(newest)
    for number, (place, vote) in enumerate(zip(shown, votes, strict=True)):
        doubts = vote.pop(DOUBT_MARK, 0)
        winner, count = vote.most_common(1)[0] if len(vote) == 1 else (DOUBT_MARK, 0)
        # Leaving a character out takes more than putting one in: most frames must agree that nothing is there.
        is_settled = count >= 2 and (winner or count > doubts)
        settled[place] = (winner if is_settled else DOUBT_MARK) + DOUBT_MARK * (number in missed)
    return "\n".join(filter(None, (" ".join(row.split()) for row in "".join(settled).split("\n"))))


def has_sure_change(old: str, new: str) -> bool:
    """Whether a character that is sure in both differs. Rows that come, go or trade places are no change."""
    old_words, new_words = (text.translate(_FOLD).split() for text in (old, new))
    old, new = _without(old_words, new_words), _without(new_words, old_words)
    for kind, start, end, new_start, new_end in Levenshtein.opcodes(
        old.replace(" ", ""), new.replace(" ", "")
    ).as_list():
        # Beside a doubt the alignment itself is in doubt.
        before, after = (text.replace(" ", "") for text in (old, new))
        around = before[max(0, start - 1) : end + 1] + after[max(0, new_start - 1) : new_end + 1]
        if (
            kind == "replace"
            and DOUBT_MARK not in around
            and (before[start:end] + after[new_start:new_end]).strip(".:'-*`~")
        ):
            return True
        if (
            kind == "replace"
            and sum(DOUBT_MARK not in pair for pair in zip(before[start:end], after[new_start:new_end], strict=True))
            > 3
        ):
            return True
    return _has_new_number(old.split(), new.split())


def _without(words: list[str], others: list[str]) -> str:
    shared = Counter(others)
    kept = []
    for word in words:
        shared[word] -= 1
        if shared[word] < 0:
            kept.append(word)
    return " ".join(kept)


def _has_new_number(old: list[str], new: list[str]) -> bool:
    """Whether a sure number gained or lost a point or an inner digit, or gained a digit or a sign at an end."""
    old_numbers, new_numbers = (
        [word for word in words if re.search(r"\d", word) and DOUBT_MARK not in word][:50] for words in (old, new)
    )
    if "".join(old) == "".join(new):
        return False
    return any(
        len(a) != len(b)
        and Levenshtein.distance(a, b) == 1
        and b not in a
        and re.fullmatch(r"[-.\d]", "".join((Counter(a) - Counter(b)) + (Counter(b) - Counter(a))))
        for a in old_numbers
        for b in new_numbers
    )
