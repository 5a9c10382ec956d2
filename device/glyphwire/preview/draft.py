"""What the user is trying on the set-up page, and the profiles that do the same."""

from typing import Annotated

from msgspec import Meta, Struct

from glyphwire.bundles.bundle import Name
from glyphwire.fields.profile import Profile, built_in_names, check_region
from glyphwire.geometry import Region
from glyphwire.preview.kinds import built_in
from glyphwire.preview.profile_text import Keys, profile_toml


class Draft(Struct, frozen=True, forbid_unknown_fields=True):
    region: Region | None = None  # of the whole picture
    pattern: Annotated[str, Meta(max_length=4000)] = ""
    drafted: Annotated[str, Meta(max_length=20_000)] = ""  # the profile that samples gave
    bundle: Name = "text"
    upright: bool = False

    def sources(self, in_use: list[Profile]) -> dict[str, str]:
        """The text of each profile to try, by name: the pattern, else the drafted one, else those in use."""
        model: Keys = {} if self.bundle == "text" else {"bundle": self.bundle}
        if self.pattern:
            return {"draft": self.adjusted(profile_toml({"pattern": self.pattern} | model))}
        if self.drafted:
            return {"draft": self.adjusted(self.drafted)}
        if not in_use:
            return {"text": self.adjusted(profile_toml({"bundle": self.bundle}))}
        return {each.name: self.adjusted(profile_toml(model, _source(each))) for each in in_use}

    def adjusted(self, source: str) -> str:
        check_region(self.region)
        keys: Keys = {"region": self.region, "upright": self.upright}
        return profile_toml({key: value for key, value in keys.items() if value}, source)


def _source(profile: Profile) -> str:
    """A built-in profile is named, not copied."""
    is_built_in = profile.name in built_in_names() and built_in(profile.name).source == profile.source
    return profile_toml({"profile": profile.name}) if is_built_in else profile.source
