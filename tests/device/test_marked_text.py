import pytest

from glyphwire.presentations.marked_text import has_sure_change, settle


@pytest.mark.parametrize(
    ("newest", "earlier", "settled"),
    [
        ("TOT_L 4.99", ["TOTAL _.99", "TOTAL 4.9_"], "TOTAL 4.99"),
        ("TOTAL 4.99", ["TOTAL 4.89"], "TOTAL 4._9"),
        ("TOTAL 499", ["TOTAL 4.99"], "TOTAL 4_99"),
        ("TOTAL_ 4.99", ["TOTAL 4.99", "TOTAL 4.99"], "TOTAL 4.99"),
        ("TOTAL 4.99", ["TOTAL 4._9"], "TOTAL 4._9"),
    ],
)
def test_text_is_settled_character_by_character(newest, earlier, settled):
    assert settle(newest, earlier) == settled


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("No 1041", "No 1042", True),
        ("No 1041", "No 104_", False),
        ("5.00", "-5.00", True),
        ("Milk 1.29", "Tea 4.50", True),
        ("A 1\nB 2", "B 2\nA 1", False),
        ("TOTAL 5.00", "TOTAL 5.00\nThank you", False),
        ("CO2 1,50", "C02 1.50", False),
        ("AB 12", "AB12", False),
    ],
)
def test_what_counts_as_a_change(old, new, changed):
    assert has_sure_change(old, new) == changed
