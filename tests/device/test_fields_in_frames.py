from itertools import product
from random import Random

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from glyphwire import Reader, Reason
from glyphwire.fields.profile import built_in_names
from glyphwire_training.rendering import labels
from glyphwire_training.rendering.conditions import plain
from glyphwire_training.rendering.fonts import built_in_face, pick_face
from glyphwire_training.rendering.scenes import PAPER, Counter, Pose, add_glare, add_thumb, print_slip, worst_frames
from glyphwire_training.rendering.surfaces import embossed
from glyphwire_training.rendering.typeset import compose, glyphs_of
from support import frame_of, needs_fonts


@needs_fonts
@pytest.mark.parametrize("name", [*labels.PRINTED, "gtin", "micr", "display"])
def test_each_built_in_profile_reads_its_labels(name):
    rng, reader = Random(7000), Reader(name)
    made = [labels.any_label(rng, name) for _ in range(6)]
    frames = [
        Counter(rng).frame(each.image, Pose(degrees=4, scale=min(1, 1100 / each.image.shape[1]))) for each in made
    ]
    sent = [
        (value, each.value) for each, frame in zip(made, frames, strict=True) if (value := reader.read(frame).value)
    ]
    assert len(sent) >= 5 and all(value == printed for value, printed in sent)


@needs_fonts
@pytest.mark.parametrize("degrees", [0, 90, 180, 214])
def test_a_passport_is_read_by_its_zone_alone(degrees):
    zone, reader = labels.any_label(Random(2), "mrz"), Reader("mrz")
    heading = print_slip("PASSPORT\nSURNAME\tGIVEN NAMES")
    page = np.vstack([cv2.resize(heading, (zone.image.shape[1], len(heading))), zone.image])
    reading = reader.read(plain(Random(0), page, degrees))
    assert reading.value == zone.value and len(reading.lines) == len(zone.value.split())
    assert reader.read(cv2.bitwise_not(page)).value == zone.value  # which takes the long way


@needs_fonts
def test_two_passports_in_view_are_refused():
    zones = [cv2.resize(labels.any_label(Random(seed), "mrz").image, (1200, 220)) for seed in (2, 3)]
    assert Reader("mrz").read(np.vstack(zones)).reason is Reason.SEVERAL_VALUES


@pytest.mark.parametrize("name", built_in_names())
def test_bare_paper_of_any_shape_has_no_text(name):
    reader = Reader(name)
    for shape in (720, 1280), (1, 1), (3, 900), (900, 3):
        assert reader.read(np.full(shape, PAPER, np.uint8)).reason is Reason.NO_TEXT


def test_raised_cents_are_a_price_and_the_unit_price_is_not():
    label = labels.shelf_label(Random(3), ImageFont.load_default(20))
    assert Reader("price").read(label.image).value == label.value


@pytest.mark.parametrize("cover", ["thumb", "card", "glare", "edge"])
def test_a_price_with_its_first_digit_hidden_is_refused(cover):
    reader, slip = Reader("price"), print_slip("847.25", 60)
    assert reader.read(slip).value == "847.25"
    edge = int(np.flatnonzero((slip < 128).any(axis=0))[0]) + 32
    if cover == "thumb":
        cv2.ellipse(slip, (edge - 80, 100), (80, 45), 0, 0, 360, 150, -1)
    elif cover == "card":
        slip[:, :edge] = 180
    reading = reader.read({"glare": add_glare(slip, edge - 50, 100, 50), "edge": slip[:, edge:]}.get(cover, slip))
    assert reading.value is None
    if cover == "edge":
        assert (reading.text, reading.reason) == ("47.25", Reason.NO_MARGIN)
        assert reader.read_line(slip[65:135, edge:-80]).value == "47.25"


def test_a_thumb_that_shades_the_next_digit_or_a_sheen_that_fades_it_is_seen():
    reader, slip = Reader("price"), print_slip("8465.25", 60, margin=2.5)
    edge = int(np.flatnonzero((slip < 128).any(axis=0))[0]) + 32
    thumbs = [add_thumb(slip, edge - 120, 100, 60, level, cast) for level in (130, 160, 200) for cast in (15, 30, 45)]
    thumbs += [add_thumb(slip, edge - 2 * radius, 98, radius, 150, 0) for radius in (28, 32, 36)]
    sheens = [cv2.convertScaleAbs(add_glare(slip, edge - back, 100, 70), alpha=0.85) for back in range(20, 70, 5)]
    assert {reader.read(each).value for each in thumbs + sheens} == {None}


@pytest.mark.parametrize("seed", range(4))
def test_a_display_that_a_sheen_cuts_short_is_refused(seed):
    reader, label = Reader("display"), labels.any_label(Random(seed), "display", built_in_face())
    [place] = reader.read(label.image).place
    left = place.x - place.width / 2
    sheens = (
        add_glare(label.image, left + step * place.height / 4, place.y, 1.5 * place.height) for step in range(-4, 2)
    )
    assert {reader.read(cv2.convertScaleAbs(each, alpha=0.85)).value for each in sheens} <= {None, label.value}


def test_a_number_whose_far_end_runs_into_a_thumb_is_not_sent_short():
    slip = print_slip("6315209478529463", 40)
    last_ink = int(np.flatnonzero((slip < 128).any(axis=0))[-1])
    for covered in range(20, 200, 22):
        image = cv2.ellipse(slip.copy(), (last_ink - covered + 70, 66), (70, 36), 0, 0, 360, 90, -1)
        assert Reader("luhn").read(cv2.GaussianBlur(image, (0, 0), 1.5), still=False).value is None


def test_the_first_profile_that_accepts_wins():
    frame = frame_of("Use by 25.12.2031\n4.99")
    assert [Reader(order).read(frame).profile for order in (["iban", "date", "price"], ["price", "date"])] == [
        "date",
        "price",
    ]


def test_a_region_leaves_out_the_rest(tmp_path):
    (tmp_path / "lower.toml").write_text("pattern = '\\d\\.\\d\\d'\nregion = [0, 0.5, 1, 1]")
    frame = frame_of("1.25\n\n\n3.75")
    assert Reader("price").read(frame).reason is Reason.SEVERAL_VALUES
    reading = Reader(tmp_path / "lower.toml").read(frame)
    assert reading.value == "3.75" and reading.lines[0].box[1] > 360


def test_digits_with_no_bars_are_no_product_code():
    assert Reader("gtin").read(frame_of("4006381333931")).value is None


@needs_fonts
def test_a_upc_e_code_is_sent_as_printed_and_expanded_in_its_fields():
    reading = Reader("gtin").read(labels.product_code(Random(2), "upce", "04252614").image)
    assert (reading.value, reading.fields["gtin14"]) == ("04252614", "00042100005264")


@needs_fonts
def test_one_row_of_a_zone_gives_text_and_no_value():
    row = "L898902C36UTO7408122F1204159ZE184226B<<<<<10"
    slip = print_slip(row, 30, ImageFont.truetype("OCRB.otf"), margin=0.3)
    reading = Reader("mrz").read_line(slip[32:66])
    assert (reading.text, reading.value) == (row, None)


@needs_fonts
@pytest.mark.parametrize(("encoded", "expected"), [("4006381333931", "4006381333931"), ("5901234123457", None)])
def test_bars_and_printed_digits_must_agree(encoded, expected):
    import zxingcpp

    image, reader = labels.product_code(Random(4), "ean13", "4006381333931").image, Reader("gtin")
    bars = np.array(zxingcpp.create_barcode(encoded, zxingcpp.EAN13).to_image(scale=3, add_quiet_zones=False))[0]
    start = np.flatnonzero(image[45] < 128)[0]
    image[40:85, start : start + len(bars)] = np.where(bars, PAPER, 35)
    printed = reader.read(image)
    assert printed.value == "4006381333931"
    assert Reader("gtin", barcodes=True).read(image).value == expected
    assert Reader("gtin", barcodes=True).read(image[:84]).value == encoded


@needs_fonts
def test_most_embossed_card_numbers_have_clear_margins():
    face = pick_face(Random(0), "ocr-a")
    ink = np.pad(compose(glyphs_of(face, "5105 1051 0510 5100")[1], face.cap_height, 3).ink, 40)
    values = [Reader("luhn").read(embossed(Random(seed), ink)).value for seed in range(12)]
    assert set(values) <= {"5105105105105100", None} and values.count(None) <= 4


@needs_fonts
def test_unlit_segments_and_points_are_never_sent_as_digits():
    def is_sent(style, value, unlit):
        font = ImageFont.truetype(f"DSEG7Classic-{style}.ttf", 90)
        window = Image.new("L", (620, 190), 160)
        for text, level in ("8.8.8.8.8.8", unlit), (value, 30):
            ImageDraw.Draw(window).text((560, 140), text, level, font, anchor="rs")
        sent = Reader("display").read(np.pad(window, 80, constant_values=60)).value
        assert sent in (value, None)  # a faint 8 may also be a digit under a sheen
        return sent is not None

    assert sum(is_sent(*each) for each in product(("Regular", "Italic"), ("41.6", "7.115"), (145, 154))) >= 2


@pytest.mark.parametrize("level", [80, 125, 170])
@pytest.mark.parametrize("seed", range(3))
def test_a_thumb_as_grey_as_a_display_s_glass_is_seen_against_its_housing(seed, level):
    reader, label = Reader("display"), labels.any_label(Random(seed), "display", built_in_face())
    [place] = reader.read(label.image).place
    radius, tip = 1.5 * place.height, place.x - place.width / 2 + 0.7 * place.height
    assert reader.read(add_thumb(label.image, tip - 2 * radius, place.y, radius, level, 0)).value is None


@pytest.mark.parametrize("name", ["dense print", "dense light print"])
def test_a_frame_that_is_full_of_small_print_is_not_taken_for_grain(name):
    assert len(Reader().read(worst_frames(Random(0))[name]).lines) > 30
