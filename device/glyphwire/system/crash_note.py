"""Remembers a risk across a crash or a power cut, such as that the till holds half a message."""

import logging
import os
from pathlib import Path

log = logging.getLogger(__name__)
_AT_RISK, _RUNNING, _STOPPED = b"!", b"r", b"s"


class CrashNote:
    """One byte of state and the id of the boot that wrote it. Only start and stop wait for the disk."""

    def __init__(self, folder: Path | None, name: str, outlives_boot: bool = True) -> None:
        self._descriptor: int | None = None
        self.was_at_risk = False
        if folder is None:
            return
        boot = Path("/proc/sys/kernel/random/boot_id").read_bytes()
        try:
            self._descriptor = os.open(folder / name, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o644)
            note = os.read(self._descriptor, 64)
            # After a power cut the last byte written may never have reached the disk.
            risky = (_AT_RISK,) if note[1:] == boot else (_AT_RISK, _RUNNING) if outlives_boot else ()
            self.was_at_risk = note[:1] in risky
            os.pwrite(self._descriptor, (_AT_RISK if self.was_at_risk else _RUNNING) + boot, 0)
            os.fsync(self._descriptor)
        except OSError as error:
            self._give_up(error)
        self._at_risk = self.was_at_risk

    def note(self, at_risk: bool) -> None:
        if self._descriptor is not None and at_risk != self._at_risk:
            self._at_risk = at_risk
            self._write(_AT_RISK if at_risk else _RUNNING)

    def close(self) -> None:
        if self._descriptor is not None:
            self._write(_AT_RISK if self._at_risk else _STOPPED)
        self._release()

    def _write(self, state: bytes) -> None:
        assert self._descriptor is not None
        try:
            os.pwrite(self._descriptor, state, 0)
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        log.warning("this will be forgotten in a crash: %s", error)
        self._release()

    def _release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor = None
