"""From the rows in view to a Reading, under any kind of profile."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from glyphwire.bundles.bundle import Thresholds
from glyphwire.fields.decide import MarginTest, decide_field
from glyphwire.fields.free_text import decide_text
from glyphwire.fields.profile import Profile
from glyphwire.reading import Reading, Reason, Rows, most_telling


def first_accepted(profiles: Sequence[Profile], decide: Callable[[Profile], Reading]) -> Reading:
    """`decide` is asked about each profile of one field or of free text, and about each field of a record."""
    attempts = {}
    for profile in profiles:
        if profile.record:
            reading = profile.record.join({name: decide(part) for name, part in profile.parts.items()})
        else:
            reading = decide(profile)
        attempts[profile.name] = reading
        if reading.value is not None:
            return replace(reading, profile=profile.name, attempts=attempts)
        if reading.reason is Reason.BARS_DISAGREE:  # a later profile would send one of the two
            break
    return replace(most_telling(list(attempts.values())), attempts=attempts)


def verdict(
    rows: Rows, profile: Profile, thresholds: Thresholds, still: bool = True, is_whole: MarginTest | None = None
) -> Reading:
    least = threshold(profile, thresholds, still)
    reading = decide_field(rows, profile.field, least, is_whole) if profile.field else decide_text(rows, least)
    is_sure = reading.value is not None and reading.confidence >= threshold(profile, thresholds, still=True)
    return replace(reading, is_sure=True) if is_sure else reading


def threshold(profile: Profile, thresholds: Thresholds, still: bool) -> float:
    default = thresholds.text if profile.field is None else thresholds.still if still else thresholds.camera
    return default if profile.description.confidence is None else profile.description.confidence
