"""Takes picamera2's place in a trial's daemon. Its frames come from the socket that TRIAL_CAMERA names."""

import os
import select
import socket
from contextlib import nullcontext
from types import SimpleNamespace
from typing import ClassVar

import numpy as np

WIDTH, HEIGHT = 1280, 720


class Picamera2:
    camera_controls: ClassVar[dict[str, object]] = {}
    camera_properties: ClassVar[dict[str, object]] = {}
    camera_config: ClassVar = {"main": {"size": (WIDTH, HEIGHT), "stride": WIDTH, "format": "YUV420"}}

    def __init__(self) -> None:
        self._buffer = np.zeros(WIDTH * HEIGHT, np.uint8)
        self._channel = socket.socket(socket.AF_UNIX)
        self._channel.connect(os.environ["TRIAL_CAMERA"])

    def capture_request(self, wait: float) -> SimpleNamespace:
        if not select.select([self._channel], [], [], wait)[0]:
            raise TimeoutError
        if self._channel.recv_into(self._buffer.data, 0, socket.MSG_WAITALL) < len(self._buffer):
            raise RuntimeError("the camera was unplugged")
        return SimpleNamespace(array=self._buffer, release=lambda: None)

    def close(self) -> None:
        self._channel.close()

    def _does_nothing(self, *_: object, **__: object) -> None:
        pass

    create_preview_configuration = configure = set_controls = start = cancel_all_and_flush = _does_nothing


def MappedArray(request: SimpleNamespace, *_: object, **__: object) -> nullcontext[SimpleNamespace]:
    return nullcontext(request)
