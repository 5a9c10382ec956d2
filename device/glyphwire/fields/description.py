"""The keys of a profile file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from glyphwire.bundles.bundle import Finder, Name
from glyphwire.fields.checks import Check, Kind
from glyphwire.geometry import Fraction, Region


class Description(Struct, frozen=True, forbid_unknown_fields=True):
    """docs/profiles.md says what each key does."""

    name: str | None = None
    bundle: Name = "text"
    finder: Finder | None = None
    region: Region | None = None
    upright: bool = False
    pattern: str | None = None
    zebra: str | None = None
    spaces: Literal["match", "ignore"] = "match"
    checks: list[Kind | Check] = []
    format: str | None = None
    pick: Literal["tallest"] | None = None
    not_after: str | None = None
    not_before: str | None = None
    veto: str | None = None
    margin: Annotated[float, Meta(ge=0, le=5)] | None = None
    confidence: Fraction | None = None
    settle_seconds: Annotated[float, Meta(ge=0, le=60)] = 0
    output: str | None = None
    identity: str | None = None
    symbology: str | None = None
