"""What a date is, and which one on a pack is the use-by date."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphwire import Reason
from glyphwire.fields.decide import decide_field
from laid_out import line, profile, read, value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (each, each)
            for each in ("7 MRZ 2028", "3 janv. 2030", "21-DIC-29", "14 mei 2027", "Oct 9, 2031", "3rd March 2027")
        ),
        *((each, None) for each in ("Sort code 11-02-33", "Firmware 2.10.14", "v1.12.20", "12 ABC 2027", "08/2030")),
        ("Made 01/02/2027\nUse by 08/2030", None),
        ("Packed 01/02/27\nUse by 14 FEB", None),
        ("Order 12 pcs\n01/02/2027", "01/02/2027"),
    ],
)
def test_what_a_date_is(text, expected):
    assert value("date", text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MFD 05/06/2027\nEXP 05/2030", "05/2030"),
        ("EXP 11/29 MFG 12/26", "11/29"),
        ("Packed on: 28/12/27\nUse by: 04 JAN", "04 JAN"),
        ("Mindestens haltbar bis: 30.04.28", "30.04.28"),
        ("Hergestellt am 01.02.2027\nMHD 01.02.2028", "01.02.2028"),
        ("A consommer avant le\n12 AOUT 2028", "12 AOUT 2028"),
        ("Envasado 02 ENE 2028\nCAD 19 ABR 2028", "19 ABR 2028"),
        ("Da consumarsi entro il 4 GIU 2029", "4 GIU 2029"),
        ("THT 09 OKT 28", "09 OKT 28"),
        ("BB/MA 2029 AL 05", "2029 AL 05"),
        ("EXP 2030-07", "2030-07"),
        ("BEST BY NOV 14 29", "NOV 14 29"),
        ("BBE SEP 2029 L4471", "SEP 2029"),
        ("BB 21 06 29 L88 14:05", "21 06 29"),
        ("EXP14/02/29", "14/02/29"),
        ("USE BY 03MAR29B 11:20", "03MAR29"),
        ("EXP 300915", "300915"),
        ("E 12.2029 P 12.2027", "12.2029"),
        ("BE5T BEF0RF 02/29", "02/29"),
        ("Display until 12 MAY\nUse by 14 MAY", "14 MAY"),
        ("Sell by 12 MAY", "12 MAY"),
        ("MFG\tEXP\n03/2027\t03/2029", "03/2029"),
        ("2028.01.20\n2027.07.21", "2028.01.20"),
        ("Best before: see lid\nMade in Italy\n18.09.2029", "18.09.2029"),
        ("Manufactured by Acme\n18.09.2029", "18.09.2029"),
        ("MFG 18.09.2027\n18.09.2029", "18.09.2029"),
        # Made, or possibly so.
        *((each, None) for each in ("PKD 14/02/27", "Date of manufacture: 14/02/2027", "P 14/02/27", "MFG14/02/27")),
        *((each, None) for each in ("Production date\n14.02.2027", "Emballé le 14/02/27", "Verpakt op 14-02-2027")),
        ("14.02.2027\nEXP 14.\ufffd\ufffd", None),
        ("2027.02.14\n2029.0", None),
        ("Best before see cap\nPacked 14.02.2027", None),
        # In doubt, or no date.
        ("12/03/27\n11/04/27", None),
        ("EXP 14.02.2029\nEXP 15.02.2029", None),
        ("EXP 14.02.2027\nMFG 14.02.2029", None),
        ("EXP 15 FEB \ufffd9", None),
        *((each, None) for each in ("12.03", "281231", "NO 12", "Lot 12.03.27", "L12.03.27", "EXP 31/02/2029")),
    ],
)
def test_the_use_by_date(text, expected):
    assert read("expiry", text.replace("é", "e")).value == expected


@pytest.mark.parametrize(
    ("text", "is_sent"),
    [
        ("EXP 03.2029", True),
        ("EXP 14.03.29", True),
        ("EXP 14.03.20", False),
        ("EXP 14 MAR", False),
        ("14.03.29", False),
    ],
)
def test_a_labelled_date_that_cannot_go_on_needs_no_clear_margin(text, is_sent):
    reading = decide_field([[line(text)]], profile("expiry").field, 0.9, lambda *_: False)
    assert reading.reason is (None if is_sent else Reason.NO_MARGIN)


@pytest.mark.parametrize(("scrap", "is_sent"), [("4-17-61", True), ("4-17-30", False)])
def test_a_barely_legible_date_decades_later_is_no_rival(scrap, is_sent):
    reading = read("expiry", [line("2027.03.01"), line(scrap, top=200, doubts={0: (0.2, "#")})])
    assert (reading.value == "2027.03.01") == is_sent


def test_a_zero_in_a_month_s_name_is_the_capital_beside_it():
    assert read("date", [line("3 NOV 2029", doubts={3: (0.55, "0")})]).value == "3 NOV 2029"


def test_a_doubtful_later_date_is_not_replaced_by_the_earlier():
    reading = read("expiry", [line("2027.03.01"), line("2028.03.01", top=26, doubts={3: (0.6, "9")})])
    assert (reading.value, reading.reason) == (None, Reason.CLOSE_RIVAL)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("EXP 2029 MR 17", {"year": "2029", "month": "03", "day": "17"}),
        ("EXP 07/2030", {"year": "2030", "month": "07"}),
        ("USE BY 09 JUL", {"month": "07", "day": "09"}),
        ("EXP 03/04/2029", {"year": "2029"}),
    ],
)
def test_the_parts_of_an_expiry_are_those_that_are_in_no_doubt(text, parts):
    assert read("expiry", text).fields == parts


@pytest.mark.parametrize(
    ("keys", "text", "expected"),
    [
        ("output = '{value|ddmmyy}'", "EXP 2029 MR 17", "170329"),
        ("output = '{value|iso}'", "EXP 02/2028", "2028-02-29"),
        ("output = '{value|mm/yyyy}'", "EXP 25.12.2029", "12/2029"),
        ("output = '{value|iso}'", "EXP 03/04/2029", Reason.UNCONVERTIBLE),
        ("output = '{value|iso}'", "USE BY 09 JUL", Reason.UNCONVERTIBLE),
        ("output = '{value|yyyymmdd}'\nformat = 'expiry-mdy'", "EXP 03/04/29", "20290304"),
    ],
)
def test_a_filter_reformats_a_date_and_never_guesses(keys, text, expected):
    reading = read(f"profile = 'expiry'\n{keys}", text)
    assert (reading.value or reading.reason) == expected


LAYOUTS = ["%d.%m.%Y", "%d/%m/%y", "%m/%d/%y", "%Y-%m-%d", "%d %b %Y", "%b %d %y", "%y.%m.%d", "%d %m %Y"]


@given(st.dates(datetime.date(2024, 1, 1), datetime.date(2040, 1, 1)), st.integers(1, 1500), st.sampled_from(LAYOUTS))
def test_the_day_of_making_is_never_sent(made, days, layout):
    first, second = (each.strftime(layout) for each in (made, made + datetime.timedelta(days)))
    assert value("expiry", f"MFG {first}\nEXP {second}") == second
    assert value("expiry", f"{second}\n{first}") in (second, None)
    assert value("expiry", f"Packed on {first}") is None
