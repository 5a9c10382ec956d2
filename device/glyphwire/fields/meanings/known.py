"""Each `meaning` by name."""

from glyphwire.fields.meanings.codes import CARD, GS1
from glyphwire.fields.meanings.dates import DATE, TIME
from glyphwire.fields.meanings.expiry import EXPIRY
from glyphwire.fields.meanings.prices import PRICE, UNIT_PRICE
from glyphwire.fields.meanings.totals import TOTAL

MEANINGS = {
    "price": PRICE,
    "unit-price": UNIT_PRICE,
    "total": TOTAL,
    "date": DATE,
    "time": TIME,
    "expiry": EXPIRY,
    "card": CARD,
    "gs1": GS1,
}
