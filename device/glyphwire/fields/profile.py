"""Profiles: TOML files that name a bundle and say what a valid value looks like."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from glyphwire.bundles.library import LARGE_PRINT, Library
from glyphwire.errors import InputError
from glyphwire.fields.description import Description
from glyphwire.fields.expression import Expression
from glyphwire.fields.field import Field, built
from glyphwire.fields.record import Record
from glyphwire.fields.template import Template
from glyphwire.geometry import Region
from glyphwire.system.text_files import convert_table, nearest, parse_table, read_text

BUILT_IN = Path(__file__).parent / "profiles"
MOST_FIELDS = 32
ProfileName = str | os.PathLike[str]
Table = dict[str, Any]
# The keys that free text takes, those that a record takes, and those of a record that hold for each of its fields.
_OF_ANY = {"name", "profile", "bundle", "finder", "region", "upright", "confidence", "settle_seconds", "symbology"}
_OF_A_RECORD = _OF_ANY | {"fields", "output", "identity", "veto"}
_HANDED_DOWN = {"region", "upright", "confidence"}
_HANDED_TO_PATTERNS = {"bundle", "finder"}


class Profile:
    """One field, or a record whose `parts` are profiles of one field, or free text."""

    def __init__(self, source: str | Table, name: str, origin: str, other_labels: Sequence[str] = ()) -> None:
        self.source = source if isinstance(source, str) else ""
        table = _with_base(parse_table(source, origin) if isinstance(source, str) else source, origin)
        self.description = keys = convert_table(table, Description, origin)
        self.name = keys.name or name
        self.parts = _parts_of(table, origin) if keys.fields else {}
        try:
            check_region(keys.region)
            if keys.optional and isinstance(source, str):
                raise InputError("`optional` is for the fields of a record")
            self.record = self._record(table) if self.parts else None
            is_field = keys.pattern is not None or keys.zebra is not None
            self.field = Field(keys, other_labels) if is_field else None
            # A file that lacks its pattern by mistake must not turn into a profile that sends any text.
            if self.is_free_text and (not table or table.keys() - _OF_ANY or not isinstance(source, str)):
                raise InputError(
                    "needs a `pattern`, a `zebra` template or the `profile` of a field"
                    + "; for free text, give only `bundle`, `finder` or `region`" * isinstance(source, str)
                )
        except InputError as error:
            raise InputError(f"{origin}: {error}") from error

    @property
    def is_free_text(self) -> bool:
        return self.field is None and self.record is None

    @property
    def leaves(self) -> list["Profile"]:
        """The profiles that do the reading: a record's fields, or this one."""
        return list(self.parts.values()) or [self]

    @property
    def bundles(self) -> list[str]:
        own = [each.description.bundle for each in self.leaves]
        return list(dict.fromkeys(own + [LARGE_PRINT for each in self.leaves if each.wants_large_print]))

    @property
    def wants_large_print(self) -> bool:
        return self.description.pick == "tallest" and self.description.bundle == "text"

    @property
    def is_for_barcodes(self) -> bool:
        return any(each.description.whole_scan or each.description.format == "gs1" for each in self.leaves)

    def _record(self, table: Table) -> Record:
        keys, fields = self.description, {name: part.field for name, part in self.parts.items() if part.field}
        if stray := sorted(table.keys() - _OF_A_RECORD):
            raise InputError(f"`{stray[0]}` belongs in one of the record's [fields.NAME] tables")
        if all(each.description.optional for each in self.leaves):
            raise InputError("a record needs a field that is not `optional`")
        if veto := built("veto", Expression, keys.veto):
            for field in fields.values():
                field.vetoes.append(veto)
        inner = [f"{name}.{each}" for name, field in fields.items() for each in field.names if each != "value"]
        template = partial(Template, names=[*fields, *inner])
        output = built("output", template, keys.output) or template("\t".join(f"{{{name}}}" for name in fields))
        is_optional = {name: part.description.optional for name, part in self.parts.items()}
        return Record(is_optional, output, built("identity", template, keys.identity))


def _with_base(table: Table, origin: str) -> Table:
    """The keys, over those of the built-in profile that `profile` names."""
    if not isinstance(name := table.get("profile"), str):
        return table
    if name.lower() not in (names := built_in_names()):
        raise InputError(f"{origin}: no built-in profile is named `{name}`; {nearest(name, names)}")
    base = _with_base(parse_table(read_text(BUILT_IN / f"{name.lower()}.toml"), name), name)
    # These say which of several values is wanted, so the base's own way to tell is dropped.
    dropped = {"name"} | ({"pick", "veto"} if table.keys() & {"label", "meaning", "pick"} else set())
    return {key: value for key, value in base.items() if key not in dropped} | table


def _parts_of(record: Table, origin: str) -> dict[str, Profile]:
    if len(record["fields"]) > MOST_FIELDS:
        raise InputError(f"{origin}: a record may have {MOST_FIELDS} fields")
    tables, labels = {}, {}
    for name, own in record["fields"].items():
        where = f"{origin}: [fields.{name}]"
        if not re.fullmatch(r"[^\W\d][\w-]*", name):
            raise InputError(f"{where}: a field's name is a letter, then letters, digits, _ or -")
        if "fields" in _with_base(own, where):
            raise InputError(f"{where}: a field cannot be a record itself")
        handed = _HANDED_DOWN | (set() if "profile" in own else _HANDED_TO_PATTERNS)
        tables[name] = {key: record[key] for key in handed & record.keys()} | own, where
        labels[name] = convert_table(own, Description, where).labels
    return {
        name: Profile(table, name, where, [each for other in labels if other != name for each in labels[other]])
        for name, (table, where) in tables.items()
    }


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
