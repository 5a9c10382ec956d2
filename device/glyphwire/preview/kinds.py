"""What kind of value some samples are: a built-in one, or a pattern that is generalised from them."""

import re
from functools import cache
from itertools import groupby

from glyphwire.fields.profile import Profile, load_profile
from glyphwire.fields.scanned_text import decide_scanned

# Those with a check first, since they can be told by it.
_KINDS = "mrz iban container s10 vin isbn gtin esr micr luhn price date expiry".split()
_CLASSES = {"9": r"\d", "A": "[A-Z]", "a": "[a-z]"}
_MOST_RUNS = 3  # letters and digits that change places more often than this are taken to be mixed freely
_TO_BE_CONSTANT = 3  # different samples
_LEAST_WHOLE_DIGITS = 4


def kinds_of(samples: list[str]) -> list[str]:
    """The built-in profiles that take the whole of every sample."""
    kinds = [kind for kind in _KINDS if all(_takes_whole(kind, each) for each in samples)]
    # One number in ten passes Luhn's check by chance, so a lone one must be as long as a card's too.
    is_lone = len(set(samples)) == 1 and sum(map(str.isdigit, samples[0])) < 15
    return [kind for kind in kinds if not (kind == "luhn" and is_lone)]


def value_as(kind: str, text: str) -> str | None:
    return decide_scanned(text.replace(" ", "") if kind == "gtin" else text, None, built_in(kind)).value


def shape_of(text: str) -> str:
    """`AB-123` is `A-9`."""
    return "".join(kind for kind, _ in _runs(text))


def pattern_for(samples: list[str]) -> str:
    """As narrow as the samples allow, since a no-read is cheap and a further sample widens it."""
    parts = [re.split(r"([^A-Za-z0-9]+)", each) for each in dict.fromkeys(samples)]
    if len({tuple(each[1::2]) for each in parts}) > 1:
        return _mixed(samples)
    columns = [list(column) for column in zip(*parts, strict=True)]
    pieces = [_literal(each[0]) if number % 2 else _word(each) for number, each in enumerate(columns)]
    if all(re.fullmatch(r"\d{1,4}[.,]\d{1,3}( ?[A-Za-z%]+)?", each) for each in samples):  # a measure
        pieces[0] = _counted(r"\d", [1, _LEAST_WHOLE_DIGITS])
    return "".join(pieces)


@cache
def built_in(kind: str) -> Profile:
    return load_profile(kind)


def _takes_whole(kind: str, text: str) -> bool:
    """A profile finds its value inside longer text too. Then the text's ends make no difference to it."""
    value = value_as(kind, text)
    trimmed = re.sub(r"^\W*\w", "", text), re.sub(r"\w\W*$", "", text)
    return value is not None and all(value_as(kind, each) != value for each in trimmed)


def _runs(text: str) -> list[tuple[str, str]]:
    def kind_of(character: str) -> str:
        return next((kind for kind, each in _CLASSES.items() if re.fullmatch(each, character, re.ASCII)), character)

    return [(kind, "".join(run)) for kind, run in groupby(text, kind_of)]


def _word(samples: list[str]) -> str:
    shapes = {shape_of(each) for each in samples}
    if len(shapes) > 1 or len(shapes.pop()) > _MOST_RUNS:
        return _mixed(samples)
    pieces = []
    for column in zip(*map(_runs, samples), strict=True):
        kind, texts = column[0][0], [text for _, text in column]
        is_constant = kind != "9" and len(set(texts)) == 1 and len(texts) >= _TO_BE_CONSTANT
        pieces.append(texts[0] if is_constant else _counted(_CLASSES[kind], [len(each) for each in texts]))
    return "".join(pieces)


def _mixed(samples: list[str]) -> str:
    kinds = {kind for each in samples for kind, _ in _runs(each)}
    ranges = "".join(span for kind, span in (("A", "A-Z"), ("a", "a-z"), ("9", "0-9")) if kind in kinds)
    marks = "".join(re.sub(r"([-\\\]\[^])", r"\\\1", each).replace("\n", r"\n") for each in sorted(kinds - {*_CLASSES}))
    return _counted(f"[{ranges}{marks}]", [len(each) for each in samples])


def _counted(atom: str, counts: list[int]) -> str:
    least, most = min(counts), max(counts)
    return atom + ("" if least == most == 1 else f"{{{most}}}" if least == most else f"{{{least},{most}}}")


def _literal(text: str) -> str:
    """A space is made optional, since a model cannot always tell a narrow one."""
    return re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", text).replace("\n", r"\n").replace(" ", " ?")
