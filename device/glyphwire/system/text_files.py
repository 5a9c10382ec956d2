"""Reads the text files that users write: labels, profiles, recipes and configs."""

import difflib
import io
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from glyphwire.errors import InputError

T = TypeVar("T", bound=msgspec.Struct)


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def decode_text(content: bytes, origin: str) -> str:
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read()
    if "\0" in text or "\ufffd" in text:
        raise InputError(f"{origin}: not UTF-8 text; save it as UTF-8")
    return text


def read_toml(path: Path, kind: type[T]) -> T:
    return parse_toml(read_text(path), kind, str(path))


def parse_toml(text: str, kind: type[T], origin: str) -> T:
    return convert_table(parse_table(text, origin), kind, origin)


def parse_table(text: str, origin: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        # Word processors and web pages put these in, and they look like the real thing.
        odd = number and re.search("[\u00a0\u2018\u2019\u201c\u201d]", text.split("\n")[int(number[1]) - 1])
        hint = f"; that line has a {unicodedata.name(odd[0]).lower()}, so type a plain one" if odd else ""
        raise InputError(f"{origin}: {error}{hint}") from error


def convert_table(table: dict[str, Any], kind: type[T], origin: str) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{origin}: {_explain(str(error), kind)}") from error


def _explain(message: str, kind: type) -> str:
    """Adds the nearest valid key or value to msgspec's complaint about an unknown one."""
    wrong = re.search(r"unknown field `(.*?)`|enum value '?(.*?)'?(?: - at|$)", message)
    plain = message.replace("Object contains unknown field", "unknown key").replace("`$.", "`")
    if not wrong:
        return plain
    node = msgspec.inspect.type_info(kind)
    place = re.search(r"at `\$(.*)`", message)
    for key in re.findall(r"\.(\w+)", place[1] if place else ""):
        node = next(field.type for field in _inner(node).fields if field.encode_name == key)
    node = _inner(node)
    choices = [field.encode_name for field in node.fields] if wrong[1] is not None else map(str, node.values)
    return f"{plain}; {nearest(wrong[1] or wrong[2] or '', list(choices))}"


def _inner(node):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    """The table or choice inside an optional value or a list."""
    while not hasattr(node, "fields") and not hasattr(node, "values"):
        node = node.types[0] if hasattr(node, "types") else node.item_type
    return node


def nearest(wrong: str, choices: list[str]) -> str:
    close = difflib.get_close_matches(wrong.lower(), choices, 1, 0.5)
    return f"did you mean `{close[0]}`?" if close else f"choose from {', '.join(choices)}"
