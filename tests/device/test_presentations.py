from random import Random

import numpy as np
import pytest

from glyphwire import Reader, Reading
from glyphwire.presentations.agreement import Agreement
from glyphwire.presentations.marked_text import has_sure_change, settle
from glyphwire.presentations.scanner import Scanner
from glyphwire.presentations.tracker import Tracker
from glyphwire.reading import Frame
from glyphwire_training.rendering.scenes import Counter, Pose, add_glare, print_slip


class Stage:
    def __init__(self, profile="price", **options):
        self.rng, self.reader, self.scanner = Random(0), Reader(profile), Scanner(Tracker(**options))
        self.counter, self.time, self.sent, self.readings = Counter(self.rng), 0, [], 0

    def show(self, text, count, shake=0, blur=0, size=40, spoil=lambda frame: frame, still=False, x=640):
        slip = print_slip(text, size) if text else None
        for _ in range(count):
            pixels = spoil(self.counter.frame(slip, Pose(x).shaken(self.rng, shake), blur))
            outcome = self.scanner.see(
                Frame(pixels, self.time, still), lambda frame: self.reader.read(frame.pixels, still=still)
            )
            self.time, self.readings = self.time + 1 / 30, self.readings + bool(outcome.reading)
            self.sent += [outcome.message.value] if outcome.message else []
        return self


def test_one_frame_is_not_enough_unless_it_is_a_still():
    assert Stage().show("4.99", 1).show("", 20).sent == []
    assert Stage().show("4.99", 2).sent == ["4.99"]
    assert Stage().show("4.99", 1, still=True).sent == ["4.99"]


@pytest.mark.parametrize("profile", ["price", "text"])
def test_a_shaken_item_is_sent_once(profile):
    assert len(Stage(profile).show("Rye Bread\t4.99", 90, shake=6).sent) == 1


@pytest.mark.parametrize(("frames_away", "messages"), [(13, 1), (16, 2)])
def test_an_item_is_new_after_half_a_second_out_of_view(frames_away, messages):
    assert Stage().show("4.99", 4).show("", frames_away).show("4.99", 4).sent == ["4.99"] * messages


@pytest.mark.parametrize(
    "interlude",
    [
        {"blur": 9},
        {"spoil": lambda frame: add_glare(frame, 640, 360, 120)},
        {"spoil": np.zeros_like},
        {"spoil": lambda frame: np.full_like(frame, 255)},
    ],
)
def test_blur_glare_and_darkness_are_not_absence(interlude):
    assert Stage().show("4.99", 4).show("4.99", 25, **interlude).show("4.99", 4).sent == ["4.99"]


def test_missing_frames_are_not_absence():
    stage = Stage().show("4.99", 4).show("", 1)
    stage.time += 10
    assert stage.show("", 1).show("4.99", 4).sent == ["4.99"]


@pytest.mark.parametrize(("first", "second"), [("Serial 20457", "Serial 20458"), ("Total 4725", "Total 47.25")])
def test_one_small_change_is_noticed_in_a_scene_that_is_otherwise_not_read(first, second):
    stage = Stage("text").show(first, 30, size=15)
    assert stage.readings < 6
    assert stage.show(second, 8, size=15).sent == [first, second]


def test_an_empty_counter_is_read_once():
    assert Stage().show("", 40).readings == 1


def test_a_label_that_fits_two_profiles_is_one_item():
    def hide_price(frame):
        frame[365:420] = frame[364]
        return frame

    stage = Stage(["price", "date"]).show("25.12.2031\n4.99", 4).show("25.12.2031\n4.99", 8, spoil=hide_price)
    assert stage.show("25.12.2031\n4.99", 4).sent == ["4.99"]


def test_after_a_restart_an_item_in_view_waits_and_a_new_one_does_not():
    waiting, arriving = Stage(), Stage()
    for stage in (waiting, arriving):
        stage.scanner.tracker.distrust_view()
    assert waiting.show("4.99", 3, spoil=np.zeros_like).show("4.99", 3, blur=7).show("4.99", 10).sent == []
    assert waiting.show("", 16).show("4.99", 3).sent == ["4.99"]
    assert arriving.show("", 2).show("4.99", 3).sent == ["4.99"]


def test_doubtful_text_is_sent_only_on_request():
    assert Stage("text").show("Account 5566778899", 8, x=1150).sent == []
    [sent] = Stage("text", send_doubtful=True).show("Account 5566778899", 8, x=1150).sent
    assert sent.startswith("Account 55") and sent.endswith("_")


@pytest.mark.parametrize(("votes", "agreed"), [("AA", "A"), ("ABABABAB", ""), ("ABA", ""), ("ABBBB", "B")])
def test_a_sure_disagreement_vetoes(votes, agreed):
    agreement = Agreement()
    results = [agreement.vote(n / 30, Reading(each, each, identity=each), False) for n, each in enumerate(votes)]
    assert "".join(each.value for each in results if each) == agreed


@pytest.mark.parametrize(
    ("newest", "earlier", "settled"),
    [
        ("TOT_L 4.99", ["TOTAL _.99", "TOTAL 4.9_"], "TOTAL 4.99"),
        ("TOTAL 4.99", ["TOTAL 4.89"], "TOTAL 4._9"),
        ("TOTAL 499", ["TOTAL 4.99"], "TOTAL 4_99"),
        ("TOTAL_ 4.99", ["TOTAL 4.99", "TOTAL 4.99"], "TOTAL 4.99"),
        ("TOTAL 4.99", ["TOTAL 4._9"], "TOTAL 4._9"),
    ],
)
def test_text_is_settled_character_by_character(newest, earlier, settled):
    assert settle(newest, earlier) == settled


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("No 1041", "No 1042", True),
        ("No 1041", "No 104_", False),
        ("5.00", "-5.00", True),
        ("Milk 1.29", "Tea 4.50", True),
        ("A 1\nB 2", "B 2\nA 1", False),
        ("TOTAL 5.00", "TOTAL 5.00\nThank you", False),
        ("CO2 1,50", "C02 1.50", False),
        ("AB 12", "AB12", False),
    ],
)
def test_what_counts_as_a_change(old, new, changed):
    assert has_sure_change(old, new) == changed
