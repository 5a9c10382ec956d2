"""The real daemon on its default settings, between a stand-in 720p camera and pseudo-terminals."""

import os
import re
import select
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from glyphwire.geometry import Grey
from glyphwire.service.status import ask_status
from glyphwire.system.serial_line import read_ready, write_ready
from glyphwire_tools.terminal import PseudoTerminal

FRAME_SECONDS, PATIENCE = 1 / 30, 60


class Kiosk:
    def __init__(self, folder: Path) -> None:
        self.folder, self.received = folder, b""
        self.lines = {name: self._plug(name) for name in ("till", "images", "scanner")}
        self.camera: socket.socket | None = None
        self.camera_opens = 0
        self._listener = socket.create_server(str(folder / "camera"), family=socket.AF_UNIX)
        self._earlier = Counter[str]()  # the counts of the daemons before this one
        self.config = folder / "config"
        self.config.write_text(
            f'profiles = ["price"]\ntill.port = "{folder}/till"\n'
            f'sources = ["camera", "serial-image:{folder}/images", "serial-text:{folder}/scanner"]\n'
        )
        self.start()

    def start(self) -> None:
        path = [str(Path(__file__).parent / "stand_in"), *filter(None, [os.environ.get("PYTHONPATH")])]
        with (self.folder / "log").open("a") as log:
            self.daemon = subprocess.Popen(
                [sys.executable, "-m", "glyphwire_tools", "run", "--config", self.config, "--state-dir", self.folder],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(path), "TRIAL_CAMERA": str(self.folder / "camera")},
                stderr=log,
            )

    def stop(self) -> float:
        """Gives the time that it took."""
        started = time.monotonic()
        self.daemon.terminate()
        if self.daemon.wait(PATIENCE):
            raise SystemExit(f"the daemon ended with status {self.daemon.returncode}:\n{self.log()}")
        summary = self.log().rpartition("stopped: ")[2].splitlines()[0]
        self._earlier.update({name: int(count) for count, name in re.findall(r"(\d+) ([^,]+)", summary)})
        return time.monotonic() - started

    def kill(self) -> None:
        self._earlier = self._counts()
        self.daemon.kill()
        self.daemon.wait()

    def show(self, frame: Grey | None) -> float | None:
        """For one frame's time. Gives when the till first heard something meanwhile."""
        until, heard_at = time.monotonic() + FRAME_SECONDS, None
        if self.daemon.poll() is not None:
            raise SystemExit(f"the daemon ended by itself:\n{self.log()}")
        if select.select([self._listener], [], [], 0)[0]:
            self.unplug_camera()
            self.camera, self.camera_opens = self._listener.accept()[0], self.camera_opens + 1
            self.camera.settimeout(PATIENCE)
        if self.camera and frame is not None:
            with suppress(ConnectionError):
                self.camera.sendall(frame.data)
        while data := read_ready(self.lines["till"].descriptor, max(0, until - time.monotonic())):
            self.received, heard_at = self.received + data, heard_at or time.monotonic()
        return heard_at

    def feed(self, name: str, data: bytes) -> None:
        rest, descriptor = memoryview(data), self.lines[name].descriptor
        while rest and select.select([], [descriptor], [], PATIENCE)[1]:
            rest = rest[write_ready(descriptor, bytes(rest[:2048])) :]

    def unplug_camera(self) -> None:
        if self.camera:
            self.camera.close()
        self.camera = None

    def unplug(self, name: str) -> None:
        (self.folder / name).unlink()
        self.lines[name].close()
        self.lines[name] = PseudoTerminal()  # one that the daemon does not know of

    def replug(self, name: str) -> None:
        self.lines[name].close()
        self.lines[name] = self._plug(name)

    def problems(self) -> list[str]:
        return status.problems if (status := ask_status(self.folder)) else ["no daemon answers"]

    def total(self, prefix: str) -> int:
        """Over all the daemons so far."""
        return sum(count for name, count in self._counts().items() if name.startswith(prefix))

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.daemon.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.daemon.pid}/fd"))

    def cpu_seconds(self) -> dict[int, float]:
        tasks = Path(f"/proc/{self.daemon.pid}/task").iterdir()
        return {int(task.name): int((task / "schedstat").read_text().split()[0]) / 1e9 for task in tasks}

    def close(self) -> None:
        self.daemon.kill()
        self.daemon.wait()

    def _counts(self) -> Counter[str]:
        return self._earlier + Counter(status.counts if (status := ask_status(self.folder)) else {})

    def _plug(self, name: str) -> PseudoTerminal:
        line = PseudoTerminal()
        (self.folder / name).symlink_to(line.path)
        return line
