"""Finds the use-by date among the dates on a pack."""

import re

from glyphwire.fields.candidate import Candidate, Refusal, demand_one_value, refusal_over
from glyphwire.fields.dates import is_later, parts_of
from glyphwire.fields.labels import Label, find_labels, named_by
from glyphwire.fields.meanings.dates import named_otherwise
from glyphwire.fields.meanings.meaning import Meaning
from glyphwire.fields.view import WIDE_GAP, View
from glyphwire.fields.words import Words
from glyphwire.reading import Reason
from glyphwire.recognize.alphabet import UNKNOWN

# English, German, French, Spanish, Italian and Dutch.
_LABELS = Words.listed(
    use_by="""exp, expiry, expires, expiration, exp date, use by, used by, use before, best before, best by,
        bb, bbe, bbd, consume by, consume before, enjoy by, fresh until, good thru, valid until, valid thru,
        mhd, haltbar bis, mindestens haltbar, verbrauchen bis, verwendbar bis, verw bis, verfall,
        dlc, dluo, ddm, a consommer, consommer avant, avant le, avant fin, jusqu au, meilleur avant, peremption,
        cad, caducidad, caduca, consumir antes, consumir preferentemente, cons pref, antes del, vence, venc, vto,
        scad, scadenza, da consumarsi, consumare entro, entro il, entro fine,
        tht, tgt, houdbaar tot, gebruiken tot""",
    sell_by="sell by, display until, verkaufen bis, verkopen tot",
    made="""mfg, mfd, mfr, manuf, manufactured, manufacture, manufacturing, made, prod, prd, pro, produced, production,
        packed, packing, packaged, packaging date, pack date, date of pack, pkd, pkg, dom, baked, bottled,
        roasted, laid, prepared, harvested, frozen on, printed, opened,
        hergestellt, herstellung, herstelldatum, herstellungsdatum, produktionsdatum, herst,
        verpackungsdatum, abpackdatum, verpackt, abgepackt, abgefullt, eingefroren,
        fab, fabrique, fabrication, emballe, emballage, conditionne, congele,
        fabricado, fabricacion, elab, elaborado, elaboracion, envasado,
        prodotto, produzione, confezionato, confezionamento, imbottigliato,
        geproduceerd, productiedatum, verpakt, ingepakt, verpakkingsdatum, inpakdatum, ingevroren""",
    # So that they are not taken for misread labels.
    other="product, products, producto, produit, produkt, package, packet, baking, bottle, export, picked",
)
# What follows "made" when it names a maker or a place.
_NOT_A_DATE = re.compile(r"(?i)\W*(by|for|in|with|from|under|at|von|fur|par|pour|en|por|para|da|door|voor)\b")
_INITIAL = re.compile(r"(?<![\w/])(?:(?P<made>[PMF]|PD|MD|P\.D|M\.D|L)|(?P<use_by>E|ED|E\.D|V))[ .:]*\Z")
_NUMBER_BEFORE = re.compile(rf"(?<![\w:])[\d{UNKNOWN}]{{1,2}} ?[-./]? ?\Z")
_NUMBER_AFTER = re.compile(rf" ?[-./,]? ?[\d{UNKNOWN}]{{1,4}}(?![\d:])")
_BROKEN_DATE = re.compile(r"(?<![\d.,/-])(20[123]\d[./-]|\d\d([./-])\w\w\2|\d\d[./]20[123]\d)")
_ROWS_AROUND = 2
_MOST_YEARS = 15  # between two dates on one pack


def _is_spaced(text: str) -> bool:
    return " " in text and text.replace(" ", "").isdigit()


def _open_ends(text: str) -> tuple[bool, bool]:
    """Whether more figures before it, and more after it, could make another date."""
    parts = parts_of(text)
    first, last, is_partial = parts[0], parts[-1], len(parts) == 2
    return (
        is_partial or len(first) == 1 or (_is_spaced(text) and len(first) < 4),
        (is_partial and len(last) < 4) or len(last) == 1 or last == "20" != first[:2],
    )


def _no_expiry(before: str, text: str, after: str) -> str | None:
    """A date that may have lost a part is no date."""
    is_open_start, is_open_end = _open_ends(text)
    if is_open_start and (more := _NUMBER_BEFORE.search(before[-6:])):
        return more[0].strip()
    if (is_open_end or (_is_spaced(text) and re.match(r" \d\d(?![\d:])", after))) and (
        more := _NUMBER_AFTER.match(after)
    ):
        return more[0].strip()
    if is_open_end and len(parts_of(text)[-1]) < 4 and after[:1].isalpha():
        return after[0]
    # Only a label may touch its start: in L12.03.27 the digits are a lot.
    if (before[-1:].isalpha() or (before[-1:] == UNKNOWN and is_open_start)) and not _ends_in_label(before):
        return before.split()[-1]
    return None if any(map(str.isalpha, text)) else named_otherwise(before)


def _ends_in_label(before: str) -> bool:
    initial = _INITIAL.search(before)
    return bool(initial and initial["use_by"]) or _LABELS.ends(before)


def _needs_label(text: str) -> bool:
    """Forms that many other numbers have: 170328, 03/29, NO 12."""
    parts = parts_of(text)
    return len(parts) == 1 or (len(parts) == 2 and max(map(len, parts)) < 3)


def _choose(view: View, valid: list[Candidate], found: list[Candidate]) -> list[Candidate]:
    valid = [each for each in valid if not any(_outweighs(other, each) for other in valid)]
    near = {each.row + step for each in valid for step in range(-_ROWS_AROUND, _ROWS_AROUND + 1)}
    labels = [
        each
        for each in find_labels(view, _LABELS, sorted(near & set(range(len(view.rows)))))
        if each.kind != "other" and not (each.kind == "made" and _NOT_A_DATE.match(each.rest_of_row))
    ]
    named = {label: named_by(label, labels, valid) for label in labels}
    kinds = {date: {label.kind for label in labels if date in named[label]} or _by_initial(date) for date in valid}
    dates = [each for each in valid if kinds[each] or not (_needs_label(each.text) or _is_far_off(each, valid))]
    for label in labels:
        for each in named[label] if label.kind == "made" else ():
            each.ruled_out_by = label.text
    usable = [each for each in dates if "made" not in kinds[each]]
    for kind in ("use_by", "sell_by"):
        if chosen := [each for each in usable if kind in kinds[each]]:
            demand_one_value(chosen)
            if later := [each for each in dates if each.is_plausible and is_later(each.plain, chosen[0].plain)]:
                raise refusal_over(Reason.SEVERAL_VALUES, chosen + later)
            for each in chosen:
                is_open_start, is_open_end = _open_ends(each.text)
                each.is_closed = not is_open_end and (not is_open_start or _LABELS.ends(each.in_row[0].rstrip(" :.")))
            return chosen
        _demand_its_date_unseen([label for label in labels if label.kind == kind and not named[label]])
    if usable:
        _demand_no_doubt_of_unlabelled(view, usable, dates, [each for each in labels if not named[each]])
    return usable


def _is_far_off(date: Candidate, others: list[Candidate]) -> bool:
    """A barely legible date that lies decades after a plain one is a scrap of some other number."""

    def year(each: Candidate) -> int:
        return int(each.parsed.fields.get("year", 0)) if each.parsed else 0

    return not date.is_plausible and any(
        0 < year(each) < year(date) - _MOST_YEARS and each.is_plausible for each in others
    )


def _outweighs(date: Candidate, other: Candidate) -> bool:
    """In "BB/MA 2029 AL 05", MA 2029 is no date."""
    return date.start < other.end and other.start < date.end and len(parts_of(date.text)) > len(parts_of(other.text))


def _by_initial(date: Candidate) -> set[str]:
    initial = _INITIAL.search(date.in_row[0])
    return {initial.lastgroup or ""} if initial else set()


def _demand_its_date_unseen(labels: list[Label]) -> None:
    """A label may point to the lid. If figures follow it, they are the date, and were not read as one."""
    for label in labels:
        if re.match(rf"\W*[\d{UNKNOWN}]{{1,4}}(\W|\Z)", label.rest_of_row.lstrip().partition(WIDE_GAP)[0]):
            raise Refusal(Reason.MISSING_FIELD, f"no date was read after {label.text}", label.place)


def _demand_no_doubt_of_unlabelled(
    view: View, usable: list[Candidate], dates: list[Candidate], bare_labels: list[Label]
) -> None:
    """A date with no label may be the day of making, if the other date was not read."""
    if len({each.plain for each in dates}) == 1 and (made := [each for each in bare_labels if each.kind == "made"]):
        raise Refusal(Reason.MISSING_FIELD, f"the only date may belong to {made[0].text}", made[0].place)
    for each in dates:
        if each not in usable and all(is_later(each.plain, other.plain) for other in usable):
            raise refusal_over(Reason.SEVERAL_VALUES, [each, *usable])
    for broken in _BROKEN_DATE.finditer(view.text):
        if not any(each.start < broken.end() and broken.start() < each.end for each in dates):
            place = usable[0].place + view.place_of(*broken.span())
            raise Refusal(Reason.SEVERAL_VALUES, f"{usable[0].text}, {broken[0]}...", place)


EXPIRY = Meaning(_no_expiry, _choose, may_touch_words=True, reads_words=True, formats=("expiry", "date"))
