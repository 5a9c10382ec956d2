"""Labels, picks and records."""

import re
from random import Random

import numpy as np
import pytest

from glyphwire import InputError, Reader, Reason
from glyphwire_training.rendering import labels
from glyphwire_training.rendering.fonts import built_in_face
from glyphwire_training.rendering.scenes import PAPER, Counter, Pose, print_slip
from laid_out import line, profile, read, value
from support import ROOT, frame_of, glyphwire, save_frames

LOT = "pattern = '[A-Z0-9-]{4,12}'\nlabel = ['lot', 'batch', 'n° de série']\n"
RECORD = f"""
output = "{{use_by|yyyymmdd}}\\t{{price|cents}}\\t{{lot}}\\r"
[fields.use_by]
profile = "expiry"
[fields.price]
profile = "price"
[fields.lot]
optional = true
{LOT}"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("REF X1234\nLOT: B7741", "B7741"),
        ("Lot\tB7741\nSERIAL\tX1234", "B7741"),
        ("BATCH NUMBER B7741 REF X1234", "B7741"),
        ("L0T B7741", "B7741"),
        ("BATGH B7741", "B7741"),
        ("N de serie B7741", "B7741"),
        ("LOT7741", "7741"),
        ("Lot\nB7741\nX1234", "B7741"),
        ("LOT\tQUANTITY\nB7741\t1200", "B7741"),
        ("B7741 LOT", "B7741"),
        ("PILOT B7741", Reason.NO_MATCH),
        ("REF X1234", Reason.NO_MATCH),
        ("LOT b7.41 X1234\nY5678", Reason.MISSING_FIELD),
        ("LOT\n\n\n\nX1234", Reason.MISSING_FIELD),
        ("LOT B7741\nLOT B7742", Reason.SEVERAL_VALUES),
    ],
)
def test_a_value_stands_after_under_or_beside_its_label(text, expected):
    reading = read(LOT, text)
    assert (reading.value or reading.reason) == expected


def test_a_label_takes_the_place_of_a_built_in_profiles_own_choice():
    text = "Total\t9.00\nDiscount\t1.00\nYou save 1.00\nPacked 01/02/2027\nEXP 01/02/2028"
    assert read("profile = 'price'\nlabel = 'discount'", text).value == "1.00"
    assert read("profile = 'date'\nlabel = 'packed'", text).value == "01/02/2027"


@pytest.mark.parametrize(
    ("base", "pick", "expected"),
    [
        ("price", "first", "8.00"),
        ("price", "last", "9.50"),
        ("price", "largest", "12.00"),
        ("date", "earliest", "30.12.2026"),
        ("date", "latest", "14.02.2027"),
    ],
)
def test_picks(base, pick, expected):
    text = "8.00\n12.00\n9.50\n20.01.2027\n14.02.2027\n30.12.2026"
    assert read(f"profile = '{base}'\npick = '{pick}'", text).value == expected


def test_a_record_is_joined_by_its_template():
    reading = read(RECORD, "EXP 21.06.2029\nLOT B7741\n$4.05")
    assert reading.value == "20290621\t405\tB7741\r"
    assert reading.fields == {"use_by": "21.06.2029", "price": "4.05", "lot": "B7741"}
    assert read(RECORD, "EXP 21.06.2029\n$4.05").value == "20290621\t405\t\r"


def test_a_refusal_names_the_field_that_is_missing():
    reading = read(RECORD, "LOT B7741\n$4.05")
    assert (reading.value, reading.reason, reading.missing) == (None, Reason.MISSING_FIELD, ["use_by"])
    assert "use_by" in reading.why and not reading.fields


@pytest.mark.parametrize("lot", [line("LOT B7741", top=52, doubts={4: (0.6, "8")}), line("LOT \ufffd7741", top=52)])
def test_an_optional_field_that_is_printed_and_in_doubt_holds_the_record_back(lot):
    assert read(RECORD, [line("EXP 21.06.2029"), line("$4.05", top=26), lot]).missing == ["lot"]


def test_fields_from_two_frames_make_one_record():
    first, second = read(RECORD, "EXP 21.06.2029"), read(RECORD, "$4.05")
    assert first.value is second.value is None
    assert first.join({"use_by": first.parts["use_by"], "price": second.parts["price"]}).value == "20290621\t405\t\r"


def test_one_fields_label_is_not_anothers_value():
    source = "[fields.a]\npattern = '\\w{4,9}'\nlabel = 'order'\n[fields.b]\npattern = '\\w{4,9}'\nlabel = 'route'"
    assert read(source, "ORDER\tROUTE\nNORTH\tWEST").value == "NORTH\tWEST"
    assert read(source, "ORDER ROUTE WEST").missing == ["a"]


def test_a_records_veto_and_the_parts_of_its_fields():
    source = "veto = 'VOID'\noutput = '{day.year}/{sum.cents}'\n"
    source += "[fields.day]\nprofile = 'date'\n[fields.sum]\nprofile = 'price'"
    assert value(source, "25.12.2030\n4.05") == "2030/05"
    assert read(source, "25.12.2030\n4.05\nVOID").reason is Reason.VETOED


def test_a_format_can_apply_to_one_group():
    text, both = "Best before 05.02.28 3,10", "pattern = '(?P<d>[\\d.]{8}) (?P<p>\\d,\\d\\d)'\noutput = '{d};{p}'\n"
    assert value("pattern = 'Best before (?P<d>[\\d.]{8})'\nformat = 'date-dmy'", text) == "2028-02-05"
    assert value(both + "format = { d = 'date-mdy' }", text) == "2028-05-02;3,10"
    assert value(both + "format = { d = 'date-dmy', p = 'price' }", text) == "2028-02-05;3.10"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("[fields.a]\nprofile = 'prize'", "[fields.a]: no built-in profile is named `prize`; did you mean `price`"),
        ("[fields.a]\npattern = 'A'\nlable = 'x'", "did you mean `label`"),
        ("[fields.a]\npattern = 'A'\npick = 'lastest'", "did you mean `latest`"),
        ("[fields.a]\nlabel = 'x'", "[fields.a]: needs a `pattern`"),
        ("[fields.a]\nprofile = 'text'", "needs a `pattern`"),
        ("[fields.a]\nprofile = 'receipt'", "cannot be a record"),
        ("[fields.a]\npattern = 'A'\noptional = true", "not `optional`"),
        ("[fields.a]\npattern = 'A'\nlabel = ['']", "label"),
        ("[fields.'a b']\npattern = 'A'", "a field's name"),
        ("output = '{b}'\n[fields.a]\npattern = 'A'", "nothing is named `b`"),
        ("output = '{a|cent}'\n[fields.a]\npattern = 'A'", "did you mean `cents`"),
        ("pattern = 'B'\n[fields.a]\npattern = 'A'", "`pattern` belongs in"),
        ("pattern = 'A'\nmeaning = 'total'", 'needs format = "price"'),
        ("pattern = 'A'\noptional = true", "fields of a record"),
        ("pattern = '(?P<a>A)'\nformat = { b = 'price' }", "no group named `b`"),
    ],
)
def test_a_bad_record_is_refused_at_load(source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        profile(source)


def test_a_records_fields_share_one_pass_over_the_frame():
    stages = []
    Reader("receipt").read(frame_of("TOTAL\t7.50"), trace=lambda stage, _: stages.append(stage))
    assert stages.count("find") == stages.count("read") == 1


def test_the_manuals_record_goes_from_photo_to_till(tmp_path, wire):
    manual = (ROOT / "docs" / "records.md").read_text()
    printed, source, arrived = (
        re.search(rf"```{kind}\n(.*?)\n```", manual, re.DOTALL)[1] for kind in ("text", "toml", "till")
    )
    (tmp_path / "carton.toml").write_text(source)
    number, *rows = printed.split("\n")
    code = labels.product_code(Random(4), "ean13", re.sub(r"\D", "", number), built_in_face()).image
    slip = print_slip("\n".join(rows), 34)
    width = max(code.shape[1], slip.shape[1])
    carton = np.vstack(
        [np.pad(each, ((0, 0), (0, width - each.shape[1])), constant_values=PAPER) for each in (code, slip)]
    )
    save_frames(tmp_path / "photos", [Counter(Random(1)).frame(carton, Pose(degrees=3))])
    till = wire()
    command = re.search(r"glyphwire (run .*)", manual)[1].replace("PORT", str(till.path)).split()
    assert glyphwire(*command, cwd=tmp_path).returncode == 0
    assert till.rest() == arrived.replace("<TAB>", "\t").replace("<CR><LF>", "\r\n").encode()
