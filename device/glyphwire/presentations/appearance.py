"""Follows an item by how its print looks from afar, which blur hardly changes."""

from enum import Enum, auto

import cv2
import numpy as np

from glyphwire.geometry import Grey, Quad
from glyphwire.reading import bounds

# Frame pixels to one pixel of the thumbnails that this module is given.
THUMBNAIL_SCALE = 4
_LINE_HEIGHT = 4  # pixels, at which print is compared
_REACH = 4 * _LINE_HEIGHT
_ALIKE, _SAME = 0.62, 0.9
_GLARE, _DARK = 245, 14


class Presence(Enum):
    SAME = auto()  # the very print is there
    ALIKE = auto()  # something like it is: blurred, partly covered, or the next of its kind
    HIDDEN = auto()  # glare or darkness; the frame cannot tell
    ABSENT = auto()


class Appearance:
    def __init__(self, thumbnail: Grey, place: list[Quad]) -> None:
        height = float(np.median([quad.height for quad in place])) / THUMBNAIL_SCALE
        self._scale = min(1, _LINE_HEIGHT / height)
        view = self._view(thumbnail)
        left, top, right, bottom = (round(side * self._scale / THUMBNAIL_SCALE) for side in bounds(place))
        self._left, self._top = min(max(0, left - 2), view.shape[1] - 1), min(max(0, top - 2), len(view) - 1)
        self._patch = view[self._top : bottom + 2, self._left : right + 2].copy()
        self._shape, self._surroundings = thumbnail.shape, float(np.median(view))
        self._level, self._spread = (each.item() for each in cv2.meanStdDev(self._patch))

    def look(self, thumbnail: Grey) -> Presence:
        """Searches near the item's last place, and moves that place along with it."""
        if thumbnail.shape != self._shape:
            return Presence.ABSENT
        view = self._view(thumbnail)
        height, width = self._patch.shape
        left, top = max(0, self._left - _REACH), max(0, self._top - _REACH)
        near = view[top : self._top + height + _REACH, left : self._left + width + _REACH]
        _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(near, self._patch, cv2.TM_CCOEFF_NORMED))
        level, spread = (each.item() for each in cv2.meanStdDev(near[y : y + height, x : x + width]))
        # The grain of an empty counter can have the shape of a smudge, but not its depth or its paper.
        if (
            likeness > _ALIKE
            and spread > 0.15 * self._spread
            and (likeness > _SAME or 0.7 < level / (self._level + 1) < 1.5)
        ):
            self._left, self._top = left + x, top + y
            return Presence.SAME if likeness > _SAME else Presence.ALIKE
        here = view[self._top : self._top + height, self._left : self._left + width]
        is_glare = np.percentile(here, 70) >= _GLARE > self._surroundings + 6
        is_dark = view.max() < _DARK < self._surroundings
        return Presence.HIDDEN if is_glare or is_dark else Presence.ABSENT

    def _view(self, thumbnail: Grey) -> Grey:
        size = [max(1, round(side * self._scale)) for side in thumbnail.shape[::-1]]
        return cv2.GaussianBlur(cv2.resize(thumbnail, size, interpolation=cv2.INTER_AREA), (5, 5), 1.2)
