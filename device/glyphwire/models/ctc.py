"""Best-path CTC decoding, with a confidence, a position and the rivals of each character."""

from typing import NamedTuple

from glyphwire.arrays import Floats
from glyphwire.models.alphabet import BLANK

# Steps surer than this are taken at their word, which spares most of the work.
_CERTAIN = 0.995
_LEAST_RIVAL = 0.01

Rivals = tuple[tuple[str, float], ...]


class Character(NamedTuple):
    text: str  # empty where the model half saw something and left it out
    confidence: float  # doubt about spacing alone does not lower it
    position: float  # of its middle, from 0 at the line's left end to 1 at its right
    rivals: Rivals = ()  # what else may stand here, with probabilities; "" is nothing at all


def decode(probabilities: Floats, alphabet: str) -> list[Character]:
    """`probabilities` is (steps, classes). Spaces at either end are dropped."""
    path: list[int] = probabilities.argmax(axis=1).tolist()
    space, at, steps = alphabet.find(" ") + 1, probabilities.item, len(path)
    padded = [BLANK, *path, BLANK]
    characters: list[Character] = []
    start, presence, confidence = 0, 0.0, 1.0
    rivals: Rivals = ()
    for step, (before, label, after) in enumerate(zip(padded, path, padded[2:], strict=False)):
        own = at(step, label)
        if own > _CERTAIN and label == BLANK:
            continue
        agreeing, others = (own, ()) if own > _CERTAIN else _weigh(probabilities[step], before, label, after, alphabet)
        if label == BLANK:
            if others or agreeing < 0.97:
                characters.append(Character("", agreeing, (step + 0.5) / steps, others))
            continue
        if label != before:
            # A character that falls between two steps shares its probability between them.
            start, confidence, rivals = step, 1.0, ()
            presence = at(step - 1, label) if step else 0.0
        presence += own
        if agreeing < confidence:
            confidence, rivals = agreeing, others
        if label != after:
            presence += at(step + 1, label) if step + 1 < steps else 0
            if presence < confidence - _LEAST_RIVAL:
                rivals += (("", confidence - presence),)
                confidence = confidence if label == space else presence
            characters.append(Character(alphabet[label - 1], confidence, (start + step + 1) / (2 * steps), rivals))
    return _trimmed(characters) if space else characters


def _weigh(step: Floats, before: int, label: int, after: int, alphabet: str) -> tuple[float, Rivals]:
    """How much of a step's probability leaves the text as it is, and what the rest would make of it."""
    space = alphabet.find(" ") + 1
    # Between two steps of one character, the choice of blank or not decides between one of it and two.
    pivotal = before == after and before not in (BLANK, space)
    neutral = ({label} if label == before else {label, BLANK}) if pivotal else {before, label, after, BLANK}
    doubt, rivals = 1.0, []
    for other in (step > _LEAST_RIVAL / 4).nonzero()[0].tolist():
        probability = step.item(other)
        if other in neutral or (space and other == space):
            doubt -= probability
        if other not in neutral and probability > _LEAST_RIVAL and (other != before or not pivotal):
            if other == BLANK:
                rivals.append((alphabet[label - 1] * 2, probability))
            elif other != space or label == BLANK:
                rivals.append((alphabet[other - 1], probability))
    return min(1.0, 1 - doubt), tuple(rivals)


def _trimmed(characters: list[Character]) -> list[Character]:
    shown = [place for place, each in enumerate(characters) if each.text.strip()] or [0]
    return [each for place, each in enumerate(characters) if each.text != " " or shown[0] < place < shown[-1]]
