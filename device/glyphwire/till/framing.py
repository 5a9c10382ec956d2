"""Turns a value into the bytes of one message."""

from glyphwire.reading import DOUBT_MARK
from glyphwire.till.settings import TillSettings

MAX_PAYLOAD = 16384


def frame(value: str, symbology: str | None, settings: TillSettings) -> bytes | None:
    """None for a value that could end its own message early, press a control key, or is too long."""
    payload = value.replace("\n", settings.row_separator)
    if not (0 < len(payload) <= MAX_PAYLOAD and payload.isascii() and payload.isprintable()):
        return None
    if settings.suffix and settings.suffix[-1] in payload:
        return None
    type_id = settings.ids.get(symbology or "", settings.ids.get(settings.symbology, ""))
    return (settings.prefix + type_id + payload + settings.suffix).encode()


def no_read_reply(settings: TillSettings) -> bytes:
    return (settings.prefix + settings.no_read + settings.suffix).encode()


def break_mark(settings: TillSettings) -> bytes:
    """Ends a fragment so that it neither joins the next message nor passes for a shorter value."""
    return (DOUBT_MARK + settings.suffix).encode()


def spelled_out(content: bytes) -> str:
    """As text in which no byte can act on a terminal."""
    names = {2: "<STX>", 3: "<ETX>", 9: "<TAB>", 10: "<LF>", 13: "<CR>"}
    return "".join(chr(byte) if 0x20 <= byte < 0x7F else names.get(byte, f"<{byte:02X}>") for byte in content)
