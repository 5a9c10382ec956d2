"""Translates a Zebra OCR template into a field pattern."""

import re

from glyphwire.errors import InputError

# Print that `D` drops or `S` slides over is matched in groups whose names start with this.
DROPPED = "dropped_"
_CLASSES = {
    "9": "[0-9]",
    "A": "[A-Z]",
    "3": "[A-Z0-9]",
    "7": "[0-9]?",
    "2": "[A-Z]?",
    "1": "[A-Z0-9]?",
    "8": "[0-9<>]",
    "F": "[A-Z<>]",
    "4": ".",
    "5": "[^ ]",
    " ": " ?",
    ".": "[-,.]?",
    "E": r"\n",
    "X": "|",
}
_REFUSED = {"C": "C (extract between delimiters)", "P": "P (skip until)", "R": "R (repeat)"}
_TOKEN = re.compile(r'"([^"]+)"|\+([^+]+)\+|(.)', re.DOTALL)


def zebra_to_pattern(template: str) -> str:
    parts = []
    for token in _TOKEN.finditer(template):
        letter, at = token[3], token.start() + 1
        if letter is None:
            parts.append(re.escape(token[1] or token[2]))
        elif letter in _CLASSES:
            parts.append(_CLASSES[letter])
        elif letter in "DS":
            # Both stop at a space, so that they never swallow the next word or a second field.
            parts.append(f"(?P<{DROPPED}{at}>[^ ]*)" if letter == "D" else f"(?P<{DROPPED}{at}>(?:[^ ]*[^ 0-9])?)")
        elif letter in _REFUSED:
            raise InputError(f"at position {at}: {_REFUSED[letter]} is not supported; write a `pattern` instead")
        else:
            problem = (
                "this literal is empty or never closed" if letter in '"+' else f"{letter!r} is not a template token"
            )
            raise InputError(f"at position {at}: {problem}")
    return "".join(parts)
