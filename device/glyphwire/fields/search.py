"""Searches a view's characters and their rivals for the likeliest spellings that fit a field's automaton."""

from collections.abc import Iterator
from functools import lru_cache

from glyphwire.fields.pattern import DEAD, START, Pattern
from glyphwire.fields.view import WIDE_GAP, View
from glyphwire.geometry import Quad, gap_between
from glyphwire.reading import Character, Line, Rivals

# Shapes that only the field can tell apart.
_LOOK_ALIKES = ["0Oo", "1Il", "Cc", "Kk", "Pp", "Ss", "Uu", "Vv", "Ww", "Xx", "Zz"]
TWINS = {each: group.replace(each, "") for group in _LOOK_ALIKES for each in group}
_LEAST_CHOICE = 0.1
_HOPELESS = (1e-6,)
# A longer word cannot be part of a field worth finding, and trying each start in it would take quadratic time.
_MOST_OPEN = 200


# What was chosen for each slot that a match covers, by slot number.
Spelling = dict[int, str]
_Path = tuple[int, str, "_Path"] | None
_Paths = dict[tuple[int, int], tuple[float, _Path]]  # score and path, by automaton state and first slot


def options(character: Character) -> Rivals:
    """All that may stand in a slot, the best guess first."""
    spacing = sum(p for text, p in character.rivals if {text, character.text} == {"", " "})
    return ((character.text, character.confidence - spacing), *character.rivals)


def search(
    view: View, pattern: Pattern, ignores_spaces: bool, slots: range, starts_at_digits: bool = False
) -> Iterator[Spelling]:
    """Viterbi search, keeping the best spelling for each span that the automaton accepts."""
    paths: _Paths = {}
    row_breaks = _RowBreaks(pattern)
    last = ""
    for place in slots:
        character = view.characters[place]
        seen, before = character.text, last
        last = seen or last
        may_start = not (before.isalnum() and seen.isalnum()) or (starts_at_digits and before > "9" >= seen)
        if not (paths or may_start):
            continue
        choices = _choices(options(character) if character.rivals else ((seen, 1.0),), view.is_exact)
        if may_start and len(paths) < _MOST_OPEN:
            paths[START, place] = 1.0, None
        advanced: _Paths = {}
        found: _Paths = {}  # by first and last slot
        for (state, start), (score, path) in paths.items():
            for text, probability in choices:
                skipped = not text or (ignores_spaces and text == " ")
                after = state if skipped else pattern.step(state, text[0])
                after = pattern.step(after, text[1]) if len(text) > 1 else after
                total = score * probability
                if after == DEAD or (skipped and not path) or total <= advanced.get((after, start), _HOPELESS)[0]:
                    continue
                advanced[after, start] = entry = total, (place, "" if skipped else text, path)
                if text.strip() and pattern.accepts(after) and total > found.get((start, place), _HOPELESS)[0]:
                    found[start, place] = entry
        if pattern.has_rows and view.lines[place] is None and (line := view.lines[place - 1]):
            advanced = row_breaks.after(line, place, character.text == "\n", paths) | advanced
        paths = advanced
        if found:
            yield from [_spelling(path) for _, path in found.values()]


class _RowBreaks:
    """Lets a field of several rows go on in the line below it, whatever other print stands beside it."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self._in_this_row: list[tuple[Quad, _Paths]] = []
        self._above: list[tuple[Quad, _Paths]] = []

    def after(self, line: Line, place: int, ends_row: bool, paths: _Paths) -> _Paths:
        """The paths that may resume at the line that follows `line`."""
        stepped = ((self._pattern.step(state, "\n"), start, *entry) for (state, start), entry in paths.items())
        waiting: _Paths = {
            (state, start): (score, (place, "\n", path)) for state, start, score, path in stepped if state and path
        }
        self._above = [(quad, each) for quad, each in self._above if gap_between(quad, line.quad) > -quad.height]
        self._in_this_row += [(line.quad, waiting)] if waiting else []
        if ends_row:
            self._above, self._in_this_row = (self._above + self._in_this_row)[-8:], []
        return {key: entry for _, each in self._above for key, entry in each.items()}


@lru_cache(maxsize=512)
def _choices(possible: Rivals, exact: bool) -> Rivals:
    choices: dict[str, float] = {}
    for text, probability in possible:
        if probability >= _LEAST_CHOICE:
            # A twin scores less, so that it is taken only where the pattern forbids what was seen.
            for each, share in [(text, 1), *((twin, 0.5) for twin in ("" if exact else TWINS.get(text, "")))]:
                key = each.replace(WIDE_GAP, " ")
                choices[key] = max(
                    choices.get(key, 0), share * probability / possible[0][1] if possible[0][1] > 0 else 0
                )
    return tuple(choices.items())


def _spelling(path: _Path) -> Spelling:
    chosen = []
    while path:
        place, text, path = path
        chosen.append((place, text))
    return dict(reversed(chosen))
