"""What sources yield."""

from collections.abc import Generator
from dataclasses import dataclass

from glyphwire.reading import Frame


@dataclass(frozen=True)
class Scan:
    """Text that a scanner has read by itself."""

    text: str
    symbology: str | None = None


@dataclass(frozen=True)
class Damaged:
    """A frame or scan that arrived broken. It is counted and skipped."""

    cause: str


Item = Frame | Scan | Damaged
# A source opens its device when first asked and closes it when closed. It yields None while there is
# nothing to give, to show that it is alive, and raises OSError when the device is lost.
Stream = Generator[Item | None, None, None]
