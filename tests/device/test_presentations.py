"""Items that move under a camera, through the real reader and tracker."""

from dataclasses import replace
from functools import cache
from random import Random

import cv2
import numpy as np
import pytest
import zxingcpp

from glyphwire import Reader
from glyphwire.bundles.runtime import Graph
from glyphwire.presentations.evidence import Rules
from glyphwire.presentations.scanner import Scanner
from glyphwire.presentations.tracker import Tracker
from glyphwire.reading import Frame
from glyphwire_tools.counter.goods import display_window, sheet
from glyphwire_tools.counter.moves import (
    ABOVE,
    BELOW,
    LEFT,
    RIGHT,
    SIDES,
    belt,
    carried,
    cross,
    outside,
    over,
    rest,
    set_down,
    slide,
)
from glyphwire_tools.counter.simulation import Kiosk
from glyphwire_tools.counter.stage import MIDDLE, Good, Placed, Shot, Stage


def good(*rows, size=28, **options):
    return Good(sheet(rows, size, **options), None)


RICE, SOAP, JAM, SIGN = good("Rice", "27.80"), good("Soap", "6.35"), good("Jam", "4.15"), good("Bags", "0.25", size=21)
HONEY, SALE = good("Honey", "27.80"), good("Now", "3.75", "Was", "5.95")
PAIR = good("8.15", "3.60")
AT_REST, EMPTY = rest(RICE, 4), [Shot()]


@cache
def reader(*profiles):
    return Reader(list(profiles))


def kiosk(*profiles, counter=105, rules=None):
    return Kiosk(Stage(Random(0), counter), reader(*profiles or ["price"]), rules)


def sent(shots, *profiles, **options):
    return [value for _, value in kiosk(*profiles, **options).play(EMPTY + shots + EMPTY)]


def with_hand(shots, *places):
    return [replace(shot, hand=place) for place in places for shot in shots]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    "rows",
    [
        ("Now", "3.75", "Was", "5.95"),
        ("Soup 4.20", "Cash 10.00", "Change 5.80"),
        ("7.45       3.15",),
        ("2.35 per kg",),
    ],
)
def test_no_part_of_an_item_is_taken_for_the_whole(rows, side):
    assert sent(cross(good(*rows, size=38 if "per" in rows[0] else 28), side, 22)) == []


@pytest.mark.parametrize(
    "shots",
    [
        slide(SALE, 256 - 110j, 256 - 2j, 5) + rest(SALE, 20, 256 - 2j) + slide(SALE, 256 - 2j, 256 + 430j, 12),
        rest(PAIR, 1, 256 - 36j) + rest(PAIR, 12, 256 + 4j) + slide(PAIR, 256 + 4j, MIDDLE, 8),
        slide(SALE, 256 - 110j, 256 + 2j, 8) + slide(SALE, 256 + 2j, 256 - 110j, 8),
        cross(SALE, LEFT, 20, level_with=0j),
        cross(
            Good(
                np.vstack([sheet(["3.75"]), np.full((330, len(sheet(["3.75"]).T)), 220, "u1"), sheet(["3.95"])]), None
            ),
            BELOW,
            30,
        ),
    ],
    ids=["halts half in", "is jerked half in", "dips in", "passes half out of view", "longer than the frame"],
)
def test_an_item_that_is_never_in_view_at_once_is_not_decided_on_a_part(shots):
    assert sent(shots) == []


def test_a_veto_counts_after_it_is_covered():
    was = good("Was", "5.95")
    hidden = Good(np.where(np.arange(len(was.image))[:, None] < 46, 220, was.image).astype("u1"), None)
    assert sent(rest(hidden, 6)) == ["5.95"]
    assert sent(rest(was, 2) + rest(hidden, 6) + slide(hidden, MIDDLE, MIDDLE + 60, 10)) == []


def test_a_fast_item_waits_for_a_sharper_frame_unless_none_can_come():
    was = good("Was", "5.95")
    smeared = Good(np.where(np.arange(len(was.image))[:, None] < 46, 220, was.image).astype("u1"), None)
    arrival = slide(smeared, outside(smeared, LEFT), MIDDLE, 8)
    assert sent(arrival + rest(was, 4)) == []
    camera = kiosk()
    assert camera.play(EMPTY + arrival) == []
    assert [each.reading.value for each in camera.scanner.tracker.end().messages] == ["5.95"]


def test_the_tallest_amount_is_sent_although_a_smaller_one_came_first():
    small, tall = sheet(["10.20"], 22), sheet(["5.10"], 44)
    label = np.vstack([cv2.copyMakeBorder(small, 0, 0, 0, len(tall.T) - len(small.T), cv2.BORDER_REPLICATE), tall])
    assert sent(cross(Good(label, None), BELOW, 30)) == ["5.10"]


@pytest.mark.parametrize("hold", [list, carried])
@pytest.mark.parametrize("side", SIDES)
def test_an_item_that_never_stops_is_read(side, hold):
    assert sent(hold(cross(RICE, side, 14))) == ["27.80"]


@pytest.mark.parametrize("hold", [list, carried])
def test_an_item_that_is_set_down_is_sent_within_two_frames(hold):
    [(frame, _)] = kiosk().play(EMPTY + hold(set_down(RICE, (BELOW, LEFT), (4, 8, 4))))
    assert frame - len(EMPTY) - 4 <= 2


def test_one_frame_is_not_enough():
    assert (sent(rest(RICE, 1)), sent(rest(RICE, 2))) == ([], ["27.80"])


@pytest.mark.parametrize(
    "interlude",
    [
        with_hand(rest(RICE, 200), MIDDLE),
        with_hand(rest(RICE, 1), *(MIDDLE + step for step in range(-140, 140, 7))),
        [Shot(shot.placed, shot.placed[0].at) for shot in slide(RICE, MIDDLE, MIDDLE + 150, 25)]
        + rest(RICE, 4, MIDDLE + 150),
        [replace(AT_REST[0], light=0.03)] * 200,
        [replace(AT_REST[0], light=9)] * 30,
        [replace(AT_REST[0], defocus=7)] * 30,
        [replace(shot, defocus=7) for shot in slide(RICE, MIDDLE, MIDDLE - 170, 25)] + rest(RICE, 4, MIDDLE - 170),
        [shot for degrees in range(0, 360, 15) for shot in rest(RICE, 1, degrees=degrees)],
        over(set_down(Good(np.full((150, 220), 220, "u1"), None), frames=(12, 20, 12)), Placed(RICE)),
    ],
    ids=["hand", "slow hand", "moved in a hand", "dark", "dazzled", "blurred", "moved blurred", "spun", "blank sheet"],
)
def test_covered_is_not_gone(interlude):
    assert sent(AT_REST + interlude + interlude[-1:] * 3 + AT_REST) == ["27.80"]


@pytest.mark.parametrize(("upper", "values"), [(SOAP, ["27.80", "6.35"]), (HONEY, ["27.80"] * 2)])
def test_an_item_laid_on_top_hides_the_one_below(upper, values):
    assert sent(AT_REST + over(set_down(upper, frames=(8, 20, 8)), Placed(RICE)) + AT_REST) == values


def test_two_items_whose_print_is_mixed_up_as_they_part_are_not_sent_again():
    lower, upper = good("14.72"), good("14.75")
    shots = rest(lower, 4) + over(set_down(upper, (ABOVE, BELOW), (5, 10, 4)), Placed(lower)) + rest(lower, 8)
    assert sent(shots) == ["14.72", "14.75"]


def test_a_word_that_is_misread_does_not_make_another_item():
    assert sent(rest(SOAP, 4) + rest(good("Nomp", "6.35"), 6)) == ["6.35"]


@pytest.mark.parametrize("lead_in", [EMPTY, []], ids=["it came", "it was there"])
@pytest.mark.parametrize(("frames_away", "messages"), [(13, 1), (16, 2)])
def test_an_item_is_new_after_half_a_second_out_of_view(frames_away, messages, lead_in):
    assert len(kiosk().play(lead_in + AT_REST + EMPTY * frames_away + AT_REST)) == messages


def test_missing_frames_are_not_absence():
    camera = kiosk()
    assert len(camera.play(EMPTY + AT_REST + EMPTY)) == 1
    camera.frames += 300
    assert camera.play(EMPTY + AT_REST) == []


def test_an_item_that_leaves_and_is_straight_back_is_the_same():
    assert sent(set_down(RICE, (LEFT, LEFT)) * 2) == ["27.80"]


@pytest.mark.parametrize("at", [MIDDLE, MIDDLE + 105, 440 + 50j], ids=["under", "touching", "beside"])
def test_a_sign_is_sent_once_and_blocks_nothing(at):
    items = set_down(RICE, frames=(6, 20, 5)) + EMPTY * 3 + rest(SOAP, 20) + EMPTY * 3 + carried(cross(JAM, LEFT, 14))
    assert sent(rest(SIGN, 5, at) + over(items, Placed(SIGN, at))) == ["0.25", "27.80", "6.35", "4.15"]


@pytest.mark.parametrize(
    "shots",
    [
        set_down(RICE) + set_down(HONEY),
        set_down(RICE, (LEFT, LEFT)) + set_down(HONEY),
        set_down(RICE, (LEFT, BELOW)) + set_down(Good(np.insert(HONEY.image, [48] * 24, 220, 0), None), (BELOW, LEFT)),
        AT_REST + rest(HONEY, 4),
        set_down(RICE) * 2,
    ],
    ids=["in turn", "by one side", "laid out otherwise", "swapped", "alike"],
)
def test_two_items_at_one_price_are_two_messages(shots):
    assert sent(shots) == ["27.80"] * 2


@pytest.mark.parametrize(("side", "gap", "speed"), [(LEFT, 20, 25), (ABOVE, 25, 20), (RIGHT, 420, 45)])
def test_items_on_a_belt_go_out_once_and_in_order(side, gap, speed):
    assert sent(belt([RICE, RICE, SOAP, JAM, JAM], side, gap, speed)) == ["27.80", "27.80", "6.35", "4.15", "4.15"]


def test_paper_that_cannot_be_told_from_the_counter_is_no_way_round_a_second_value():
    assert sent(cross(good("7.45            3.15"), LEFT, 30), counter=220) == []
    assert sent(set_down(RICE) + set_down(SOAP), counter=220) == ["27.80", "6.35"]


@pytest.mark.parametrize("side", [ABOVE, BELOW])
@pytest.mark.parametrize(("profiles", "value"), [(("price", "date"), "8.60"), (("date", "price"), "23/05/2031")])
def test_an_item_that_fits_two_profiles_goes_out_by_the_first(profiles, value, side):
    assert sent(cross(good("8.60", "23/05/2031"), side, 24), *profiles) == [value]


def test_a_record_is_gathered_from_different_frames_and_sent_once(tmp_path):
    profile = tmp_path / "dated.toml"
    profile.write_text('output = "{cost} {day}"\n[fields.cost]\nprofile = "price"\n[fields.day]\nprofile = "date"')
    rows = ["8.60", *["Keep cool and dry", "Store upright", "Made with care", "Shake well"] * 2, "23/05/2031"]
    assert 1.3 * 28 * (len(rows) - 1) > 2 * MIDDLE.imag  # the two are never in view together
    assert sent(cross(good(*rows), BELOW, 30), str(profile)) == ["8.60 23/05/2031"]
    assert sent(cross(good(*rows[:-1]), BELOW, 30), str(profile)) == []


def test_a_barcode_is_sent_although_most_frames_fail_to_decode_it():
    bars = np.array(zxingcpp.create_barcode("CRATE-5521", zxingcpp.QRCode).to_image(scale=3))
    words = sheet(["Keep upright"], 40)
    whole = np.vstack([np.pad(bars, ((8, 8), (20, len(words.T) - len(bars.T) - 20)), "edge").clip(35, 220), words])
    glared = np.where(np.arange(len(whole))[:, None] < 60, 220, whole).astype("u1")
    shots = [rest(Good(whole if step > 7 else glared, None), 1, MIDDLE + 4 * step)[0] for step in range(11)]
    assert sent(shots, "barcode") == sent(shots, "price", "barcode") == ["CRATE-5521"]


def test_a_clock_that_starts_again_loses_no_item_and_repeats_none():
    camera = kiosk()
    camera.frames = 9000
    assert len(camera.play(EMPTY + AT_REST)) == 1
    camera.frames = 0
    shots = AT_REST + over(set_down(SOAP), Placed(RICE)) + EMPTY * 16 + AT_REST
    assert [value for _, value in camera.play(shots)] == ["6.35", "27.80"]


def test_free_text_is_sent_whole_and_once():
    slip = good("Soup 4.20", "Cash 10.00", "Change 5.80")
    shaken = [shot for step in range(12) for shot in rest(slip, 1, MIDDLE + 5 * 1j**step)]
    shots = slide(slip, outside(slip, ABOVE), MIDDLE, 12) + shaken + slide(slip, MIDDLE, outside(slip, LEFT), 12)
    assert sent(shots, "text") == ["Soup 4.20\nCash 10.00\nChange 5.80"]


@pytest.mark.parametrize(
    ("profile", "first", "second"),
    [("text", "Serial 20457", "Serial 20458"), ("text", "Total 4725", "Total 47.25"), ("price", "31.40", "31.70")],
)
def test_one_small_change_in_place_is_a_new_message(profile, first, second):
    assert sent(rest(good(first, size=18), 30) + rest(good(second, size=18), 12), profile) == [first, second]


def test_doubtful_text_is_sent_only_on_request():
    cut = rest(good("Account 5566778899"), 10, 430 + 160j)
    assert sent(cut, "text") == []
    [value] = sent(cut, "text", rules=Rules(send_doubtful=True))
    assert value.startswith("Account 55") and value.endswith("_")


@pytest.mark.parametrize("shown", [RICE, SALE, good("Closed")], ids=["sent", "refused", "no value"])
def test_an_unchanged_frame_runs_no_model(shown, monkeypatch):
    camera = kiosk()
    camera.play(EMPTY + rest(shown, 1))
    monkeypatch.setattr(Graph, "run", lambda *_: pytest.fail("a model ran"))
    assert len(camera.play(rest(shown, 60))) == (shown is RICE)


def test_after_a_restart_an_item_in_view_waits_and_a_new_one_does_not():
    waiting, moving, arriving = kiosk(), kiosk(), kiosk()
    for each in (waiting, moving, arriving):
        each.scanner.tracker.distrust_view()
    assert waiting.play([Shot(light=0)] * 3 + [replace(AT_REST[0], defocus=5)] * 3 + AT_REST * 3) == []
    assert len(waiting.play(EMPTY * 16 + AT_REST)) == 1
    corner = Placed(SIGN, 440 + 50j)
    assert moving.play(over(AT_REST + slide(RICE, MIDDLE, outside(RICE, LEFT), 8) + EMPTY * 5, corner)) == []
    assert [value for _, value in moving.play(over(set_down(SOAP), corner))] == ["6.35"]
    assert len(arriving.play(EMPTY * 2 + AT_REST)) == 1


def test_a_trigger_sends_the_item_again_and_not_the_sign():
    camera, corner = kiosk(), Placed(SIGN, 440 + 50j)
    camera.play(EMPTY + over(EMPTY * 4 + AT_REST, corner))
    camera.scanner.tracker.renew()
    camera.scanner.look_again()
    assert [value for _, value in camera.play(over(AT_REST, corner))] == ["27.80"]


@pytest.mark.parametrize(
    ("second", "is_new", "is_new_in_a_series"),
    [
        (Placed(RICE), False, False),
        (Placed(RICE, MIDDLE + 9, 2), False, False),
        (Placed(RICE, MIDDLE + 90 + 30j, 12), True, False),
        (Placed(HONEY), True, True),
        (Placed(good("Rice", "7.80")), True, False),
        (Placed(good("Rice", "23/05/2031")), True, True),
    ],
    ids=["again", "nudged", "a like item", "one price", "a shorter price", "another profile"],
)
def test_each_picture_that_shows_a_new_item_is_a_sale(second, is_new, is_new_in_a_series):
    """A series is what a camera gives that is asked for one still after another."""
    for is_a_picture_an_item, messages in (True, 1 + is_new), (False, 1 + is_new_in_a_series):
        stage, scanner = Stage(Random(0), 105), Scanner(Tracker(Rules(is_a_picture_an_item=is_a_picture_an_item)))
        frames = [
            Frame(stage.frame(Shot((each,))), 3.0 * number, True) for number, each in enumerate([Placed(RICE), second])
        ]
        steps = [scanner.see(frame, lambda frame: reader("price", "date").look(frame.pixels)) for frame in frames]
        assert sum(len(step.messages) for step in steps) == messages


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (40, 5), (333, 517)])
def test_a_frame_of_any_size_is_taken_while_an_item_is_followed(shape):
    camera = kiosk()
    camera.play(EMPTY + AT_REST)
    for number in range(12):
        pixels = np.random.default_rng(number // 2).integers(0, 256, shape, np.uint8)
        assert not camera.scanner.see(
            Frame(pixels, 1 + number / 10), lambda frame: reader("price").look(frame.pixels)
        ).messages
    assert [value for _, value in camera.play(EMPTY + set_down(SOAP))] == ["6.35"]


def weighing(script):
    """Each word is a value, and after an x the number of frames that show it."""
    words = (word.split("x") for word in script.split())
    return [shot for value, frames in words for shot in rest(Good(display_window(value), None), int(frames))]


@pytest.mark.parametrize(
    ("script", "values"),
    [
        ("0.730x9 2.540x14 2.380x9 2.465x17", ["2.465"]),
        ("2.465x14", []),
        ("2.465x18 0.930x3 3.745x18 2.465x18", ["2.465", "3.745", "2.465"]),
        ("2.465x9 2.466x9 " * 4, []),
        ("2.465x20 2.470x20 " * 2, ["2.465"]),
        ("346.20x4 46.20x2 " * 4, ["346.20"]),
        ("346.20x3 46.20x25 " * 3, []),
    ],
    ids=["settles", "too short", "two weighings", "wavers", "wavers slowly", "a digit is missed", "mostly missed"],
)
def test_a_display_must_hold_its_value(script, values):
    assert sent(weighing(script), "display") == values
