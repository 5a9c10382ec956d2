"""Works out which way the print in a mask runs and which way is up, by what the model can read of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from glyphwire.arrays import Floats, Grey
from glyphwire.models.alphabet import UNKNOWN
from glyphwire.models.runtime import Model
from glyphwire.transcribe.sighting import Sighting
from glyphwire.vision.blobs import Blobs, blobs_along, directions
from glyphwire.vision.lines import CROWDED, FoundLine, found_line, gather_lines
from glyphwire.vision.outlines import Outlines
from glyphwire.vision.words import Band, chain_words

_PROBES = 4
# In a crowd, a few words are read before the work of gathering all into lines is spent.
_PROBES_IN_A_CROWD = 10
_FAINT = 30  # grey levels
_MOST_SLOPE, _SAME_DIRECTION = 0.1, math.radians(9)


@dataclass(frozen=True)
class Attempt:
    """The blobs of one mask, taken as print that runs in one direction."""

    frame: Grey
    model: Model
    blobs: Blobs
    is_light: bool

    def find_words(self) -> tuple[list[Band], Floats]:
        return chain_words(self.blobs)

    def find_lines(self) -> list[FoundLine]:
        return gather_lines(*self._words, self.blobs.angle)

    @cached_property
    def _words(self) -> tuple[list[Band], Floats]:
        return self.find_words()

    @property
    def is_crowded(self) -> bool:
        return len(self._words[0]) > CROWDED

    @cached_property
    def sightings(self) -> list[Sighting]:
        """Lines of one width follow each other, which spares the runtime laying out its buffers again."""
        return sorted(self._sight(self.find_lines()), key=lambda each: each.length)

    @cached_property
    def probes(self) -> list[Sighting]:
        """The few places that are likeliest to be print."""
        if not self.is_crowded:
            return sorted(self.sightings, key=lambda each: -each.found.band.letters)[:_PROBES]
        words = sorted(self._words[0], key=lambda word: -min(word.letters, 8) * min(word.height, 30))
        return self._sight([found_line(word, self.blobs.angle) for word in words[:_PROBES_IN_A_CROWD]])

    def _sight(self, found: list[FoundLine]) -> list[Sighting]:
        return [
            Sighting(self.frame, replace(each, is_light=True) if self.is_light else each, self.model) for each in found
        ]


@dataclass(frozen=True)
class _Way:
    attempt: Attempt
    probes: list[Sighting]
    is_contested: bool = False  # it reads about as well upside down

    def turned_over(self) -> "_Way":
        """The same places are read again, which is far less work than finding them again."""
        attempt = replace(self.attempt, blobs=self.attempt.blobs.turned_over())
        return _Way(attempt, [each.turned_over() for each in self.probes])


def read_any_way(first: Attempt, outlines: Outlines, may_turn: bool, is_late: bool) -> list[Sighting]:
    """`first` is the likeliest direction, and others are tried only if it does not read well.

    A crowd of blobs, and what is left after other print was read, are mostly not print. There the probes decide.
    """
    best = _best_way(first, outlines) if may_turn and not _convinces(first.probes) else _Way(first, first.probes)
    if (is_late or best.attempt.is_crowded) and not any(each.legibility.has_word(3) for each in best.probes):
        return []
    for each in best.attempt.sightings if best.is_contested else ():
        each.is_reversible = True
    sightings = _without_blanks(best.attempt.sightings, best.probes)
    Sighting.read_together(sightings, first.model)
    return sightings


def _without_blanks(sightings: list[Sighting], probes: list[Sighting]) -> list[Sighting]:
    """Beside print that reads well, a blob or two with next to no contrast is a mottle, and is not worth reading."""
    if not (probes and probes[0].legibility.worth > 3):
        return sightings
    least = min(_FAINT, probes[0].contrast / 4)
    return [each for each in sightings if each.found.band.blobs > 2 or each.inner_contrast > least]


def _best_way(first: Attempt, outlines: Outlines) -> _Way:
    # A taught model is slow, and level rows of upright shapes that it cannot read are likely in another font.
    is_thrifty = first.model.info.input == "glyph" and any(each.is_row_of_letters for each in first.probes)
    best = _Way(first, first.probes[:2] if is_thrifty else first.probes)
    to_beat = 1  # where the evidence is even, the first way wins
    for direction in chain([best], _other_ways(first, outlines, probes=1 if is_thrifty else _PROBES_IN_A_CROWD)):
        way = _right_way_up(direction)
        if (score := _score(way.probes)) > to_beat:
            best, to_beat = way, score
            if _convinces(way.probes):
                break
    lead = max(best.probes, key=lambda each: each.legibility.worth, default=None)
    if lead and lead.legibility.worth > 3 and abs(lead.found.band.slope) > _MOST_SLOPE:  # read, but only askew
        level = replace(first, blobs=blobs_along(outlines, lead.strip.angle))
        return replace(best, attempt=level)
    return best


def _right_way_up(way: _Way) -> _Way:
    if _convinces(way.probes):
        return way
    over = way.turned_over()
    this, that = _score(way.probes), _score(over.probes)
    if that > max(1, 2 * this):
        return over
    return replace(way, is_contested=that > max(1, this))


def _other_ways(first: Attempt, outlines: Outlines, probes: int) -> Iterator[_Way]:
    tried = [first.blobs.angle]
    for angle in directions(outlines):
        if all(abs(math.sin(angle - each)) > _SAME_DIRECTION for each in tried):
            tried.append(angle)
            attempt = replace(first, blobs=blobs_along(outlines, angle))
            yield _Way(attempt, attempt.probes[:probes])


def _convinces(probes: list[Sighting]) -> bool:
    """One well-read word does, unless a longer line looks upside down. Bars, which read as nothing, have no say."""
    for each in probes:
        if each.text.count(UNKNOWN) > 2:
            return False
        is_well_read = each.legibility.worth >= max(3, 3 * each.legibility.doubtful)
        if is_well_read and each.telling >= 2 and abs(each.found.band.slope) < _MOST_SLOPE:
            return True
    return False


def _score(probes: list[Sighting]) -> int:
    """Letters on their sides or in pieces read as many short words, so each line's first character is free."""
    scores = [each.legibility.worth + each.telling - 1 for each in probes if each.legibility.worth > 1]
    return sum(scores) if scores else max((each.legibility.worth for each in probes), default=0)
