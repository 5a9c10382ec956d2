"""What a counter really sees, read with no setting changed."""

from random import Random

import cv2
import numpy as np
import pytest

from glyphwire import Reader, Reason
from glyphwire_training.rendering import labels
from glyphwire_training.rendering.conditions import CONDITIONS, dotted_slip, plain
from glyphwire_training.rendering.fonts import built_in_face
from glyphwire_training.rendering.scenes import PAPER, print_slip, worst_frames
from support import needs_fonts

PRICES = ["12.49", "7.35", "148.20", "3.67", "25.04", "59.73"]
TURNS = [0, 90, 180, 270, 37, 214]


@pytest.fixture(scope="module")
def prices():
    return Reader("price")


def values(reader, frames):
    return [reader.read(frame).value for frame in frames]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_most_prices_are_read_and_none_wrongly(condition, prices):
    rng = Random(1)
    slips = (print_slip(price if "pixels" in condition else f"Green Tea\n{price}", margin=2) for price in PRICES)
    read = values(prices, (CONDITIONS[condition](rng, slip) for slip in slips))
    # Glare or a dark wave at the end of a price could be hiding a digit, so it is refused by design.
    most_refused = 3 if condition in ("glare", "security paper") else 2
    assert all(each in (None, price) for each, price in zip(read, PRICES, strict=True))
    assert read.count(None) <= most_refused


def test_dot_matrix_dates():
    rng, dates = Random(0), ["25.12.2031", "2029-07-14", "03/11/2027", "2034-05-28", "17.02.2026"]
    read = values(Reader("date"), (plain(rng, dotted_slip(rng, date)) for date in dates))
    assert all(each in (None, date) for each, date in zip(read, dates, strict=True)) and read.count(None) <= 1


@pytest.mark.parametrize("degrees", TURNS)
def test_rows_keep_their_order_at_any_angle(degrees, text_reader):
    frame = plain(Random(0), print_slip("Whole Milk\t1.29\nCoupon\t-0.50\nTOTAL\t0.79"), degrees)
    assert text_reader.read(frame).value == "Whole Milk 1.29\nCoupon -0.50\nTOTAL 0.79"


@pytest.mark.parametrize("degrees", TURNS)
@pytest.mark.parametrize("profile", ["gtin", "display", "micr"])
def test_bars_displays_and_cheques_at_any_angle(profile, degrees):
    label = labels.any_label(Random(1 if profile == "display" else 3), profile, built_in_face())  # with no unlit digit
    assert Reader(profile).read(plain(Random(0), label.image, degrees)).value == label.value


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_six_is_never_read_for_nine(degrees, tmp_path, prices, text_reader):
    (tmp_path / "number.toml").write_text(r"pattern = '\d+'")
    numbers = Reader(tmp_path / "number.toml")

    def shown(text):
        return plain(Random(0), print_slip(text, 50), degrees)

    for text in "66", "9", "9086", "169":
        assert values(numbers, [shown(text)]) == values(text_reader, [shown(text)]) == [None]
    assert numbers.read(shown("906")).value == "906"  # the same either way up
    assert numbers.read(shown("Table 66")).value == "66"
    assert prices.read(shown("69.99")).value == "69.99"


def test_print_far_away_does_not_vouch_for_the_way_up(text_reader):
    counter = np.full((720, 1280), PAPER, np.uint8)
    for (top, left), slip in ((0, 0), print_slip("Place item here")), ((500, 900), print_slip("66")[::-1, ::-1]):
        counter[top : top + len(slip), left : left + slip.shape[1]] = slip
    assert text_reader.read(counter).value == "Place item here\n__"


def test_a_profile_can_say_that_print_is_upright(tmp_path):
    frame = plain(Random(0), print_slip("66", 50))
    for keys, outcome in ("", (None, Reason.WAY_UP)), ("upright = true", ("66", None)):
        (tmp_path / "number.toml").write_text(f"pattern = '\\d+'\n{keys}")
        reading = Reader(tmp_path / "number.toml").read(frame)
        assert (reading.value, reading.reason) == outcome


def test_a_light_price_beside_a_dark_one_is_not_overlooked(prices):
    page = np.vstack([print_slip("Tea\t4.99"), cv2.bitwise_not(print_slip("Tea\t3.49"))])
    assert prices.read(plain(Random(0), page)).reason is Reason.SEVERAL_VALUES


@needs_fonts
@pytest.mark.parametrize("seed", [80000, 80116, 80141, 80160])
def test_light_print_is_not_framed_by_the_gaps_in_its_letters(seed, prices):
    label = labels.any_label(rng := Random(seed), "price")
    assert prices.read(CONDITIONS["light on dark"](rng, label.image)).value == label.value


@needs_fonts
def test_two_bare_strokes_on_patterned_paper_are_not_sent_as_one(prices):
    label = labels.any_label(rng := Random(90065), "price")
    assert label.value == "11.07"
    assert prices.read(CONDITIONS["security paper"](rng, label.image)).value in (None, "11.07")


def test_a_light_line_with_a_wide_gap_keeps_its_end():
    label = labels.cheque_line(Random(3))
    assert Reader("micr").read(CONDITIONS["light on dark"](Random(0), label.image)).value == label.value


def test_a_lone_digit_in_deep_shadow_is_no_mottle(text_reader):
    slip = print_slip("Whole Milk\t\t7")
    slip[:, np.flatnonzero((slip < 128).any(axis=0))[-1] - 80 :] //= 5
    assert text_reader.read(slip).text.endswith("7")


def test_a_line_that_was_cut_out_upside_down(text_reader):
    crop = cv2.rotate(print_slip("Receipt 2473", margin=0.3)[38:84], cv2.ROTATE_180)
    assert text_reader.read_line(crop).text == "Receipt 2473"


def test_small_print_in_a_large_photo(text_reader):
    photo, slip = np.full((3000, 4000), PAPER, np.uint8), print_slip("Best before 25.12.2031\t-4.50", 15)
    photo[1500 : 1500 + len(slip), 900 : 900 + slip.shape[1]] = slip
    assert text_reader.read(photo).text == "Best before 25.12.2031 -4.50"


def test_the_hardest_frames_give_only_what_they_show(prices):
    read = {name: value for name, frame in worst_frames(Random(0)).items() if (value := prices.read(frame).value)}
    assert read == {"print among specks": "12.50"}
