"""Makes up the text of rendered lines: prose, till rows, amounts, dates and codes."""

import string
from functools import cache
from random import Random

from glyphwire_training.rendering.fonts import package_files, packages

PRINTABLE = string.digits + string.ascii_letters + string.punctuation
ACCENTED = "éèêëáàâäåíîïóôöúùûüñçÉÈÁÄÅÖÜÑÇ"
FOREIGN = "©®°§¶µ½¼±÷ßæðþ¿«»™†ЖДЯЩΩΣΔλπ→■●★√≈∞"
_LIKE_DIGITS = "°°°°ºº²²²³³¹ª½½¼¾µµøßß§§×÷±łð‰éééèêöóôàáç"
OTHER_CURRENCIES = "₹₹₺₺₩₽₪₫₱₴₦฿"
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_COMMON_WORDS = (
    "the the the of of and and to to in in a a is that for it as was with be by on not he I this are or his from at "
    "which but have an had they you were their one all we can her has there been if more when will would who so no "
    "We It In The If A will all little well still off different first find"
).split()
_TILL_WORDS = (
    "total subtotal tax VAT GST cash change card qty price amount item discount rounding invoice receipt date time "
    "tel fax no ref paid due balance net gross thank you sale was now only each save lot exp best before use by "
    "batch serial order table cashier member points pcs unit incl code PN S/N REF SKU"
).split()
_CURRENCY_BEFORE = ["$", "$", "£", "€", "€ ", "$ ", "¥", "RM", "RM ", "EUR ", "USD ", "CHF ", "Rs ", "@", "@ "]
_AFTER_AMOUNT = [
    " €",
    "€",
    "%",
    " %",
    "kg",
    " kg",
    "g",
    " g",
    "ml",
    " L",
    "/kg",
    "/lb",
    " €/kg",
    "/100g",
    " ea",
    "-",
    "¢",
    "p",
]


@cache
def _dictionary() -> list[str]:
    path = next(path for path in package_files(packages()["words"][0]) if path.parent.name == "dict")
    return [word for word in path.read_text().split() if word.isascii() and "'" not in word]


def digits(rng: Random, count: int) -> str:
    chosen = rng.choices(string.digits, k=count)
    # Runs of one digit are where a CTC model miscounts, so they get more than their share.
    if count > 2 and rng.random() < 0.25:
        start, length = rng.randrange(count - 1), rng.randint(2, 6)
        chosen[start : start + length] = rng.choice("0001" + string.digits) * length
    return "".join(chosen[:count])


def word(rng: Random) -> str:
    if rng.random() < 0.4:
        return rng.choice(_COMMON_WORDS)
    return rare_word(rng)


def rare_word(rng: Random) -> str:
    chosen = min(rng.choices(_dictionary(), k=2), key=len)
    if rng.random() < 0.02:
        place = rng.randrange(len(chosen))
        chosen = chosen[:place] + rng.choice(ACCENTED) + chosen[place + 1 :]
    return chosen


def number(rng: Random) -> str:
    whole = int(10 ** rng.uniform(-0.4, rng.choice([2, 2, 3, 6])))
    point, group = rng.choice([(".", ","), (".", ","), (".", ""), (",", "."), (",", ""), (",", " "), (".", "'")])
    fraction = rng.choice([digits(rng, 2)] * 5 + ["00", "99", "50", digits(rng, 1), digits(rng, 3), ""])
    return f"{whole:,}".replace(",", group) + (point + fraction if fraction else "")


def amount(rng: Random) -> str:
    text = number(rng)
    roll = rng.random()
    if roll < 0.3:
        text = rng.choice(_CURRENCY_BEFORE) + text
    elif roll > 0.9:
        text = rng.choice(["{1}{0}", "{1}{0}", "{1} {0}", "{0} {1}"]).format(text, rng.choice(OTHER_CURRENCIES))
    elif roll < 0.5:
        text += rng.choice(_AFTER_AMOUNT)
    return rng.choices(["{}", "-{}", "- {}", "({})", "+{}", "*{}"], [80, 13, 2, 2, 1, 2])[0].format(text)


def date(rng: Random) -> str:
    day, month, year = rng.randint(1, 31), rng.randint(1, 12), rng.randint(1950, 2049)
    mark, short = rng.choice("//--.."), f"{year % 100:02}"
    time = f"{rng.randrange(24):02}:{rng.randrange(60):02}"
    return rng.choice(
        [
            f"{day:02}{mark}{month:02}{mark}{year}",
            f"{month}{mark}{day}{mark}{short}",
            f"{month:02}/{year}",
            f"{year}{mark}{month:02}{mark}{day:02}",
            f"{day:02} {MONTHS[month - 1].upper()} {year}",
            f"{MONTHS[month - 1]} {day}, {year}",
            f"{day:02}{mark}{month:02}{mark}{short} {time}",
            f"{time}:{rng.randrange(60):02} {rng.choice(['AM', 'PM', 'pm', ''])}",
        ]
    )


def date_mark(rng: Random) -> str:
    """What a coder puts on a package."""
    day, month, year = f"{rng.randint(1, 31):02}", rng.randint(1, 12), rng.randint(2015, 2039)
    named = rng.choice([f"{month:02}"] * 4 + [MONTHS[month - 1].upper()])
    parts = rng.choice(
        [(year, named, day), (day, named, year), (day, named, year % 100), (named, day, year), (named, year)]
    )
    printed = rng.choice([".", ".", ".", "/", "/", "-", " ", ". ", ""]).join(map(str, parts))
    lot = rng.choice(["L", "LOT ", "L:", "", ""]) + code(rng)[:9]
    before = rng.choice(
        ["", "", "", "", "EXP ", "EXP:", "EXP", "BB", "BB ", "BEST BY ", "MFG ", "E:", "MHD ", "USE BY "]
    )
    after = rng.choice(["", "", "", f" {rng.randrange(24):02}:{rng.randrange(60):02}", " " + lot[:5], lot[:2]])
    return (lot if rng.random() < 0.25 else before + printed + after).strip()


def element_string(rng: Random) -> str:
    """GS1 identifiers in brackets, each with its data."""
    elements = [f"(01){digits(rng, 14)}", f"({rng.choice([11, 15, 17])}){digits(rng, 6)}"]
    elements += [f"({rng.choice([10, 21, 37, 3103])}){code(rng).upper()[:8]}"]
    return rng.choice(["", " "]).join(rng.sample(elements, rng.randint(1, 2))).replace(")", rng.choice([")", ") "]))


def plate_code(rng: Random) -> str:
    """A card's number, a vehicle's, or a serial number."""
    vin = "".join(rng.choices("ABCDEFGHJKLMNPRSTUVWXYZ0123456789", k=11)) + digits(rng, 6)
    card = " ".join(digits(rng, 4) for _ in range(rng.randint(1, 4)))
    return rng.choice([vin, vin[: rng.randint(6, 12)], card, card, code(rng), rare_word(rng).upper()])


def code(rng: Random) -> str:
    def group() -> str:
        pool = rng.choice([None, None, string.ascii_uppercase, string.ascii_uppercase + string.digits * 2])
        length = rng.choice([1, 2, 3, 4, 4, 4, 5, 6, 7, 9, 12])
        return "".join(rng.choices(pool, k=length)) if pool else digits(rng, length)

    joint = rng.choice([" ", " ", "-", "-", "", "", "/", ".", ":", "_", ">", "+ ", "<"])
    return rng.choice([""] * 8 + ["#", "*"]) + joint.join(group() for _ in range(rng.randint(1, 4)))


def prose(rng: Random) -> str:
    shapes = [
        "{}",
        "{},",
        "{}.",
        "{};",
        "{}:",
        "{}?",
        "{}!",
        "({})",
        "“{}”",
        '"{}"',
        "{}’s",
        "{}'s",
        "{}n’t",
        "{},”",
        "{}.”",
        "“{}",
        "{}-",
        "[{}]",
        "{} —",
        "‘{}’",
    ]
    weights = [130, 14, 10, 2, 2, 1, 1, 3, 2, 1, 2, 1, 2, 1, 1, 2, 3, 1, 1, 1]
    words = [word(rng) if rng.random() < 0.93 else digits(rng, rng.randint(1, 4)) for _ in range(rng.randint(1, 6))]
    words = [each.capitalize() if rng.random() < 0.15 else each for each in words]
    return " ".join(rng.choices(shapes, weights)[0].format(each) for each in words)


def till_row(rng: Random) -> str:
    label = " ".join(rng.choice(_TILL_WORDS) if rng.random() < 0.5 else word(rng) for _ in range(rng.randint(1, 3)))
    label = rng.choice([label.upper(), label.upper(), label.title()])
    if rng.random() < 0.2:
        label = f"{rng.randint(1, 12)}{rng.choice(['', 'x', ' x', ' X'])} {label}"
    tail = rng.choice([amount, amount, date, code, lambda _: ""])(rng)
    return label + rng.choice([" ", " ", "  ", "    ", ": ", " : ", ":", ". ", " & ", ", ", " = "]) + tail


def address(rng: Random) -> str:
    return rng.choice(["www.{}{}.com", "{}@{}.org", "http://{}.net/{}", "{}_{}"]).format(word(rng), word(rng)).lower()


def jumble(rng: Random) -> str:
    return "".join(rng.choices(PRINTABLE + " " * 8 + "£€¥¢" + rng.choice(FOREIGN) * 5, k=rng.randint(2, 14)))


def beside_digits(rng: Random) -> str:
    """Marks outside ASCII where they could most easily be taken for a digit."""
    mark, figure = rng.choice(_LIKE_DIGITS), rng.choice([number(rng), digits(rng, rng.randint(1, 3))])
    shape = rng.choice(
        ["{1}{0}"] * 3 + ["{0}{1}", "{0}{1}", "{0} {1}", "{1}{0}{2}", "{1}{0}C", "{1} m{0}", "N{0} {1}", "{1} {0}g"]
    )
    return rng.choice(["", "", word(rng) + " "]) + shape.format(mark, figure, digits(rng, rng.randint(1, 2)))


def lone_character(rng: Random) -> str:
    return rng.choice(
        rng.choice([string.digits, string.digits, string.digits, string.ascii_uppercase, PRINTABLE, ":::-*=%"])
    )


_KINDS = {
    prose: 28,
    till_row: 21,
    amount: 19,
    code: 15,
    date: 5,
    jumble: 5,
    lone_character: 5,
    address: 2,
    beside_digits: 6,
}


def any_text(rng: Random) -> str:
    return rng.choices(list(_KINDS), list(_KINDS.values()))[0](rng).strip() or "0"
