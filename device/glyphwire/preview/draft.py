"""What the user is trying on the set-up page, and the TOML that does the same."""

import json
from typing import Annotated

from msgspec import Meta, Struct

from glyphwire.bundles.bundle import Name
from glyphwire.geometry import Region

_WHOLE = (0.0, 0.0, 1.0, 1.0)


class Draft(Struct, frozen=True, forbid_unknown_fields=True):
    region: Region | None = None
    pattern: Annotated[str, Meta(max_length=4000)] = ""
    bundle: Name = "text"
    upright: bool = False

    def profile_toml(self) -> str:
        keys = [f"pattern = {_quoted(self.pattern)}"]
        keys += [f'bundle = "{self.bundle}"'] * (self.bundle != "text") + ["upright = true"] * self.upright
        keys += [f"region = {_listed(self.region)}"] if self.region else []
        return "\n".join(
            ["# A profile. Save it beside the config as NAME.toml, and add that to `profiles`.", *keys, ""]
        )

    def camera_toml(self, camera_region: Region | None) -> str:
        """The picture on the page is already cut to the camera's region, so the new one lies within that."""
        if self.region is None:
            return ""
        left, top, right, bottom = camera_region or _WHOLE
        spans = [(left, right), (top, bottom)] * 2
        region = [start + share * (end - start) for share, (start, end) in zip(self.region, spans, strict=True)]
        return f"# For the config.\n[camera]\nregion = {_listed(region)}\n"


def _listed(shares: Region | list[float]) -> str:
    return str([round(each, 3) for each in shares])


def _quoted(text: str) -> str:
    """A literal string keeps a pattern's backslashes readable. JSON's escapes are also TOML's."""
    return (
        f"'{text}'"
        if text.isprintable() and "'" not in text
        else json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
    )
