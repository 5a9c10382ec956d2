"""Tells systemd how the service is doing. Outside systemd, nothing is sent."""

import os
import socket
from contextlib import suppress


def notify(*states: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.sendto(
                "\n".join(states).encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address
            )
