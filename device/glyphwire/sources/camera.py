"""Raspberry Pi cameras through picamera2, and USB cameras and webcams through V4L2."""

import logging
import math
import os
import re
import time
from itertools import chain, repeat
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
from msgspec import Meta, Struct

from glyphwire.detect.sampling import crop_region
from glyphwire.geometry import Grey, Region
from glyphwire.reading import Frame
from glyphwire.sources.items import Stream
from glyphwire.sources.names import WEBCAM
from glyphwire.sources.replay import video_pictures
from glyphwire.system.images import silence_opencv

log = logging.getLogger(__name__)
# A Pi holds back its first frames while the exposure settles, and a capture waits for a frame that starts after it.
_SECONDS_OF_SILENCE, _PERIODS_TO_START, _PERIODS_TO_A_FRAME = 2.0, 12, 2
_PI_PARTS = re.compile("bcm2835|unicam|rp1-cfe|pispbe|rpivid|hevc")
_Side = Annotated[int, Meta(ge=64, le=8192)]
# libcamera's AfMode and AeFlickerMode values.
_FOCUS_MANUAL, _FOCUS_CONTINUOUS, _FLICKER_MANUAL = 0, 2, 1


class CameraSettings(Struct, frozen=True, forbid_unknown_fields=True):
    size: tuple[_Side, _Side] = (1280, 720)
    fps: Annotated[float, Meta(ge=1, le=120)] = 30
    focus_metres: Annotated[float, Meta(gt=0)] | None = None
    exposure_microseconds: Annotated[int, Meta(gt=0)] | None = None
    gain: Annotated[float, Meta(ge=1)] | None = None
    mains_hertz: Literal[50, 60] | None = None
    region: Region | None = None


def pi_camera(settings: CameraSettings) -> Stream:
    try:
        from picamera2 import MappedArray, Picamera2
    except (ImportError, ValueError) as error:  # ValueError is how a numpy that picamera2 was not built for shows
        raise OSError(
            f"picamera2 cannot be used ({error}); install python3-picamera2 with apt and keep its numpy, "
            f"or use the source `{WEBCAM}`"
        ) from error
    camera = None
    try:
        camera = _open_picamera(Picamera2)
        stream, sensor = {"format": "YUV420", "size": settings.size}, {}
        # picamera2's own test for a raw sensor. Only those have modes.
        if "ColorFilterArrangement" in camera.camera_properties:
            sensor = widest_mode(camera.sensor_modes, settings)
        camera.configure(
            camera.create_preview_configuration(stream, buffer_count=4, queue=False, display=None, sensor=sensor)
        )
        camera.set_controls(controls_for(settings, camera.camera_controls))
        camera.start()
        layout = camera.camera_config["main"]  # the camera may have chosen another size or format
        for periods in chain([_PERIODS_TO_START], repeat(_PERIODS_TO_A_FRAME)):
            request = camera.capture_request(wait=_SECONDS_OF_SILENCE + periods / settings.fps)
            try:
                with MappedArray(request, "main", reshape=False, write=False) as mapped:
                    whole = luma(mapped.array, layout).copy()
            finally:
                request.release()
            yield _frame(whole, settings.region)
    except IndexError as error:
        raise OSError("no camera is connected") from error
    except (RuntimeError, TimeoutError) as error:
        raise OSError(str(error) or "the camera stopped sending frames") from error
    finally:
        if camera is not None:
            camera.cancel_all_and_flush()  # or a capture that timed out would make closing hang
            camera.close()


def _open_picamera(kind: Any) -> Any:  # noqa: ANN401
    """`Picamera2()` makes a pipe first, and closes it only if the camera opened, so each failed try would leak it."""
    camera = kind.__new__(kind)
    try:
        camera.__init__()
    except Exception:
        if getattr(camera, "is_open", False):
            camera.camera.release()
            camera.is_open = False
        if hasattr(camera, "notifymeread"):
            camera.notifymeread.close()
            os.close(camera.notifyme_w)
        raise
    return camera


def widest_mode(modes: list[dict[str, Any]], settings: CameraSettings) -> dict[str, Any]:
    """The sensor mode that sees the most, of those large and fast enough.

    Left alone, picamera2 takes the mode nearest in size, which at 720p is the middle of the sensor alone.
    """
    width, height = settings.size

    def merit(mode: dict[str, Any]) -> tuple[float, ...]:
        _, _, across, down = mode["crop_limits"]
        size, speed = min(1, mode["size"][0] / width, mode["size"][1] / height), min(1, mode["fps"] / settings.fps)
        # Modes that see the same but for a few pixels at the edge count as equal, and the smaller is less work.
        view = round(min(across, down * width / height) / max(each["crop_limits"][2] for each in modes), 1)
        return size, speed, view, -math.prod(mode["size"]), mode["bit_depth"]

    best = max(modes, key=merit)
    return {"output_size": best["size"], "bit_depth": best["bit_depth"]}


def luma(buffer: Grey, layout: dict[str, Any]) -> Grey:
    """The brightness plane of a flat buffer, without the padding of its rows."""
    (width, height), stride, kind = layout["size"], layout["stride"], layout["format"]
    if kind not in ("YUV420", "YVU420", "NV12", "NV21", "YUYV"):
        raise OSError(f"the camera gives only {kind}; use the source v4l2:DEVICE for a USB camera")
    step = 2 if kind == "YUYV" else 1
    return buffer[: height * stride].reshape(height, stride)[:, : width * step : step]


def controls_for(settings: CameraSettings, available: dict[str, Any]) -> dict[str, Any]:
    """Only those that this camera has, since setting any other raises."""
    asked: dict[str, Any] = {"ExposureTime": settings.exposure_microseconds, "AnalogueGain": settings.gain}
    if settings.focus_metres:
        asked |= {"AfMode": _FOCUS_MANUAL, "LensPosition": 1 / settings.focus_metres}
    if settings.mains_hertz:
        asked |= {"AeFlickerMode": _FLICKER_MANUAL, "AeFlickerPeriod": 500_000 // settings.mains_hertz}
    asked = {name: value for name, value in asked.items() if value is not None}
    if lacking := sorted(asked.keys() - available.keys()):
        log.warning("this camera has no %s; going on without", ", ".join(lacking))
    defaults = {"AfMode": _FOCUS_CONTINUOUS, "FrameDurationLimits": (round(1e6 / settings.fps),) * 2}
    return {name: value for name, value in (defaults | asked).items() if name in available}


def usb_camera(device: str, settings: CameraSettings) -> Stream:
    silence_opencv()
    device = webcam_device() if device == WEBCAM else device
    video = cv2.VideoCapture(int(device) if device.isdecimal() else device, cv2.CAP_V4L2)
    if not video.isOpened():
        raise OSError("cannot be opened as a V4L2 camera; is another program using it?")
    # Over USB 2 most cameras reach 30 frames a second at 720p only compressed.
    video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    video.set(cv2.CAP_PROP_FRAME_WIDTH, settings.size[0])
    video.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.size[1])
    video.set(cv2.CAP_PROP_FPS, settings.fps)
    video.set(cv2.CAP_PROP_BUFFERSIZE, 2)
    for picture in video_pictures(video):
        yield _frame(picture, settings.region)
    raise OSError("the camera stopped sending frames")


def webcam_device(root: Path = Path("/")) -> str:
    """The first node that gives pictures. A webcam also has one for metadata, and a Pi has many for its codecs."""
    nodes = {int(path.name[5:]): path for path in (root / "sys/class/video4linux").glob("video[0-9]*")}
    for number, node in sorted(nodes.items()):
        if (node / "index").read_text().strip() == "0" and not _PI_PARTS.search((node / "name").read_text()):
            return f"/dev/video{number}"
    raise OSError("no webcam is connected")


def _frame(whole: Grey, region: Region | None) -> Frame:
    return Frame(crop_region(whole, region)[0], time.monotonic(), uncut=whole if region else None)
