"""What has been read of a frame so far. A later pass replaces what it reads better."""

import math
from itertools import compress
from statistics import median_low

import numpy as np

from glyphwire.legibility import reads_otherwise, shortest_word
from glyphwire.models.alphabet import UNKNOWN
from glyphwire.reading import Line, Rows
from glyphwire.transcribe.sighting import Sighting
from glyphwire.vision.layout import arrange
from glyphwire.vision.lines import FoundLine
from glyphwire.vision.strips import Strip, holding

_SAME_PAGE = math.cos(math.radians(30))
# A pass that follows another has already had one chance to mistake a speck for a character.
_SHORTEST_LATE_WORD = 2
_PART = 0.4  # of a line's height
_MOST_IN_VAIN = 150
_ROWS_APART, _APART = 4, 15  # line heights, across the rows and along them


class Page:
    def __init__(self) -> None:
        self.kept: list[Sighting] = []
        self.legible: list[Sighting] = []
        self._places = 0

    @property
    def angle(self) -> float:
        return max(self.legible, key=lambda each: each.legibility.worth).found.page_angle if self.legible else 0

    @property
    def is_worn_out(self) -> bool:
        """So many places held nothing legible that more passes would only take time."""
        return self._places - len(self.legible) > _MOST_IN_VAIN

    @property
    def letters(self) -> int:
        return sum([len(each.legibility.sure) for each in self.legible])

    def unread_letters(self, seen: list[Sighting]) -> float:
        """About how many there are. A texture is fainter than print, and a level row of bars counts as little."""
        least = 0.6 * median_low([each.contrast for each in self.legible])
        unread = [each for each in seen if len(each.legibility.sure) < 3 and each.contrast > least]
        unread = [each for each in unread if each.is_on_clean_paper]
        return sum([max(min(2, each.found.band.letters), each.text.count(UNKNOWN)) for each in unread])

    @property
    def is_mostly_light(self) -> bool:
        return sum([len(each.legibility.sure) * (1 if each.found.is_light else -1) for each in self.legible]) > 0

    @property
    def lines_of_print(self) -> list[Sighting]:
        """Also those that are too worn to read well."""
        return self.legible + [each for each in self.kept if len(each.legibility.sure) > 3 and not each.is_misfound]

    def add(self, sightings: list[Sighting]) -> None:
        self._places += len(sightings)
        length = max(shortest_word(self._places), _SHORTEST_LATE_WORD * bool(self.kept))
        printed = [each for each in sightings if each.is_print]
        if not any(each.legibility.has_word(length) for each in printed) and length:
            return
        printed = _without_parts(printed)
        self.kept = _better_of(self.kept, printed) if self.kept else printed
        self.legible = [each for each in self.kept if each.legibility.worth > 1 and not each.is_misfound]

    def doubt_way_up(self) -> None:
        """Marks each line that reads otherwise upside down, unless print beside it shows the way up.

        Print further off may be on the counter or on another item, and says nothing of this one.
        """
        silent = [each for each in self.kept if each.legibility.sure and not (each.legibility.telling or each.telling)]
        witnesses = [each.strip for each in self.kept if each.telling] if silent else []
        for each, is_vouched_for in zip(silent, _beside([each.strip for each in silent], witnesses), strict=True):
            if not is_vouched_for:
                each.is_reversible |= reads_otherwise(each.characters, each.turned_over().characters)

    def rows(self) -> Rows:
        return in_order([(each.found, each.as_line()) for each in self.kept])


def _beside(strips: list[Strip], witnesses: list[Strip]) -> np.ndarray:
    """For each strip, whether it lies near a witness that runs the same way."""
    if not (strips and witnesses):
        return np.zeros(len(strips), bool)
    x, y, height, angle = np.array([[each.x, each.y, each.height, each.angle] for each in strips], np.float32).T
    reach = float(height.max())
    around = [
        Strip(
            each.x,
            each.y,
            each.width + 2 * _APART * (unit := max(reach, each.height)),
            2 * _ROWS_APART * unit,
            each.angle,
        )
        for each in witnesses
    ]
    is_parallel = np.cos(angle - np.array([[each.angle] for each in witnesses])) > _SAME_PAGE
    return np.asarray((holding(around, x, y) & is_parallel).any(axis=0))


def _without_parts(sightings: list[Sighting]) -> list[Sighting]:
    """A stroke or a row of dots within a line that was read can pass for small print."""
    lowest = min([each.strip.height for each in sightings], default=0)
    tall = [each.strip for each in sightings if each.strip.height > lowest / _PART and each.legibility.worth > 3]
    if not tall:
        return sightings
    x, y, height = np.array([[each.strip.x, each.strip.y, each.strip.height] for each in sightings], np.float32).T
    is_part = holding(tall, x, y) & (height < _PART * np.array([[strip.height] for strip in tall]))
    return list(compress(sightings, ~is_part.any(axis=0)))


def _better_of(old: list[Sighting], new: list[Sighting]) -> list[Sighting]:
    """Lines that overlap win or lose together, or a part of one could be lost when it is replaced by two."""
    old = [each for each in old if each.legibility.worth > 1 or not each.is_misfound]
    new = [each for each in new if not each.is_misfound]
    if not (old and new):
        return old + new
    group = np.arange(len(old) + len(new))
    for this, that in np.argwhere(_overlaps([each.strip for each in old], [each.strip for each in new])).tolist():
        group[group == group[len(old) + that]] = group[this]
    merits = [-max(0.1, _merit(each)) for each in old] + [_merit(each) for each in new]
    new_wins = np.bincount(group, merits)[group] > 0
    return [*compress(old, ~new_wins[: len(old)]), *compress(new, new_wins[len(old) :])]


def _merit(sighting: Sighting) -> float:
    """The gaps between light letters can frame them well enough to read, but seldom to their ends."""
    sure = max(0, len(sighting.legibility.sure) - sighting.legibility.doubtful / 4)
    return sure / 2 if sighting.is_misfound else sure


def in_order(read: list[tuple[FoundLine, Line]]) -> Rows:
    """Print that runs in another direction follows the main print."""
    rows: Rows = []
    while read:
        angle = max(read, key=lambda pair: len(pair[1].text))[0].page_angle
        along = [(found, line) for found, line in read if math.cos(found.page_angle - angle) > _SAME_PAGE]
        read = [(found, line) for found, line in read if math.cos(found.page_angle - angle) <= _SAME_PAGE]
        order = arrange([found.band_on(angle) for found, _ in along], [line.text for _, line in along])
        rows += [[along[number][1] for number in row] for row in order]
    return rows


def _overlaps(these: list[Strip], those: list[Strip]) -> np.ndarray:
    """(these, those): whether the middle of either lies in the other."""
    here, there = (np.array([[each.x, each.y] for each in side]).reshape(-1, 2).T for side in (these, those))
    return np.asarray(holding(these, *there) | holding(those, *here).T)
