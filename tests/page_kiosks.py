"""Real daemons that serve the set-up page: one with a feed of stills, and one with a camera."""

import http.client
import json
import os
import queue
import socket
import threading
from contextlib import suppress

import cv2

from support import PATIENCE, ROOT, eventually, feed_config, frame_of, free_port

JSON = {"Content-Type": "application/json"}


class Kiosk:
    def ask(self, path="/look", body="{}", headers=JSON, method="POST"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, body if isinstance(body, str | None) else json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())

    def show(self, text):
        self.show_frame(frame_of(text))


class FeedKiosk(Kiosk):
    def __init__(self, daemon, wire, top=""):
        self.port, self.feed, self.till = free_port(), wire(), wire()
        self.plain_config = feed_config(self.feed.path, self.till.path, "price", "serial-image", top)
        self.service = daemon(f"{self.plain_config}[preview]\nport = {self.port}\n")

    def show_frame(self, frame):
        before = self.service.count("frames")
        self.feed.send(cv2.imencode(".jpg", frame)[1].tobytes())
        eventually(lambda: self.service.count("frames") > before)


class CameraKiosk(Kiosk):
    """The camera repeats its last frame a few times a second, until it is shown another or unplugged."""

    def __init__(self, daemon, wire, folder, camera=""):
        self.port, self.till, self._frames = free_port(), wire(), queue.SimpleQueue()
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(address := str(folder / "camera"))
        self._listener.listen()
        self._frames.put(frame_of(" "))
        threading.Thread(target=self._film, daemon=True).start()
        config = f'profiles = ["price"]\n[camera]\n{camera}\n[till]\nport = "{self.till.path}"\n'
        paths = [str(ROOT / "tools/trials/stand_in"), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.service = daemon(
            f"{config}[preview]\nport = {self.port}\n", PYTHONPATH=os.pathsep.join(paths), TRIAL_CAMERA=address
        )

    def show_frame(self, frame):
        self._frames.put(frame)

    def unplug(self):
        self._frames.put(None)

    def _film(self):
        frame = self._frames.get()
        with suppress(OSError), self._listener, self._listener.accept()[0] as camera:
            while frame is not None:
                camera.sendall(frame.data)
                with suppress(queue.Empty):
                    frame = self._frames.get(timeout=0.1)
