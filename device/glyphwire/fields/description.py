"""The keys of a profile file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from glyphwire.bundles.bundle import Finder, Name
from glyphwire.fields.checks import Check, Kind
from glyphwire.geometry import Fraction, Region

Phrase = Annotated[str, Meta(pattern=r"\S", max_length=100)]


class Description(Struct, frozen=True, forbid_unknown_fields=True):
    """docs/profiles.md says what each key does."""

    name: str | None = None
    profile: str | None = None
    bundle: Name = "text"
    finder: Finder | None = None
    region: Region | None = None
    upright: bool = False
    pattern: str | list[str] | None = None
    zebra: str | None = None
    spaces: Literal["match", "ignore"] = "match"
    whole_scan: bool = False
    checks: list[Kind | Check] = []
    format: str | dict[str, str] | None = None
    meaning: Literal["price", "unit-price", "total", "date", "time", "expiry", "card", "gs1"] | None = None
    label: Phrase | list[Phrase] = []
    pick: Literal["tallest", "first", "last", "earliest", "latest", "largest"] | None = None
    not_after: str | None = None
    not_before: str | None = None
    veto: str | None = None
    margin: Annotated[float, Meta(ge=0, le=5)] | None = None
    confidence: Fraction | None = None
    settle_seconds: Annotated[float, Meta(ge=0, le=60)] = 0
    output: str | None = None
    identity: str | None = None
    symbology: str | None = None
    optional: bool = False
    fields: dict[str, dict[str, object]] = {}  # each is a table of these same keys

    @property
    def labels(self) -> list[str]:
        return [self.label] if isinstance(self.label, str) else self.label
