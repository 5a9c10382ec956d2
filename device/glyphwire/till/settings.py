"""How to talk to the till: the `[till]` table of the config, and its presets."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from glyphwire.errors import InputError
from glyphwire.system.serial_line import LineSettings

Ascii = Annotated[str, Meta(pattern=r"^[\x00-\x7f]*\Z", max_length=32)]
Printable = Annotated[str, Meta(pattern=r"^[ -~]*\Z", max_length=32)]
Milliseconds = Annotated[float, Meta(ge=0, le=5000)]
Layout = Literal["us", "uk", "de", "fr"]

_WINCOR_IDS = {"upc-a": "A", "ean-13": "A", "ean-8": "B", "upc-e": "C", "code-128": "K", "code-39": "M"}
_MAGELLAN_IDS = {"upc-a": "A", "upc-e": "E", "ean-13": "F", "ean-8": "FF", "code-39": "B1", "code-128": "B3"}
_WINCOR = {"parity": "odd", "handshake": "rts-cts", "suffix": "\r", "ids": _WINCOR_IDS}
PRESETS: dict[str, dict[str, Any]] = {
    "wincor-a": _WINCOR,
    "wincor-b": _WINCOR | {"cts_enables": True},
    "magellan": {
        "bits": 7,
        "parity": "odd",
        "prefix": "S08",
        "suffix": "\r",
        "ids": _MAGELLAN_IDS,
        "commands": {"beep": "S334\r"},
    },
}


class Commands(Struct, frozen=True, forbid_unknown_fields=True):
    """The bytes by which the till gives each command; empty turns one off."""

    enable: Ascii = ""
    disable: Ascii = ""
    trigger: Ascii = "\x16T\r"
    cancel: Ascii = "\x16U\r"
    beep: Ascii = "\x16\x07\r"


class TillSettings(LineSettings, frozen=True, forbid_unknown_fields=True):
    port: str = "-"
    preset: Literal["wincor-a", "wincor-b", "magellan"] | None = None
    layout: Layout = "us"
    handshake: Literal["none", "ack-nak", "xon-xoff", "rts-cts"] = "none"
    cts_enables: bool = False
    prefix: Ascii = ""
    suffix: Ascii = "\r\n"
    ids: dict[str, Printable] = {}
    symbology: str = "code-128"
    row_separator: Printable = " "
    character_gap_ms: Milliseconds = 0
    message_gap_ms: Milliseconds = 0
    expire_seconds: Annotated[float, Meta(gt=0, le=60)] = 2
    no_read: Printable = ""
    commands: Commands = Commands()

    @property
    def keyboard(self) -> str | None:
        """The HID device, if the till takes keystrokes."""
        return self.port.removeprefix("keyboard:") if self.port.startswith(("keyboard:", "/dev/hidg")) else None


def with_preset(settings: TillSettings, given: dict[str, Any]) -> TillSettings:
    """The preset fills in whatever keys the user's table does not give."""
    preset = PRESETS.get(settings.preset or "", {})
    tables = {key: preset[key] | given[key] for key in ("ids", "commands") if key in preset and key in given}
    return msgspec.convert(preset | given | tables, TillSettings)


def check_till(settings: TillSettings) -> None:
    if settings.ids and settings.symbology not in settings.ids:
        raise InputError(f"`till.ids` has no id for `till.symbology`, which is {settings.symbology}")
    if settings.suffix and settings.suffix[-1] in settings.row_separator + settings.no_read + "_":
        raise InputError("`till.suffix` must not end in _ or in a character of `till.row_separator` or `till.no_read`")
    if settings.keyboard and settings.handshake != "none":
        raise InputError("a keyboard has no handshake; remove `till.handshake` or `till.preset`")
    if settings.keyboard and not all(
        each.isprintable() or each in "\r\n\t" for each in settings.prefix + settings.suffix
    ):
        raise InputError("on a keyboard, `till.prefix` and `till.suffix` can hold only printable ASCII, Enter and Tab")
    if settings.cts_enables and settings.handshake != "rts-cts":
        raise InputError('`till.cts_enables` needs handshake = "rts-cts"')
