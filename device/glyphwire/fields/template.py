"""Output templates: `{group|filter:padding}` between literal text."""

import re
from collections.abc import Callable, Mapping
from string import Formatter

from glyphwire.errors import InputError
from glyphwire.system.text_files import nearest

_FILTERS: dict[str, Callable[[str], str]] = {
    "digits": lambda text: re.sub("[^0-9]", "", text),
    "alnum": lambda text: re.sub("[^0-9A-Za-z]", "", text),
    "strip": lambda text: " ".join(text.replace("<", " ").split()),
    "nozeros": lambda text: re.sub(r"^0+(?=\d)", "", text),
    "upper": str.upper,
    "lower": str.lower,
}
_PADDING = re.compile(r"(.?[<>^]\d{1,3})?")


class Template:
    def __init__(self, source: str, names: list[str]) -> None:
        try:
            parsed = list(Formatter().parse(source))
        except ValueError as error:
            raise InputError(f"{error}; write {{{{ or }}}} for a brace") from error
        if not source or not re.fullmatch(r"[ -~\n]*", source):
            raise InputError("must be printable ASCII and not empty")
        self._parts: list[tuple[str, list[str], str]] = []
        for literal, reference, padding, conversion in parsed:
            steps = [] if reference is None else reference.split("|")
            for step, known in zip(steps, [names] + [list(_FILTERS)] * len(steps), strict=False):
                if step not in known:
                    raise InputError(f"nothing is named `{step}`; {nearest(step, known)}")
            if conversion or not _PADDING.fullmatch(padding or ""):
                raise InputError(
                    f"in {{{reference}}}: padding is a fill character, one of < > ^, and a width, as in :0>8"
                )
            self._parts.append((literal, steps, padding or ""))

    def fill(self, fields: Mapping[str, str]) -> str:
        filled = []
        for literal, steps, padding in self._parts:
            text = fields.get(steps[0], "") if steps else ""
            for name in steps[1:]:
                text = _FILTERS[name](text)
            filled.append(literal + format(text, padding))
        return "".join(filled)
