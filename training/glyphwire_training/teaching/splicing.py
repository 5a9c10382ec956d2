"""Cuts lessons into their characters and joins those into new lines, so that twenty texts cannot be learnt by heart."""

from collections import defaultdict
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Floats, Grey
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire_training.rendering.surfaces import wobble
from glyphwire_training.samples import Sample

_HEIGHT, _PAPER, _CONTRAST = 48, 150, 100
_SLANTS = np.arange(-0.2, 0.45, 0.04)
_LONGEST = 11


class Splicer:
    def __init__(self, lessons: list[Sample], middles: list[Floats]) -> None:
        """`middles` says where each character of each lesson is, from 0 at the left end to 1 at the right."""
        crops = [_levelled(each.crop) for each in lessons]
        self._slant = max(_SLANTS, key=lambda slant: sum(_busyness(_sheared(each, slant)).var() for each in crops[:40]))
        self._pieces: dict[str, list[Grey]] = defaultdict(list)
        self._margins: list[tuple[Grey, Grey]] = []
        for lesson, crop, shares in zip(lessons, crops, middles, strict=True):
            if len(lesson.text) > 1 and (np.diff(shares) > 0).all():
                self._cut(_sheared(crop, self._slant), lesson.text, shares * crop.shape[1])
        self._spaces = self._pieces.pop(" ", [])

    def __bool__(self) -> bool:
        return bool(self._pieces)

    def line(self, rng: Random, is_blotted: bool = False) -> Sample:
        # A rare character is drawn more often than it was seen, and a common one still more often than that.
        weights = [len(each) ** 0.4 for each in self._pieces.values()]
        text = rng.choices(list(self._pieces), weights, k=rng.randint(3, _LONGEST))
        if rng.random() < 0.3:
            place = rng.randrange(1, len(text))
            text[place] = text[place - 1]
        pieces = [_crossed(rng, *rng.choices(self._pieces[each], k=2)) for each in text]
        if is_blotted and text[(place := rng.randrange(len(text)))].isalnum():
            text[place], pieces[place] = UNKNOWN, _blotted(rng, pieces[place])
        if self._spaces and rng.random() < 0.6:
            text.insert(place := rng.randrange(1, len(text)), " ")
            pieces.insert(place, rng.choice(self._spaces))
        before, after = rng.choice(self._margins)
        crop = wobble(rng, np.hstack([before, *pieces, after]), rng.uniform(0, 0.8), rng.choice([6, 14]))
        return Sample(_sheared(crop, -self._slant), "".join(text))

    def _cut(self, crop: Grey, text: str, middles: Floats) -> None:
        busyness, pitch = _busyness(crop), float(np.median(np.diff(middles)))

        def seam(start: float, end: float) -> int:
            """The quietest column between two characters, or beside one, and of equals the nearest to halfway."""
            apart = (np.arange(len(busyness)) - (start + end) / 2) / max(1, end - start)
            return int(np.argmin(busyness + 3 * apart**2))

        printed = [place for place, each in enumerate(text) if each != " "]
        lefts = [seam(middles[n - 1] if n - 1 in printed else middles[n] - pitch, middles[n]) for n in printed]
        rights = [seam(middles[n], middles[n + 1] if n + 1 in printed else middles[n] + pitch) for n in printed]
        if any(right - left < 3 for left, right in zip(lefts, rights, strict=True)):
            return
        self._margins.append((crop[:, : lefts[0] + 1], crop[:, rights[-1] :]))
        for number, place in enumerate(printed):
            self._pieces[text[place]].append(crop[:, lefts[number] : rights[number]])
            if number and text[place - 1] == " " and lefts[number] - rights[number - 1] > 3:
                self._pieces[" "].append(crop[:, rights[number - 1] : lefts[number]])


def _levelled(crop: Grey) -> Grey:
    """At one height, paper level and contrast, so that pieces of different photos join without a step."""
    width = max(8, round(crop.shape[1] * _HEIGHT / len(crop)))
    levels = cv2.resize(crop, (width, _HEIGHT), interpolation=cv2.INTER_AREA).astype(np.float32)
    levels -= cv2.blur(levels, (3 * _HEIGHT, 3 * _HEIGHT))
    levels -= np.median(levels[[0, 1, -2, -1]])
    gain = _CONTRAST / max(1, float(np.percentile(np.abs(levels), 99)))
    return np.asarray((_PAPER + gain * levels).clip(0, 255), np.uint8)


def _sheared(crop: Grey, slant: float) -> Grey:
    """Print that leans to the right by `slant` comes out upright."""
    matrix = np.array([[1, slant, -slant * len(crop) / 2], [0, 1, 0]])
    return cv2.warpAffine(crop, matrix, crop.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _busyness(crop: Grey) -> Floats:
    """For each column, from 0 where it is bare to about 1 in a character."""
    spread = cv2.blur(crop.std(axis=0, dtype=np.float32)[None], (3, 1))[0]
    return np.asarray(spread / max(1, spread.mean()) / 1.5)


def _crossed(rng: Random, piece: Grey, other: Grey) -> Grey:
    """One print of a character with a band of another, and at times a spot left out, as a further print might be."""
    piece, top = piece.copy(), rng.randrange(len(piece))
    rows = slice(top, None) if rng.random() < 0.5 else slice(top)
    piece[rows] = _laid_over(other, piece)[rows]
    if rng.random() < 0.25 and len(inked := np.argwhere(piece < _PAPER - _CONTRAST // 2)) > 100:
        cv2.circle(piece, rng.choice(inked)[::-1].tolist(), rng.randint(2, 3), _PAPER, -1, cv2.LINE_AA)
    return piece


def _laid_over(piece: Grey, target: Grey) -> Grey:
    """The piece, moved to where it matches the target best, and cut to its size."""
    spare = max(0, target.shape[1] - piece.shape[1]) // 2 + 6
    room = cv2.copyMakeBorder(piece, 4, 4, spare, spare, cv2.BORDER_CONSTANT, value=_PAPER)
    left, top = cv2.minMaxLoc(cv2.matchTemplate(room, target, cv2.TM_CCOEFF))[3]
    return room[top : top + len(target), left : left + target.shape[1]]


def _blotted(rng: Random, piece: Grey) -> Grey:
    height, width = piece.shape
    middle = width // 2, round(height * rng.uniform(0.35, 0.65))
    axes = round(width * rng.uniform(0.4, 0.55)), round(height * rng.uniform(0.25, 0.45))
    return cv2.ellipse(piece.copy(), middle, axes, 0, 0, 360, _PAPER - _CONTRAST, -1, cv2.LINE_AA)
