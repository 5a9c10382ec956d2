"""How outputs are named: `-`, a serial port, `keyboard:DEVICE`, `keyboard:local` or a URL."""

import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote, unquote, urlsplit

from glyphwire.errors import InputError
from glyphwire.system.text_files import nearest

Kind = Literal["stdout", "serial", "keyboard", "uinput", "tcp", "mqtt", "http"]
UINPUT = "/dev/uinput"
SECRET_MARK = "{secret}"
# Each scheme's kind and usual port.
_SCHEMES: dict[str, tuple[Kind, int]] = {
    "tcp": ("tcp", 0),
    "mqtt": ("mqtt", 1883),
    "mqtts": ("mqtt", 8883),
    "http": ("http", 80),
    "https": ("http", 443),
}


@dataclass(frozen=True)
class Address:
    kind: Kind
    device: str = ""
    scheme: str = ""
    host: str = ""
    port: int = 0
    user: str = ""
    path: str = field(default="", repr=False)  # an MQTT topic, or an HTTP path with its query

    @classmethod
    def parse(cls, name: str) -> "Address":
        """No error repeats a URL, which may hold a secret."""
        if name == "-":
            return cls("stdout")
        if name == "keyboard:local":
            return cls("uinput", UINPUT)
        if "://" in name or name.partition(":")[0].lower() in _SCHEMES:
            return _url(name.strip())
        if not (device := name.removeprefix("keyboard:")):
            raise InputError("an output names no device; write a port, keyboard:/dev/hidg0 or keyboard:local")
        return cls("keyboard" if name.startswith(("keyboard:", "/dev/hidg")) else "serial", device)

    @property
    def uses_tls(self) -> bool:
        return self.scheme in ("mqtts", "https")

    def __str__(self) -> str:
        """Without a web hook's path, which is often its secret."""
        if not self.host:
            return self.device or "standard output"
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}" + f"/{self.path}" * (self.kind == "mqtt")


def _url(name: str) -> Address:
    scheme = name.partition(":")[0].lower()
    if scheme not in _SCHEMES:
        raise InputError(f"an output's URL has an unknown scheme; {nearest(scheme, list(_SCHEMES))}")
    kind, usual_port = _SCHEMES[scheme]
    malformed = InputError(
        f"write a {scheme} output as {scheme}://HOST" + (":PORT" if kind == "tcp" else "[:PORT]/PATH")
    )
    try:
        url = urlsplit(name, allow_fragments=kind == "http")
        if url.password is not None:
            raise InputError(f"a {scheme} output's password must not stand in its URL; put it in its `secret_file`")
        host, port = (url.hostname or "").encode("idna").decode(), usual_port if url.port is None else url.port
    except InputError:
        raise
    except ValueError:
        raise malformed from None
    if not re.fullmatch(r"[\w.:%-]+", host) or not port:
        raise malformed
    if kind == "tcp" and (url.path.strip("/") or url.query or url.username):
        raise malformed
    if kind == "http":
        path = quote((url.path or "/") + f"?{url.query}" * bool(url.query), safe="/?=&%:@!$'()*+,;[]{}")
    else:
        path = unquote(url.path[1:]) or "glyphwire"
    if kind == "mqtt" and (url.query or re.search("[+#]", path) or not path.isprintable() or len(path) > 1000):
        raise InputError("an MQTT topic is up to 1,000 printable characters, with no +, # or ?")
    return Address(kind, "", scheme, host, port, unquote(url.username or ""), path)
