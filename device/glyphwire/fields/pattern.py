"""Field patterns: a subset of regular expressions, and the automaton that decoding steps through."""

import copy
import re
import string
import warnings
from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import NoReturn

from glyphwire.errors import InputError
from glyphwire.recognize.alphabet import UNKNOWN

MAX_CHARACTERS = 4000  # with every repeat written out
_TOO_LONG = f"the pattern is longer than {MAX_CHARACTERS} characters with its repeats written out"
DEAD, START = 0, 1
_ATOM = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\[dDwWsSn]|\\[^a-zA-Z0-9]|[^\\^$]", re.DOTALL)
_GROUP = re.compile(r"\((?:\?:|\?P<\w+>|(?!\?))")
_REPEAT = re.compile(r"[?*+]|\{(?=[\d,])(\d*)(,?)(\d*)\}")
_SHORT_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}

# Sets of positions are bits of an int. A part adds its positions after the given ones and returns its last ones.
Part = Callable[[int], int]


class Pattern:
    """The position (Glushkov) automaton of an expression, made deterministic as states are reached."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.regex = compile_regex(source)
        self._tests: list[re.Pattern[str] | None] = [None]
        self._follows = [0]
        self._at, self._rounds = 0, 0
        self._final = self._build()
        self._steps: dict[tuple[int, str], int] = {}
        self.has_rows = any(test and test.fullmatch("\n") for test in self._tests)

    def _build(self) -> int:
        """Adds every position, and gives those at which a match may end."""
        self._at = len("(?i)") if self.source.startswith("(?i)") else 0
        if (final := self._alternatives()(START)) & START:
            raise InputError("the pattern matches empty text; make some part of it required")
        return final

    def step(self, state: int, character: str) -> int:
        if (known := self._steps.get((state, character))) is None:
            if len(self._steps) > 100_000:
                self._steps.clear()
            known = self._steps[state, character] = DEAD if character == UNKNOWN else self._after(state, character)
        return known

    def _following(self, state: int) -> int:
        return reduce(or_, [self._follows[position] for position in _bits(state)], 0)

    def _after(self, state: int, character: str) -> int:
        tests = self._tests
        return sum(1 << n for n in _bits(self._following(state)) if (test := tests[n]) and test.fullmatch(character))

    def accepts(self, state: int) -> bool:
        return bool(state & self._final)

    def fits(self, text: str) -> bool:
        state = START
        for character in text:
            state = self.step(state, character)
        return self.accepts(state)

    def has_fixed_length(self) -> bool:
        """Whether every match has the same number of letters and digits."""
        return len(self._counts(string.ascii_letters + string.digits)) == 1

    def takes_letters(self) -> bool:
        return bool(self._taking(string.ascii_letters))

    def least_digits(self, most: int) -> int:
        """How many digits every match holds, counted up to `most`."""
        digits, reached = self._digits(), START
        for count in range(most):
            new = reached
            while new := self._following(new) & ~digits & ~reached:
                reached |= new
            if self.accepts(reached):
                return count
            reached = self._following(reached) & digits
        return most

    def most_without_digits(self, most: int) -> int:
        """The longest run of other characters in any match, counted up to `most`."""
        others = reached = ((1 << len(self._tests)) - 2) & ~self._digits()
        for count in range(most):
            if not reached:
                return count
            reached = self._following(reached) & others
        return most

    def _digits(self) -> int:
        """The positions that take digits and nothing else."""
        return self._taking(string.digits) & ~self._taking(string.ascii_letters + string.punctuation + " ")

    def _taking(self, characters: str) -> int:
        """The positions that take any of these characters."""
        taking = {test for test in set(self._tests) if test and test.search(characters)}
        return sum(1 << n for n, test in enumerate(self._tests) if test in taking)

    def _counts(self, characters: str) -> set[int]:
        """How many of these characters a match can hold. The search stops once that is seen to vary."""
        counts, waiting, counted = {0: 0}, [0], self._taking(characters)
        while waiting:
            position = waiting.pop()
            for after in _bits(self._follows[position]):
                count = counts[position] + (counted >> after & 1)
                if after not in counts:
                    counts[after] = count
                    waiting.append(after)
                elif counts[after] != count:
                    return {counts[after], count}
        return {counts[position] for position in _bits(self._final) if position in counts}

    def any_row(self) -> "Pattern":
        """The automaton that takes any one row of this pattern."""
        breaks = sum(1 << n for n, test in enumerate(self._tests) if test and test.fullmatch("\n"))
        row = copy.copy(self)
        row._steps, row._follows, row.has_rows = {}, [follows & ~breaks for follows in self._follows], False
        for position in _bits(breaks):
            row._link(START, self._follows[position])
        row._final |= sum(1 << n for n, follows in enumerate(self._follows) if follows & breaks)
        return row

    def _alternatives(self) -> Part:
        options: list[list[Part]] = [[]]
        while self._at < len(self.source) and self.source[self._at] != ")":
            if self.source[self._at] == "|":
                options.append([])
                self._at += 1
            else:
                options[-1].append(self._repeated(self._atom()))

        def either(before: int) -> int:
            last = 0
            for option in options:
                ends = before
                for part in self._in_order(option):
                    ends = part(ends)
                last |= ends
            return last

        return either

    def _in_order(self, parts: list[Part]) -> list[Part]:
        return parts

    def _atom(self) -> Part:
        if opening := _GROUP.match(self.source, self._at):
            self._at = opening.end()
            inner = self._alternatives()
            self._at += 1
            return inner
        if self.source[self._at] in "^$":
            self._refuse("anchors are not supported; a field never starts or ends inside a word or number")
        atom = _ATOM.match(self.source, self._at)
        if not atom or atom[0] == "(":
            self._refuse(
                "look-around, back-references, flags other than a leading (?i) and this escape are not supported"
            )
        self._at = atom.end()
        # Only a written row break crosses rows.
        source = (
            atom[0]
            if atom[0] in ("\n", r"\n")
            else f"(?!\n){atom[0] if len(atom[0]) > 1 or atom[0] == '.' else re.escape(atom[0])}"
        )
        test = re.compile(source, self.regex.flags)
        return lambda before: self._add_position(test, before)

    def _repeated(self, part: Part) -> Part:
        repeat = _REPEAT.match(self.source, self._at)
        if not repeat:
            return part
        self._at = repeat.end()
        self._after_repeat()
        least, most = _SHORT_REPEATS.get(repeat[0]) or (
            int(repeat[1] or 0),
            int(repeat[3]) if repeat[3] else None if repeat[2] else int(repeat[1]),
        )
        if max(least, most or 0) > MAX_CHARACTERS:
            self._refuse(f"a repeat may be at most {MAX_CHARACTERS}")

        def repeated(before: int) -> int:
            self._rounds += max(least, most or 1)
            if self._rounds > 4 * MAX_CHARACTERS:
                raise InputError(_TOO_LONG)
            for _ in range(least):
                before = part(before)
            if most is None:
                loop = self._add_position(None, 0)  # stands for "after one more round"
                last = part(before | loop)
                self._link(last, self._follows[loop.bit_length() - 1])
                return before | last & ~loop
            last = before
            for _ in range(most - least):
                before = part(before)
                last |= before
            return last

        return repeated

    def _after_repeat(self) -> None:
        if self.source[self._at : self._at + 1] in ("?", "+"):
            self._refuse("lazy and possessive repeats are not supported")

    def _add_position(self, test: re.Pattern[str] | None, before: int) -> int:
        if len(self._tests) > MAX_CHARACTERS:
            raise InputError(_TOO_LONG)
        position = 1 << len(self._tests)
        self._tests.append(test)
        self._follows.append(0)
        self._link(before, position)
        return position

    def _link(self, before: int, after: int) -> None:
        for position in _bits(before):
            self._follows[position] |= after

    def _refuse(self, why: str) -> NoReturn:
        raise InputError(f"at position {self._at + 1}: {why}")


def compile_regex(source: str) -> re.Pattern[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(source, re.ASCII)
    except re.error as error:
        raise InputError(f"at position {(error.pos or 0) + 1}: {error.msg}") from error
    except (OverflowError, RecursionError, ValueError) as error:
        raise InputError(f"cannot be used: {error}") from error


def _bits(positions: int) -> list[int]:
    found = []
    while positions:
        found.append(positions.bit_length() - 1)
        positions ^= 1 << found[-1]
    return found
