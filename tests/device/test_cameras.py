"""Cameras and pins, against stand-ins that behave as the libraries' source does."""

import os
import sys
from contextlib import closing, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPin

from glyphwire.service.config import GpioSettings
from glyphwire.service.signals import Signals
from glyphwire.sources.camera import CameraSettings, pi_camera, webcam_device, widest_mode
from glyphwire.sources.names import SourceName
from support import eventually


def modes(*rows):
    return [{"size": size, "crop_limits": (0, 0, *seen), "fps": fps, "bit_depth": 10} for size, seen, fps in rows]


# As `rpicam-hello --list-cameras` gives them: the mode's size, the part of the sensor that it sees, and its rate.
MODULE_2 = modes(
    ((640, 480), (1280, 960), 206),
    ((1640, 1232), (3280, 2464), 41),
    ((1920, 1080), (1920, 1080), 47),
    ((3280, 2464), (3280, 2464), 21),
)
MODULE_3 = modes(((1536, 864), (3072, 1728), 120), ((2304, 1296), (4608, 2592), 56), ((4608, 2592), (4608, 2592), 14))


@pytest.mark.parametrize(
    ("sensor", "size", "fps", "chosen"),
    [
        (MODULE_2, (1280, 720), 30, (1640, 1232)),
        (MODULE_2, (640, 480), 10, (1640, 1232)),
        (MODULE_2, (1920, 1080), 15, (3280, 2464)),
        (MODULE_3, (1280, 720), 30, (2304, 1296)),
        (MODULE_3, (1280, 720), 100, (1536, 864)),
        (MODULE_3, (8000, 6000), 30, (4608, 2592)),
    ],
)
def test_the_sensor_mode_sees_all_that_it_can(sensor, size, fps, chosen):
    assert widest_mode(sensor, CameraSettings(size, fps))["output_size"] == chosen


class Module3:
    """Its first frame is the ninth that the sensor makes."""

    camera_properties, camera_controls, sensor_modes = {"ColorFilterArrangement": 0}, {}, MODULE_3
    camera_config = {"main": {"size": (64, 64), "stride": 64, "format": "YUV420"}}
    fps, asked = 1, {}

    def __init__(self):
        self.periods = iter([9, 2, 2])

    def create_preview_configuration(self, main, **options):
        self.asked.update(options)

    def capture_request(self, wait):
        if wait < next(self.periods) / self.fps:
            raise TimeoutError
        return SimpleNamespace(array=np.zeros(64 * 96, np.uint8), release=lambda: None)

    configure = set_controls = start = cancel_all_and_flush = close = lambda *_: None


class Absent:
    def __init__(self):
        reading, self.notifyme_w = os.pipe()
        self.notifymeread, self.is_open = os.fdopen(reading, "rb"), False
        raise RuntimeError("No camera number 0 found")


def plug_in(camera, monkeypatch):
    module = SimpleNamespace(Picamera2=camera, MappedArray=lambda request, *_, **__: nullcontext(request))
    monkeypatch.setitem(sys.modules, "picamera2", module)


def test_a_slow_camera_has_time_to_start_and_keeps_its_whole_picture(monkeypatch):
    plug_in(Module3, monkeypatch)
    with closing(pi_camera(CameraSettings(fps=Module3.fps, region=(0, 0, 0.5, 1)))) as stream:
        frames = [next(stream) for _ in range(3)]
    assert (frames[2].pixels.shape, frames[2].uncut.shape) == ((64, 32), (64, 64))
    assert Module3.asked["sensor"]["output_size"] == (2304, 1296)


def test_trying_an_absent_camera_leaks_no_descriptor(monkeypatch):
    plug_in(Absent, monkeypatch)
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(50):
        with pytest.raises(OSError, match="No camera"):
            next(pi_camera(CameraSettings()))
    assert len(os.listdir("/proc/self/fd")) < before + 10


def test_the_webcam_is_the_first_node_that_gives_pictures(tmp_path):
    with pytest.raises(OSError, match="no webcam"):
        webcam_device(tmp_path)
    for number, index, name in (0, 0, "unicam-image"), (3, 1, "HD Camera"), (4, 0, "HD Camera"), (10, 0, "IR Camera"):
        (node := tmp_path / f"sys/class/video4linux/video{number}").mkdir(parents=True)
        (node / "index").write_text(f"{index}\n")
        (node / "name").write_text(f"{name}\n")
    assert webcam_device(tmp_path) == "/dev/video4"
    names = [str(SourceName.parse(each)) for each in ("webcam", "webcam:2", "/dev/video2")]
    assert names == ["webcam", "v4l2:2", "v4l2:/dev/video2"]


def test_a_busy_pin_is_reported_and_taken_when_it_comes_free(monkeypatch):
    error, busy = type("error", (Exception,), {}), {"GPIO17"}

    class Pin(MockPin):
        def __init__(self, factory, info):
            if info.name in busy:
                raise error("GPIO busy")
            super().__init__(factory, info)

    monkeypatch.setitem(sys.modules, "lgpio", SimpleNamespace(error=error))
    monkeypatch.setattr(Device, "pin_factory", pins := MockFactory(pin_class=Pin))
    with closing(Signals(GpioSettings(beeper=17, led=27), lambda: None)) as signals:
        assert signals.fault == "pin 17 (beeper) cannot be used: GPIO busy"
        signals.good_read()
        eventually(lambda: any(each.state for each in pins.pin(27).states))
        busy.clear()
        eventually(lambda: signals.fault is None)
        signals.good_read()
        eventually(lambda: any(each.state for each in pins.pin(17).states))
