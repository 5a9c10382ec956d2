"""A receipt's amount due."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphwire import Reader, Reason
from laid_out import line, read, table
from support import frame_of


def receipt(text):
    """Rows are parted by commas, and each row's last word stands at the right."""
    return "\n".join("\t".join(row.rsplit(" ", 1)) for row in text.split(", "))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Soup 6.00, Subtotal 26.00, Tax 2.08, Total 28.08, Cash 30.00, Change 1.92", "28.08"),
        ("Zwischensumme 9.80, Summe EUR 9,80, Gegeben 10,00, Ruckgeld 0,20", "9.80"),
        ("Total HT 35,00, TVA 7,00, Total TTC 42,00, CB 42,00", "42.00"),
        ("T0TAI $14.25, VISA $14.25, Total savings $3.10", "14.25"),
        ("Total items 3, Amount due 7.40", "7.40"),
        ("Total excl. VAT 10.00, Total VAT 2.00, Total incl. VAT 12.00", "12.00"),
        ("Total 31.00, Discount 4.00, Total to pay 27.00", "27.00"),
        ("Total 52.00, Tip 8.00, Total 60.00", "60.00"),
        ("Total 18.33, Rounding 0.02, RM 18.35, Cash 20.00, Change 1.65", "18.35"),
        ("Total 44.10, Paid 44.10, Balance due 0.00", "44.10"),
        ("Total 21.20, Cash 21.20, GST Summary :, Total 1.20", "21.20"),
        ("Subtotal 40.00, Tax 3.20, Amount 43.20", "43.20"),
        ("Total (23.50), Cash 30.00, Change 6.50", "23.50"),
        ("Subtotal 12.00-, Tax 0.96-, Total 12.96-", "-12.96"),
        ("Total (2 items) 8.15", "8.15"),
        ("TOTAL.......8.15 T", "8.15"),
        ("Total 1,204.50", "1204.50"),
        ("Soup 6.00, Bread 2.50", Reason.NO_MATCH),
        ("Soup 6.00, Subtotal 26.00, Total tax 2.08", Reason.NO_MATCH),
        ("Cash 30.00, Change due 1.92, Total savings 4.00", Reason.NO_MATCH),
        ("Total-----23.50 .", Reason.NO_MATCH),
        ("Gift card balance 5.00", Reason.NO_MATCH),
        ("Total Wholegrain Cereal 3.49, Milk 1.00", Reason.NO_MATCH),
        ("Total (23.50)", Reason.NO_MATCH),
        ("Total 52.00, Service 5.20, Card 57.20", Reason.NO_MATCH),
        ("Subtotal 26.00, Tax 2.08, Total 23.08", Reason.SUMS_DISAGREE),
        ("Total 23.08, Cash 30.00, Change 1.92", Reason.SUMS_DISAGREE),
        ("Steak 24.00, Soup 4.00, Total 8.00", Reason.SUMS_DISAGREE),
        ("Total 52.00, Tip 8.00, Grand Total :", Reason.MISSING_FIELD),
    ],
)
def test_the_amount_due(rows, expected):
    reading = read("total", receipt(rows))
    assert (reading.value or reading.reason) == expected


def test_sums_confirm_the_likelier_digit_and_never_promote_the_other():
    def total(printed, rival, *others):
        return read("total", [*others, line("Total", 0, 52), line(printed, 300, 52, doubts={1: (0.7, rival)})]).value

    sums = table(receipt("Subtotal 26.00, Tax 2.08"))
    assert [total("28.08", "3"), total("28.08", "3", *sums), total("23.08", "8", *sums)] == [None, "28.08", None]


def test_amounts_that_a_curl_has_lowered_keep_their_words():
    words, amounts = ["Subtotal", "Tax", "Total", "Cash"], ["26.00", "2.08", "28.08", "28.08"]
    lines = [line(each, 0, 34 * row) for row, each in enumerate(words)]
    assert read("total", lines + [line(each, 300, 34 * row + 12) for row, each in enumerate(amounts)]).value == "28.08"


@given(st.lists(st.integers(1, 99_999), min_size=1, max_size=5), st.integers(1, 25), st.integers(0, 5000), st.data())
def test_any_run_of_a_receipts_rows_gives_its_total_or_nothing(items, rate, change, data):
    total = sum(items) + (tax := sum(items) * rate // 100)
    sums = {"SUBTOTAL": sum(items), "TAX": tax, "TOTAL": total, "CASH": total + change, "CHANGE": change}
    rows = [f"{name}\t{cents / 100:.2f}" for name, cents in [*(("Goods", each) for each in items), *sums.items()]]
    assert read("total", "\n".join(rows)).value == f"{total / 100:.2f}"
    start = data.draw(st.integers(0, len(rows) - 1))
    part = rows[start : data.draw(st.integers(start + 1, len(rows)))]
    assert read("total", "\n".join(part)).value in (f"{total / 100:.2f}", None)


def test_a_receipt_in_a_frame():
    text = "Open 8:00-20:00\n17/05/2029\t14:32\nTea\t2.40\nPie\t5.10\nTOTAL\t7.50\nCASH\t10.00\nCHANGE\t2.50"
    reading = Reader("receipt").read(frame_of(text, 32))
    assert reading.fields == {"total": "7.50", "date": "17/05/2029", "time": "14:32"}
    assert Reader("receipt").read(frame_of("TOTAL\t7.50", 32)).value == "7.50\t\t"


def test_a_tally_after_the_payment_is_no_total():
    assert read("total", "Paid by card\t64.20\nTotal PV\t7.15\nTotal GV\t7.15").value is None
