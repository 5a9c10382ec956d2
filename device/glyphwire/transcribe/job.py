"""What every finder is given besides the frame."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from glyphwire.models.runtime import Model

# Called as each stage ends, with its name and what it made.
Trace = Callable[[str, object], None]


def no_trace(stage: str, result: object) -> None:
    pass


@dataclass(frozen=True)
class Job:
    model: Model
    upright: bool = False  # the print is known to be about level and the right way up
    trace: Trace = no_trace
    most_blobs: float = math.inf
