"""Checks that picamera2 can be loaded, and that a camera gives a picture."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib import import_module

import numpy as np

from glyphwire.reading import Frame
from glyphwire.service.status import Status
from glyphwire.sources.camera import CameraSettings, pi_camera, usb_camera, webcam_device
from glyphwire.sources.names import WEBCAM, SourceName
from glyphwire_tools.doctor.findings import Finding
from glyphwire_tools.doctor.machine import Account, Machine
from glyphwire_tools.doctor.ports import check_access

_FRAMES_TO_SETTLE, _BLACK = 10, 12
_RIBBON = "power off, reseat the ribbon cable at both ends, and stop any other program that uses the camera"


def check_camera(
    source: SourceName, settings: CameraSettings, machine: Machine, account: Account, daemon: Status | None
) -> Iterator[Finding]:
    subject, is_pi = str(source), source.kind == "camera"
    if is_pi:
        yield (library := _check_picamera2(machine))
        if library.cure:
            return
    node = source.device
    if node == WEBCAM:
        with suppress(OSError):  # opening it will say so
            node = webcam_device(machine.root)
    patterns = (
        ["video0", "media0", "dma_heap/*"]
        if is_pi
        else [f"video{node}" if node.isdecimal() else node.removeprefix("/dev/")]
    )
    devices = [
        f"/{path.relative_to(machine.root)}"
        for each in patterns
        for path in machine.path("/dev").glob(each.lstrip("/"))
    ]
    if refused := [finding for device in devices for finding in check_access(subject, device, machine, account)]:
        yield refused[0]
        return
    cure = (
        _RIBBON
        if is_pi
        else "plug it in, take its name from `ls /dev/v4l/by-id`, and stop any other program that uses it"
    )
    # A camera has one user at a time, so a daemon that has it open is asked.
    state = daemon.devices.get(subject) if daemon else None
    if state:
        yield Finding(subject, "the daemon is getting frames") if state == "ok" else Finding(subject, state, cure)
        return
    try:
        with closing(pi_camera(settings) if is_pi else usb_camera(source.device, settings)) as stream:
            frame = [next(stream) for _ in range(_FRAMES_TO_SETTLE)][-1]
    except OSError as error:
        yield Finding(subject, str(error.strerror or error), cure)
        return
    assert isinstance(frame, Frame)
    if frame.pixels.max() < _BLACK:
        yield Finding(subject, "the picture is black", "take the cap or film off the lens, and add light")
    else:
        yield Finding(subject, f"gives {frame.pixels.shape[1]}x{len(frame.pixels)} frames")


def _check_picamera2(machine: Machine) -> Finding:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "ERROR")
    try:
        import_module("picamera2")
    except (ImportError, ValueError) as error:  # ValueError is how a numpy that it was not built for shows
        if "numpy" not in str(error).lower():
            cure = "sudo apt install python3-picamera2, and make the venv with --system-site-packages"
            return Finding(
                "picamera2", f"cannot be loaded ({error})", f"{cure}; for a USB camera, use the source `webcam`"
            )
        systems = [
            path.stem.split("-")[1] for path in machine.path("/usr/lib/python3/dist-packages").glob("numpy-*-info")
        ]
        cure = f"pip install numpy=={systems[0]}" if systems else "pip uninstall numpy"
        return Finding(
            "picamera2",
            f"was built for the system's numpy, not for {np.__version__}",
            f"run sudo systemd/install.sh again, or in your own venv: {cure}",
        )
    return Finding("picamera2", f"works with numpy {np.__version__}")
