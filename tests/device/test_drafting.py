"""From values that are pointed at, or labelled, to a profile."""

import tomllib

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from glyphwire import Reader
from glyphwire.fields.pattern import Pattern
from glyphwire.fields.profile import Profile
from glyphwire.preview.drafting import Example, draft_profile
from glyphwire.preview.kinds import kinds_of, pattern_for
from glyphwire.preview.pointing import mark_at, words_of
from glyphwire.reading import Frame
from support import frame_of, glyphwire


@pytest.mark.parametrize(
    ("samples", "fitting", "refused"),
    [
        (["AB-123456"], "XY-000001", "AB-12345"),
        (["GV-2048", "GV-1177", "GV-9001"], "GV-5555", "GX-5555"),
        (["24K17", "7M305"], "12B345", "24KK7"),
        (["AQ7B-X0O8", "1K5S-77PA"], "ZZZZ-0000", "ZZZZ0000"),
        (["A1/20", "B-7.331"], "C-1/9", "C+1/9"),
        (["1.250 kg"], "12.075kg", "12.075 lb/"),
    ],
)
def test_a_pattern_is_as_wide_as_its_samples(samples, fitting, refused):
    pattern = Pattern(pattern_for(samples))
    assert pattern.fits(fitting) and not pattern.fits(refused)


@given(st.lists(st.text(st.characters(min_codepoint=32, max_codepoint=126), min_size=1).filter(str.strip), min_size=1))
def test_a_pattern_takes_every_sample(samples):
    assert all(map(Pattern(pattern_for(samples)).fits, samples))


@pytest.mark.parametrize(
    ("samples", "kind"),
    [
        (["$4.99", "12,50"], "price"),
        (["09 JAN 2031"], "date"),
        (["GB82 WEST 1234 5698 7654 32"], "iban"),
        (["4012 8888 8888 1881"], "luhn"),
        (["123456782"], None),
        (["TOTAL 4.99"], None),
        (["4.99", "AB12"], None),
    ],
)
def test_a_built_in_must_take_the_whole_of_every_sample(samples, kind):
    assert [*kinds_of(samples), None][0] == kind


def pointed(text, word, reader):
    frame = frame_of(text)
    rows = reader.read(frame).rows
    quad = next(each.quad for row in rows for each in words_of(row) if each.text == word)
    return Example(Frame(frame, 0, True), [replace(mark_at(frame, rows, (quad.x / 1280, quad.y / 720) * 2), name="it")])


@pytest.mark.parametrize(
    ("text", "word", "value", "label"),
    [
        ("Amount due\t14.20", "Amount", "14.20", "Amount due"),
        ("LOT 24K17 EXP 09 JAN 2031", "JAN", "09 JAN 2031", "EXP"),
        ("Tea 500g 3.45", "3.45", "3.45", ""),
        ("1.38 per litre\t4.15", "4.15", "4.15", ""),
        ("With 20% tax\t4.15", "4.15", "4.15", "tax"),
        ("Serial:K1080", "K1080", "K1080", "Serial:"),
        ("Batch\n7731-A", "7731-A", "7731-A", "Batch"),
        ("FRAGILE GOODS", "GOODS", "FRAGILE GOODS", ""),
    ],
)
def test_a_click_takes_the_value_and_its_label(text, word, value, label, text_reader):
    (mark,) = pointed(text, word, text_reader).marks
    assert (mark.text, mark.label) == (value, label)


def read(source, frame):
    return Reader([Profile(source, "draft", "draft")]).read(frame.pixels)


@pytest.mark.parametrize(
    ("samples", "key", "further", "value"),
    [
        ([("Green Tea\t3.45", "3.45")], None, "Oat milk\t12.10", "12.10"),
        ([("Net\t8.00\nPaid\t9.60", "9.60")], "label", "Paid\t2.40\nNet\t2.00", "2.40"),
        ([("4471-22\n\n9038-15", "9038-15")], "region", "1200-07\n\n5534-81", "5534-81"),
    ],
)
def test_a_value_is_found_by_its_look_or_else_its_label_or_else_its_place(samples, key, further, value, text_reader):
    source = draft_profile([pointed(*each, text_reader) for each in samples], read)
    assert [each for each in ("label", "region") if f"{each} =" in source] == [key] * bool(key)
    assert read(source, Frame(frame_of(further), 0)).value == value


def test_teach_drafts_a_record_from_a_labelled_folder(tmp_path):
    label = "Bakery 24\nBatch {}\nPrice {}".format
    for number, values in enumerate([("K2204", "3.10"), ("K9315", "12.45"), ("K0772", "0.95")]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), frame_of(label(*values)))
        (tmp_path / f"{number}.gt.txt").write_text(label(*values))
    done = glyphwire("teach", tmp_path, "--draft", tmp_path / "bread.toml")
    assert "1.png: 'K9315\\t12.45'" in done.stdout
    assert list(tomllib.loads((tmp_path / "bread.toml").read_text())["fields"]) == ["batch", "price"]
    assert Reader(tmp_path / "bread.toml").read(frame_of(label("K5561", "7.25"))).value == "K5561\t7.25"
