"""Measures the real daemon on its default settings: latency and idle load, scans across reloads, or a soak."""

import argparse
import signal
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from random import Random

import cv2
import numpy as np
from kiosk import PATIENCE, Kiosk
from soak import Soak, check_till

from glyphwire.geometry import Grey
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip

_SCANS_TO_A_RELOAD = 20


def timing(kiosk: Kiosk, items: int, seed: int) -> bool:
    counter = Counter(rng := Random(seed))
    empty = [counter.frame() for _ in range(17)]

    def play(frames: list[Grey], sharp: int = 0) -> float | None:
        """Gives the time from the frame numbered `sharp` to the first byte."""
        times = [(time.monotonic(), kiosk.show(frame)) for frame in frames]
        return next((heard_at - times[sharp][0] for _, heard_at in times if heard_at), None)

    _start(kiosk, empty[0])
    play(empty * 2)
    before, started = kiosk.cpu_seconds(), time.monotonic()
    play((empty * 27)[:450])
    share = 100 / (time.monotonic() - started)
    spent = {task: share * (seconds - before.get(task, 0)) for task, seconds in kiosk.cpu_seconds().items()}
    print(
        f"empty counter: {spent[kiosk.daemon.pid]:.2f}% of a core in the loop, "
        f"{sum(spent.values()):.2f}% with the sources"
    )
    latencies = []
    for _ in range(items):
        slip = print_slip(f"Ground Coffee\t{rng.uniform(1, 99):.2f}", rng.randint(28, 56))
        pose = Pose(degrees=rng.uniform(-10, 10))
        latencies.append(
            play([counter.frame(slip, pose.shaken(rng, 3), blur) for blur in (12, 9, 0, 0, 0, 0)] + empty, 2)
        )
    milliseconds = [1000 * each for each in latencies if each is not None]
    median, high = np.percentile(milliseconds or [np.nan], [50, 95])
    print(
        f"first sharp frame to first byte: median {median:.0f} ms, 95th percentile {high:.0f} ms "
        f"({len(milliseconds)} of {items} sent)"
    )
    print(f"memory {kiosk.megabytes():.0f} MB; stopped {kiosk.stop():.2f} s after SIGTERM")
    return len(milliseconds) >= 0.98 * items


def reloads(kiosk: Kiosk, items: int, seed: int) -> bool:
    """Scans come with no gap at about 9600 baud, and wait neither for a reload nor for the till."""
    rng = Random(seed)
    values, empty = [f"{64000 + each}.{rng.randrange(100):02}" for each in range(items)], Counter(rng).frame()
    stream, step = "".join(f"{each}\r" for each in values).encode(), 30
    _start(kiosk, empty)
    descriptors = kiosk.descriptors()
    for start in range(0, len(stream), step):
        kiosk.feed("scanner", stream[start : start + step])
        if start % (_SCANS_TO_A_RELOAD * len(stream) // items) == 0:
            kiosk.daemon.send_signal(signal.SIGHUP)
        kiosk.show(empty)
    deadline = time.monotonic() + PATIENCE
    while kiosk.received.count(b"\n") < items and time.monotonic() < deadline:
        kiosk.show(empty)
    print(f"{items} scans, {kiosk.total('reloads')} reloads, {kiosk.descriptors() - descriptors} descriptors leaked")
    kiosk.stop()
    return check_till(kiosk, values) and kiosk.received.count(b"\n") == items


def _start(kiosk: Kiosk, frame: Grey) -> None:
    deadline = time.monotonic() + PATIENCE
    while problems := kiosk.problems():
        if time.monotonic() > deadline:
            raise SystemExit(f"the daemon did not start: {problems}")
        kiosk.show(frame)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["timing", "reloads", "soak"])
    parser.add_argument("--items", type=int)
    parser.add_argument("--fault-every", type=int, default=3, metavar="ITEMS")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder, closing(Kiosk(Path(folder))) as kiosk:
        if arguments.trial == "soak":
            passed = Soak(kiosk, arguments.seed).run(arguments.items or 330, arguments.fault_every)
        else:
            trial, items = (timing, 60) if arguments.trial == "timing" else (reloads, 1000)
            passed = trial(kiosk, arguments.items or items, arguments.seed)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
