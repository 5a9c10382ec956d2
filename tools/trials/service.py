"""Measures the real daemon between a stand-in 720p camera and a pseudo-terminal: latency and idle load, or a soak."""

import argparse
import os
import select
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter as Tally
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey
from glyphwire.service.status import Status, ask_status
from glyphwire.system.serial_line import read_ready, write_ready
from glyphwire_tools.terminal import PseudoTerminal
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip


class Kiosk:
    def __init__(self, folder: Path, top: str = "", till: str = "") -> None:
        self.folder, self.received = folder, b""
        self.lines = {name: self._plug(name) for name in ("till", "feed")}
        self._listener = socket.create_server(str(folder / "camera"), family=socket.AF_UNIX)
        sources = f'sources = ["camera", "serial-image:{folder}/feed"]'
        (folder / "config").write_text(
            f'profiles = ["price"]\n{sources}\n{top}\n[till]\nport = "{folder}/till"\n{till}'
        )
        self.daemon = subprocess.Popen(
            [sys.executable, "-m", "glyphwire_tools", "run", "--config", folder / "config", "--state-dir", folder],
            env=os.environ
            | {"PYTHONPATH": str(Path(__file__).parent / "stand_in"), "TRIAL_CAMERA": str(folder / "camera")},
            stderr=(folder / "log").open("w"),
        )
        self.camera = self._listener.accept()[0]

    def show(self, frame: Grey) -> None:
        self.camera.sendall(frame.data)
        self.listen()

    def listen(self) -> None:
        self.received += read_ready(self.lines["till"].descriptor)

    def reconnect_camera(self) -> None:
        self.camera.close()
        self.camera = self._listener.accept()[0]

    def wait_for_camera(self) -> None:
        """Until the daemon has given up on a silent camera and opened it again."""
        select.select([self._listener], [], [])
        self.reconnect_camera()

    def replug(self, name: str, meanwhile: Callable[[], object]) -> None:
        (self.folder / name).unlink()
        self.lines[name].close()
        self.lines[name] = PseudoTerminal()  # one that the daemon does not know of
        meanwhile()
        self.lines[name].close()
        self.lines[name] = self._plug(name)

    def feed(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            select.select([], [self.lines["feed"].descriptor], [])
            rest = rest[write_ready(self.lines["feed"].descriptor, bytes(rest[:2048])) :]

    def status(self) -> Status:
        status = ask_status(self.folder)
        assert status, (self.folder / "log").read_text()
        return status

    def total(self, prefix: str) -> int:
        return sum(count for name, count in self.status().counts.items() if name.startswith(prefix))

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.daemon.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def cpu_seconds(self) -> dict[int, float]:
        tasks = Path(f"/proc/{self.daemon.pid}/task").iterdir()
        return {int(task.name): int((task / "schedstat").read_text().split()[0]) / 1e9 for task in tasks}

    def stop(self) -> float:
        started = time.monotonic()
        self.daemon.terminate()
        self.daemon.wait()
        return time.monotonic() - started

    def _plug(self, name: str) -> PseudoTerminal:
        line = PseudoTerminal()
        (self.folder / name).symlink_to(line.path)
        return line


def timing(folder: Path, items: int) -> None:
    rng, kiosk = Random(0), Kiosk(folder)
    counter = Counter(rng)
    empty = [counter.frame() for _ in range(17)]

    def play(frames: list[Grey], sharp: int = 0) -> float | None:
        """At 30 a second. Gives the time from the frame numbered `sharp` to the first byte."""
        started, first_byte, kiosk.received = time.monotonic(), None, b""
        for number, frame in enumerate(frames):
            kiosk.camera.sendall(frame.data)
            while (left := started + (number + 1) / 30 - time.monotonic()) > 0:
                if read_ready(kiosk.lines["till"].descriptor, left):
                    first_byte = first_byte or time.monotonic()
        return first_byte and first_byte - started - sharp / 30

    play(empty * 2)
    before = kiosk.cpu_seconds()
    play((empty * 27)[:450])
    spent = {task: 100 * (seconds - before.get(task, 0)) / 15 for task, seconds in kiosk.cpu_seconds().items()}
    print(
        f"empty counter: {spent[kiosk.daemon.pid]:.2f}% of a core in the loop, "
        f"{sum(spent.values()):.2f}% with the source"
    )
    latencies = []
    for _ in range(items):
        slip, pose = (
            print_slip(f"Ground Coffee\t{rng.uniform(1, 99):.2f}", rng.randint(28, 56)),
            Pose(degrees=rng.uniform(-10, 10)),
        )
        latencies.append(
            play([counter.frame(slip, pose.shaken(rng, 3), blur) for blur in (12, 9, 0, 0, 0, 0)] + empty, 2)
        )
    milliseconds = [1000 * each for each in latencies if each is not None]
    median, high = np.percentile(milliseconds, [50, 95])
    print(
        f"first sharp frame to first byte: median {median:.0f} ms, 95th percentile {high:.0f} ms "
        f"({len(milliseconds)} of {items} sent)"
    )
    print(f"memory {kiosk.megabytes():.0f} MB; stopped {kiosk.stop():.2f} s after SIGTERM")


def soak(folder: Path, items: int) -> None:
    """Every fifth item meets a fault. Frames come as fast as they are taken, so the daemon's times are short too."""
    rng, kiosk = (
        Random(0),
        Kiosk(folder, "gone_seconds = 0.03", 'handshake = "xon-xoff"\nexpire_seconds = 0.1\ncharacter_gap_ms = 1'),
    )
    counter, shown, memory, faults = Counter(rng), list[str](), list[float](), Tally[str]()
    empty, jpeg = [counter.frame() for _ in range(5)], cv2.imencode(".jpg", counter.frame())[1].tobytes()

    def run_until(condition: Callable[[], object], frames: list[Grey]) -> None:
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, f"no recovery: {kiosk.status().problems}"
            for frame in frames:
                kiosk.show(frame)

    def present(interrupt: Callable[[], object] = lambda: None) -> None:
        """Shows a new price until the daemon has settled it, and then an empty counter."""
        shown.append(f"{100 + len(shown)}.{rng.randrange(100):02}")
        frames, settled = [counter.frame(print_slip(shown[-1], 56))] * 2, kiosk.total("reads")
        kiosk.listen()
        length = len(kiosk.received)
        run_until(lambda: kiosk.total("reads") > settled or len(kiosk.received) > length, frames)
        interrupt()
        run_until(lambda: kiosk.total("delivered") + kiosk.total("undelivered") > settled, frames)
        rest()

    def rest() -> None:
        until, frames = time.monotonic() + 0.08, kiosk.total("frames") + 90
        run_until(
            lambda: (
                time.monotonic() > until and kiosk.total("frames") > frames and kiosk.status().devices["camera"] == "ok"
            ),
            empty * 4,
        )

    def xoff(is_early: bool) -> None:
        def pause() -> None:
            os.write(kiosk.lines["till"].descriptor, b"\x13")

        pause() if is_early else None
        present(pause)
        os.write(kiosk.lines["till"].descriptor, b"\x11")

    injected: dict[str, Callable[[], object]] = {
        "camera hangs": kiosk.wait_for_camera,
        "camera unplugged": kiosk.reconnect_camera,
        "till unplugged": lambda: kiosk.replug("till", present),
        "till blocked": lambda: xoff(True),
        "till blocked in mid-message": lambda: xoff(False),
        "feed unplugged": lambda: kiosk.replug("feed", present),
        "garbage on the feed": lambda: kiosk.feed(rng.randbytes(50_000) + jpeg[:5000] + jpeg),
        "endless frame": lambda: kiosk.feed(jpeg[:-2] + bytes(5 << 20)),
    }
    rest()
    for number in range(items):
        if number % 5 == 4:
            faults[name := list(injected)[number // 5 % len(injected)]] += 1
            injected[name]()
            run_until(lambda: not kiosk.status().problems, empty)
            rest()
        present()
        memory.append(kiosk.megabytes())
    messages = kiosk.received.decode().split("\r\n")
    whole = Tally(each for each in messages[:-1] if not each.endswith("_"))
    print(f"{kiosk.total('frames')} frames, {len(shown)} items, {faults.total()} faults: {', '.join(faults)}")
    print(
        f"received {whole.total()}, counted as undelivered {kiosk.total('undelivered')}, "
        f"marked fragments {len(messages) - 1 - whole.total()}"
    )
    print(
        f"duplicates {whole.total() - len(whole)}, torn or wrong {len(whole.keys() - set(shown)) + bool(messages[-1])}"
    )
    print(f"lost uncounted {max(0, len(set(shown) - whole.keys()) - kiosk.total('undelivered'))}")
    steady = memory[len(memory) // 10 :]
    print(
        f"memory after the first tenth: {min(steady):.1f} to {max(steady):.1f} MB; "
        f"log: {len((folder / 'log').read_text().splitlines())} lines"
    )
    kiosk.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["timing", "soak"])
    parser.add_argument("--items", type=int)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        trial, items = (timing, 60) if arguments.trial == "timing" else (soak, 1000)
        trial(Path(folder), arguments.items or items)


if __name__ == "__main__":
    main()
