"""Threads that each look after one device, and that the loop can see are alive."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

log = logging.getLogger(__name__)
# Longer than any wait that a driver makes on its own, such as V4L2's ten seconds for a frame.
_SECONDS_UNTIL_STUCK = 20


@dataclass(frozen=True)
class Crash:
    """A bug in a worker. The loop raises it, so that the service ends and systemd restarts it."""

    error: BaseException


class Worker(threading.Thread):
    def __init__(self, name: str, post: Callable[[object], None]) -> None:
        super().__init__(name=name, daemon=True)
        self.post = post
        self.stopping = threading.Event()
        self.fault: str | None = "not open yet"
        self.beat_at = time.monotonic()
        self.is_watched = True
        self._was_reported = False

    @property
    def is_stuck(self) -> bool:
        return self.is_watched and self.is_alive() and time.monotonic() - self.beat_at > _SECONDS_UNTIL_STUCK

    def work(self) -> None:
        raise NotImplementedError

    def run(self) -> None:
        try:
            self.work()
        except Exception as error:
            self.post(Crash(error))

    def stop(self) -> None:
        self.stopping.set()

    def beat(self) -> None:
        self.beat_at = time.monotonic()

    def report_fault(self, fault: str) -> None:
        if fault != self.fault:
            log.warning("%s: %s; trying again", self.name, fault)
        self.fault, self._was_reported = fault, True

    def report_working(self) -> None:
        if self._was_reported:
            log.info("%s: working again", self.name)
        self.fault, self._was_reported = None, False


def stop_all(workers: Sequence[Worker], seconds: float) -> None:
    """Waits no longer than that, since a driver may hang."""
    for worker in workers:
        worker.stop()
    deadline = time.monotonic() + seconds
    for worker in workers:
        if worker.is_alive():
            worker.join(max(0, deadline - time.monotonic()))
