"""The regular expressions of `veto`, `not_after` and `not_before`, matched in linear time.

Python's own engine backtracks, so `(a+)+$` would hang the loop. These run on the automaton of field patterns.
"""

import re
from collections.abc import Iterator

from glyphwire.fields.pattern import START, Part, Pattern

_FLAGS = re.compile(r"\(\?[aims]+\)")
_GROUP = re.compile(r"\((?:\?P<\w+>|\?([aims]*(?:-[ims]+)?):|(?!\?))")
_LOOK_AROUND = re.compile(r"\(\?(<?)([=!])")
_ANCHOR = re.compile(r"[$^]|\\[AbBZz]")
_ATOM = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\(?:x..|u.{4}|U.{8}|N\{.*?\}|0[0-7]{0,2}|\D)|[^\\(]", re.DOTALL)


class Expression(Pattern):
    """Anchors and look-around are positions that take no character: one is passed where its condition holds."""

    def __init__(self, source: str) -> None:
        self._anchors: dict[int, re.Pattern[str]] = {}  # by position
        # A position, the start and the final positions of what it looks for, whether that is ahead, and is wanted.
        self._look_arounds: list[tuple[int, int, int, bool, bool]] = []
        self._opened: list[str] = []  # the groups around this point that set flags
        self._is_backwards = False
        self._moves: dict[tuple[int, str, int, bool], tuple[int, int]] = {}
        super().__init__(source)

    def search(self, text: str) -> tuple[int, int] | None:
        """About where the first match is: its end is exact."""
        return next(self._matches(text, START, self._final, self._holding(text)), None)

    def ends(self, text: str) -> bool:
        return any(end == len(text) for _, end in self._matches(text, START, self._final, self._holding(text)))

    def starts(self, text: str) -> bool:
        return any(self._matches(text, START, self._final, self._holding(text), is_anchored=True))

    def _holding(self, text: str) -> list[int]:
        """For each index of the text, the look-around positions that hold there. Inner ones are listed first."""
        holding = [0] * (len(text) + 1)
        for position, start, final, is_ahead, is_wanted in self._look_arounds:
            found = {end for _, end in self._matches(text, start, final, holding, is_backwards=is_ahead)}
            holding = [each | position * ((at in found) == is_wanted) for at, each in enumerate(holding)]
        return holding

    def _matches(
        self,
        text: str,
        start: int,
        final: int,
        holding: list[int],
        is_backwards: bool = False,
        is_anchored: bool = False,
    ) -> Iterator[tuple[int, int]]:
        """Each index at which a match ends, after the last index at which none was under way."""
        if len(self._moves) > 100_000:
            self._moves.clear()
        state, began, restart, padded = start, 0, 0 if is_anchored else start, f"\0{text}\0"
        for at in range(len(text), -1, -1) if is_backwards else range(len(text) + 1):
            key = state, padded[at : at + 2], holding[at], is_backwards
            if (move := self._moves.get(key)) is None:
                move = self._moves[key] = self._move(*key)
            if move[0] & final:
                yield began, at
            if not (state := move[1] | restart):
                return
            if not move[1]:
                began = at + 1

    def _move(self, state: int, around: str, holding: int, is_backwards: bool) -> tuple[int, int]:
        """The state once each condition that holds between two characters is passed, and then after the next one."""
        before, after = around[0].strip("\0"), around[1].strip("\0")
        for position, anchor in self._anchors.items():
            holding |= position * bool(anchor.match(before + 2 * after, len(before)))
        while passed := self._following(state) & holding & ~state:
            state |= passed
        return state, self._after(state, before if is_backwards else after)

    def _build(self) -> int:
        while flags := _FLAGS.match(self.source, self._at):
            self._at = flags.end()
        return self._alternatives()(START)

    def _atom(self) -> Part:
        if looking := _LOOK_AROUND.match(self.source, self._at):
            inner = self._inside(looking, "(?:")
            return lambda before: self._add_look_around(inner, before, not looking[1], looking[2] == "=")
        if opening := _GROUP.match(self.source, self._at):
            return self._inside(opening, f"(?{opening[1] or ''}:")
        anchor = _ANCHOR.match(self.source, self._at)
        if not (atom := anchor or _ATOM.match(self.source, self._at)):
            self._refuse("back-references, conditions, atomic groups, comments and the flag x are not supported")
        self._at = atom.end()
        source = re.escape(atom[0]) if atom[0] in "{}]" else atom[0]
        test = re.compile("".join(self._opened) + source + ")" * len(self._opened), self.regex.flags)
        return lambda before: self._add_anchor(test, before) if anchor else self._add_position(test, before)

    def _inside(self, opening: re.Match[str], flags: str) -> Part:
        self._at = opening.end()
        self._opened.append(flags)
        inner = self._alternatives()
        self._opened.pop()
        self._at += 1
        return inner

    def _add_anchor(self, test: re.Pattern[str], before: int) -> int:
        position = self._add_position(None, before)
        self._anchors[position] = test
        return position

    def _add_look_around(self, inner: Part, before: int, is_ahead: bool, is_wanted: bool) -> int:
        """What lies ahead is found in one pass from the end of the text, so its automaton is built backwards."""
        start, outer, self._is_backwards = self._add_position(None, 0), self._is_backwards, is_ahead
        final, self._is_backwards = inner(start), outer
        position = self._add_position(None, before)
        self._look_arounds.append((position, start, final, is_ahead, is_wanted))
        return position

    def _in_order(self, parts: list[Part]) -> list[Part]:
        return parts[::-1] if self._is_backwards else parts

    def _after_repeat(self) -> None:
        if self.source.startswith("+", self._at):
            self._refuse("possessive repeats are not supported")
        self._at += self.source.startswith("?", self._at)  # a lazy repeat matches the same texts
