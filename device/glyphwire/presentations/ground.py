"""What the bare counter looks like, and so which parts of a frame have something on them."""

import cv2
import numpy as np

from glyphwire.geometry import Box, Floats, Grey, Mask, middle_of
from glyphwire.presentations.boxes import widened
from glyphwire.presentations.change import halve

_MOST_SIDE = 200  # pixels of a thumbnail
# A pixel is bare if it is this near to the ground: a share of its level, and some grey levels.
_TOLERANCE, _GRAIN = 0.08, 3
_GUESSED_TOLERANCE = 0.22
# How far the light may be taken to have changed. With no print in view, it may as well be a cover.
_GAIN_WITH_PRINT, _GAIN_WITHOUT = 1.5, 1.07
_LEVELS_A_SECOND, _SECONDS_A_STEP = 60, 0.2
_SECONDS_TO_BELONG = 3  # after which something with no print on it starts to become part of the counter
_DARK_LEVEL, _DARK_GAIN = 20, 0.4
_ALIKE = 0.72


class Ground:
    """Works on thumbnails. Boxes are in frame pixels."""

    def __init__(self, half: Grey, time: float) -> None:
        self.half, self._now = half, _thumbnail(half)
        self.scale = 2 * half.shape[1] / self._now.shape[1]
        self._levels: Floats = self._now.astype(np.float32)
        self._tolerance = np.full_like(self._levels, _TOLERANCE)
        self._bare_at = np.full(self._now.shape, float(time))
        self._learned_at, self._gain, self._shows_print = time, 1.0, False
        self.covered: Mask = np.zeros_like(self._now)
        self._set_limits()

    @property
    def is_unlit(self) -> bool:
        """Whether all that is known is a frame that showed nothing, black or white."""
        darkest, brightest, _, _ = cv2.minMaxLoc(self._levels)
        return brightest < _DARK_LEVEL or darkest > 250

    def see(self, half: Grey, time: float, shows_print: bool) -> None:
        self.half, self._now, self._shows_print = half, _thumbnail(half), shows_print
        self._gain = middle_of((self._now[::6, ::6] + np.float32(1)) / self._sample)
        bare = cv2.inRange(cv2.convertScaleAbs(self._now, alpha=1 / self._believed_gain), self._low, self._high)
        np.putmask(self._bare_at, self.covered == 0, time)  # the frame before stood until now
        self.covered = cv2.bitwise_not(bare)

    def is_bare(self, box: Box) -> bool:
        part = self.covered[self.part(box)]
        return cv2.countNonZero(part) <= 0.1 * part.size

    def was_covered_after(self, box: Box, time: float) -> bool:
        """Whether what is in the box has come there since that time."""
        part = self.part(box)
        covered = self.covered[part]
        return cv2.countNonZero(covered) > 0.25 * covered.size and bool((self._bare_at[part] > time).mean() > 0.95)

    def was_covered_before(self, box: Box, time: float) -> bool:
        """Whether something was in the box in an earlier frame too."""
        return bool((self._bare_at[self.part(box)] < time).mean() > 0.05)

    def sets_off(self, box: Box) -> bool:
        """Whether the paper of the print in this box can be told from the counter."""
        left, top, right, bottom = (max(0, side // 2) for side in widened(box, 2))
        around = self.half[top : bottom + 1, left : right + 1]
        pixels = around[:: max(1, len(around) - 1)]  # its first row and its last, which hold little ink
        level = cv2.mean(self._levels[self.part(box)])[0] * self._believed_gain
        return bool(pixels.size) and abs(middle_of(pixels) - level) > 1.5 * (_TOLERANCE * level + _GRAIN)

    def learn(self, time: float, kept: list[Box]) -> None:
        """Creeps towards the last frame, except in the `kept` boxes, where items lie. Those follow the light alone."""
        if time - self._learned_at < _SECONDS_A_STEP:
            return
        self._learned_at = time
        is_hidden = bool(kept) and 2 * cv2.countNonZero(self.covered) > self.covered.size
        if not self._shows_print and (is_hidden or self._gain < _DARK_GAIN):
            return
        free = ((self.covered == 0) | (self._bare_at < time - _SECONDS_TO_BELONG)).view(np.uint8)
        for box in kept:
            free[self.part(box)] = 0
        most = _LEVELS_A_SECOND * _SECONDS_A_STEP
        step = np.clip(self._now - self._levels, -most, most)
        rise = middle_of(step[::6, ::6] / self._sample * (free[::6, ::6] > 0))
        self._levels = cv2.copyTo(self._levels + step, free, self._levels * np.float32(1 + rise))
        np.putmask(self._tolerance, free > self.covered, _TOLERANCE)
        self._set_limits()

    def give_up(self, box: Box, reach: float) -> bool:
        """If the print in this box is part of the ground, within `reach` of it, its sheet is painted out of that."""
        patch = self._now[self.part(box)].astype(np.float32)
        rows, columns = self.part(widened(box, reach))
        level, spread = (each.item() for each in cv2.meanStdDev(patch))
        scores = cv2.matchTemplate(self._levels[rows, columns], patch, cv2.TM_CCOEFF_NORMED)
        _, likeness, _, (x, y) = cv2.minMaxLoc(scores)
        found = np.s_[
            rows.start + y : rows.start + y + len(patch), columns.start + x : columns.start + x + len(patch.T)
        ]
        its_level, its_spread = (each.item() for each in cv2.meanStdDev(self._levels[found]))
        # The grain of a counter can have the shape of a smudge, but not its depth.
        if likeness < _ALIKE or its_spread * level < 0.25 * spread * its_level or spread < 1:
            return False
        self._paint_out(found)
        return True

    def part(self, box: Box) -> tuple[slice, slice]:
        """The thumbnail's pixels in a box; at least the nearest one."""
        (height, width), scale = self._now.shape, self.scale
        left, top = min(max(0, int(box[0] / scale)), width - 1), min(max(0, int(box[1] / scale)), height - 1)
        return slice(top, max(top, int(box[3] / scale)) + 1), slice(left, max(left, int(box[2] / scale)) + 1)

    @property
    def _believed_gain(self) -> float:
        most = _GAIN_WITH_PRINT if self._shows_print else _GAIN_WITHOUT
        return min(most, max(1 / most, self._gain))

    def _paint_out(self, found: tuple[slice, slice]) -> None:
        levels, patch = cv2.convertScaleAbs(self._levels), self._levels[found]
        paper = middle_of(np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]]))
        sheet = (np.abs(self._levels - paper) < 2 * _TOLERANCE * paper + _GRAIN).view(np.uint8)
        sheet[found] = 1
        left, top, width, height = cv2.floodFill(sheet, None, (found[1].start, found[0].start), 2)[3]
        if width * height > 0.6 * levels.size:  # paper and counter are one
            self._levels[found] = paper
        else:
            unknown = cv2.rectangle(np.zeros_like(levels), (left - 2, top - 2, width + 4, height + 4), 1, -1)
            self._levels = cv2.inpaint(levels, unknown, 2, cv2.INPAINT_NS).astype(np.float32)
            self._tolerance[unknown > 0] = _GUESSED_TOLERANCE
        self._set_limits()

    def _set_limits(self) -> None:
        slack = self._levels * self._tolerance + _GRAIN
        self._low, self._high = (
            cv2.subtract(self._levels, slack, dtype=cv2.CV_8U),
            cv2.add(self._levels, slack, dtype=cv2.CV_8U),
        )
        self._sample = self._levels[::6, ::6] + 1


def _thumbnail(half: Grey) -> Grey:
    while max(half.shape) > _MOST_SIDE and min(half.shape) > 3:
        half = halve(half)
    return half
