"""One labelled line, as every source of training data yields it."""

from dataclasses import dataclass

from glyphwire.geometry import Grey


@dataclass(frozen=True)
class Sample:
    crop: Grey
    text: str
    caseless: bool = False  # the label does not tell small letters from capitals
