"""Reads the lines of ordinary print in a frame: the cheap way first, then harder where ink is left unread."""

from functools import cached_property

import cv2

from glyphwire.arrays import Grey, Mask
from glyphwire.reading import Rows
from glyphwire.transcribe.direction import Attempt, read_any_way
from glyphwire.transcribe.job import Job, no_trace
from glyphwire.transcribe.page import Page
from glyphwire.transcribe.sighting import Sighting
from glyphwire.vision.binarize import binarize
from glyphwire.vision.blobs import blobs_along
from glyphwire.vision.dots import with_dots_joined
from glyphwire.vision.outlines import Outlines, find_outlines

# Shares of the corners of a frame's outlines. With less than this left unread, a further pass is not worth its time.
_OTHER_PRINT, _PATTERNED = 0.15, 0.4


def read_lines(frame: Grey, job: Job) -> Rows:
    page = Page()
    dark, light = (_Ink(frame, job, page, is_light) for is_light in (False, True))
    seen = dark.read()
    if not page.legible or any(each.hints_at_light_print for each in seen):
        light.read()
    main = light if page.is_mostly_light else dark
    if main.has_much_unread:
        main.read_the_rest()
    if not page.legible:
        light.read_dots()
    return page.rows()


class _Ink:
    """The passes over a frame's dark ink, or over its light ink. Each adds what it reads to the page."""

    def __init__(self, frame: Grey, job: Job, page: Page, is_light: bool) -> None:
        self._frame, self._job, self._page, self._is_light = frame, job, page, is_light

    def read(self) -> list[Sighting]:
        self._job.trace("binarize", self._mask)
        return self._read(self._outside(self._page.legible), may_turn=not self._page.legible)

    @property
    def has_much_unread(self) -> bool:
        """Few letters are made of more than two blobs, so a count settles this for most frames."""
        read = sum([len(each.legibility.sure) for each in self._page.legible])
        return read < (0.5 if read > 150 else 0.85) * len(self._outlines) or read < 12

    def read_the_rest(self) -> None:
        """Print in a second direction, in dots, too heavy for the binarizer or on patterned paper."""
        had_print, corners = bool(self._page.legible), len(self._outlines.x)
        unread = self._outside(self._page.lines_of_print)
        if had_print and len(unread) > 2 and len(unread.x) > _OTHER_PRINT * corners:
            self._read(unread, may_turn=True)
        self.read_dots()
        if len(unread.x) > _PATTERNED * corners and len(self._outside(self._page.legible).x) > _PATTERNED * corners:
            self._read_mask(binarize(self._pixels, stark=True), may_turn=not had_print)

    def read_dots(self) -> None:
        flawless = [each for each in self._page.legible if not each.legibility.doubtful]
        if (joined := with_dots_joined(self._mask, self._outside(flawless))) is not None:
            self._read_mask(joined, may_turn=True)

    @cached_property
    def _pixels(self) -> Grey:
        return cv2.bitwise_not(self._frame) if self._is_light else self._frame

    @cached_property
    def _mask(self) -> Mask:
        return binarize(self._pixels)

    @cached_property
    def _outlines(self) -> Outlines:
        return find_outlines(self._mask)

    def _outside(self, sightings: list[Sighting]) -> Outlines:
        return self._outlines.outside([each.strip for each in sightings], self._frame.shape)

    def _read_mask(self, mask: Mask, may_turn: bool) -> None:
        self._job.trace("binarize", mask)
        self._read(find_outlines(mask), may_turn)

    def _read(self, outlines: Outlines, may_turn: bool) -> list[Sighting]:
        if not len(outlines):
            return []
        job, page = self._job, self._page
        first = Attempt(self._frame, job.model, blobs_along(outlines, page.angle), self._is_light)
        sightings = read_any_way(first, outlines, may_turn and not job.upright, is_late=bool(page.legible))
        if job.trace is not no_trace:
            job.trace("find", (self._frame, [each.strip for each in sightings]))
            job.trace("straighten", [each.crop for each in sightings])
        page.add(sightings)
        return sightings
