"""Profiles: TOML files that name a bundle and say what a valid value looks like."""

import os
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from glyphwire.errors import InputError
from glyphwire.fields.checks import Check, Kind
from glyphwire.fields.field import Field
from glyphwire.models.bundle import Finder, Name
from glyphwire.text_files import nearest, parse_toml, read_text

BUILT_IN = Path(__file__).parent / "profiles"
Fraction = Annotated[float, Meta(ge=0, le=1)]
Region = tuple[Fraction, Fraction, Fraction, Fraction]
ProfileName = str | os.PathLike[str]


class Description(Struct, frozen=True, forbid_unknown_fields=True):
    """The keys of a profile file. docs/profiles.md says what each does."""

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
    not_after: str | None = None
    not_before: str | None = None
    veto: str | None = None
    margin: Annotated[float, Meta(ge=0, le=5)] = 0.55
    confidence: Fraction | None = None
    output: str | None = None
    identity: str | None = None
    symbology: str | None = None


class Profile:
    def __init__(self, source: str, name: str, origin: str) -> None:
        self.description = description = parse_toml(source, Description, origin)
        self.name = description.name or name
        try:
            check_region(description.region)
            is_field = description.pattern is not None or description.zebra is not None
            # A file that lacks its pattern by mistake must not turn into a profile that sends any text.
            free_text = Description(
                description.name,
                description.bundle,
                description.finder,
                region=description.region,
                upright=description.upright,
                confidence=description.confidence,
                symbology=description.symbology,
            )
            if not is_field and (description != free_text or description == Description()):
                raise InputError(
                    "needs a `pattern` or a `zebra` template; for free text, give only `bundle`, `finder` or `region`"
                )
            self.field = Field(description) if is_field else None
        except InputError as error:
            raise InputError(f"{origin}: {error}") from error


def check_region(region: Region | None) -> None:
    if region and (region[0] >= region[2] or region[1] >= region[3]):
        raise InputError("`region` is [left, top, right, bottom], as fractions of the frame")


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_profile(name_or_path: ProfileName) -> Profile:
    name, names = os.fspath(name_or_path), built_in_names()
    path = BUILT_IN / f"{name.lower()}.toml" if name.lower() in names else Path(name)
    if not path.suffix and not path.is_file():
        raise InputError(f"{name}: no such profile or file; {nearest(name, names)}")
    return Profile(read_text(path), path.stem, name)
