"""Shows and scans prices at a kiosk while things go wrong, and checks what its till received. Run by service.py."""

import os
import signal
import termios
import time
from collections import Counter as Tally
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from random import Random

import cv2
from kiosk import PATIENCE, Kiosk

from glyphwire.geometry import Grey
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip

_FRAMES_BETWEEN_ITEMS, _FRAMES_SHAKEN, _FRAMES_IN_VIEW, _SECONDS_TO_READ = 25, 3, 20, 10


class Soak:
    def __init__(self, kiosk: Kiosk, seed: int) -> None:
        self._kiosk, self._rng = kiosk, Random(seed)
        self._counter = Counter(self._rng)
        self._view = self._empty = [self._counter.frame() for _ in range(5)]
        self._values: list[str] = []  # all that may arrive, in their order
        self._unread: list[str] = []
        self._items = self._frames = 0
        self._is_scanning, self._rest_of_scan = False, b""
        jpeg = cv2.imencode(".jpg", self._empty[0])[1].tobytes()
        # Each strikes while an item that has been sent is still in view.
        self.faults: dict[str, Callable[[], object]] = {
            "reload": self._reload,
            "restart": partial(self._restart, kiosk.stop),
            "crash": partial(self._restart, kiosk.kill),
            "camera hangs": self._hang_camera,
            "camera unplugged": self._unplug_camera,
            "till unplugged": partial(self._unplug, "till"),
            "till blocked": self._block_till,
            "scanner unplugged": partial(self._unplug, "scanner"),
            "cut-off scan": self._cut_off_scan,
            "garbage on the image feed": partial(
                kiosk.feed, "images", self._rng.randbytes(50_000) + jpeg[:5000] + jpeg
            ),
            "endless image": partial(kiosk.feed, "images", jpeg[:-2] + bytes(3 << 20)),
        }

    def run(self, items: int, items_to_a_fault: int) -> bool:
        """True if all went as it must."""
        kiosk, struck, order, memory = self._kiosk, Tally[str](), list[str](), list[float]()
        self._recover()
        for number in range(1, items + 1):
            self._present()
            if number % items_to_a_fault == 0:
                order = order or self._rng.sample(list(self.faults), len(self.faults))
                struck[name := order.pop()] += 1
                self.faults[name]()
                self._recover()
                self._play(_FRAMES_IN_VIEW)
            memory.append(kiosk.megabytes())
        kiosk.stop()
        print(f"{kiosk.total('frames')} frames, {self._items} items, {struck.total()} faults: {', '.join(struck)}")
        print(f"not read: {' '.join(self._unread) or 'none'}; memory {min(memory):.0f} to {max(memory):.0f} MB")
        return check_till(kiosk, self._values) and len(self._unread) <= self._items // 50

    def _present(self) -> None:
        self._view = self._empty
        self._play(_FRAMES_BETWEEN_ITEMS)
        if not self._expect_read(partial(self._set_down, print_slip(self._new_value(), 56))):
            self._view = self._empty  # or a reload would read it again, and send it after later scans

    def _set_down(self, slip: Grey) -> None:
        for _ in range(_FRAMES_SHAKEN):
            self._view = [self._counter.frame(slip, Pose().shaken(self._rng, 3))]
            self._play(1)
        self._view = [self._counter.frame(slip) for _ in range(3)]

    def _scan(self) -> None:
        self._expect_read(partial(self._kiosk.feed, "scanner", f"{self._new_value()}\r".encode()))

    def _expect_read(self, act: Callable[[], None]) -> bool:
        before = self._kiosk.total("reads")
        act()
        self._items += 1
        if not (was_read := self._play_until(lambda: self._kiosk.total("reads") > before, _SECONDS_TO_READ)):
            self._unread.append(self._values[-1])
        self._settle()
        return was_read

    def _new_value(self) -> str:
        self._values.append(f"{1000 + len(self._values)}.{self._rng.randrange(100):02}")
        return self._values[-1]

    def _reload(self) -> None:
        """One that is refused and one that is taken, while scans come in."""
        kiosk, config = self._kiosk, self._kiosk.config.read_text()
        self._is_scanning = True
        for text in (config + "nonsense", config):
            kiosk.config.write_text(text)
            before = kiosk.total("reloads")
            kiosk.daemon.send_signal(signal.SIGHUP)
            self._wait(partial(lambda count: kiosk.total("reloads") > count, before))

    def _restart(self, end: Callable[[], object]) -> None:
        """The new daemon opens the scanner's port in the middle of a scan."""
        end()
        self._kiosk.start()
        self._is_scanning = True

    def _hang_camera(self) -> None:
        opens = self._kiosk.camera_opens
        self._wait(lambda: self._kiosk.camera_opens > opens, is_camera_live=False)

    def _unplug_camera(self) -> None:
        self._kiosk.unplug_camera()
        self._hang_camera()

    def _unplug(self, name: str) -> None:
        self._kiosk.unplug(name)
        self._wait(self._kiosk.problems)
        self._present()
        self._kiosk.replug(name)

    def _block_till(self) -> None:
        line = os.open(self._kiosk.lines["till"].path, os.O_RDWR | os.O_NOCTTY)
        termios.tcflow(line, termios.TCOOFF)
        self._present()
        termios.tcflow(line, termios.TCOON)
        os.close(line)

    def _cut_off_scan(self) -> None:
        for fragment in (b"77", b"7.77\r"):
            before = self._kiosk.total("damaged")
            self._kiosk.feed("scanner", fragment)
            self._wait(partial(lambda count: self._kiosk.total("damaged") > count, before))
        self._kiosk.feed("scanner", b"\xff")

    def _recover(self) -> None:
        """Ends with a scan, which must be read."""
        self._wait(lambda: not self._kiosk.problems())
        self._play(6)
        self._is_scanning = False
        self._play(_FRAMES_IN_VIEW)
        self._scan()

    def _settle(self) -> None:
        total = self._kiosk.total
        self._wait(lambda: total("reads") == total("delivered") + total("undelivered"))
        self._play(1)

    def _wait(self, condition: Callable[[], object], is_camera_live: bool = True) -> None:
        if not self._play_until(condition, PATIENCE, is_camera_live):
            raise SystemExit(f"no recovery: {self._kiosk.problems()}\n{self._kiosk.log()}")

    def _play_until(self, condition: Callable[[], object], seconds: float, is_camera_live: bool = True) -> bool:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                return False
            self._play(3, is_camera_live)
        return True

    def _play(self, count: int, is_camera_live: bool = True) -> None:
        for _ in range(count):
            # While the scanner is busy, each frame's time finds it in the middle of a scan.
            scan = f"{self._new_value()}\r".encode() if self._is_scanning else b""
            self._kiosk.feed("scanner", self._rest_of_scan + scan[:2])
            self._frames, self._rest_of_scan = self._frames + 1, scan[2:]
            frame: Grey = self._view[self._frames % len(self._view)]
            self._kiosk.show(frame if is_camera_live else None)


def check_till(kiosk: Kiosk, values: list[str]) -> bool:
    """For a kiosk that has stopped. `values` are all that may have arrived, in their order."""
    *messages, unended = kiosk.received.decode(errors="replace").split("\r\n")
    whole, places = [each for each in messages if not each.endswith("_")], {each: at for at, each in enumerate(values)}
    order = [places[each] for each in whole if each in places]
    failures = {
        "duplicates": len(whole) - len(set(whole)),
        "torn or wrong": len(whole) - len(order) + bool(unended),
        "out of order": sum(map(int.__gt__, order, order[1:])),
        "uncounted": abs(kiosk.total("reads") - kiosk.total("undelivered") - len(whole)),
    }
    print(f"received {len(whole)}; counted {kiosk.total('undelivered')} undelivered, {kiosk.total('damaged')} damaged")
    print(", ".join(f"{name} {count}" for name, count in failures.items()))
    if late := [values[second] for first, second in pairwise(order) if first > second]:
        print("late:", *late)
    return not any(failures.values())
