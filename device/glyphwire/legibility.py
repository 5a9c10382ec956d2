"""Tells print from what only resembles it, by how surely the model reads it."""

from dataclasses import dataclass

import cv2

from glyphwire.arrays import Grey
from glyphwire.models.alphabet import SAME_UPSIDE_DOWN, UNKNOWN
from glyphwire.models.ctc import Character
from glyphwire.vision.strips import Strip

# What a speck could pass for.
_SPECKS = frozenset([*" .,:;'`-_|~", "", UNKNOWN])
_TELLING = dict.fromkeys(map(ord, SAME_UPSIDE_DOWN))
_SIX_FOR_NINE = str.maketrans("69", "96")
_ONE_SHAPE = str.maketrans("o|li", "0111", " ")
CLEAN = 0.12  # the roughness of plain paper, at most
_FEW_PLACES, _HUGE = 8, 380


@dataclass(frozen=True, slots=True)
class Legibility:
    sure: str  # the characters that are read surely, and that no speck could pass for
    doubtful: int

    @classmethod
    def of(cls, characters: list[Character], threshold: float) -> "Legibility":
        clear = [text for text, confidence, _, _ in characters if confidence >= threshold and text != UNKNOWN]
        return cls("".join([text for text in clear if text not in _SPECKS]), len(characters) - len(clear))

    @property
    def worth(self) -> int:
        return max(0, len(self.sure) - self.doubtful)

    @property
    def telling(self) -> int:
        """How many of the sure characters show which way is up."""
        return len(self.sure.translate(_TELLING))

    def has_word(self, length: int) -> bool:
        return len(self.sure) >= length and len(self.sure) > self.doubtful

    @property
    def is_text(self) -> bool:
        """Whether this line alone shows that there is something in view to send."""
        sure = sum(map(str.isalnum, self.sure))
        return (sure > 1 and 2 * sure > self.doubtful) or (sure == 1 and not self.doubtful)


def shortest_word(places: int) -> int:
    """Among specks, one is bound to look like a 1. The more places were tried, the more print it takes to count."""
    return 3 if places > _FEW_PLACES else 2 if places > 3 else 0


def is_print(characters: list[Character], legibility: Legibility, crop: Grey) -> bool:
    """Print is either read with confidence or stands on clean paper. A patch of texture is neither."""
    if legibility.has_word(4):
        return True
    if not any(each.text or each.confidence < 0.5 for each in characters):
        return False
    sure = len(legibility.sure)
    return roughness(crop) < (0.16 if sure > 1 else 0.1 if sure else 0.06)


def roughness(crop: Grey) -> float:
    """Of the paper at a crop's two ends, as a share of its contrast."""
    edge, (darkest, lightest, _, _) = max(2, len(crop) // 8), cv2.minMaxLoc(crop)
    spread = cv2.meanStdDev(crop[:, :edge])[1].item() + cv2.meanStdDev(crop[:, -edge:])[1].item()
    return spread / 2 / max(1, lightest - darkest)


def is_a_thing(characters: list[Character], strip: Strip, frame: Grey) -> bool:
    """One shape that is huge, or that the frame cuts, is more likely a label or a can than a character."""
    if len(characters) > 8 or sum(bool(each.text) for each in characters) != 1:
        return False
    return strip.height > _HUGE or not all(0 <= y < len(frame) for _, y in strip.corners())


def reads_otherwise(characters: list[Character], turned_over: list[Character]) -> bool:
    """Whether a line could pass for something else the other way up, as 66 does for 99."""
    this, that = ("".join(c.text for c in each).lower().translate(_ONE_SHAPE) for each in (characters, turned_over))
    # A model's hunch about which way up a 6 is proves wrong now and then, so it is not asked.
    if set(this) & set("69") and set(this) <= SAME_UPSIDE_DOWN:
        return this != this[::-1].translate(_SIX_FOR_NINE)
    is_plausible = UNKNOWN not in that and len(that) >= len(this) and all(c.confidence > 0.3 for c in turned_over)
    return is_plausible and this != that
