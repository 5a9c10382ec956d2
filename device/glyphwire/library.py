"""The bundles and profiles that a Reader can name: the shipped ones, and any that take their place."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from glyphwire.errors import InputError
from glyphwire.fields.profile import Profile, ProfileName, load_profile
from glyphwire.models.bundle import SHIPPED, Bundle, load_bundle, profile_member
from glyphwire.models.glyph_model import GlyphModel
from glyphwire.models.runtime import LineModel, Model
from glyphwire.text_files import decode_text, nearest


class Library:
    def __init__(self, bundles: Iterable[Bundle] = (), stand_in: Bundle | None = None) -> None:
        """`stand_in` serves every profile if none asks for it by name."""
        self._bundles = {bundle.manifest.name: bundle for bundle in bundles}
        self._stand_in = stand_in

    @classmethod
    def with_override(cls, path: str | os.PathLike[str] | None) -> "Library":
        if path is None:
            return cls()
        bundle = load_bundle(Path(path))
        return cls([bundle], bundle)

    def names(self) -> list[str]:
        return sorted({*shipped_names(), *self._bundles})

    def bundle(self, name: str) -> Bundle:
        if name not in self._bundles and name not in shipped_names():
            raise InputError(f"no bundle `{name}`; {nearest(name, self.names())}")
        if name not in self._bundles:
            self._bundles[name] = load_bundle(shipped_path(name))
        return self._bundles[name]

    def profile(self, name: ProfileName) -> Profile:
        """One that a bundle carries, a built-in one, or a file, in that order."""
        for bundle in self._bundles.values():
            if (member := profile_member(os.fspath(name))) in bundle.files:
                origin = f"{member} in bundle {bundle.manifest.name}"
                return Profile(decode_text(bundle.files[member], origin), os.fspath(name), origin)
        return load_profile(name)

    def profiles(self, wanted: Sequence[ProfileName | Profile]) -> list[Profile]:
        if not wanted:
            raise InputError("no profile is given")
        return [each if isinstance(each, Profile) else self.profile(each) for each in wanted]

    def models(self, profiles: list[Profile]) -> dict[str, Model]:
        names = dict.fromkeys(profile.description.bundle for profile in profiles)
        if self._stand_in and self._stand_in.manifest.name not in names:
            return dict.fromkeys(names, load_model(self._stand_in))
        return {name: load_model(self.bundle(name)) for name in names}


def load_model(bundle: Bundle) -> Model:
    return GlyphModel(bundle) if bundle.manifest.models[0].input == "glyph" else LineModel(bundle)


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.gwm"))


def shipped_path(name: str) -> Path:
    return SHIPPED / f"{name}.gwm"
