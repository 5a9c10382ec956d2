"""The words that make an amount something other than a price: a rate, an offer, a discount, a weight or a time."""

import re

from glyphwire.fields.words import Words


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
RATE, _OTHER = "rate", "other"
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
_MOST_WORDS = 4  # of a line that qualifies an amount near it


def _tokens(text: str) -> list[str]:
    return [each.replace(".m", "m") for each in _TOKEN.findall(text.lower())]


def _is_number(token: str) -> bool:
    return token[:1].isdigit()


def _rate_length(tokens: list[str]) -> int:
    """How many of the first tokens spell a rate, as "per 100 g" does; 0 if they do not."""
    first, second, third = [*tokens, "", "", ""][:3]
    if first not in _PER:  # a narrow space is easily missed
        return int(first.startswith(("per", "pro")) and first[3:] in _UNITS)
    if _is_number(second):
        return 3 * (third in _UNITS or (first in ("per", "pro", "je") and bool(third)))
    is_rate = second in _UNITS | _PERIODS or (first in ("/", "per") and second not in _EACH)
    return 2 * is_rate


def _follows(tokens: list[str]) -> str | None:
    """What the tokens after an amount make of it."""
    tokens = tokens[1:] if tokens and tokens[0] in _CURRENCIES else tokens
    if _rate_length(tokens):
        return RATE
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
            return None if earlier and _is_number(earlier[-1]) and not earlier[-1].isdigit() else RATE
    if last in _UNITS and second in ("1", "100") and third not in _PER:
        # After the name of the goods, it is the size of the pack.
        return RATE if "=" in text or not third.isalpha() or third.endswith(_PRICE_WORDS) else None
    names = _NAMES.find(text)
    is_last = names and all(each in _CURRENCIES or each in _UNITS for each in _tokens(text[names[-1].end :]))
    return names[-1].kind if is_last else None


def part_of_more(before: str, text: str, after: str) -> str | None:
    """The print beside an amount that may belong to it."""
    found = _PART_BEFORE.search(before[-4:]) if not _AMOUNT_BEFORE.search(before[-5:]) else None
    found = found or _PART_AFTER.match(after)
    return found[0].strip() if found else None


def named_in_row(before: str, text: str, after: str) -> tuple[str, str] | None:
    """The kind of number that its own row makes it, and the print that does so."""
    if _DAY_AND_MONTH.fullmatch(text + after[:1]):
        return _OTHER, text + after[:1]
    if kind := after and _follows(_tokens(after)):
        return kind, " ".join(after.split()[:2])
    return (kind, " ".join(before.split()[-3:])) if (kind := before and _precedes(before)) else None


def named_by_line(text: str) -> str | None:
    """What a short line with no amount, such as "per kg", "OFF" or "2 for", makes of the amount that it stands by."""
    tokens = _tokens(text)
    if not 0 < len(tokens) <= _MOST_WORDS or text == "/" or _AMOUNT.search(text):
        return None
    if tokens[0] in _REDUCTIONS or (len(tokens) == 1 and tokens[0] in ("kg", "lb", "am", "pm")):
        return _OTHER if tokens[0] not in _UNITS else RATE
    if len(text) < 2 or (len(tokens) > 1 and _is_number(tokens[-2]) and tokens[-1] in _UNITS and not _PER & {*tokens}):
        return None  # a speck, or the size of the pack
    return RATE if len(tokens) > 1 and _follows(tokens) == RATE else _precedes(text)
