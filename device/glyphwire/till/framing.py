"""Turns a value into the bytes of one message."""

import json
import uuid
from datetime import UTC, datetime

from glyphwire.reading import DOUBT_MARK, Reading
from glyphwire.till.settings import TillSettings

MAX_PAYLOAD = 16384
# Tab and Enter. Only a profile's template puts them in a value; in a scan they are marked as doubtful.
_WITHOUT_FORM_KEYS = str.maketrans("", "", "\t\r")


def frame(value: str, symbology: str | None, settings: TillSettings) -> bytes | None:
    """None for a value that could end its own message early, press another control key, or is too long."""
    payload = value.replace("\n", settings.row_separator)
    if not (_is_text(payload) and payload.isascii()) or (settings.may_not_hold and settings.may_not_hold in payload):
        return None
    if symbology == "upc-e" and len(payload) == 8 and payload.isdigit() and not settings.upc_e_check_digit:
        payload = payload[:-1]
    type_id = settings.ids.get(symbology or "", settings.ids.get(settings.symbology, ""))
    return (settings.prefix + type_id + payload + settings.suffix).encode()


def as_json(reading: Reading, source: str) -> bytes | None:
    """One line of ASCII, with a new id."""
    if not _is_text((reading.value or "").replace("\n", " ")):
        return None
    record = {
        "id": str(uuid.uuid4()),
        "time": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "source": source,
        "profile": reading.profile,
        "value": reading.value,
        "fields": reading.fields,
        "confidence": round(float(reading.confidence), 4),
    }
    return json.dumps(record).encode() + b"\n"


def _is_text(payload: str) -> bool:
    return 0 < len(payload) <= MAX_PAYLOAD and payload.translate(_WITHOUT_FORM_KEYS).isprintable()


def no_read_reply(settings: TillSettings) -> bytes:
    return (settings.prefix + settings.no_read + settings.suffix).encode()


def break_mark(settings: TillSettings) -> bytes:
    """Ends a fragment so that it neither joins the next message nor passes for a shorter value."""
    return b"\n" if settings.sends_json else (DOUBT_MARK + settings.suffix).encode()


def spelled_out(content: bytes) -> str:
    """As text in which no byte can act on a terminal."""
    names = {2: "<STX>", 3: "<ETX>", 9: "<TAB>", 10: "<LF>", 13: "<CR>"}
    return "".join(chr(byte) if 0x20 <= byte < 0x7F else names.get(byte, f"<{byte:02X}>") for byte in content)
