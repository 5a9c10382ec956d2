"""Serves the set-up page on loopback, to no other host's or origin's pages."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec

from glyphwire.errors import InputError
from glyphwire.preview.history import History
from glyphwire.preview.workbench import Answer, Generalise, Look, Point, Save, SaveProfile, Workbench
from glyphwire.service.observers import Setup

_FILES = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in ("page", "parts", "stage", "samples")},
}
_REQUESTS: dict[str, tuple[type, Callable[..., Answer]]] = {
    "/look": (Look, Workbench.look),
    "/point": (Point, Workbench.point),
    "/generalise": (Generalise, Workbench.generalise),
    "/save": (Save, Workbench.save),
    "/save-profile": (SaveProfile, Workbench.save_profile),
}
# Any port, since a tunnel's near end may have another. A name that merely resolves to loopback is an attack.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_MOST_BYTES = 100_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class PreviewServer(ThreadingHTTPServer):
    def __init__(self, port: int, setup: Callable[[], Setup]) -> None:
        self.history = History()
        self.workbench, self.setup, self.lock = Workbench(self.history), setup, threading.Lock()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(f"the set-up page cannot have port {port} ({error.strerror}); choose another") from error
        threading.Thread(target=self.serve_forever, name="preview", daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        host = self.headers.get("Host", "")
        is_own = self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if (
            _OWN_HOST.fullmatch(host)
            and is_own
            and self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        ):
            return True
        self._answer(HTTPStatus.FORBIDDEN, {"error": "type this page's address into a browser, as localhost"})
        return False

    def do_GET(self) -> None:
        if file := _FILES.get(self.path):
            self._send(HTTPStatus.OK, (Path(__file__).parent / file[0]).read_bytes(), f"{file[1]}; charset=utf-8")
        else:
            self._answer(HTTPStatus.NOT_FOUND, {"error": "no such page"})

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        # No other site's form can send this type, and its scripts must first ask, which is refused.
        if self.headers.get_content_type() != "application/json" or self.path not in _REQUESTS:
            self._answer(HTTPStatus.BAD_REQUEST, {"error": f"expected JSON, sent to one of {', '.join(_REQUESTS)}"})
        elif not re.fullmatch(r"[0-9]{1,9}", length) or int(length) > _MOST_BYTES:
            self._answer(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, {"error": f"a request has {_MOST_BYTES} bytes at most"})
        else:
            self._work(self.rfile.read(int(length)))

    def _work(self, body: bytes) -> None:
        kind, work = _REQUESTS[self.path]
        try:
            request: object = msgspec.json.decode(body, type=kind)
            with self.server.lock:
                answer = work(self.server.workbench, request, self.server.setup())
        except (InputError, msgspec.DecodeError, UnicodeError, OSError) as error:
            self._answer(HTTPStatus.BAD_REQUEST, {"error": str(error)})
        else:
            self._answer(HTTPStatus.OK, answer)

    def _answer(self, status: HTTPStatus, answer: Answer) -> None:
        self._send(status, msgspec.json.encode(answer), "application/json")

    def _send(self, status: HTTPStatus, content: bytes, kind: str) -> None:
        self.send_response(status)
        for name, value in (_HEADERS | {"Content-Type": kind, "Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
