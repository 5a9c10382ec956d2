"""picamera2 and libcamera themselves, on a virtual camera that shows two prices in turn."""

import os
import subprocess
import sys
from contextlib import closing, suppress
from itertools import pairwise

from checks import receive, run_checks, shell
from picamera2 import Picamera2

from glyphwire.reading import Frame
from glyphwire.sources.camera import CameraSettings, pi_camera

COMMAND = [sys.executable, "-m", "glyphwire_tools"]


def daemon() -> None:
    """The daemon sends each price once as it passes, and stops cleanly."""
    with subprocess.Popen([*COMMAND, "run", "--source=camera", "--profile=price"], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            values = receive(process.stdout.fileno(), lambda sent: sent.count(b"\n") >= 6).split()
        finally:
            process.terminate()
    assert set(values) == {b"12.49", b"7.35"} and all(one != other for one, other in pairwise(values)), values
    assert process.returncode == 0


def doctor() -> None:
    """The doctor gets a picture."""
    assert "gives 1280x720 frames" in shell(f"{' '.join(COMMAND)} doctor")


def busy_camera() -> None:
    """Trying a busy camera leaks no descriptor, where plain Picamera2() does, and it opens once it is free."""
    holder, counts = Picamera2(), []
    for attempt in Picamera2, lambda: next(pi_camera(CameraSettings())):
        before = len(os.listdir("/proc/self/fd"))
        for _ in range(10):
            with suppress(OSError, RuntimeError):
                attempt()
        counts.append(len(os.listdir("/proc/self/fd")) - before)
    holder.close()
    assert counts[0] >= 10 and counts[1] <= 0, counts
    with closing(pi_camera(CameraSettings(fps=2, region=(0, 0, 0.5, 0.5)))) as stream:
        assert isinstance(frame := next(stream), Frame) and frame.pixels.shape == (360, 640)


run_checks(daemon, doctor, busy_camera)
