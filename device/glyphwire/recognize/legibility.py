"""Tells print from what only resembles it, by how surely the model reads it."""

from dataclasses import dataclass

from glyphwire.reading import Character
from glyphwire.recognize.alphabet import SAME_UPSIDE_DOWN, UNKNOWN

# What a speck could pass for.
_SPECKS = frozenset([*" .,:;'`-_|~", "", UNKNOWN])
_TELLING = dict.fromkeys(map(ord, SAME_UPSIDE_DOWN))
_SIX_FOR_NINE = str.maketrans("69", "96")
_ONE_SHAPE = str.maketrans("o|li", "0111", " ")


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


def reads_otherwise(characters: list[Character], turned_over: list[Character]) -> bool:
    """Whether a line could pass for something else the other way up, as 66 does for 99."""
    this, that = ("".join(c.text for c in each).lower().translate(_ONE_SHAPE) for each in (characters, turned_over))
    # A model's hunch about which way up a 6 is proves wrong now and then, so it is not asked.
    if set(this) & set("69") and set(this) <= SAME_UPSIDE_DOWN:
        return this != this[::-1].translate(_SIX_FOR_NINE)
    is_plausible = UNKNOWN not in that and len(that) >= len(this) and all(c.confidence > 0.3 for c in turned_over)
    return is_plausible and this != that
