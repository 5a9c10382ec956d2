"""From the rows in view to a Reading, under any kind of profile."""

from glyphwire.bundles.bundle import Thresholds
from glyphwire.fields.decide import MarginTest, decide_field
from glyphwire.fields.free_text import decide_text
from glyphwire.fields.profile import Profile
from glyphwire.reading import Reading, Rows


def verdict(
    rows: Rows, profile: Profile, thresholds: Thresholds, still: bool = True, is_whole: MarginTest | None = None
) -> Reading:
    least = threshold(profile, thresholds, still)
    return decide_field(rows, profile.field, least, is_whole) if profile.field else decide_text(rows, least)


def threshold(profile: Profile, thresholds: Thresholds, still: bool) -> float:
    default = thresholds.text if profile.field is None else thresholds.still if still else thresholds.camera
    return default if profile.description.confidence is None else profile.description.confidence
