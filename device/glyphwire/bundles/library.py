"""The bundles that a Reader can name: the shipped ones, and any that take their place."""

import os
from collections.abc import Iterable
from pathlib import Path

from glyphwire.bundles.bundle import SHIPPED, Bundle, load_bundle, profile_member
from glyphwire.errors import InputError
from glyphwire.system.text_files import decode_text, nearest

DETECTOR = "detector"  # the name of the bundle that finds print for all the others
LARGE_PRINT = "large-print"  # and of the one that reads large prices for `text`


class Library:
    def __init__(self, bundles: Iterable[Bundle] = (), stand_in: Bundle | None = None) -> None:
        """`stand_in` serves every profile if none asks for it by name."""
        self._bundles = {bundle.manifest.name: bundle for bundle in bundles}
        self.stand_in = stand_in

    @classmethod
    def with_override(cls, path: str | os.PathLike[str] | None) -> "Library":
        if path is None:
            return cls()
        bundle = load_bundle(Path(path), needs_model=False)
        return cls([bundle], bundle if bundle.manifest.models and bundle.manifest.name != DETECTOR else None)

    def names(self) -> list[str]:
        return sorted({*shipped_names(), *self._bundles})

    def bundle(self, name: str) -> Bundle:
        if name not in self._bundles and name not in shipped_names():
            raise InputError(f"no bundle `{name}`; {nearest(name, self.names())}")
        if name not in self._bundles:
            self._bundles[name] = load_bundle(shipped_path(name))
        if not self._bundles[name].manifest.models:
            raise InputError(f"bundle `{name}` holds only profiles, and no model")
        return self._bundles[name]

    def carried_profile(self, name: str) -> tuple[str, str] | None:
        """The text of a carried profile, and where it is from. One flashed alone comes before a model's."""
        for bundle in sorted(self._bundles.values(), key=lambda each: bool(each.manifest.models)):
            if (member := profile_member(name)) in bundle.files:
                origin = f"{member} in bundle {bundle.manifest.name}"
                return decode_text(bundle.files[member], origin), origin
        return None


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.gwm"))


def shipped_path(name: str) -> Path:
    return SHIPPED / f"{name}.gwm"
