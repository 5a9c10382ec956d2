"""Posts each read to a web hook. Its calls wait, each for at most the output's timeout."""

import base64
import json
import select
import socket
import ssl
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import quote

from glyphwire.till.addresses import SECRET_MARK
from glyphwire.till.ports import Port
from glyphwire.till.settings import TillSettings
from glyphwire.till.tcp import forget_unsent

# Servers close an idle connection after a few seconds, and a post that crosses with that would be lost.
_SECONDS_IDLE = 1
_MOST_OF_AN_ANSWER = 65536


class WebHookPort(Port):
    def __init__(self, settings: TillSettings, secret: str, tls: ssl.SSLContext | None) -> None:
        address, self._timeout = settings.address, settings.timeout_seconds
        self._path = address.path.replace(SECRET_MARK, quote(secret))
        self._headers = {"Content-Type": "application/json", "User-Agent": "glyphwire"}
        if address.user:
            self._headers["Authorization"] = "Basic " + base64.b64encode(f"{address.user}:{secret}".encode()).decode()
        elif secret and SECRET_MARK not in address.path:
            self._headers["Authorization"] = f"Bearer {secret}"
        self._connection = (
            HTTPSConnection(address.host, address.port, timeout=self._timeout, context=tls)
            if tls
            else HTTPConnection(address.host, address.port, timeout=self._timeout)
        )
        self._connect()

    def is_indivisible(self, message: bytes) -> bool:
        return True

    def read(self) -> bytes:
        """Lets go of a connection that is idle, or that the server has closed."""
        if connection := self._connection.sock:
            # Before its first answer, a TLS server may send session tickets.
            is_closed = self._has_answered and select.select([connection], [], [], 0)[0]
            if is_closed or time.monotonic() - self._used_at > _SECONDS_IDLE:
                self._connection.close()
        return b""

    def write(self, data: bytes) -> int:
        if not self._connection.sock:
            self._connect()
            return 0  # that took time, in which the message may have expired
        headers = self._headers | {"Idempotency-Key": json.loads(data)["id"]}
        self._connection.request("POST", self._path, data, headers)
        return len(data)

    def is_accepted(self) -> bool | None:
        # The socket's own timeout starts again with each byte.
        deadline = threading.Timer(self._timeout, _cut, [self._connection.sock])
        deadline.daemon = True
        deadline.start()
        try:
            with self._connection.getresponse() as answer:
                with suppress(OSError, HTTPException):  # the status has said all that matters
                    answer.read(_MOST_OF_AN_ANSWER)
                if not answer.isclosed():
                    self._connection.close()
        except (OSError, HTTPException) as error:
            _cut(self._connection.sock)
            raise OSError("gave no HTTP answer to a post") from error  # the error may quote the server
        finally:
            deadline.cancel()
        self._used_at, self._has_answered = time.monotonic(), True
        self.complaint = None if 200 <= answer.status < 300 else f"answered the last post with status {answer.status}"
        return self.complaint is None

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> None:
        self._connection.connect()
        self._used_at, self._has_answered = time.monotonic(), False


def _cut(connection: socket.socket | None) -> None:
    if connection:
        forget_unsent(connection)
        with suppress(OSError):
            socket.socket.shutdown(connection, socket.SHUT_RDWR)  # beneath TLS, which another thread is inside
