"""What the programs that run on the rigs share. It needs only the standard library."""

import json
import os
import select
import socket
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

CONFIG = Path("/etc/glyphwire/config.toml")
PATIENCE = 240  # seconds; an emulated processor is slow, and only a failing check waits this long


def run_checks(*checks: Callable[[], None]) -> None:
    """Prints each one's docstring with its outcome, and exits."""
    failures = 0
    for check in checks:
        try:
            check()
            print(f"ok      {check.__doc__}", flush=True)
        except Exception:
            failures += 1
            print(f"FAILED  {check.__doc__}\n{traceback.format_exc()}", flush=True)
    sys.exit(1 if failures else 0)


def shell(command: str, status: int | None = 0) -> str:
    """What the command printed. It must exit with `status`, unless that is None."""
    done = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert status in (None, done.returncode), f"`{command}` exited with {done.returncode}:\n{done.stdout[-4000:]}"
    return done.stdout.strip()


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, shell("journalctl -u glyphwire -n 20", None)
        time.sleep(0.5)


def receive(descriptor: int, is_whole: Callable[[bytes], object]) -> bytes:
    received = b""
    while not is_whole(received):
        assert select.select([descriptor], [], [], PATIENCE)[0], f"no more came than {received!r}"
        more = os.read(descriptor, 4096)
        assert more, f"it ended after {received!r}"
        received += more
    return received


def service_status() -> dict[str, Any]:
    """Straight from the socket, which is far quicker than the command. Empty if no daemon answers."""
    with socket.socket(socket.AF_UNIX) as channel:
        return {} if channel.connect_ex("/run/glyphwire/status.sock") else json.loads(channel.makefile().read() or "{}")


def is_well() -> bool:
    return service_status().get("problems") == []
