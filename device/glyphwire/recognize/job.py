"""What every finder is given besides the frame."""

from collections.abc import Callable
from dataclasses import dataclass

from glyphwire.recognize.models import Model

# Called as each stage ends, with its name and what it made.
Trace = Callable[[str, object], None]


def no_trace(stage: str, result: object) -> None:
    pass


@dataclass(frozen=True)
class Job:
    model: Model
    upright: bool = False  # the print is known to be about level and the right way up
    # For a field: whether a line that seems to hold this text could be part of it. None for free text.
    matters: Callable[[str], bool] | None = None
    trace: Trace = no_trace
    wants_tallest: bool = False  # some field is the tallest amount in view
    large_print: Model | None = None  # reads the large numbers that `model` is not sure of
