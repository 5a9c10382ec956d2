"""Publishes each read to an MQTT 5 broker. A client lasts for one connection, so it never sends a message again."""

import socket
import ssl
import time
import uuid
from typing import cast

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from glyphwire.till.ports import Port
from glyphwire.till.settings import TillSettings
from glyphwire.till.tcp import forget_unsent, tune

_KEEP_ALIVE_SECONDS = 15


class MqttPort(Port):
    def __init__(self, settings: TillSettings, secret: str, tls: ssl.SSLContext | None) -> None:
        address, name = settings.address, f"glyphwire{uuid.uuid4().hex[:14]}"
        self._topic, self._is_waiting = address.path, False
        self._answer: ReasonCode | None = None
        self._client = client = Client(CallbackAPIVersion.VERSION2, name, protocol=MQTTv5, reconnect_on_failure=False)
        client.on_connect = client.on_publish = self._hear
        client.connect_timeout = settings.timeout_seconds
        if address.user:
            client.username_pw_set(address.user, secret or None)
        if tls:
            client.tls_set_context(tls)
        client.connect(address.host, address.port, _KEEP_ALIVE_SECONDS, clean_start=True)
        try:
            self._await_welcome(time.monotonic() + settings.timeout_seconds)
            tune(self._socket())
        except OSError:
            self.close()
            raise

    def is_indivisible(self, message: bytes) -> bool:
        return True

    def write(self, data: bytes) -> int:
        self._answer, self._is_waiting = None, True
        self._client.publish(self._topic, data, qos=1)
        return len(data)

    def is_accepted(self) -> bool | None:
        if self._answer is None:
            return None
        self._is_waiting = False
        self.complaint = f"refused the last message: {self._answer}" if self._answer.is_failure else None
        return self.complaint is None

    def discard(self) -> None:
        raise TimeoutError("the broker stopped answering")

    def read(self) -> bytes:
        failed = self._client.loop_read() or self._client.loop_write() or self._client.loop_misc()
        if failed:
            raise ConnectionError("the connection to the broker was lost")
        return b""

    def input_descriptor(self) -> int | None:
        return self._socket().fileno()

    def close(self) -> None:
        if connection := cast(socket.socket | None, self._client.socket()):
            if self._is_waiting:
                forget_unsent(connection)
            else:
                self._client.disconnect()
            connection.close()

    def _await_welcome(self, deadline: float) -> None:
        while self._answer is None and time.monotonic() < deadline and not self._client.loop(0.05):
            pass
        if self._answer is None:
            raise ConnectionError("did not answer as an MQTT 5 broker; check the port, and mqtt against mqtts")
        if self._answer.is_failure:
            raise ConnectionError(f"refused the connection: {self._answer}")

    def _socket(self) -> socket.socket:
        if connection := self._client.socket():
            return cast(socket.socket, connection)
        raise ConnectionError("the connection to the broker was lost")

    def _hear(self, _client: Client, _data: object, _about: object, reason: ReasonCode, _properties: object) -> None:
        self._answer = reason
