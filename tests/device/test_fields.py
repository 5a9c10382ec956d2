"""The rules of profiles, on text that is given and on characters with chosen doubts."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphwire import InputError, Line, Reader, Reason
from glyphwire.fields.decide import decide_field
from glyphwire.fields.pattern import Pattern
from glyphwire.fields.scanned_text import decide_scanned
from glyphwire.geometry import Quad
from glyphwire.reading import Character
from laid_out import line, profile, read, value

TD3 = "P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<\nL898902C36UTO7408122F1204159ZE184226B<<<<<10"
TD2 = "I<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<\nD231458907UTO7408122F1204159<<<<<<<6"
TD1 = "I<UTOD231458907<<<<<<<<<<<<<<<\n7408122F1204159UTO<<<<<<<<<<<6\nERIKSSON<<ANNA<MARIA<<<<<<<<<<"
TD1_LONG = "I<UTOD23145890<7349<<<<<<<<<<<\n3407127M9507122UTO<<<<<<<<<<<2\nSTEVENSON<<PETER<JOHN<<<<<<<<<"
MRV_A = "V<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<\nL8988901C4XXX4009078F96121096ZE184226B<<<<<<"
MRV_B = "V<D<<ERIKSSON<<ANNA<MARIA<<<<<<<<<<<\nL8988901C4D<<<<<<<<<<9612109<<<<<<<<"
FRENCH_ID = "IDFRAMARTIN<<<<<<<<<<<<<<<<<<<751042\n1204751043216LEA<<ANNE<<<<<8809173F9"
LICENCES = "D1FRA19BC123456340228MARTIN<<4", "D1NLD15094962111659VW87Z78NB84"
KNOWING = [profile(name) for name in ("price", "expiry", "receipt", "shelf-label", "gs1", "luhn")]
ESR = "0100003949753>120000000000234478943216899+ 010001628>"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        *(
            ("price", text, expected)
            for text, expected in {
                "1,99": "1.99",
                "1.234,56": "1234.56",
                "$1,234.56": "1234.56",
                "CHF 1'234.50": "1234.50",
                "1 234,56": "1234.56",
                "RM5.00": "5.00",
                "-5.00": "-5.00",
                "-$5.00": "-5.00",
                "5.00-": "-5.00",
                "Milk 500 g 2.49": "2.49",
                "2.49\n4.98/kg": "2.49",
                "2.49\nTOTAL 2.49": "2.49",
                "25.12.2018": None,
                "1.50 kg": None,
                "12.50%": None,
                "3.99 per lb": None,
                "was 5.99 now 3.99": None,
                "WAS 5.99": None,
                "2.49\n3.49": None,
                "1.234": None,
                "(5.00)": None,
                "- 5.00": None,
                "2 5.00": None,
                "2 @ 5.00": None,
                "12:30": None,
                "v1.2.34": None,
            }.items()
        ),
        *(
            ("date", text, text)
            for text in ("03/04/2031", "25.12.2018", "2031-04-03", "12/25/31", "3 Apr 2031", "APR 3, 2031")
        ),
        *(("date", text, None) for text in ("31/02/2031", "13/13/2031", "03/04-2031", "1.2.3.2031")),
        ("date", "04.09. 2033", "04.09.2033"),
        ("gtin", "4006381333931", "4006381333931"),
        ("gtin", "036000291452", "036000291452"),
        ("gtin", "96385074", "96385074"),
        ("gtin", "04252614", "04252614"),
        ("gtin", "4006381333932", None),
        ("isbn", "ISBN 978-0-306-40615-7", "9780306406157"),
        ("isbn", "ISBN 0-8044-2957-X", "080442957X"),
        ("isbn", "ISBN-10: 0-306-40615-2\nISBN-13: 978-0-306-40615-7", "9780306406157"),
        ("isbn", "Tel 0306406152", None),
        ("luhn", "4111 1111 1111 1111", "4111111111111111"),
        ("luhn", "4111 1111 1111 1112", None),
        ("luhn", "7 4111 1111 1111 1111", None),
        *(("luhn", each, None) for each in ("4242 4242 4242 ****", "XXXX 4242 4242 4242", "4242-4242-4242-XXXX")),
        ("luhn", "5555 5555\n5555 4444", "5555555555554444"),
        ("luhn", "5555\n5555\n5555\n4444", "5555555555554444"),
        ("luhn", "5555\n5555\n5555\n4444\n1021", None),
        ("iban", "IBAN: GB82 WEST 1234 5698 7654 32 BIC WESTGB2L", "GB82WEST12345698765432"),
        ("iban", "FR14 2004 1010 0505 0001 3M02 606", "FR1420041010050500013M02606"),
        ("iban", "GB83WEST12345698765432", None),
        ("vin", "VIN 1M8GDM9AXKP042788", "1M8GDM9AXKP042788"),
        ("vin", "1M8GDM9A1KP042788", None),
        ("vin", "WVWZZZ1JZ3W386752", "WVWZZZ1JZ3W386752"),
        ("vin", "KMHDU41BP7U123456", "KMHDU41BP7U123456"),
        ("vin", "LSGKB52H1DV123456", None),
        ("container", "CSQU 305438 3", "CSQU3054383"),
        ("container", "CSQU 305438 4", None),
        ("s10", "RR 473 124 829 GB", "RR473124829GB"),
        ("s10", "RR473124828GB", None),
        ("esr", ESR, ESR.replace(" ", "")),
        ("esr", ESR.replace("3949753", "3949853"), None),
        ("esr", "Reference\n21 00000 00003 13947 14300 09017", "210000000003139471430009017"),
        ("esr", "RF18 5390 0754 7034", "RF18539007547034"),
        *(("mrz", zone, zone) for zone in (TD3, TD2, TD1, TD1_LONG, MRV_A, MRV_B, FRENCH_ID, *LICENCES)),
        ("mrz", FRENCH_ID.replace("MARTIN", "MARTON"), None),
        ("mrz", LICENCES[0].replace("BC", "BD"), None),
        ("mrz", f"PASSPORT\n{TD3}", TD3),
        ("mrz", TD3.replace("7408122", "7408132"), None),
        ("mrz", TD3[:-1] + "1", None),
        ("mrz", TD3.split("\n")[1], None),
        ("micr", "T021000021T 123456789U 1001", "T021000021T123456789U1001"),
        ("micr", "T021000022T 123456789U 1001", None),
        ("micr", "U017U T12345D004T 678D901D2U", "U017UT12345D004T678D901D2U"),
        ("display", "-12.5", "-12.5"),
        ("display", "12:30", None),
        ("display", "1.2.5", None),
    ],
)
def test_built_in_profiles(name, text, expected):
    assert value(name, text) == expected


@pytest.mark.parametrize("text", ["Lot 31M08-C", "Lot 31M08-2", "Lot 31M08-\nC", "Lot 31M08-\ufffd"])
def test_no_field_stops_at_a_hyphen_that_goes_on(text):
    assert value("pattern = 'Lot [A-Z0-9]{3,9}'", text) is None
    assert value("pattern = 'Lot [A-Z0-9]{3,9}'", "Lot 31M08 - keep dry") == "Lot 31M08"


def test_a_card_number_that_passes_its_check_with_a_group_unread_is_refused():
    numbers = [[line("4111 1111"), line("1117", left)] for left in (100, 150)]
    assert [read("luhn", each).value for each in numbers] == ["411111111117", None]


def test_a_vin_with_no_check_digit_needs_more_confidence():
    vins = "1M8GDM9AXKP042788", "KMHDU41BP7U123456"
    assert [read("vin", [line(each, doubts={15: (0.95, "3")})]).value for each in vins] == [vins[0], None]


@given(st.text("a1 \t\r\x00\x1b\x1d\x7fé", max_size=8))
def test_only_a_template_puts_tab_and_enter_in_a_value(text):
    sent = value("pattern = '(?P<all>.+)'\noutput = \"<\\t{all}\\r\"", text)
    assert sent is None or re.fullmatch(r"<\t[ -~]+\r", sent)
    assert re.fullmatch("[ -~]*", value("pattern = '[^b]+'", text) or "")


PRINT = st.lists(
    st.sampled_from(
        [*"0129 .,-/:()$p\n\t\ufffdl", "TOTAL", "CASH", "EXP", "MAY", "per kg", "12.50", "01/02/29", "(10)"]
    )
).map("".join)


@given(PRINT)
def test_any_print_gives_a_sendable_value_or_a_reason(text):
    for each in KNOWING:
        reading = decide_scanned(text, None, each)
        assert reading.why if reading.value is None else re.fullmatch(r"[ -~\t]+", reading.value)


def test_a_zone_is_parsed_into_fields():
    fields = decide_scanned(TD1_LONG, None, profile("mrz")).fields
    assert (fields["format"], fields["number"], fields["given_names"], fields["sex"]) == (
        "TD1",
        "D23145890734",
        "PETER JOHN",
        "M",
    )


@pytest.mark.parametrize(
    ("order", "expected"), [("date", "03/04/31"), ("date-dmy", "2031-04-03"), ("date-mdy", "2031-03-04")]
)
def test_a_date_is_reordered_only_when_the_profile_gives_the_order(order, expected):
    assert value(f"pattern = '\\d\\d/\\d\\d/\\d\\d'\nformat = '{order}'", "03/04/31") == expected


@pytest.mark.parametrize(
    ("template", "text", "expected"),
    [
        ("99977", "789", "789"),
        ("99977", "789AB", None),
        ("AA.99", "MN.35", "MN.35"),
        ("AA.99", "XY98", "XY98"),
        ("999D", "357298", "357"),
        ("S99999", "32RM52700", "52700"),
        ('"PN"9999X+SN+99', "SN12", "SN12"),
        ("AAE99", "AB\n12", "AB\n12"),
        ("8F4", "<<#", "<<#"),
    ],
)
def test_zebra_templates(template, text, expected):
    assert value(f"zebra = '{template}'", text) == expected


@pytest.mark.parametrize(
    ("options", "good"), [("", "132456"), (", backwards = true", "132459"), (", add_digits = true", "132452")]
)
def test_weighted_check_digits(options, good):
    source = f"pattern = '\\d{{6}}'\nchecks = [{{ weights = '123456', modulus = 10{options} }}]"
    assert value(source, good) == good
    assert value(source, "2" + good[1:]) is None


def test_an_output_template_reorders_pads_and_strips():
    source = "pattern = '(?P<shop>[A-Z<]{4})-(?P<n>\\d+)'\noutput = '{n|nozeros:0>4}/{shop|strip|lower}'"
    assert value(source, "Voucher AB<<-000072 thanks") == "0072/ab"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("pattern = 'AB(\\d'", "position 3"),
        ("pattern = 'A(?=B)'", "position 2"),
        ("pattern = '^AB'", "position 1"),
        ("pattern = '(A)\\1'", "position 4"),
        ("pattern = 'A+?'", "position 3"),
        ("pattern = 'A*'", "empty"),
        ("pattern = '((A{99}){99}){99}'", "longer than"),
        ("pattern = 'A(((){99}){99}){99}'", "longer than"),
        ("pattern =\u00a0'A'", "no-break space"),
        ("pattern = \u2018A\u2019", "left single quotation mark"),
        ("zebra = '99C>A>'", "position 3: C"),
        ("zebra = '9\"AB'", "never closed"),
        ("patern = 'A'", "did you mean `pattern`"),
        ("pattern = 'A'\nchecks = ['lunh']", "did you mean `luhn`"),
        ("pattern = 'A'\noutput = '{b}'", "`b`"),
        ("pattern = 'A'\noutput = \"{value}\\u001b\"", "printable"),
        ("checks = ['luhn']", "needs a `pattern`"),
        ("pattern = 'A'\nregion = [0.5, 0, 0.2, 1]", "left, top"),
    ],
)
def test_a_bad_profile_is_refused_at_load(source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        profile(source)


def test_a_profile_saved_on_windows_loads(tmp_path):
    (tmp_path / "bon é.toml").write_bytes(b"\xef\xbb\xbf# voucher\r\n\r\npattern = 'V\\d{4}'\r\n")
    reading = Reader(tmp_path / "bon é.toml").read_text("V1234")
    assert (reading.value, reading.profile) == ("V1234", "bon é")


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "[ab]", "[^a]", r"\d", ".", r"\."]),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map("({0[0]}|{0[1]})".format),
        st.tuples(inner, st.sampled_from(["?", "*", "+", "{2}", "{1,3}", "{,2}", "{2,}"])).map(
            "(?:{0[0]}){0[1]}".format
        ),
    ),
    max_leaves=6,
)


@given(EXPRESSIONS, st.lists(st.text("ab1.", max_size=6), min_size=20, max_size=20))
def test_the_automaton_agrees_with_pythons_re(expression, texts):
    pattern = Pattern("x" + expression)
    assert [pattern.fits("x" + text) for text in texts] == [bool(re.fullmatch(expression, text)) for text in texts]


def decided(source, *slots):
    """A slot is sure text, or a table of what may stand there, the best guess first."""
    characters = []
    for slot in slots:
        if isinstance(slot, str):
            characters += [Character(each, 1, 0.5) for each in slot]
        else:
            (text, confidence), *rivals = slot.items()
            characters.append(Character(text, confidence, 0.5, tuple(rivals)))
    reading = decide_field([[Line.of(characters, Quad(0, 0, 99, 9))]], profile(source).field, 0.9, None)
    return reading.value or reading.reason


@pytest.mark.parametrize(
    ("source", "slots", "expected"),
    [
        ("pattern = '[A-Z]{2}\\d{4}'", ["1O2O41"], "IO2041"),
        ("pattern = '\\d{4}'", ["IOOl"], Reason.NO_MATCH),
        ("pattern = '[A-Z0-9]{4}'", ["AB", {"O": 0.6, "0": 0.4}, "1"], Reason.CLOSE_RIVAL),
        ("price", ["1", {"5": 0.7, "S": 0.3}, ".00"], "15.00"),
        ("price", ["1", {"S": 0.85, "5": 0.15}, ".00"], Reason.FORBIDDEN),
        ("price", ["1", {"5": 0.7, "6": 0.3}, ".00"], Reason.CLOSE_RIVAL),
        ("price", ["1", {"5": 0.7}, ".00"], Reason.WEAK),
        ("price", ["15", {".": 0.5, ",": 0.5}, "00"], "15.00"),
        ("price", [{"": 0.8, "-": 0.2}, "5.00"], Reason.CLOSE_RIVAL),
        ("price", [{"": 0.8, "1": 0.2}, "5.00"], Reason.CLOSE_RIVAL),
        ("gtin", ["[05611|534880]"], Reason.NO_MATCH),
        ("price", ["\ufffd5.00"], Reason.NO_MATCH),
        # A check digit confirms the likelier digit, and never promotes the other.
        ("luhn", ["411111111111111", {"1": 0.7, "7": 0.3}], "4111111111111111"),
        ("luhn", ["411111111111111", {"7": 0.6, "1": 0.4}], Reason.CHECK_FAILED),
        # The same doubt passes in a date that a check digit covers, and not in a name, which none does.
        ("mrz", [TD3[:58], {"7": 0.8, "1": 0.2}, TD3[59:]], TD3),
        ("mrz", [TD3[:5], {"E": 0.8, "F": 0.2}, TD3[6:]], Reason.CLOSE_RIVAL),
    ],
)
def test_doubt(source, slots, expected):
    assert decided(source, *slots) == expected
