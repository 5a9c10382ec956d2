"""A place where a line was found. It is cut out and read only when something asks."""

import re
from dataclasses import replace
from functools import cached_property

import cv2

from glyphwire.arrays import Grey
from glyphwire.legibility import CLEAN, Legibility, is_a_thing, is_print, roughness
from glyphwire.models.ctc import Character, decode
from glyphwire.models.runtime import Model
from glyphwire.reading import Line
from glyphwire.vision.curves import flattened
from glyphwire.vision.ink import has_light_letters, is_light_on_dark
from glyphwire.vision.lines import MARGIN_BESIDE, FoundLine
from glyphwire.vision.strips import straighten

_POINT = re.compile(r"\d[.,]\d")
_LARGE, _BEYOND_DOUBT, _WIDER = 60, 0.97, 1.4
_LEAST_PITCH, _MOST_WIDER = 0.47, 1.25  # from one letter to the next, in heights of the strip
_CURVED_PITCH = 0.6  # line heights from one letter to the next, at most


class Sighting:
    def __init__(self, frame: Grey, found: FoundLine, model: Model) -> None:
        self._frame, self.found, self.strip, self._model = frame, found, found.strip, model
        self.is_reversible = False
        # Narrow letters are drawn wider, since a line model needs a step for each and a step between two alike.
        pitch = self.strip.width / self.strip.height / found.band.blobs
        self._wider = min(_MOST_WIDER, max(1, _LEAST_PITCH / pitch)) if model.info.input == "line" else 1

    @property
    def length(self) -> float:
        """In heights, as it is drawn."""
        return self._wider * self.strip.width / self.strip.height

    def turned_over(self) -> "Sighting":
        return Sighting(self._frame, replace(self.found, strip=self.strip.turned_over()), self._model)

    @cached_property
    def crop(self) -> Grey:
        return straighten(self._frame, self.strip, self._model.height, self._wider, few_widths=True)

    @staticmethod
    def read_together(sightings: list["Sighting"], model: Model) -> None:
        """Only faster than leaving each to be read when it is asked about."""
        unread = [each for each in sightings if "_as_cropped" not in vars(each)]
        for each, scores in zip(unread, model.probabilities_of_each([each.crop for each in unread]), strict=True):
            each._as_cropped = decode(scores, model.alphabet)

    @cached_property
    def _as_cropped(self) -> list[Character]:
        return self._read(self.crop)

    @cached_property
    def characters(self) -> list[Character]:
        characters = self._as_cropped
        if self._may_be_curved and (flat := self._read_flattened(characters)):
            return flat
        return self._checked_wider(characters) if self.strip.height > _LARGE and len(characters) < 12 else characters

    @cached_property
    def legibility(self) -> Legibility:
        return Legibility.of(self.characters, self._model.thresholds.text)

    @property
    def text(self) -> str:
        return "".join([each.text for each in self.characters])

    @cached_property
    def telling(self) -> int:
        """How many of its characters show which way is up. A decimal point does as well as a 7."""
        legibility = self.legibility
        return legibility.telling + bool(_POINT.search(self.text)) if legibility.worth else 0

    @property
    def is_print(self) -> bool:
        characters = self.characters
        return is_print(characters, self.legibility, self.crop) and not is_a_thing(characters, self.strip, self._frame)

    @cached_property
    def levels(self) -> tuple[float, float]:
        """The crop's darkest and lightest."""
        return cv2.minMaxLoc(self.crop)[:2]

    @property
    def contrast(self) -> float:
        return self.levels[1] - self.levels[0]

    @property
    def inner_contrast(self) -> float:
        """Without the margins, where the edge of a sheet may show."""
        rows, columns = self.crop.shape
        above, beside = rows // 7, min(rows // 5, columns // 3)
        darkest, lightest, _, _ = cv2.minMaxLoc(self.crop[above : rows - above, beside : columns - beside])
        return lightest - darkest

    @cached_property
    def is_misfound(self) -> bool:
        """Whether what was taken for its ink is really the ground between its letters."""
        is_light, middle = is_light_on_dark(self.crop, self.levels), sum(self.levels) / 2
        if not (is_light or self.found.is_light) and cv2.mean(self.crop)[0] < middle:
            # The gaps in light letters are lower than the letters, so the crop may show no ground above or below.
            taller = straighten(self._frame, replace(self.strip, height=1.5 * self.strip.height), 24)
            is_light = max(cv2.mean(taller[row])[0] for row in (0, -1)) < (middle + self.levels[0]) / 2
        return is_light != self.found.is_light

    @property
    def is_on_clean_paper(self) -> bool:
        return roughness(self.crop) < CLEAN and not self.is_misfound

    @property
    def is_row(self) -> bool:
        """Of print, whether or not this model can read it."""
        return self.found.band.letters > 3 and len(self.text) > 2 and self.is_on_clean_paper

    @property
    def is_row_of_letters(self) -> bool:
        """Letters on their sides would be wider than they are tall."""
        band = self.found.band
        return band.blobs > 4 and band.letters < 1.25 * band.blobs and self.is_row

    @property
    def hints_at_light_print(self) -> bool:
        if self.legibility.has_word(2):
            return self.is_misfound
        return has_light_letters(self.crop, *self.levels)

    def as_line(self) -> Line:
        """Where ink runs into the frame's edge, or on past the end of the line, something may be missing."""
        before, after = ([Character("", 0, end)] * self._is_cut(2 * end - 1) for end in (0, 1))
        return Line.of(before + self.characters + after, self.strip, self.is_reversible)

    def _read(self, crop: Grey) -> list[Character]:
        return decode(self._model.probabilities(crop), self._model.alphabet)

    @property
    def _may_be_curved(self) -> bool:
        """A curve makes a band much higher than its letters, and so fits more of them into its width."""
        band = self.found.band
        return band.blobs > 5 and band.right - band.left < _CURVED_PITCH * band.letters * band.height

    def _read_flattened(self, characters: list[Character]) -> list[Character] | None:
        """None unless that reads better."""
        if all(each.confidence > _BEYOND_DOUBT for each in characters):
            return None
        if (crop := flattened(self._frame, self.strip, self.found.is_light)) is None:
            return None
        flat = self._read(crop)
        before, after = (Legibility.of(each, _BEYOND_DOUBT).worth for each in (characters, flat))
        return flat if after > before else None

    def _checked_wider(self, characters: list[Character]) -> list[Character]:
        """Small digits in a large line, such as raised cents, get few pixels. A wider view must not contradict them."""
        if all(each.confidence > _BEYOND_DOUBT for each in characters):
            return characters
        again = self._read(cv2.resize(self.crop, None, fx=_WIDER, fy=1))
        first, second = ([each.text for each in line if each.text.isdigit()] for line in (characters, again))
        if first == second:
            return characters
        return [
            each._replace(confidence=each.confidence / 2) if each.text and each.confidence <= _BEYOND_DOUBT else each
            for each in characters
        ]

    def _is_cut(self, side: int) -> bool:
        strip, (height, width), quarter = self.strip, self._frame.shape, len(self.crop) // 4
        column, middle = self.crop[:, 0 if side < 0 else -1].tolist(), sum(self.levels)
        if self.found.is_light:
            column, middle = [255 - each for each in column], 510 - middle
        # A rule or the sheet's edge is dark from top to bottom, and a letter is not.
        if 2 * min(column[quarter:-quarter]) < middle < 2 * min(column[0], column[-1]):
            return True
        x, y = strip.point(side * (strip.width / 2 - MARGIN_BESIDE * strip.height * 0.8 + 1), 0)
        return not (0 < x < width - 1 and 0 < y < height - 1)
