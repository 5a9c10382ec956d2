"""GS1 element strings: in brackets as they are printed, raw as a scanner sends them, or as a Digital Link."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from biip.gs1_element_strings import GS1ElementString

_NAMES = {"00": "sscc", "01": "gtin", "10": "lot", "11": "made", "13": "packed", "15": "best_before", "17": "expiry"}
_NAMES |= {"21": "serial"}
FIELDS = ["01", *_NAMES.values()]  # and every other identifier, by its number
_BRACKETED = re.compile(r"\((\d{2,4})\)")
# A raw string must show that it is one: 4006381333931 is a product code, and also identifier 400 with an order number.
_RAW = re.compile(r"\](?:C1|e0|d2|Q3|J1)(.+)|\x1d(.+)|((?:00\d{18}|0[12]\d{14}).*)")


def parse_gs1(text: str) -> dict[str, str] | None:
    """The bracketed string, each identifier's data, and the common ones by name with their dates in ISO form."""
    # The library's tables take a tenth of a second to load.
    from biip import ParseError
    from biip.gs1_element_strings import GS1ElementString

    before, *parts = _BRACKETED.split(re.sub(r"\s", "", text))
    printed = list(zip(parts[::2], parts[1::2], strict=True))
    try:
        elements = [GS1ElementString.extract(identifier + data) for identifier, data in printed]
    except ParseError:
        return None
    # The library stops at the end of an element, whatever follows it.
    is_whole = [(each.ai.ai, each.value) for each in elements] == printed
    if before or not elements or not is_whole or len(dict(printed)) < len(set(printed)) or any(map(_fails, elements)):
        return None
    named = {_NAMES[each.ai.ai]: str(each.date or each.value) for each in elements if each.ai.ai in _NAMES}
    return {"value": "".join(f"({identifier}){data}" for identifier, data in printed), **dict(printed), **named}


def _fails(element: "GS1ElementString") -> bool:
    return bool(element.gtin_error or element.sscc_error or element.gln_error)


def bracketed(scanned: str) -> str:
    """A Digital Link or a raw element string in bracketed form. Any other text comes back as it is."""
    from biip import ParseError
    from biip.gs1_digital_link_uris import GS1DigitalLinkURI
    from biip.gs1_messages import GS1Message

    try:
        if scanned.lower().startswith(("http://", "https://")):
            return GS1DigitalLinkURI.parse(scanned).as_gs1_message().as_hri()
        raw = _RAW.fullmatch(scanned)
        return GS1Message.parse(raw[raw.lastindex or 0]).as_hri() if raw else scanned
    except (ParseError, ValueError):
        return scanned
