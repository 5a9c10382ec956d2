"""How to talk to an output: the `[till]` and `[[outputs]]` tables of the config, and their presets."""

import hashlib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from glyphwire.errors import InputError
from glyphwire.system.serial_line import LineSettings
from glyphwire.till.addresses import SECRET_MARK, Address

Ascii = Annotated[str, Meta(pattern=r"^[\x00-\x7f]*\Z", max_length=32)]
Printable = Annotated[str, Meta(pattern=r"^[ -~]*\Z", max_length=32)]
Typable = Annotated[str, Meta(pattern=r"^[ -~\t\r]*\Z", max_length=32)]
Milliseconds = Annotated[float, Meta(ge=0, le=5000)]
Layout = Literal["us", "uk", "de", "fr"]

_WINCOR_IDS = {"upc-a": "A", "ean-13": "A", "ean-8": "B", "upc-e": "C", "code-128": "K", "code-39": "M"}
_MAGELLAN_IDS = {"upc-a": "A", "upc-e": "E", "ean-13": "F", "ean-8": "FF", "code-39": "B1", "code-128": "B3"}
_WINCOR = {"parity": "odd", "handshake": "rts-cts", "rts_requests": True, "suffix": "\r", "ids": _WINCOR_IDS}
PRESETS: dict[str, dict[str, Any]] = {
    "wincor-a": _WINCOR,
    "wincor-b": _WINCOR | {"cts_enables": True},
    "magellan": {
        "bits": 7,
        "parity": "odd",
        "prefix": "S08",
        "suffix": "\r",
        "ids": _MAGELLAN_IDS,
        "upc_e_check_digit": False,  # CORE-POS expands a UPC-E by its last digit, and would ring up another product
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
    rts_requests: bool = False
    json: bool = False
    prefix: Ascii = ""
    suffix: Ascii = "\r\n"
    ids: dict[str, Printable] = {}
    symbology: str = "code-128"
    upc_e_check_digit: bool = True
    row_separator: Typable = " "
    character_gap_ms: Milliseconds = 0
    message_gap_ms: Milliseconds = 0
    expire_seconds: Annotated[float, Meta(gt=0, le=60)] = 2
    no_read: Printable = ""
    commands: Commands = Commands()
    timeout_seconds: Annotated[float, Meta(gt=0, le=60)] = 5
    secret_file: str = ""
    ca_file: str = ""
    certificate_file: str = ""

    @property
    def address(self) -> Address:
        return Address.parse(self.port)

    @property
    def fingerprint(self) -> str:
        """Stands for the port in a file's name."""
        return hashlib.sha256(self.port.encode()).hexdigest()[:12]

    @property
    def keyboard(self) -> str | None:
        """The device, if the output takes keystrokes."""
        return self.address.device if self.address.kind in ("keyboard", "uinput") else None

    @property
    def sends_json(self) -> bool:
        return self.json or self.address.kind in ("mqtt", "http")

    @property
    def may_not_hold(self) -> str:
        """The character that would end a message early. On a keyboard, a form's own Tab and Enter do not."""
        ending = self.suffix[-1:]
        return "" if self.keyboard and not ending.isprintable() else ending

    @property
    def can_enable(self) -> bool:
        """Whether a till that has disabled scanning has a way to enable it again."""
        return self.address.kind in ("serial", "tcp") and bool(self.commands.enable or self.cts_enables)


def with_preset(settings: TillSettings, given: dict[str, Any]) -> TillSettings:
    """The preset fills in whatever keys the user's table does not give."""
    preset = PRESETS.get(settings.preset or "", {})
    tables = {key: preset[key] | given[key] for key in ("ids", "commands") if key in preset and key in given}
    return msgspec.convert(preset | given | tables, TillSettings)


def check_till(settings: TillSettings, table: str = "till") -> None:
    if problem := _framing_problem(settings) or _port_problem(settings):
        raise InputError(problem.replace("`.", f"`{table}."))


def _framing_problem(settings: TillSettings) -> str | None:
    if settings.ids and settings.symbology not in settings.ids:
        return f"`.ids` has no id for `.symbology`, which is {settings.symbology}"
    if settings.may_not_hold and settings.may_not_hold in settings.row_separator + settings.no_read + "_":
        return "`.suffix` must not end in _ or in a character of `.row_separator` or `.no_read`"
    if "\r" in settings.row_separator and not settings.keyboard:
        return "`.row_separator` can hold Enter only on a keyboard; elsewhere it would end the message"
    if settings.keyboard and not all(
        each.isprintable() or each in "\r\n\t" for each in settings.prefix + settings.suffix
    ):
        return "on a keyboard, `.prefix` and `.suffix` can hold only printable ASCII, Enter and Tab"
    return None


def _port_problem(settings: TillSettings) -> str | None:
    address = settings.address
    if settings.keyboard and settings.handshake != "none":
        return "a keyboard has no handshake; remove `.handshake` or `.preset`"
    if address.kind in ("mqtt", "http") and settings.handshake != "none":
        return f"{address} confirms each message by itself; remove `.handshake` or `.preset`"
    if settings.cts_enables and settings.handshake != "rts-cts":
        return '`.cts_enables` needs handshake = "rts-cts"'
    if (settings.ca_file or settings.certificate_file) and not address.uses_tls:
        return f"`.ca_file` and `.certificate_file` are for mqtts and https, and {address} is neither"
    if settings.secret_file and not (address.kind == "http" or (address.kind == "mqtt" and address.user)):
        return "`.secret_file` is for a web hook, or for a broker with a user, as in mqtt://USER@HOST/TOPIC"
    if address.kind == "http" and SECRET_MARK in address.path and not settings.secret_file:
        return f"the URL of {address} holds {SECRET_MARK}, so it needs `.secret_file`"
    return None
