"""Profiles: TOML files that name a bundle and say what a valid value looks like."""

import os
from collections.abc import Sequence
from pathlib import Path

from glyphwire.bundles.library import Library
from glyphwire.errors import InputError
from glyphwire.fields.description import Description
from glyphwire.fields.field import Field
from glyphwire.geometry import Region
from glyphwire.system.text_files import nearest, parse_toml, read_text

BUILT_IN = Path(__file__).parent / "profiles"
ProfileName = str | os.PathLike[str]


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
                settle_seconds=description.settle_seconds,
                symbology=description.symbology,
            )
            if not is_field and (description != free_text or description == Description()):
                raise InputError(
                    "needs a `pattern` or a `zebra` template; for free text, give only `bundle`, `finder` or `region`"
                )
            self.field = Field(description) if is_field else None
        except InputError as error:
            raise InputError(f"{origin}: {error}") from error

    @property
    def is_free_text(self) -> bool:
        return self.field is None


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


def find_profile(name: ProfileName, library: Library) -> Profile:
    """One that a bundle carries, a built-in one, or a file, in that order."""
    carried = library.carried_profile(os.fspath(name))
    return Profile(carried[0], os.fspath(name), carried[1]) if carried else load_profile(name)


def find_profiles(wanted: Sequence[ProfileName | Profile], library: Library) -> list[Profile]:
    if not wanted:
        raise InputError("no profile is given")
    return [each if isinstance(each, Profile) else find_profile(each, library) for each in wanted]
