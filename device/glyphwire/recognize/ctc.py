"""Best-path CTC decoding, with a confidence, a position and the rivals of each character."""

from collections.abc import Callable
from functools import partial

from glyphwire.geometry import Floats
from glyphwire.reading import Character, Rivals
from glyphwire.recognize.alphabet import BLANK

# Steps surer than this are taken at their word, which spares most of the work.
_CERTAIN = 0.99
_LEAST_RIVAL = 0.01

NO_RIVALS: Rivals = ()
# Several times as fast as the constructor, which counts on a page.
_character: Callable[[tuple[str, float, float, Rivals]], Character] = partial(tuple.__new__, Character)


def decode(probabilities: Floats, alphabet: str) -> list[Character]:
    """`probabilities` is (steps, classes). Spaces at either end are dropped."""
    path, steps = probabilities.argmax(axis=1), len(probabilities)
    telling = (probabilities[:, BLANK] <= _CERTAIN).nonzero()[0].tolist()
    padded = [BLANK, *path.tolist(), BLANK]
    space, at = alphabet.find(" ") + 1, probabilities.item
    characters: list[Character] = []
    start, presence, confidence = 0, 0.0, 1.0
    rivals = NO_RIVALS
    for step in telling:
        before, label, after = padded[step], padded[step + 1], padded[step + 2]
        own = at(step, label)
        if own > _CERTAIN and before != label != after:
            characters.append(_character((alphabet[label - 1], own, (step + 0.5) / steps, ())))
            continue
        agreeing, others = own, NO_RIVALS
        if own <= _CERTAIN:
            # Mostly, what this step lacks is just the edge of its character or of the one beside it.
            if before != after or before == BLANK:
                agreeing += at(step, BLANK if label else before or after) if label or before or after else 0
            if agreeing <= _CERTAIN:
                agreeing, others = _weigh(probabilities[step], before, label, after, alphabet)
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
            characters.append(_character((alphabet[label - 1], confidence, (start + step + 1) / (2 * steps), rivals)))
    has_bare_ends = characters and not (characters[0].text.strip() and characters[-1].text.strip())
    return _trimmed(characters) if has_bare_ends else characters


def _weigh(step: Floats, before: int, label: int, after: int, alphabet: str) -> tuple[float, Rivals]:
    """How much of a step's probability leaves the text as it is, and what the rest would make of it."""
    space = alphabet.find(" ") + 1
    # Between two steps of one character, the choice of blank or not decides between one of it and two.
    pivotal = before == after and before not in (BLANK, space)
    neutral = ({label} if label == before else {label, BLANK}) if pivotal else {before, label, after, BLANK}
    agreeing = sum(map(step.item, neutral))
    if agreeing > _CERTAIN:
        return min(1.0, agreeing), ()
    rivals = []
    for other in (step > _LEAST_RIVAL).nonzero()[0].tolist():
        if other not in neutral and not (pivotal and other == before):
            if other == BLANK:
                rivals.append((alphabet[label - 1] * 2, step.item(other)))
            elif other != space or label == BLANK:
                rivals.append((alphabet[other - 1], step.item(other)))
    return min(1.0, agreeing + (step.item(space) if space and space not in neutral else 0)), tuple(rivals)


def _trimmed(characters: list[Character]) -> list[Character]:
    shown = [place for place, each in enumerate(characters) if each.text.strip()] or [0]
    return [each for place, each in enumerate(characters) if each.text != " " or shown[0] < place < shown[-1]]
