"""Finds known words and phrases in print, whatever their case and spacing, and despite small misreads."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from glyphwire.recognize.alphabet import UNKNOWN

# A digit inside a word, or at its start, is taken for the letter that it looks like.
_WORD = re.compile(rf"(?:(?<![\d.,])[0158](?=[A-Za-z]{{2}}))?[A-Za-z{UNKNOWN}]+(?:[0158][A-Za-z]+)*")
_ONE_SHAPE = str.maketrans("01l58", "oiisb")
_JOINS = re.compile(r"[^\w\t\n]{1,3}")
# A phrase of this many letters may have one wrong, or two.
_FOR_ONE_MISREAD, _FOR_TWO_MISREADS = 5, 10


class Found(NamedTuple):
    kind: str
    start: int
    end: int


class Words:
    def __init__(self, phrases: Mapping[str, Iterable[str]]) -> None:
        """`phrases` are listed by kind. One that holds a digit, or no letter, must be printed just so."""
        plain = [(_without_accents(phrase), kind) for kind, listed in phrases.items() for phrase in listed]
        is_literal = re.compile(r".*\d.*|[^A-Za-z]*").fullmatch
        self._literals = [(_literal(phrase), kind) for phrase, kind in plain if is_literal(phrase)]
        self._kinds = {_key("".join(_WORD.findall(phrase))): kind for phrase, kind in plain if not is_literal(phrase)}
        self._longer = [key for key in self._kinds if len(key) >= _FOR_ONE_MISREAD]
        self._most_letters = max(map(len, self._kinds), default=0) + 2
        self._nearest = lru_cache(maxsize=4096)(self._look_up)

    @classmethod
    def listed(cls, **kinds: str) -> "Words":
        """From each kind's phrases with commas between them."""
        return cls({kind: map(str.strip, phrases.split(",")) for kind, phrases in kinds.items()})

    def find(self, text: str, start: int = 0, end: int | None = None) -> list[Found]:
        """From left to right. Of phrases that start at one word, the one with most right letters is taken."""
        end = len(text) if end is None else end
        words = list(_WORD.finditer(text, start, end))
        found: list[Found] = []
        for number, word in enumerate(words):
            is_free = not found or word.start() >= found[-1].end
            if is_free and (best := max(self._starting(text, words, number), default=None)):
                found.append(Found(best[2], word.start(), -best[1]))
        for literal, kind in self._literals:
            found += [Found(kind, *each.span()) for each in literal.finditer(text, start, end)]
        return sorted(found, key=lambda each: each.start)

    def ends(self, text: str) -> bool:
        """Whether the text's very last letters are one of the phrases."""
        return text[-1:].isalpha() and any(each.end == len(text) for each in self.find(text))

    def kinds(self, text: str) -> list[str]:
        return [each.kind for each in self.find(text)]

    def _starting(self, text: str, words: list[re.Match[str]], first: int) -> Iterator[tuple[int, int, str]]:
        letters = ""
        for number in range(first, len(words)):
            word = words[number]
            if letters and not _JOINS.fullmatch(text, words[number - 1].end(), word.start()):
                return
            if len(letters := letters + word[0]) > self._most_letters:
                return
            if near := self._nearest(letters):
                yield near[0], -word.end(), near[1]

    def _look_up(self, letters: str) -> tuple[int, str] | None:
        """A score and the kind of the phrase that these letters spell."""
        if kind := self._kinds.get(key := _key(letters)):
            return len(key), kind
        allowed = 1 + (len(key) >= _FOR_TWO_MISREADS)
        if len(key) + 1 < _FOR_ONE_MISREAD:
            return None
        near = extractOne(key, self._longer, scorer=Levenshtein.distance, score_cutoff=allowed)
        return (len(near[0]) - 2 * int(near[1]), self._kinds[near[0]]) if near else None


def _key(letters: str) -> str:
    return letters.lower().translate(_ONE_SHAPE)


def _without_accents(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each))


def _literal(phrase: str) -> re.Pattern[str]:
    body = " ?".join(map(re.escape, phrase.split()))
    return re.compile(r"\b" * phrase[0].isalnum() + body + r"(?!\d)" * phrase[-1].isdigit(), re.IGNORECASE)
