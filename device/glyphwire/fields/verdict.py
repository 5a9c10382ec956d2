"""From the rows in view to a Reading, under any kind of profile."""

from glyphwire.fields.decide import MarginTest, decide_field
from glyphwire.fields.free_text import decide_text
from glyphwire.fields.profile import Profile
from glyphwire.models.runtime import Model
from glyphwire.reading import Reading, Rows


def verdict(
    rows: Rows, profile: Profile, model: Model, still: bool = True, margins: MarginTest | None = None
) -> Reading:
    least = threshold(profile, model, still)
    return decide_field(rows, profile.field, least, margins) if profile.field else decide_text(rows, least)


def threshold(profile: Profile, model: Model, still: bool) -> float:
    calibrated = model.thresholds
    default = calibrated.text if profile.field is None else calibrated.still if still else calibrated.camera
    return default if profile.description.confidence is None else profile.description.confidence
