"""Barcodes in the reader, and GS1 strings from bars, print and scanners."""

import numpy as np
import pytest
import zxingcpp

from glyphwire import Reader, Reason
from glyphwire_training.rendering.scenes import INK, PAPER, print_slip
from laid_out import read, value

ELEMENTS = "(01)04006381333931(17)300200(10)K4-77(21)S9"


def picture(*codes, text=""):
    """Codes, each (content, kind), over a row of print."""
    made = [
        zxingcpp.create_barcode(each, getattr(zxingcpp.BarcodeFormat, kind), gs1=each[0] == "(") for each, kind in codes
    ]
    parts = [np.where(np.array(each.to_image(scale=3)), PAPER, INK) for each in made] + [print_slip(text or " ")]
    width = max(each.shape[1] for each in parts)
    padded = [np.pad(each, ((30, 30), (40, 40 + width - each.shape[1])), constant_values=PAPER) for each in parts]
    return np.vstack(padded).astype(np.uint8)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("34/CD+E", "Code39Std"),
        ("https://example.org/a?b=1.25&c=" + "x7-" * 90, "QRCode"),
        (" two  spaces ", "Code128"),
        ("4006381333931", "EAN13"),
        ("12345678901231", "ITF"),
        ("A1234B", "Codabar"),
        *(("Mixed case 12", kind) for kind in ("Aztec", "PDF417", "DataMatrix", "Code93")),
        ("12345", "MicroQRCode"),
        (ELEMENTS, "DataMatrix"),
    ],
)
def test_a_codes_content_is_sent_whole_and_unchanged(content, kind):
    reading = Reader("barcode").read(picture((content, kind)))
    assert reading.value == content and reading.place and reading.fields["symbology"]


@pytest.mark.parametrize("content", ["one\ntwo", "one\ttwo", "one\x1b[2J", "one\x1dtwo", "café"])
def test_a_code_that_cannot_be_sent_whole_is_not_sent(content):
    assert Reader("barcode").read(picture((content, "QRCode"))).value is None
    assert value("barcode", content) is None


def test_two_different_codes_refuse():
    assert Reader("barcode").read(picture(("one", "QRCode"), ("two", "QRCode"))).reason is Reason.SEVERAL_VALUES


def test_bars_are_decoded_only_when_asked_for():
    image = picture(("79927398713", "QRCode"))
    assert [Reader("luhn", barcodes=each).read(image).value for each in (None, True)] == [None, "79927398713"]


@pytest.mark.parametrize(
    "code",
    [
        *((ELEMENTS, kind) for kind in ("Code128", "DataMatrix", "DataBarExp", "QRCode")),
        ("https://id.example.org/01/04006381333931/10/K4-77/21/S9?17=300200", "QRCode"),
    ],
)
def test_gs1_from_each_kind_of_code(code):
    reading = Reader("gs1").read(picture(code))
    assert sorted(reading.value.split("(")) == sorted(ELEMENTS.split("("))
    assert {
        "01": "04006381333931",
        "10": "K4-77",
        "17": "300200",
        "expiry": "2030-02-28",
    }.items() <= reading.fields.items()


@pytest.mark.parametrize(
    ("scan", "expected"),
    [
        ("]d201040063813339311730020010K4-77\x1d21S9", ELEMENTS),
        ("01040063813339311730020010K4-77\x1d21S9", ELEMENTS),
        ("(01) 04006381333931 (17) 300200\n(10) K4-77\n(21) S9", ELEMENTS),
        ("(01)0 4006381 33393 1(10)K4", "(01)04006381333931(10)K4"),
        ("(01)04006381333932(10)K4", None),
        ("(01)040063813339317(10)K4", None),
        ("(01)04006381333931(17)301302", None),
        ("(01)04006381333931(17>300200", None),
        ("(01)04006381333931\nKeep dry\n(10)K4", None),
        ("(01)04006381333931(10)K4\ufffd7", None),
        ("(01)04006381333931(10)K4 77", None),
        ("4006381333931", None),
        ("https://example.org/01/menu", None),
    ],
)
def test_gs1_from_text(scan, expected):
    assert value("gs1", scan) == expected


def test_a_template_takes_any_identifier():
    assert read("profile = 'gs1'\noutput = '{21};{expiry|ddmmyy};{3103}'", ELEMENTS).value == "S9;280230;"


def test_a_record_takes_fields_from_bars_and_from_print(tmp_path):
    (tmp_path / "both.toml").write_text("[fields.code]\nprofile = 'barcode'\n[fields.price]\nprofile = 'price'")
    assert Reader(tmp_path / "both.toml").read(picture(("AB-12", "Code128"), text="$6.45")).value == "AB-12\t6.45"


def test_a_qr_bills_reference_is_read_from_its_code():
    reference = "210000000003139471430009017"
    bill = "\r\n".join(
        ["SPC", "0200", "1", "CH4431999123000889012", "S", "Shop", "1949.75", "CHF", "QRR", reference, "EPD"]
    )
    assert Reader("esr", barcodes=True).read(picture((bill, "QRCode"))).value == reference
