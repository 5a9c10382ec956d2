"""Searches a view's characters and their rivals for the likeliest spellings that fit a field's automaton."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from glyphwire.fields.field import Field
from glyphwire.fields.pattern import DEAD, START
from glyphwire.models.ctc import Character, Rivals
from glyphwire.reading import Line, Rows

# Stands between lines of a row that are further apart than any space. Patterns see it as a space.
WIDE_GAP = "\t"
_WIDE_GAP_IN_HEIGHTS = 1.6
# Shapes that only the field can tell apart.
_LOOK_ALIKES = ["0Oo", "1Il|", "Cc", "Kk", "Pp", "Ss", "Uu", "Vv", "Ww", "Xx", "Zz"]
TWINS = {each: group.replace(each, "") for group in _LOOK_ALIKES for each in group}
_LEAST_CHOICE = 0.1
_LEAST_SCORE = 1e-6
# A longer word cannot be part of a field worth finding, and trying each start in it would take quadratic time.
_MOST_OPEN = 200


@dataclass(frozen=True)
class Slots:
    """Every character in view in reading order, with separators between lines and rows."""

    characters: list[Character]
    lines: list[Line | None]  # None for a separator
    exact: bool  # the text came as text, so nothing stands for its twin


# What was chosen for each slot that a match covers, by slot number.
Spelling = dict[int, str]
_Path = tuple[int, str, "_Path"] | None


def slots_of(rows: Rows, exact: bool) -> Slots:
    characters: list[Character] = []
    lines: list[Line | None] = []
    for row in rows:
        for line, following in pairwise([*row, None]):
            assert line is not None
            characters += [*line.characters, Character(_separator(line, following), 1, 0)]
            lines += [line] * len(line.characters) + [None]
    return Slots(characters, lines, exact)


def _separator(line: Line, following: Line | None) -> str:
    if following is None:
        return "\n"
    first, second = line.strip, following.strip
    gap = first.locate(second.x, second.y)[0] - (first.width + second.width) / 2
    return WIDE_GAP if gap > _WIDE_GAP_IN_HEIGHTS * min(first.height, second.height) else " "


def options(character: Character) -> Rivals:
    """All that may stand in a slot, the best guess first."""
    spacing = sum(p for text, p in character.rivals if {text, character.text} == {"", " "})
    return ((character.text, character.confidence - spacing), *character.rivals)


def search(slots: Slots, field: Field) -> list[Spelling]:
    """Viterbi search, keeping the best spelling for each span that the automaton accepts."""
    pattern, ignores_spaces = field.pattern, field.ignores_spaces
    open_paths: dict[tuple[int, int], tuple[float, _Path]] = {}  # by state and first slot
    between_rows: dict[tuple[int, int], tuple[float, _Path]] = {}
    ending_row: dict[tuple[int, int], tuple[float, _Path]] = {}
    found: dict[tuple[int, int], tuple[float, _Path]] = {}
    in_word = False
    for place, character in enumerate(slots.characters):
        if not (in_word and character.text.isalnum()) and len(open_paths) < _MOST_OPEN:
            open_paths[START, place] = 1.0, None
        in_word = character.text.isalnum() if character.text else in_word
        if not open_paths:
            continue
        choices = _choices(options(character) if character.rivals else ((character.text, 1.0),), slots.exact)
        advanced: dict[tuple[int, int], tuple[float, _Path]] = {}
        for (state, start), (score, path) in open_paths.items():
            for text, probability in choices:
                skipped = not text or (ignores_spaces and text == " ")
                after = state if skipped else pattern.step(state, text[0])
                after = pattern.step(after, text[1]) if len(text) > 1 else after
                total = score * probability
                if (
                    after == DEAD
                    or (skipped and path is None)
                    or total <= advanced.get((after, start), (_LEAST_SCORE,))[0]
                ):
                    continue
                advanced[after, start] = entry = total, (place, "" if skipped else text, path)
                if text.strip() and pattern.accepts(after) and total > found.get((start, place), (0,))[0]:
                    found[start, place] = entry
        if pattern.has_rows and slots.lines[place] is None:
            # A field of several rows may have other print beside it, on either side.
            if character.text == "\n":
                advanced = between_rows = advanced | ending_row
                ending_row = {}
            else:
                for (state, start), (score, path) in open_paths.items():
                    if path and (after := pattern.step(state, "\n")):
                        ending_row[after, start] = score, (place, "\n", path)
                advanced = between_rows | advanced
        open_paths = dict(advanced)
    return [_spelling(path) for _, path in found.values()]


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
