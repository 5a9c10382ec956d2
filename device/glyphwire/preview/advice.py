"""Says what became of a picture in plain words, and what to do about a refusal."""

from dataclasses import dataclass

from glyphwire.reading import Reading, Reason

_CLEARER = "follow the meters, hold the item flat and still, and teach the print if it always fails."
_ONLY_ONE = "Drag a region round the value that you want, or point at it so that its label picks it out."
_ADVICE = {
    Reason.NO_TEXT: "Hold the print in view, and follow the meters.",
    Reason.NO_MATCH: "If the text that was seen is right, point at the value to draft a profile for it. "
    f"If not, {_CLEARER}",
    Reason.MISSING_FIELD: "Bring the whole item into view. If items may lack that field, make it `optional`.",
    Reason.FORBIDDEN: "If the print really has that character there, point at this sample too, to widen the pattern.",
    Reason.CHECK_FAILED: "Compare the print with the text that was seen. If they agree, the number itself is invalid, "
    "or needs another profile.",
    Reason.WEAK: f"The print is not clear enough: {_CLEARER}",
    Reason.CLOSE_RIVAL: f"A pattern that allows only one of the two settles it. Otherwise {_CLEARER}",
    Reason.NO_MARGIN: "More of the value could be hidden. Keep thumbs, glare, shadows and the edge of the picture or "
    "region away from its ends.",
    Reason.WAY_UP: "If items are always the right way up, tick that they are never turned.",
    Reason.UNCONFIRMED: "Hold the whole item in view, and still, for a moment longer.",
    Reason.UNCONVERTIBLE: "Check the profile's `output`. For a date, give a `format` with its order, such as date-dmy.",
    Reason.VETOED: "That print may change what the value means. If it does not, drag a region that leaves it out.",
    Reason.BARS_DISAGREE: "Look for a sticker or a second code on the item, and key this one in.",
    Reason.SUMS_DISAGREE: "Bring the whole receipt into view, flat. If its sums are really wrong, key it in.",
    Reason.TALLER_AMOUNT: f"The larger print may be the real price. {_ONLY_ONE}",
    Reason.SEVERAL_VALUES: f"Show one item at a time. {_ONLY_ONE}",
}


@dataclass(frozen=True)
class Outcome:
    is_sent: bool
    text: str  # the value, or the cause of the refusal
    advice: str = ""


def advice_for(refusal: Reading) -> str:
    return _ADVICE.get(refusal.reason or Reason.NO_TEXT, "")


def outcome_of(reading: Reading, send_doubtful: bool) -> Outcome:
    if reading.value is None:
        return Outcome(False, str(reading.why), advice_for(reading))
    if reading.is_doubtful and not send_doubtful:
        return Outcome(False, f"a character is in doubt, where _ stands: {reading.value}", _ADVICE[Reason.WEAK])
    return Outcome(True, reading.value)
