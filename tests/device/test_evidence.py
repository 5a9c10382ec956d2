"""How the readings of one item are weighed, with no pixels."""

import pytest

from glyphwire.geometry import Quad
from glyphwire.presentations.evidence import Evidence
from glyphwire.presentations.field_votes import View
from glyphwire.presentations.settling import Settling
from glyphwire.reading import Line, Reading, Reason

PRICES = {
    "sure": Reading("", "7.20", identity="7.20", is_sure=True),
    "fair": Reading("", "7.20", identity="7.20"),
    "weak": Reading("", reason=Reason.WEAK),
    "veto": Reading("", reason=Reason.VETOED, cause="was"),
    "none": Reading("", reason=Reason.NO_MATCH),
}
DATE = Reading("", "1/2/2031", identity="2031-02-01", is_sure=True)


def winner(frames, word="vas", **later_profiles):
    evidence = Evidence()
    for name in frames.split():
        attempts = {"price": PRICES[name]} | ({} if PRICES[name].value else later_profiles)
        text = ("was" if name == "veto" else word) + "7.20"
        evidence.vote(0, Reading("", attempts=attempts), View(text, ["7.20"]), {})
    return getattr(evidence.winner(2, send_doubtful=False), "value", None)


@pytest.mark.parametrize(
    ("frames", "is_sent"),
    [
        ("sure fair", True),
        ("fair " * 3, False),
        ("fair " * 4, True),
        ("fair weak " * 20, False),
        ("weak weak sure weak fair fair", False),
        ("weak " * 20 + "sure " * 3, True),
        ("sure " * 20 + "veto", False),
    ],
)
def test_a_value_must_outweigh_the_doubts_and_cannot_outweigh_a_veto(frames, is_sent):
    assert winner(frames) == ("7.20" if is_sent else None)


@pytest.mark.parametrize(("word", "value"), [("washers", "7.20"), ("wwas", None)])
def test_a_veto_gives_way_only_to_a_longer_word_that_it_was_cut_from(word, value):
    assert winner("veto sure sure sure", word) == value


@pytest.mark.parametrize(("frames", "value"), [("weak none weak none", None), ("weak " * 2 + "none " * 5, DATE.value)])
def test_a_later_profile_does_not_stand_in_for_one_that_cannot_be_made_out(frames, value):
    assert winner(frames, date=DATE) == value


def test_a_digit_that_showed_only_in_refused_frames_is_not_left_out():
    def reading(text, value):
        return Reading(text, value, rows=[[Line([], Quad(0, 0, 200, 40, 0), text)]], is_sure=True)

    for before, winner in ("12.50", "46.20"), ("346.20", None):
        settling = Settling(0.5)
        settling.vote(0, reading(before, None))
        settling.vote(0.1, reading("46.20", "46.20"))
        settling.repeat(0.7)
        assert getattr(settling.winner(), "value", None) == winner
