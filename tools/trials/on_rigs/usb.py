"""The installed service on a whole emulated machine, which is both the USB device and the till that it plugs into."""

import fcntl
import os
import re
import socket
import struct
import tty
from pathlib import Path

from checks import CONFIG, eventually, is_well, receive, run_checks, service_status, shell

_EVENT = struct.Struct("16xHHi")
_KEY, _PRESSED, _ENTER = 1, 1, 28
_KEYS = {**{2 + place: digit for place, digit in enumerate("1234567890")}, 52: ".", _ENTER: "\n"}
_GRAB, _SET_ADDRESS = 0x40044590, 0x8916  # EVIOCGRAB and SIOCSIFADDR
# An address for documentation, given to this machine's own loopback: to the unit it is not localhost.
_PEER = "192.0.2.7", 4001
_GADGET = "/opt/glyphwire/bin/glyphwire-gadget"
_FEED = 'profiles = ["price"]\nsources = ["serial-text:/dev/ttyS1"]\n'


def configure(text: str) -> None:
    CONFIG.write_text(text)
    shell("systemctl reload glyphwire")


def host_end(pattern: str) -> int:
    eventually(lambda: any(Path("/dev").glob(pattern)))
    descriptor = os.open(next(Path("/dev").glob(pattern)), os.O_RDWR | os.O_NOCTTY)
    if os.isatty(descriptor):
        tty.setraw(descriptor)
    else:
        fcntl.ioctl(descriptor, _GRAB, 1)
    return descriptor


def typed(events: bytes) -> str:
    return "".join(
        _KEYS.get(code, "?") for kind, code, value in _EVENT.iter_unpack(events) if (kind, value) == (_KEY, _PRESSED)
    )


def scan(price: str) -> None:
    """A feed distrusts what arrives as it opens, so the line is first left quiet."""
    eventually(is_well)
    shell(f"sleep 2; printf '{price}\\r' >/dev/ttyS2")


def start() -> None:
    """The gadget and the service start."""
    shell("cp -r installed/etc installed/usr / && mount --bind installed/opt /opt")
    shell("useradd --system --user-group glyphwire && udevadm control --reload && stty -F /dev/ttyS2 raw -echo")
    Path("/etc/systemd/system/glyphwire.service.d").mkdir(exist_ok=True)
    Path("/etc/systemd/system/glyphwire.service.d/slow.conf").write_text("[Service]\nTimeoutSec=600\nWatchdogSec=120\n")
    CONFIG.write_text(
        _FEED + '[till]\nport = "/dev/ttyGS0"\n[[outputs]]\nport = "keyboard:/dev/hidg0"\nexpire_seconds = 30\n'
    )
    shell("systemctl daemon-reload && systemctl start glyphwire-gadget && udevadm settle && systemctl start glyphwire")


def gadget() -> None:
    """A scan from a UART reaches the host as serial bytes and as keystrokes, also after a replug."""
    for price in "12.49", "7.35":
        serial, keyboard = host_end("serial/by-id/*glyphwire*"), host_end("input/by-id/*glyphwire*event-kbd")
        scan(price)
        assert receive(serial, lambda sent: sent.endswith(b"\n")) == f"{price}\r\n".encode()
        assert typed(receive(keyboard, lambda events: "\n" in typed(events))) == f"{price}\n"
        os.close(serial)
        os.close(keyboard)
        shell(f"{_GADGET} down && sleep 2 && {_GADGET} up && udevadm settle")


def local_keyboard() -> None:
    """The service types into its own machine."""

    def nodes() -> list[str]:
        inputs = Path("/sys/devices/virtual/input").glob("*/event*")
        return [each.name for each in inputs if "glyphwire" in (each.parent / "name").read_text()]

    configure(_FEED + '[till]\nport = "keyboard:local"\nexpire_seconds = 30\n')
    eventually(nodes)
    keyboard = host_end(f"input/{nodes()[0]}")
    scan("60.15")
    assert typed(receive(keyboard, lambda events: "\n" in typed(events))) == "60.15\n"


def webcam() -> None:
    """A V4L2 webcam whose driver loads after the service has started gives frames."""
    shell("modprobe vivid n_devs=1 node_types=1 && udevadm settle")
    configure('profiles = ["price"]\nsources = ["webcam"]\n[camera]\nsize = [320, 180]\nfps = 2\n')
    eventually(lambda: service_status()["counts"]["frames"] >= 3 and service_status()["devices"].get("webcam") == "ok")


def network() -> None:
    """The unit keeps a TCP output from its peer until the doctor's cure is applied."""
    with socket.socket() as server:
        fcntl.ioctl(
            server, _SET_ADDRESS, struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton(_PEER[0]))
        )
        server.bind(_PEER)
        server.listen()
        configure(_FEED + '[till]\nport = "tcp://{}:{}"\n'.format(*_PEER))
        eventually(
            lambda: any(_PEER[0] in each and "not open yet" not in each for each in service_status()["problems"])
        )
        [cure] = re.findall(r"IPAddressAllow=[\d. ]+", shell("glyphwire doctor", 1))
        Path("/etc/systemd/system/glyphwire.service.d/override.conf").write_text(f"[Service]\n{cure}\n")
        shell("systemctl daemon-reload && systemctl restart glyphwire")
        scan("3.80")
        with server.accept()[0] as peer:
            assert receive(peer.fileno(), lambda sent: sent.endswith(b"\n")) == b"3.80\r\n"


run_checks(start, gadget, local_keyboard, webcam, network)
