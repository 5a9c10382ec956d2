"""Whether the picture on the page is live, and if not, why."""

import time
from dataclasses import dataclass

from glyphwire.preview.history import History
from glyphwire.service.observers import Setup

_HUNG_SECONDS, _STALE_SECONDS = 3, 2


@dataclass(frozen=True)
class Liveness:
    heading: str
    fault: str = ""


def liveness(history: History, setup: Setup) -> Liveness:
    now, frame = time.monotonic(), history.frame
    age = now - history.frame_came_at
    sources = tuple(f"{each}: " for each in setup.config.source_names)
    if now - setup.ticked_at > _HUNG_SECONDS:
        fault = f"The daemon hangs: it has read nothing for {now - setup.ticked_at:.0f} s. Restart it."
    elif setup.has_ended:
        fault = "The replay has ended."
    elif (lost := next((each for each in setup.problems if each.startswith(sources)), None)) and (
        len(sources) == 1 or age > _STALE_SECONDS
    ):
        fault = f"The camera or feed is lost ({lost}). Check its cable; it is tried again by itself."
    elif frame and not frame.still and age > _STALE_SECONDS:
        fault = f"No picture has come for {age:.0f} s."
    else:
        return Liveness(f"Last photo, {age:.0f} s ago" if frame and frame.still else "Live picture")
    return Liveness("Last picture", fault)
