"""An output as configured: checked, with its secret read, and ready to be opened."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from glyphwire.errors import InputError
from glyphwire.system.extras import import_extra
from glyphwire.system.text_files import read_text
from glyphwire.till.addresses import SECRET_MARK
from glyphwire.till.local_keyboard import LEAST_GAP_MS, LocalKeyboardPort
from glyphwire.till.ports import KeyboardPort, Port, SerialPort, StandardOutput
from glyphwire.till.settings import TillSettings
from glyphwire.till.tcp import TcpPort
from glyphwire.till.web_hook import WebHookPort

TILL = "till"
_LONGEST_SECRET = 8192


@dataclass(frozen=True)
class Output:
    """Two are equal if a link to one can go on as a link to the other."""

    name: str
    settings: TillSettings = field(repr=False)
    secret: str = field(repr=False)
    certificates: bytes = field(repr=False)
    tls: ssl.SSLContext | None = field(compare=False)

    def open(self) -> Port:
        """Raises OSError."""
        settings, address = self.settings, self.settings.address
        match address.kind:
            case "stdout":
                return StandardOutput()
            case "serial":
                return SerialPort(settings)
            case "keyboard":
                return KeyboardPort(settings)
            case "uinput":
                return LocalKeyboardPort(settings)
            case "tcp":
                return TcpPort(settings)
            case "http":
                return WebHookPort(settings, self.secret, self.tls)
            case "mqtt":
                from glyphwire.till.mqtt import MqttPort

                return MqttPort(settings, self.secret, self.tls)


def check_output(settings: TillSettings, name: str = TILL) -> Output:
    """Raises InputError if an extra is missing, or a secret or certificate cannot be used."""
    address = settings.address
    if address.kind == "mqtt":
        import_extra("paho.mqtt.enums", "-U paho-mqtt", "mqtt", str(address))  # the module is new in version 2
    if address.kind == "uinput":
        settings = replace(settings, character_gap_ms=max(settings.character_gap_ms, LEAST_GAP_MS))
    secret = _secret(settings) if settings.secret_file else ""
    if not address.uses_tls:
        return Output(name, settings, secret, b"", None)
    paths = [_file(each) if each else None for each in (settings.ca_file, settings.certificate_file)]
    return Output(name, settings, secret, b"".join(each.read_bytes() for each in paths if each), _tls(*paths))


def _secret(settings: TillSettings) -> str:
    address, secret = settings.address, read_text(path := _file(settings.secret_file)).strip()
    is_token = address.kind == "http" and not address.user and SECRET_MARK not in address.path
    if not (0 < len(secret) <= _LONGEST_SECRET and secret.isprintable()) or (is_token and not secret.isascii()):
        raise InputError(f"{path}: must hold the secret alone, on one line{' of ASCII' * is_token}")
    return secret


def _tls(authority: Path | None, certificate: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cadata=_ascii(read_text(authority)) if authority else None)
    except (ssl.SSLError, ValueError) as error:
        raise InputError(f"{authority}: holds no certificate in PEM form") from error
    try:
        if certificate:
            context.load_cert_chain(certificate, password="")
    except ssl.SSLError as error:
        raise InputError(f"{certificate}: must hold a certificate and its unencrypted key, in PEM form") from error
    return context


def _ascii(pem: str) -> str:
    """Comments between certificates may hold any letter. An empty text would stand for the system's authorities."""
    return pem.encode("ascii", "ignore").decode() or " "


def _file(name: str) -> Path:
    path = Path(name)
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        raise InputError(f"{path}: no such file that this user may read, and no systemd credential of that name")
    return path
