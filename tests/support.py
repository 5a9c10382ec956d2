"""Real parts for tests to drive: the command, the daemon, pseudo-terminals and signed bundles."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import cv2
import pytest
from msgspec.structs import replace

from glyphwire.bundles.bundle import load_bundle, pack_bundle
from glyphwire.bundles.library import shipped_path
from glyphwire.service.status import ask_status
from glyphwire.system.serial_line import read_ready
from glyphwire.updates.signatures import generate_key, sign
from glyphwire_tools.terminal import PseudoTerminal
from glyphwire_training.rendering.fonts import packages
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "glyphwire_tools"]
PATIENCE = 30  # seconds; only a failing test waits this long


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def _has_fonts():
    names = {name for group in packages().values() for name in group}
    return shutil.which("dpkg") and not subprocess.run(["dpkg", "--listfiles", *names], capture_output=True).returncode


needs_fonts = pytest.mark.skipif(not _has_fonts(), reason="run `make fonts`")


def glyphwire(*words, **options):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=300, **options)


def frame_of(text, size=40, degrees=3, seed=0):
    return Counter(Random(seed)).frame(print_slip(text, size), Pose(degrees=degrees))


def jpeg_of(text):
    return cv2.imencode(".jpg", print_slip(text, 40))[1].tobytes()


def save_frames(folder, frames):
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{number}.jpg"), frame)
    return folder


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


class Wire(PseudoTerminal):
    """The kernel gives a closed terminal's number to the next test, where a daemon that lost it would take it over.

    So `path` is a link that goes when the wire closes, and leads through this process in case that is killed.
    """

    def __init__(self):
        super().__init__()
        self.unread, self._is_open = b"", True
        self._folder = tempfile.TemporaryDirectory(prefix="wire-")
        self.path = f"{self._folder.name}/port"
        os.symlink(f"/proc/{os.getpid()}/fd/{self._near}", self.path)

    def send(self, data):
        while data:
            data = data[os.write(self.descriptor, data) :]

    def until(self, ending=b"\r\n"):
        def arrived():
            self.unread += read_ready(self.descriptor, 0.02)
            return ending in self.unread

        eventually(arrived)
        before, _, self.unread = self.unread.partition(ending)
        return before + ending

    def rest(self, seconds=0.3):
        while data := read_ready(self.descriptor, seconds):
            self.unread += data
        rest, self.unread = self.unread, b""
        return rest

    def close(self):
        if self._is_open:
            self._folder.cleanup()
            super().close()
        self._is_open = False


class DaemonProcess:
    def __init__(self, folder, config, environment):
        self.state, self.config, self._log = folder / "state", folder / "config.toml", folder / "log"
        self.config.write_text(config)
        self.printed = folder / "printed"
        with self._log.open("w") as log, self.printed.open("w") as printed:
            command = [*COMMAND, "run", "--config", self.config, "--state-dir", self.state]
            self.process = subprocess.Popen(command, stdout=printed, stderr=log, env=os.environ | environment)
        eventually(lambda: self.process.poll() is not None or self._has_tried_its_devices())
        assert self.process.poll() is None, self.log()

    def _has_tried_its_devices(self):
        return (status := self.status()) and "not open yet" not in status.devices.values()

    def status(self):
        return ask_status(self.state)

    def count(self, name):
        return self.status().counts.get(name, 0)

    def log(self):
        return self._log.read_text()

    def reload(self):
        """Waits until the daemon has done so."""
        before = self.count("reloads")
        self.process.send_signal(signal.SIGHUP)
        eventually(lambda: self.count("reloads") > before)

    def close(self):
        was_killed = self.process.poll() == -signal.SIGKILL
        self.process.terminate()
        assert (self.process.wait(PATIENCE) == 0 or was_killed) and "Traceback" not in self.log(), self.log()


def feed_config(feed, till, profile="text", kind="serial-text", top="", extra=""):
    if "expire_seconds" not in extra:  # on a busy machine a read may wait for longer than a till's two seconds
        extra = f"expire_seconds = {PATIENCE}\n{extra}"
    return f'profiles = ["{profile}"]\nsources = ["{kind}:{feed}"]\n{top}\n[till]\nport = "{till}"\n{extra}\n'


class Keys:
    def __init__(self, folder):
        self.secret, self.trusted, self._folder = folder / "key", folder / "trusted", folder
        self.trusted.mkdir()
        shutil.copy(generate_key(self.secret), self.trusted)

    def bundle(self, version, name="text", source="micr", files=None, **changes):
        """A signed bundle made from a shipped one. The smallest is the default, to keep tests quick."""
        shipped = load_bundle(shipped_path(source))
        manifest = replace(shipped.manifest, name=name, version=version, **changes)
        return sign(pack_bundle(manifest, shipped.files | (files or {})), self.secret)

    def file(self, version, **options):
        path = self._folder / f"v{version}.gwm"
        path.write_bytes(self.bundle(version, **options))
        return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
