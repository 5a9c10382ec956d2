"""Says what each amount on a receipt is, by the words that stand before it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from glyphwire.fields.candidate import Candidate
from glyphwire.fields.view import View
from glyphwire.fields.words import Words
from glyphwire.reading import Line


class Kind(Enum):
    TOTAL = auto()
    SUBTOTAL = auto()
    TAX = auto()  # or any other charge
    SAVING = auto()
    ROUNDING = auto()
    TENDER = auto()
    CHANGE = auto()
    OTHER = auto()  # a count, or a part of the total
    UNNAMED = auto()


# English, German, French, Spanish, Italian and Dutch, and some more words for a total.
_WORDS = Words.listed(
    total="""total, tot, totl, ttl, totals, grand total, summe, gesamt, gesamtbetrag, gesamtsumme, endbetrag, totale,
        totaal, totalt, sum, summa, ukupno, toplam, razem, celkem, jumlah,
        net total, nett total, net amount, nett amount, net amt, bill amount, gross amount""",
    due="""due, payable, to pay, balance, zu zahlen, zahlbetrag, a payer, a pagar, da pagare, te betalen, a betale,
        att betala""",
    amount="amount, amt, betrag, montant, importe, importo, bedrag",
    subtotal="""subtotal, subtot, subttl, sub, zwischensumme, sous total, subtotale, subtotaal, taxable, netto, ht,
        item total, items total, food total, merchandise, base, imponibile""",
    without="excl, excluding, exclusive, excluded, ex, before, pre, ohne, hors, sin",
    within="incl, inc, including, inclusive, with, after, inkl, ttc, con",
    contains="includes, included, dont, davon, enthalten, waarvan",
    tax="""tax, taxes, vat, gst, hst, pst, qst, sst, cgst, sgst, tps, tvq, tva, mwst, ust, iva, btw, mva, moms, service,
        svc, charge, chg, delivery, fee, surcharge, tip, tips, gratuity, trinkgeld, pourboire, propina""",
    saving="""saving, savings, saved, save, discount, disc, coupon, coupons, promo, promotion, voucher, rabatt, remise,
        descuento, sconto, korting, deposit""",
    rounding="rounding, round, rounded, rnd, adj, adjustment, rundung, arrondi, redondeo, arrotondamento, afronding",
    tender="""cash, tender, tendered, tend, paid, payment, received, accepted, collected,
        card, credit, debit, visa, mastercard,
        master, amex, discover, maestro, eftpos, eft, interac, nets, bar, gegeben, karte, especes, carte, cb, efectivo,
        tarjeta, entregado, contanti, contante, pagamento, contant, pin, betaald, tunai""",
    change="""change, changes, cash back, cashback, ruckgeld, zuruck, wechselgeld, rendu, monnaie, cambio, resto,
        wisselgeld, terug, baki""",
    other="""qty, quantity, item, items, count, number, points, stamps, supplies, guest, guests, person, split, seat,
        suggested, previous, remaining, available, gift, weight, litres, gallons, artikel, articles""",
    unrelated="today, hotel",  # so that they are not taken for misread words
    summary="summary, analysis, breakdown",
)
_WORD = re.compile(r"[A-Za-z]{3}")
_COUNT_OR_CURRENCY = re.compile(r"(?i)\b(\d+ ?(items?|articles?|artikel|pcs)|euros?|eur|usd|gbp|chf|myr|rm|rs)\b")
_OFF_LEVEL = 0.95  # heights between a label and an amount that a curled receipt has put in another row


@dataclass(eq=False)
class Entry:
    kind: Kind
    row: int
    amount: Candidate | None  # None where the words were read and no amount was
    known: float = 1  # the share of its words that are known ones

    @property
    def cents(self) -> int:
        assert self.amount
        return int(self.amount.plain.replace(".", ""))


def entries_of(view: View, amounts: list[Candidate]) -> list[Entry]:
    """From the first row that speaks of a total, down to the end or to the table of taxes."""
    by_row: dict[int, list[Candidate]] = {}
    for each in amounts:
        by_row.setdefault(each.row, []).append(each)
    entries: list[Entry] = []
    bare: list[Entry] = []
    for row in range(max(0, min(by_row, default=0) - 1), len(view.rows)):
        (start, end), in_row = view.row_span(row), by_row.get(row, [])
        words = view.text[start : in_row[0].start if in_row else end]
        words = _COUNT_OR_CURRENCY.sub("", words)
        found = _WORDS.find(words)
        kinds = [each.kind for each in found]
        known = sum(each.end - each.start for each in found) / max(1, sum(map(str.isalpha, words)))
        if "summary" in kinds and any(each.amount and each.kind is not Kind.UNNAMED for each in entries):
            break
        if len(in_row) > 1:
            entries += _several_in_a_row(view, in_row, start)
        elif in_row:
            entries.append(Entry(_kind(kinds), row, in_row[0], known))
            bare += entries[-1:] * (not _WORD.search(words))
        elif known > 0.5:  # and not a sentence
            entries.append(Entry(_kind(kinds), row, None))
    return _paired(view, entries, bare)


def _kind(kinds: list[str]) -> Kind:
    """The kind of a row whose words are of these kinds, in this order."""
    if "other" in kinds and "total" in kinds[(after := kinds.index("other") + 1) :]:  # a count, and then the total
        kinds = kinds[after:]
    has = set(kinds)
    is_total = bool(has & {"total", "due"}) or kinds[:2] == ["amount", "within"]
    if "change" in has:
        return Kind.CHANGE
    if "subtotal" in has or (is_total and "without" in has):
        return Kind.SUBTOTAL
    if "other" in has:
        return Kind.OTHER
    if "contains" in has:  # "total includes tax" stands before either of the two
        return Kind.UNNAMED
    if is_total and "within" in has and kinds[0] in ("total", "due", "amount"):
        return Kind.TOTAL  # "total incl. tax", "total after discount"
    if "saving" in has or "tax" in has:
        return Kind.SAVING if "saving" in has else Kind.TAX
    if "tender" in has and "due" not in has:
        return Kind.TENDER
    return Kind.TOTAL if is_total else Kind.ROUNDING if "rounding" in has else Kind.UNNAMED


def _several_in_a_row(view: View, amounts: list[Candidate], start: int) -> list[Entry]:
    """Each has words of its own, or the row is part of a table. In "Tax 8.25 1.44" the first is a rate."""
    starts = [start] + [each.end for each in amounts]
    kinds = [_kind(_WORDS.kinds(view.text[at : each.start])) for at, each in zip(starts, amounts, strict=False)]
    if Kind.UNNAMED not in kinds and kinds[0] is not Kind.TAX:  # as a suggested tip with its total is
        return [Entry(kind, each.row, each) for kind, each in zip(kinds, amounts, strict=True)]
    is_repeated = len({each.plain for each in amounts}) == 1
    return [Entry(kinds[0] if is_repeated or kinds[0] is not Kind.TOTAL else Kind.OTHER, amounts[0].row, amounts[-1])]


def _paired(view: View, entries: list[Entry], bare: list[Entry]) -> list[Entry]:
    """Gives each amount that stands alone to the nearest words that lack one, in the row above or below."""
    pairs = []
    for words in [each for each in entries if not each.amount]:
        for alone in [each for each in bare if abs(each.row - words.row) == 1]:
            assert alone.amount
            if (distance := _distance(view.rows[words.row], alone.amount.line)) is not None:
                pairs.append((distance, words, alone))
    for _, words, alone in sorted(pairs, key=lambda pair: pair[0]):
        if not words.amount and alone in entries:
            words.amount = alone.amount
            entries.remove(alone)
    return entries


def _distance(row: list[Line], amount: Line) -> float | None:
    """In heights, if the amount is beside the row or under it."""
    label = max(row, key=lambda line: len(line.text)).quad
    down = label.locate(amount.quad.x, amount.quad.y)[1] / max(label.height, amount.quad.height)
    return abs(down) if -_OFF_LEVEL < down < 2 * _OFF_LEVEL else None
