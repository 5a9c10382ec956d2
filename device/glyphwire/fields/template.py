"""Output templates: `{group|filter:padding}` between literal text."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from string import Formatter

from glyphwire.errors import InputError
from glyphwire.fields.amounts import number_in
from glyphwire.fields.dates import SHELF_YEARS, readings
from glyphwire.system.text_files import nearest

Filter = Callable[[str], str | None]  # None for text that it cannot convert


def _cents(text: str) -> str | None:
    amount = number_in(text)
    return None if amount is None or amount * 100 % 1 else str(int(amount * 100))


def _date_as(layout: str, text: str) -> str | None:
    """None if the date lacks the year that is asked for, or can be read two ways."""
    dates = (readings(text, None, SHELF_YEARS) or readings(text)).values()
    if "yy" in layout and not all(each.year for each in dates):
        return None
    written = {
        layout.replace("yyyy", str(date.year))
        .replace("yy", str(date.year)[2:])
        .replace("mm", f"{date.month:02}")
        .replace("dd", f"{date.last_day:02}")
        for date in dates
    }
    return written.pop() if len(written) == 1 else None


_FILTERS: dict[str, Filter] = {
    "digits": lambda text: re.sub("[^0-9]", "", text),
    "alnum": lambda text: re.sub("[^0-9A-Za-z]", "", text),
    "strip": lambda text: " ".join(text.replace("<", " ").split()),
    "nozeros": lambda text: re.sub(r"^0+(?=\d)", "", text),
    "upper": str.upper,
    "lower": str.lower,
    "cents": _cents,
    "iso": partial(_date_as, "yyyy-mm-dd"),
}
_DATE_LAYOUT = re.compile(r"((yyyy|yy|mm|dd)[-./ ]?){1,3}")
_PADDING = re.compile(r"([ -~]?[<>^]\d{1,3})?")


class Unconvertible(Exception):
    """A filter was given text that it cannot convert."""

    def __init__(self, text: str, filter_name: str) -> None:
        super().__init__(f"`{filter_name}` cannot convert {text}")


class Template:
    def __init__(self, source: str, names: list[str]) -> None:
        """Among the names, 01 stands for the number of any GS1 identifier."""
        try:
            parsed = list(Formatter().parse(source))
        except ValueError as error:
            raise InputError(f"{error}; write {{{{ or }}}} for a brace") from error
        if not source or not re.fullmatch(r"[ -~\n\t\r]*", source):
            raise InputError("must be printable ASCII, Tab and Enter, and not empty")
        self._parts: list[tuple[str, str | None, list[tuple[str, Filter]], str]] = []
        for literal, reference, padding, conversion in parsed:
            name, *filters = (None,) if reference is None else map(str.strip, reference.split("|"))
            if name is not None and re.sub(r"(?<![^.])\d{2,4}\Z", "01", name) not in names:
                raise InputError(f"nothing is named `{name}`; {nearest(name, names)}")
            if conversion or not _PADDING.fullmatch(padding or ""):
                raise InputError(
                    f"in {{{reference}}}: padding is a fill character, one of < > ^, and a width, as in :0>8"
                )
            self._parts.append((literal, name, [(each, _filter(each)) for each in filters if each], padding or ""))

    @property
    def names(self) -> set[str]:
        return {name for _, name, _, _ in self._parts if name}

    def fill(self, fields: Mapping[str, str]) -> str:
        """Raises Unconvertible. A field that is empty stays so, whatever its filters."""
        filled = []
        for literal, name, filters, padding in self._parts:
            text = fields.get(name or "", "")
            for filter_name, convert in filters:
                if (converted := text and convert(text)) is None:
                    raise Unconvertible(text, filter_name)
                text = converted
            filled.append(literal + format(text, padding))
        return "".join(filled)


def _filter(name: str) -> Filter:
    if _DATE_LAYOUT.fullmatch(name.lower()):
        return partial(_date_as, name.lower())
    if name not in _FILTERS:
        raise InputError(f"no filter is named `{name}`; {nearest(name, [*_FILTERS, 'yyyy-mm-dd', 'ddmmyy'])}")
    return _FILTERS[name]
