"""Reads the lines of ordinary print in a frame: the cheap way first, then harder where ink is left unread."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2

from glyphwire.arrays import Grey, Mask
from glyphwire.reading import Rows
from glyphwire.transcribe.direction import Attempt, read_any_way
from glyphwire.transcribe.job import Job, no_trace
from glyphwire.transcribe.page import Page
from glyphwire.transcribe.sighting import Sighting
from glyphwire.transcribe.zones import sight_zone
from glyphwire.vision.binarize import binarize
from glyphwire.vision.blobs import blobs_along
from glyphwire.vision.dots import with_dots_joined
from glyphwire.vision.outlines import Outlines, find_outlines
from glyphwire.vision.strips import shrunk

# A further pass is worth its time if this share of the letters is left unread, or this share of all edges.
_OTHER_PRINT, _PATTERNED = 0.15, 0.4
_A_WORD, _FEW_LETTERS, _A_PAGE = 3, 12, 150
_CORNERS_OF_A_LETTER = 70  # at most, in print of a usual size
_LARGE_FRAME = 3_200_000


def read_lines(frame: Grey, job: Job, zone_first: bool = False) -> Rows:
    page = Page()
    # Lines are still read from the frame itself, so small print in a large photo loses nothing.
    small, shrink = shrunk(frame, max(frame.shape) // 2 + 1) if frame.size > _LARGE_FRAME else (frame, 1)
    dark, light = (_Ink(frame, small, shrink, job, page, is_light) for is_light in (False, True))
    if zone_first and dark.outlines and dark.read_zone():
        return page.rows()
    dark.read(beside=[])
    hints = sum([max(1, len(each.legibility.sure)) for each in dark.seen if each.hints_at_light_print])
    if hints or (page.letters < _A_WORD and not dark.is_foreign):
        light.read(beside=page.legible if page.letters > max(_A_WORD, 4 * hints) else [])
    (light if page.is_mostly_light else dark).read_the_rest()
    if light.seen and not page.legible:
        light.read_dots()
    if not job.upright:
        page.doubt_way_up()
    return page.rows()


@dataclass
class _Ink:
    """The passes over a frame's dark ink, or over its light ink. Each adds what it reads to the page."""

    frame: Grey
    small: Grey  # where lines are looked for
    shrink: int
    job: Job
    page: Page
    is_light: bool
    seen: list[Sighting] = field(default_factory=list)  # by the first pass

    def read(self, beside: list[Sighting]) -> None:
        """`beside` is print that is settled, and whose direction this ink's print is taken to share."""
        self.job.trace("binarize", self._mask)
        self.seen = self._read(self._outside(beside), may_turn=not beside, is_late=bool(beside))

    def read_zone(self) -> bool:
        if rows := sight_zone(self.frame, self.outlines, self.job):
            self.job.trace("binarize", self._mask)
            self._add(rows)
        return bool(rows)

    @cached_property
    def is_foreign(self) -> bool:
        """A model for one font reads nothing of most print, and looking harder would not change that."""
        rows = [each for each in self.seen if not each.legibility.worth and each.is_row]
        return 3 * sum([each.found.band.blobs for each in rows]) > len(self.outlines)

    def read_the_rest(self) -> None:
        """Print in a second direction, in dots, too heavy for the binarizer or on patterned paper."""
        page, corners = self.page, len(self.outlines.x)
        had_print, read = bool(page.legible), page.letters
        if had_print and page.is_worn_out:
            return
        if had_print and page.unread_letters(self.seen) > max(2, _OTHER_PRINT * read):
            self._read(self._outside(page.lines_of_print), may_turn=True)
        if read < max(_FEW_LETTERS, min(_A_PAGE, max(len(self.outlines) / 2, corners / _CORNERS_OF_A_LETTER))):
            self.read_dots()
            if not self.is_foreign and len(self._outside(page.legible).x) > _PATTERNED * corners:
                self._read_mask(binarize(self._pixels, stark=True), may_turn=not had_print)

    def read_dots(self) -> None:
        flawless = [each for each in self.page.legible if not each.legibility.doubtful]
        if (joined := with_dots_joined(self._mask, self._outside(flawless).enlarged(1 / self.shrink))) is not None:
            self._read_mask(joined, may_turn=True)

    @cached_property
    def _pixels(self) -> Grey:
        return cv2.bitwise_not(self.small) if self.is_light else self.small

    @cached_property
    def _mask(self) -> Mask:
        # Halving has closed small gaps already, and more would join the rows of a book.
        return binarize(self._pixels, mend=self.shrink == 1)

    @cached_property
    def outlines(self) -> Outlines:
        return find_outlines(self._mask).enlarged(self.shrink)

    def _outside(self, sightings: list[Sighting]) -> Outlines:
        return self.outlines.outside([each.strip for each in sightings])

    def _read_mask(self, mask: Mask, may_turn: bool) -> None:
        self.job.trace("binarize", mask)
        self._read(find_outlines(mask).enlarged(self.shrink), may_turn, is_late=bool(self.page.legible))

    def _read(self, outlines: Outlines, may_turn: bool, is_late: bool = True) -> list[Sighting]:
        if not 0 < len(outlines) <= self.job.most_blobs:
            return []
        first = Attempt(self.frame, self.job.model, blobs_along(outlines, self.page.angle), self.is_light)
        sightings = read_any_way(first, outlines, may_turn and not self.job.upright, is_late)
        self._add(sightings)
        return sightings

    def _add(self, sightings: list[Sighting]) -> None:
        if (trace := self.job.trace) is not no_trace:
            trace("find", (self.frame, [each.strip for each in sightings]))
            trace("straighten", [each.crop for each in sightings])
        self.page.add(sightings)
