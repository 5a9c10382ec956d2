"""Logging that a flapping device cannot flood."""

import logging
import time

_SECONDS = 60
_MOST_OF_A_KIND = 5


class Throttle(logging.Filter):
    """Lets a few messages of each kind through a minute, and says how many it held back."""

    def __init__(self) -> None:
        super().__init__()
        self._windows: dict[object, tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        kind, now = (record.pathname, record.lineno), time.monotonic()
        started, count = self._windows.get(kind, (now, 0))
        if now - started > _SECONDS:
            if count > _MOST_OF_A_KIND:
                record.msg = f"{record.msg} ({count - _MOST_OF_A_KIND} more like this were not logged)"
            started, count = now, 0
        self._windows[kind] = started, count + 1
        return count < _MOST_OF_A_KIND


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(Throttle())
    logging.basicConfig(format="glyphwire: %(message)s", handlers=[handler])
    logging.getLogger("glyphwire").setLevel(logging.INFO)
