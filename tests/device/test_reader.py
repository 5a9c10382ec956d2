from random import Random

import cv2
import numpy as np
import pytest

from glyphwire import InputError, Reader, Reason
from glyphwire.detect.binarize import binarize
from glyphwire.recognize.ctc import decode
from glyphwire_training.rendering.scenes import PAPER, Counter, no_text, print_slip
from support import frame_of

RECEIPT = "Whole Milk\t1.29\n2 Rye Bread\t14.80\nCoupon\t-0.50\nTOTAL\t15.59"


@pytest.mark.parametrize("degrees", [-15, -6, 0, 9, 15])
def test_a_skewed_receipt_keeps_each_price_on_its_row(degrees, text_reader):
    assert text_reader.read(frame_of(RECEIPT, 32, degrees)).value == RECEIPT.replace("\t", " ")


@pytest.mark.parametrize("text", ["7", "Qty\t1", "-5.00", "0.5", "Change\t-3", "-     2.50"])
@pytest.mark.parametrize("size", [18, 40, 150])
def test_lone_digits_points_and_minus_signs_are_kept(text, size, text_reader):
    assert text_reader.read(frame_of(text, size, 0)).text == " ".join(text.split())


def test_columns_of_prose_follow_one_another(text_reader):
    left = "The market opens at seven\nand the first traders come\nwith carts of fresh bread\nbefore the town has woken"
    right = (
        "Most of the stalls are gone\nby the middle of the day\n"
        "and the square stands empty\nwhen the evening bus leaves"
    )
    page = np.hstack([print_slip(left, 24, margin=0.8), print_slip(right, 24, margin=0.8)])
    assert text_reader.read(page).text == f"{left}\n{right}"


def test_a_hyphen_does_not_join_two_columns(text_reader):
    left = ["the market opens at seven"] * 6 + ["the market opens at seve-"] + ["the market opens at seven"] * 2
    right = ["most of the stalls are closed"] * 9
    page = np.hstack([print_slip("\n".join(rows), 60, margin=0.7) for rows in (left, right)])
    assert text_reader.read(page).text.split("\n") == left + right


def test_mixed_sizes_read_together(text_reader):
    small, large = print_slip("Unsalted Butter 250 g", 16), print_slip("3.49", 110, margin=0.5)
    page = np.full((len(small) + len(large), 500), PAPER, np.uint8)
    page[: len(small), : small.shape[1]], page[len(small) :, : large.shape[1]] = small, large
    assert text_reader.read(page).text.replace("0 g", "0g") == "Unsalted Butter 250g\n3.49"


def test_shadow_and_fading_leave_the_ink_where_it_is(text_reader):
    slip = print_slip(RECEIPT, 32)
    faded = PAPER - (PAPER - slip.astype(float)) * 0.3
    light = np.linspace(1, 0.7, slip.shape[1]) * np.where(np.arange(len(slip)) > len(slip) // 2, 0.55, 1)[:, None]
    image = (faded * light).astype(np.uint8)
    ink = binarize(image) > 0
    assert ink[slip < 80].mean() > 0.95 and ink[slip == PAPER].mean() < 0.005
    assert text_reader.read(image).text == RECEIPT.replace("\t", " ")


def test_a_blotted_digit_is_marked_and_not_guessed(text_reader):
    slip = print_slip("Order 52837", 40)
    line = text_reader.read(slip).lines[0]
    x, y = map(round, line.point_of(next(each for each in line.characters if each.text == "8")))
    cv2.ellipse(slip, (x, y), (11, 15), 0, 0, 360, 35, -1)
    value = text_reader.read(slip).value
    assert value.startswith("Order 5") and "_" in value


def test_text_that_runs_off_the_frame_is_marked(text_reader):
    slip = print_slip("Account 55667788", 40)
    last_ink = np.flatnonzero((slip < 100).any(axis=0))[-1]
    assert text_reader.read(slip[:, : last_ink - 27]).value.endswith("_")


def test_each_character_has_its_place(text_reader):
    slip = print_slip("2 4 6", 60)
    middles = [
        x + width / 2 for x, _, width, _, _ in cv2.connectedComponentsWithStats((slip < 128).astype(np.uint8))[2][1:]
    ]
    found = [
        line.point_of(each)[0] for line in text_reader.read(slip).lines for each in line.characters if each.text.strip()
    ]
    assert found == pytest.approx(sorted(middles), abs=16)


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 1), (7, 5), (720, 1280), (40, 40, 3)])
def test_an_empty_image_is_an_ordinary_no_read(shape):
    reader = Reader(["gtin", "display", "price", "text"])
    for read in (reader.read, reader.read_line):
        reading = read(np.full(shape, 200, np.uint8))
        assert (reading.value, reading.text, reading.reason) == (None, "", Reason.NO_TEXT)


def test_frames_with_no_print_give_no_value():
    reader = Reader(["price", "gtin", "display", "luhn", "text"])
    frames = [Counter(Random(0)).frame(), *(no_text(Random(seed)) for seed in range(9000, 9020))]
    assert [reader.read(frame).value for frame in frames] == [None] * len(frames)


@pytest.mark.parametrize("image", [np.zeros((9, 9)), np.zeros(9, np.uint8), np.zeros((0, 9), np.uint8)])
def test_an_array_that_is_no_image_is_refused(image, text_reader):
    with pytest.raises(InputError, match="uint8"):
        text_reader.read(image)


def steps(*rows):
    """Probabilities over blank, space, 1, 7 and the point."""
    return np.array([[row.get(each, 0) for each in ("", " ", "1", "7", ".")] for row in rows], np.float32)


def test_decoding_reports_rivals_and_half_seen_characters():
    line = decode(steps({"1": 0.7, "7": 0.3}, {"": 1}, {"": 0.6, ".": 0.4}, {"": 1}, {"7": 1}), " 17.")
    assert [(each.text, round(each.confidence, 2), each.rivals[0][0] if each.rivals else None) for each in line] == [
        ("1", 0.7, "7"),
        ("", 0.6, "."),
        ("7", 1, None),
    ]


def test_a_character_between_two_steps_is_sure_and_a_weak_double_is_not():
    assert decode(steps({"1": 0.55, "": 0.45}, {"1": 0.45, "": 0.55}), " 17.")[0].confidence == pytest.approx(1)
    assert decode(steps({"1": 1}, {"1": 0.6, "": 0.4}, {"1": 1}), " 17.")[0].confidence == pytest.approx(0.6)
