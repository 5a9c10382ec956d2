"""Turns a message into USB boot keyboard reports for the till's layout."""

import string
from functools import cache

from glyphwire.till.settings import Layout

RELEASE = bytes(8)
SHIFT, ALT_GR = 0x02, 0x40
_ENTER, _TAB, _SPACE, _CAPS_LOCK = 0x28, 0x2B, 0x2C, 0x39
# The keys of the main block, by usage number, in the order of the strings below: letters, digits, then punctuation.
_KEYS = [*range(0x04, 0x28), 0x2D, 0x2E, 0x2F, 0x30, 0x31, 0x32, 0x33, 0x34, 0x35, 0x36, 0x37, 0x38, 0x64]
_LETTERS = string.ascii_lowercase
_GERMAN, _FRENCH = _LETTERS[:-2] + "zy", "qbcdefghijkl,noparstuvzxyw"
# For each layout: what the keys give alone and with Shift (a space where that is not ASCII), and with AltGr.
_LAYOUTS: dict[Layout, tuple[str, str, dict[str, int]]] = {
    "us": (_LETTERS + "1234567890-=[]\\ ;'`,./ ", _LETTERS.upper() + '!@#$%^&*()_+{}| :"~<>? ', {}),
    "uk": (_LETTERS + "1234567890-=[] #;'`,./\\", _LETTERS.upper() + '!" $%^&*()_+{} ~:@ <>?|', {}),
    "de": (
        _GERMAN + "1234567890   + #  ^,.-<",
        _GERMAN.upper() + "!\" $%&/()=?` * '   ;:_>",
        {"@": 0x14, "{": 0x24, "[": 0x25, "]": 0x26, "}": 0x27, "\\": 0x2D, "~": 0x30, "|": 0x64},
    ),
    "fr": (
        _FRENCH + "& \"'(- _  )= $ *m  ;:!<",
        _FRENCH.upper().replace(",", "?") + "1234567890 +    M% ./ >",
        {
            "~": 0x1F,
            "#": 0x20,
            "{": 0x21,
            "[": 0x22,
            "|": 0x23,
            "`": 0x24,
            "\\": 0x25,
            "^": 0x26,
            "@": 0x27,
            "]": 0x2D,
            "}": 0x2E,
        },
    ),
}
# Accents that wait for a second key. The French ones do so on Windows.
_DEAD = {"de": "^`", "fr": "~`"}


@cache
def _strokes(layout: Layout) -> dict[str, tuple[int, int]]:
    plain, shifted, alt_gr = _LAYOUTS[layout]
    strokes = {each: (ALT_GR, key) for each, key in alt_gr.items()}
    for modifier, characters in ((SHIFT, shifted), (0, plain)):
        strokes |= {each: (modifier, key) for each, key in zip(characters, _KEYS, strict=True)}
    return strokes | {" ": (0, _SPACE), "\t": (0, _TAB), "\r": (0, _ENTER), "\n": (0, _ENTER)}


def reports(message: bytes, layout: Layout, caps_lock: bool) -> list[bytes]:
    """A press and a release for each key. The till's Caps Lock, if on, is turned off for the while."""
    strokes = []
    for character in message.decode().replace("\r\n", "\r"):
        strokes.append(_strokes(layout)[character])
        if character in _DEAD.get(layout, ""):
            strokes.append((0, _SPACE))
    toggle = [(0, _CAPS_LOCK)] * caps_lock
    return [
        report
        for modifier, key in toggle + strokes + toggle
        for report in (bytes([modifier, 0, key, 0, 0, 0, 0, 0]), RELEASE)
    ]
