"""Raspberry Pi cameras through picamera2, and USB cameras through V4L2."""

import logging
import time
from typing import Annotated, Any, Literal

import cv2
from msgspec import Meta, Struct

from glyphwire.detect.sampling import crop_region
from glyphwire.geometry import Grey, Region
from glyphwire.reading import Frame
from glyphwire.sources.items import Stream
from glyphwire.sources.replay import video_pictures
from glyphwire.system.images import silence_opencv

log = logging.getLogger(__name__)
_SECONDS_TO_WAIT_FOR_A_FRAME = 2.0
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
            f"picamera2 cannot be used ({error}); install python3-picamera2 with apt and keep its numpy"
        ) from error
    camera = None
    try:
        camera = Picamera2()
        stream = {"format": "YUV420", "size": settings.size}
        camera.configure(camera.create_preview_configuration(stream, buffer_count=4, queue=False, display=None))
        camera.set_controls(controls_for(settings, camera.camera_controls))
        camera.start()
        layout = camera.camera_config["main"]  # the camera may have chosen another size or format
        while True:
            request = camera.capture_request(wait=_SECONDS_TO_WAIT_FOR_A_FRAME)
            try:
                with MappedArray(request, "main", reshape=False, write=False) as mapped:
                    pixels = crop_region(luma(mapped.array, layout), settings.region)[0].copy()
            finally:
                request.release()
            yield Frame(pixels, time.monotonic())
    except IndexError as error:
        raise OSError("no camera is connected") from error
    except (RuntimeError, TimeoutError) as error:
        raise OSError(str(error) or "the camera stopped sending frames") from error
    finally:
        if camera is not None:
            camera.cancel_all_and_flush()  # or a capture that timed out would make closing hang
            camera.close()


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
    video = cv2.VideoCapture(int(device) if device.isdigit() else device, cv2.CAP_V4L2)
    if not video.isOpened():
        raise OSError("cannot be opened as a V4L2 camera")
    # Over USB 2 most cameras reach 30 frames a second at 720p only compressed.
    video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    video.set(cv2.CAP_PROP_FRAME_WIDTH, settings.size[0])
    video.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.size[1])
    video.set(cv2.CAP_PROP_FPS, settings.fps)
    video.set(cv2.CAP_PROP_BUFFERSIZE, 2)
    for picture in video_pictures(video):
        yield Frame(crop_region(picture, settings.region)[0], time.monotonic())
    raise OSError("the camera stopped sending frames")
