"""Real peers for outputs, on loopback. Each can be stopped and started again, and keeps what it has received."""

import os
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
import trustme
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from support import PATIENCE, eventually, free_port

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
needs_mosquitto = pytest.mark.skipif(not MOSQUITTO, reason="mosquitto is not installed")


class Certificates:
    def __init__(self, folder, host="127.0.0.1"):
        authority, self.ca, self.server, self.client = trustme.CA(), *(folder / f"{each}.pem" for each in "asc")
        authority.cert_pem.write_to_path(self.ca)
        authority.issue_cert(host).private_key_and_cert_chain_pem.write_to_path(self.server)
        authority.issue_cert("kiosk").private_key_and_cert_chain_pem.write_to_path(self.client)


class LineServer:
    """As a serial device server. `reply` is sent for each line."""

    def __init__(self, reply=b""):
        self.port, self.lines, self.reply, self._server = free_port(), [], reply, None
        self.connections = []
        self.start()

    def serve(self, connection, address):
        peer = self

        class Handler(StreamRequestHandler):
            def handle(self):
                for line in self.rfile:
                    peer.lines.append(line)
                    self.wfile.write(peer.reply)

        Handler(connection, address, self._server)

    def start(self):
        class Server(ThreadingTCPServer):
            allow_reuse_address = True

            def process_request(_, connection, address):
                self.connections.append(connection.dup())
                super().process_request(connection, address)

            def finish_request(_, connection, address):
                with suppress(OSError):
                    self.serve(connection, address)

        self._server = Server(("127.0.0.1", self.port), None)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        if self._server:
            self._server.shutdown()
            self._server.socket.close()
            while self.connections:
                with suppress(OSError), self.connections.pop() as connection:
                    connection.shutdown(socket.SHUT_RDWR)
            self._server.server_close()
        self._server = None


class WebHook(LineServer):
    """Answers with `status`, or never if that is None."""

    def __init__(self, certificates=None, status=204, version="HTTP/1.1"):
        self.requests, self.status, self._version, self._tls = [], status, version, None
        if certificates:
            self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            self._tls.load_cert_chain(certificates.server)
        super().__init__()

    def serve(self, connection, address):
        peer = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = peer._version

            def do_POST(self):
                length = int(self.headers["Content-Length"])
                if len(body := self.rfile.read(length)) < length:
                    return
                peer.requests.append((self.path, self.headers))
                peer.lines.append(body)
                if peer.status:
                    self.send_response_only(peer.status)
                    self.send_header("Content-Length", "0")
                    self.send_header("Location", "/elsewhere")
                    self.end_headers()

        with self._tls.wrap_socket(connection.dup(), server_side=True) if self._tls else connection.dup() as channel:
            Handler(channel, address, self._server)


class Broker:
    """Mosquitto. It keeps what it accepts for a subscriber that is away, also across its restart."""

    def __init__(self, folder, certificates, password):
        self.port, self.tls_port, self._own_port, self._folder = free_port(), free_port(), free_port(), folder
        (folder / "passwords").write_text(f"kiosk:{password}\n")
        subprocess.run(["mosquitto_passwd", "-U", folder / "passwords"], check=True, capture_output=True)
        (folder / "rights").write_text("user kiosk\ntopic write shop/#\n")
        guard = f"password_file {folder}/passwords\nacl_file {folder}/rights"
        (folder / "mosquitto.conf").write_text(
            f"per_listener_settings true\nuser root\nmax_queued_messages 0\nset_tcp_nodelay true\n"
            f"persistence true\npersistence_location {folder}/\n"
            f"listener {self.port} 127.0.0.1\n{guard}\n"
            f"listener {self.tls_port} 127.0.0.1\n{guard}\nrequire_certificate true\n"
            f"cafile {certificates.ca}\ncertfile {certificates.server}\nkeyfile {certificates.server}\n"
            f"listener {self._own_port} 127.0.0.1\nallow_anonymous true\n"
        )
        self.start()
        self.collect()

    def start(self):
        command = [MOSQUITTO, "-c", self._folder / "mosquitto.conf"]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)

        def is_listening():
            with socket.socket() as probe:
                return not probe.connect_ex(("127.0.0.1", self._own_port))

        eventually(is_listening)

    def collect(self):
        """The payloads since the last call, by topic."""
        client, received = Client(CallbackAPIVersion.VERSION2, "collector", clean_session=False), {}
        client.on_message = lambda _, __, message: received.setdefault(message.topic, []).append(message.payload)
        client.connect("127.0.0.1", self._own_port)
        client.subscribe("#", qos=1)
        client.publish("end", b"", qos=1)
        client.loop_start()
        eventually(lambda: "end" in received)
        client.disconnect()
        client.loop_stop()
        return {topic: payloads for topic, payloads in received.items() if topic != "end"}

    def close(self):
        self.process.terminate()
        self.process.wait(PATIENCE)
