"""How a caller watches the stages of a reading."""

from collections.abc import Callable

# Called as each stage ends, with its name and what it made.
Trace = Callable[[str, object], None]


def no_trace(stage: str, result: object) -> None:
    pass
