"""Tells a price from the other numbers that look like one: rates, offers, discounts, weights, times and versions."""

import math
import re

from glyphwire.fields.candidate import Candidate, demand_one_value
from glyphwire.fields.dominance import of_like_size
from glyphwire.fields.meanings.meaning import Meaning
from glyphwire.fields.view import View
from glyphwire.fields.words import Words
from glyphwire.geometry import Quad
from glyphwire.reading import Line


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_UNITS = _set("""
    kg kgs kilo kilos kilogram kilograms g gr grs gm gms gram grams gramm mg hg lb lbs pound oz ozs ounce ounces fl
    l lt ltr ltrs litre litres liter liters litro litri gal gallon gallons qt quart pint ml cl dl
    m cm mm km mi miles ft inch inches yd metre metres meter meters sq sqm kwh kw kcal kj mah hz khz mhz ghz mb gb
""")
_PERIODS = _set("hour hr day night week wk month mo year yr min minute")
_PER = _set("/ per pr pro je par por le al a the")
_EACH = _set("each ea stk stuck st piece pc pack item unit stuk pz ud")
_CLOCK = _set("am pm uhr uur h hrs hours heures ore")
_REDUCTIONS = _set("off rabatt korting reduction remise descuento dto sconto cashback cr dr credit gespart")
_OTHER_MEASURES = _set("% ° x × percent vol abv")
# "2 for", "3 für": the amount buys several.
_FOR = _set("for fur für fuer pour por per voor / x ×")
_RATE, _OTHER = "rate", "other"
# Words that name the number after them, or under them.
_NAMES = Words.listed(
    rate="""unit price, price per unit, grundpreis, kilopreis, literpreis, prix au kilo, prix au kg, prix au litre,
        enhetspris, kilopris, literpris, jamforpris, jmf pris, kiloprijs, literprijs""",
    other="""discount, coupon, saving, savings, rebate, rabatt, korting, remise, reduction, descuento, sconto, cashback,
        less, minus, reduced by, rrp, msrp, uvp, reg price, regular price, old price,
        weight, wt, net wt, tare, gewicht, poids, peso, volume, length, width, height, size, qty, ph, abv,
        version, ver, v, rev, revision, release, firmware, fw, build, section, chapter, clause, §,
        time, open, opens, closes, until, departs, arrives, uhrzeit, heure, hora,
        mon, tue, wed, thu, fri, sat, monday, tuesday, wednesday, thursday, friday, saturday""",
)
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[ap]\.m\b|[^\W\d]+|[^\s.:=()\[\]]")
_CURRENCIES = _set("$ £ € ¥ ¤ kr eur usd gbp chf rm rs p ¢")
_PRICE_WORDS = ("price", "preis", "prix", "pris", "prijs", "precio", "prezzo")
_AMOUNT = re.compile(r"\d[.,]\d\d|\d ?[p¢]\b")
# A number or a dash close by may be part of the amount, and a bracket may make it negative.
_PART_BEFORE = re.compile(r"(\d |\d ?[.,] |\w-|- ?|\( ?)\Z")
_AMOUNT_BEFORE = re.compile(r"\d[.,]\d\d \Z")
_PART_AFTER = re.compile(r" \d{1,2}\b(?![.,:/]\d| ?[a-zA-Z%])| ?[.,] ?\d| ?[-)¢]")
_DAY_AND_MONTH = re.compile(r"([0-2]?\d|3[01])\.(0[1-9]|1[0-2])\.")
_LINES_AROUND = 15  # in reading order
_MOST_WORDS, _REACH = 4, 1.0  # of a line that qualifies an amount near it, and its distance in that one's heights


def _tokens(text: str) -> list[str]:
    return [each.replace(".m", "m") for each in _TOKEN.findall(text.lower())]


def _is_number(token: str) -> bool:
    return token[:1].isdigit()


def _rate_length(tokens: list[str]) -> int:
    """How many of the first tokens spell a rate, as "per 100 g" does; 0 if they do not."""
    first, second, third = [*tokens, "", "", ""][:3]
    if first not in _PER:
        return 0
    if _is_number(second):
        return 3 * (third in _UNITS or (first in ("per", "pro", "je") and bool(third)))
    is_rate = second in _UNITS | _PERIODS or (first in ("/", "per") and second not in _EACH)
    return 2 * is_rate


def _follows(tokens: list[str]) -> str | None:
    """What the tokens after an amount make of it."""
    tokens = tokens[1:] if tokens and tokens[0] in _CURRENCIES else tokens
    if _rate_length(tokens):
        return _RATE
    return (
        _OTHER if tokens and any(tokens[0] in each for each in (_UNITS, _CLOCK, _REDUCTIONS, _OTHER_MEASURES)) else None
    )


def _precedes(text: str) -> str | None:
    """What the print before an amount makes of it."""
    tokens = _tokens(text)
    while tokens and tokens[-1] in _CURRENCIES:
        tokens.pop()
    third, second, last = ["", "", "", *tokens][-3:]
    if last in ("@", "×", "x") or (last in _FOR and (second.isdigit() or second in ("two", "three"))):
        return _OTHER
    if last in _UNITS and re.search(rf"\({last}\)", text.lower()):
        return _OTHER
    for length in (2, 3):
        if len(tokens) >= length and last in _UNITS and _rate_length(tokens[-length:]) == length:
            # In "9.29 per kg 3.25" the rate belongs to the first amount.
            earlier = [each for each in tokens[:-length] if each not in _CURRENCIES]
            return None if earlier and _is_number(earlier[-1]) and not earlier[-1].isdigit() else _RATE
    if last in _UNITS and second in ("1", "100") and third not in _PER:
        # After the name of the goods, it is the size of the pack.
        return _RATE if "=" in text or not third.isalpha() or third.endswith(_PRICE_WORDS) else None
    names = _NAMES.find(text)
    is_last = names and all(each in _CURRENCIES or each in _UNITS for each in _tokens(text[names[-1].end :]))
    return names[-1].kind if is_last else None


def part_of_more(before: str, text: str, after: str) -> str | None:
    """The print beside an amount that may belong to it."""
    found = _PART_BEFORE.search(before[-4:]) if not _AMOUNT_BEFORE.search(before[-5:]) else None
    found = found or _PART_AFTER.match(after)
    return found[0].strip() if found else None


def _in_row(before: str, text: str, after: str) -> tuple[str, str] | None:
    """The kind of number that its own row makes it, and the print that does so."""
    if _DAY_AND_MONTH.fullmatch(text + after[:1]):
        return _OTHER, text + after[:1]
    if kind := after and _follows(_tokens(after)):
        return kind, " ".join(after.split()[:2])
    return (kind, " ".join(before.split()[-3:])) if (kind := before and _precedes(before)) else None


def _on_its_own(line: Line) -> str | None:
    """What a short line with no amount, such as "per kg", "OFF" or "2 for", makes of the amount that it stands by."""
    tokens = _tokens(line.text)
    if not 0 < len(tokens) <= _MOST_WORDS or line.text == "/" or _AMOUNT.search(line.text):
        return None
    if tokens[0] in _REDUCTIONS or (len(tokens) == 1 and tokens[0] in ("kg", "lb", "am", "pm")):
        return _OTHER if tokens[0] not in _UNITS else _RATE
    if len(line.text) < 2 or (
        len(tokens) > 1 and _is_number(tokens[-2]) and tokens[-1] in _UNITS and not _PER & {*tokens}
    ):
        return None  # a speck, or the size of the pack
    return _RATE if len(tokens) > 1 and _follows(tokens) == _RATE else _precedes(line.text)


def _qualified(view: View, found: list[Candidate]) -> dict[int, tuple[str, str]]:
    """By the id of each line that a line near it qualifies: the kind, and that print."""
    matched = {id(each.line) for each in found}
    lines = [line for line, _ in view.line_slots]
    qualified = {}
    for number, line in enumerate(lines):
        if id(line) not in matched and (kind := _on_its_own(line)):
            around = lines[max(0, number - _LINES_AROUND) : number + _LINES_AROUND]
            numbers = [each for each in around if id(each) in matched or _is_unread_amount(each.text)]
            nearest = min(numbers, key=lambda each: _distance(each.quad, line.quad), default=None)
            if nearest and _distance(nearest.quad, line.quad) < _REACH * max(nearest.quad.height, line.quad.height):
                qualified[id(nearest)] = kind, line.text
    return qualified


def _is_unread_amount(text: str) -> bool:
    return 3 <= sum(map(str.isdigit, text)) <= 6 and sum(map(str.isalpha, text)) <= 1 and not text[-1].isalpha()


def _distance(first: Quad, second: Quad) -> float:
    along, down = first.locate(second.x, second.y)
    apart = abs(along) - (first.width + second.width) / 2, abs(down) - (first.height + second.height) / 2
    return math.hypot(max(0, apart[0]), max(0, apart[1])) + math.hypot(along, down) / 100


def _no_price(before: str, text: str, after: str) -> str | None:
    kind = _in_row(before, text, after)
    return kind[1] if kind else part_of_more(before, text, after)


def _prices(view: View, valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    qualified = _qualified(view, found)
    for each in valid:
        if id(each.line) in qualified:
            each.ruled_out_by = qualified[id(each.line)][1]
        elif view.text[each.end - 1] == "l":  # 1.5l is a bottle, though l may stand for 1
            each.ruled_out_by = view.text[each.start : each.end]
    prices = [each for each in valid if not each.ruled_out_by]
    # An amount that may be part of a longer one cannot be sent, and is a second amount all the same.
    unclear = [each for each in found if each.parsed and each.ruled_out_by and part_of_more(*each.in_row)]
    if prices and (unclear := [each for each in unclear if not (_in_row(*each.in_row) or id(each.line) in qualified)]):
        demand_one_value(of_like_size(prices + unclear))
    return prices


def _unit_prices(view: View, valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    qualified = _qualified(view, found)
    kinds = [_in_row(*each.in_row) or qualified.get(id(each.line)) for each in valid]
    return [each for each, kind in zip(valid, kinds, strict=True) if kind and kind[0] == _RATE]


PRICE = Meaning(_no_price, _prices)
UNIT_PRICE = Meaning(part_of_more, _unit_prices)
