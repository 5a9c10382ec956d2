"""What a price is, and which amount on a label is the one."""

import cv2
import numpy as np
import pytest
from PIL import ImageFont

from glyphwire import Reader, Reason
from glyphwire_training.rendering.scenes import PAPER, print_slip
from laid_out import line, read, value
from support import frame_of, needs_fonts

PRICES = {
    "$.79": "0.79",
    "45p": "0.45",
    "7p": "0.07",
    "59¢": "0.59",
    "8,-": "8.00",
    "CHF 14.-": "14.00",
    "1.299,- €": "1299.00",
    "49:-": "49.00",
    "3€20": "3.20",
    "¤349.00": "349.00",
    "kr27,50": "27.50",
    "Rs.12,34,567.00": "1234567.00",
    "$7500.00": "7500.00",
    "2.49 each": "2.49",
    "2.49/ea": "2.49",
    "It costs 4.99.": "4.99",
    "Large eggs 3.10 T": "3.10",
    "Cheese for 4.20": "4.20",
    "£6.40 per kg £1.60": "1.60",
    "2.49 (4.98/kg)": "2.49",
    "Rice 1kg 3.99": "3.99",
    "1.10/100g 2.75": "2.75",
}
NOT_PRICES = [
    *["4 for 6.00", "Any 3 for £10.00", "3/$4.00", "2 für 3,00 €", "2 pour 5,00", "two for 3.00", "3 x 1.20"],
    *["$2.00 OFF", "Discount 1.50", "Coupon: $0.50", "RRP 24.99", "18.40 CR", "Save 1.00"],
    *["2.25 kgs", "0.75 litres", "Weight (lb) 1.25", "Net wt 0.45", "3.20 € / kg", "7,90 le kg", "9.50 per hour"],
    *["8.40 perkg", "Unit price 4.10", "1 kg = 3,98", "Price per 100 g 0.89", "12.50 % vol"],
    *["7.45 p.m.", "14.30 Uhr", "Time: 10.15", "9.00-17.30", "24.11.", "Version 4.12", "Rev. 1.02", "v 3.10", "§ 4.10"],
    *[
        "1.5l",
        "2.20 a kilo",
        "Less 2.00",
        "1080p",
        "$25",
        "12-50",
        "3.99 1.49",
        "3.99 11.49",
        "3.99 149.00",
        "3.99\nQty 2 7.98",
        "3.99\n(1.00)",
    ],
]


@pytest.mark.parametrize(("text", "expected"), [*PRICES.items(), *((each, None) for each in NOT_PRICES)])
def test_what_a_price_is(text, expected):
    assert value("price", text) == expected


@pytest.mark.parametrize(
    "text", ["$3.00\nOFF", "8.40\nper kg", "5.60\n/lb", "3 for\n$7.00", "Price per litre\n1.79", "Discount\t2.00"]
)
def test_a_word_in_the_next_row_or_column_can_rule_a_price_out(text):
    reading = read("price", text)
    assert reading.value is None and reading.cause in text and reading.cause_place


BIG = line("6.45", 300, 40, 90)


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([line("21.50", 0, 100)], "6.45"),
        ([line("Price per kg", 0, 75), line("21.50", 0, 100)], "6.45"),
        ([line("Flour 1 kg", 300, 10), line("each", 400, 135)], "6.45"),
        ([line("per kg", 400, 135)], Reason.NO_MATCH),
        ([line("2 for", 220, 45)], Reason.NO_MATCH),
        ([line("7.95", 300, 150, 80)], Reason.SEVERAL_VALUES),
        ([line("\ufffd", 300, 150, 130)], Reason.TALLER_AMOUNT),
        ([line("12", 300, 150, 130)], Reason.TALLER_AMOUNT),
        ([line("2 for 9.00", 0, 150, 130)], Reason.TALLER_AMOUNT),
        ([line("SALE", 0, 150, 130)], "6.45"),
    ],
)
def test_the_price_is_the_dominant_amount(others, expected):
    reading = read("price", [BIG, *others])
    assert (reading.value or reading.reason) == expected


def test_a_doubtful_tall_price_is_not_replaced_by_a_sure_small_one():
    reading = read("price", [line("6.45", 300, 40, 90, {0: (0.55, "8")}), line("21.50", 0, 100)])
    assert (reading.value, reading.why) == (None, "the runner-up for a character is close: 6 or 8")


def test_an_amount_that_is_struck_through_is_no_price():
    struck = line("\ufffd" * 5)  # as the model gives it
    assert [read("price", each).value for each in ([struck], [struck, line("Now 7.99", top=26)])] == [None, "7.99"]


def test_a_veto_is_named_and_placed():
    reading = read("price", [BIG, line("Was", 0, 200)])
    assert (reading.reason, reading.cause, round(reading.cause_place[0].y)) == (Reason.VETOED, "Was", 210)


@pytest.mark.parametrize(
    ("small", "expected"),
    [
        ([line("21.50/kg", 0, 100), line("4 006381 333931", 0, 150)], "6.45\t21.50\t4006381333931"),
        ([line("UNIT PRICE", 0, 75), line("$21.50", 0, 100)], "6.45\t21.50\t"),
        ([line("4006381333932", 0, 150)], "6.45\t\t"),
        ([line("4006381333932", 0, 150, doubts={12: (0.6, "1")})], None),
        ([line("Art. 88120", 0, 150)], "6.45\t\t"),
        ([line("21.50/kg", 0, 100, doubts={0: (0.6, "7")})], None),
    ],
)
def test_a_shelf_label_has_its_unit_price_and_code_where_they_are_printed(small, expected):
    assert read("shelf-label", [BIG, *small]).value == expected


@pytest.mark.parametrize(("text", "expected"), [("65p", "0.65"), ("$.49", "0.49"), ("4 for 3.00", None)])
def test_prices_in_a_frame(text, expected):
    assert Reader("price").read(frame_of(text)).value == expected


@pytest.mark.parametrize("rise", [0, 14])
def test_a_price_that_is_struck_through_is_not_sent(rise):
    slip = print_slip("27.45", 60, margin=2)
    left, top, width, height = cv2.boundingRect((slip < 128).astype("uint8"))
    assert Reader("price").read(slip).value == "27.45"
    middle = top + height // 2
    cv2.line(slip, (left - 8, middle + rise), (left + width + 8, middle - rise), 35, 4, cv2.LINE_AA)
    assert Reader("price").read(slip).value is None


@needs_fonts
@pytest.mark.parametrize("sign", "₹₺₱")
def test_a_currency_sign_that_the_model_lacks_is_an_ordinary_price(sign):
    slip = print_slip(f"{sign}73.40", 50, ImageFont.truetype("DejaVuSans.ttf"), margin=2)
    assert Reader("price").read(slip).value == "73.40"


def test_a_pack_of_three_is_not_three_pence():
    assert read("price", "Sponges 3P").value is None and read("price", "Bag 3p").value == "0.03"


def _label_with_raised_cents(paper):
    label = np.full((330, 560), PAPER, np.uint8)
    for text, size, top, left in ("58.50", 26, 230, 50), ("23", 150, 110, 250), ("40", 70, 110, 432):
        slip = print_slip(text, size)
        x, y, width, height = cv2.boundingRect((slip < PAPER).astype(np.uint8))
        ink = slip[y : y + height, x : x + width]
        place = label[top : top + len(ink), left : left + ink.shape[1]]
        np.minimum(place, ink, out=place)
    return np.pad(cv2.convertScaleAbs(label, alpha=paper / PAPER), 30, constant_values=250)


@pytest.mark.parametrize("paper", [225, 90])
def test_the_large_price_is_sent_with_its_raised_cents(paper):
    assert Reader("price").read(_label_with_raised_cents(paper)).value == "23.40"


def test_the_unit_price_is_not_sent_when_the_detector_misses_the_large_one(monkeypatch):
    reader = Reader("price")
    find = reader.detector.find
    monkeypatch.setattr(
        reader.detector, "find", lambda *given: [each for each in find(*given) if each.quad.height < 30]
    )
    reading = reader.read(_label_with_raised_cents(225))
    assert "58.50" in reading.text and reading.value in (None, "23.40")
