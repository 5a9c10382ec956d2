"""Each kind of output, from the real daemon or link to a real peer."""

import base64
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from queue import SimpleQueue

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphwire import InputError, Reading
from glyphwire.service.config import check_config, load_config
from glyphwire.service.outputs import outputs_of
from glyphwire.system.workers import stop_all
from glyphwire.till import local_keyboard
from glyphwire.till.addresses import Address
from glyphwire.till.delivery import Fate, Message
from glyphwire.till.framing import as_json
from glyphwire.till.link import Link
from glyphwire.till.outputs import check_output
from glyphwire.till.settings import TillSettings
from glyphwire_training.rendering.scenes import print_slip
from peers import Broker, Certificates, LineServer, WebHook, needs_mosquitto
from support import COMMAND, PATIENCE, eventually, feed_config, free_port, glyphwire, save_frames

SECRET = "c0rrect-h0rse"


@pytest.fixture
def started():
    """Closes a peer after the test."""
    with ExitStack() as stack:
        yield lambda peer: stack.enter_context(closing(peer))


@pytest.fixture
def secret_file(tmp_path):
    (tmp_path / "secret").write_bytes(f"\ufeff{SECRET}\r\n".encode())
    return str(tmp_path / "secret")


class Sender:
    def __init__(self, port, **settings):
        self._events = SimpleQueue()
        self.link = Link(check_output(TillSettings(port=port, **settings)), None, self._events.put, True)
        self.link.start()

    def send(self, content=None):
        """Gives its fate."""
        self.link.send(Message(content or as_json(Reading("", "4.20"), "camera"), time.monotonic()))
        return self._events.get(timeout=PATIENCE).fate

    def close(self):
        stop_all([self.link], PATIENCE)


@needs_mosquitto
@pytest.mark.parametrize("expire_seconds", [2, 60])
def test_1000_values_reach_each_peer_once_and_in_order_across_its_restart(
    expire_seconds, wire, daemon, started, tmp_path, secret_file
):
    feed, till, certificates = wire(), wire(), Certificates(tmp_path)
    broker, server = started(Broker(tmp_path, certificates, SECRET)), started(LineServer())
    hook, safe_hook = started(WebHook(version="HTTP/1.0")), started(WebHook(certificates))
    login, trust = 'secret_file = "secret"', f'ca_file = "{certificates.ca}"'
    tables = {
        "-": "json = true",
        f"tcp://127.0.0.1:{server.port}": "",
        f"http://127.0.0.1:{hook.port}": login,
        f"https://127.0.0.1:{safe_hook.port}": trust,
        f"mqtt://kiosk@127.0.0.1:{broker.port}/shop/1": login,
        f"mqtts://kiosk@127.0.0.1:{broker.tls_port}/shop/2": f'{login}\n{trust}\ncertificate_file = "c.pem"',
    }
    extra = "".join(
        f'[[outputs]]\nport = "{port}"\nexpire_seconds = {expire_seconds}\n{keys}\n' for port, keys in tables.items()
    )
    service = daemon(feed_config(feed.path, till.path, "price", extra="expire_seconds = 60\n" + extra))
    names, values = [str(Address.parse(port)) for port in tables], [f"{number}.75" for number in range(1000)]

    def scan(start, end):
        for value in values[start:end]:
            feed.send(f"{value}\r".encode())
            assert till.until() == f"{value}\r\n".encode()

    def counted(kind):
        counts = service.status().counts
        return [sum(counts[key] for key in counts if key.startswith(f"output_{kind} {name}")) for name in names]

    def has_settled(total):
        return all(sum(pair) == total for pair in zip(counted("delivered"), counted("undelivered"), strict=True))

    scan(0, 400)
    for peer in (broker, server, hook, safe_hook):
        peer.close()
    scan(400, 450)
    eventually(lambda: len(service.status().problems) == 5 and (expire_seconds == 60 or has_settled(450)))
    assert SECRET not in str(service.status())
    for peer in (broker, server, hook, safe_hook):
        peer.start()
    for start in range(450, 1000, 50):
        scan(start, start + 50)
        eventually(lambda start=start: has_settled(start + 50))
    published = broker.collect()
    lines = [service.printed.read_bytes().splitlines(), server.lines, hook.lines, safe_hook.lines]
    lines += published["shop/1"], published["shop/2"]
    for name, received, delivered, lost in zip(names, lines, counted("delivered"), counted("undelivered"), strict=True):
        got = [
            each.decode().removesuffix("\r\n") if name[:3] == "tcp" else json.loads(each)["value"] for each in received
        ]
        print(f"{name}: received {len(got)}, counted {delivered} delivered and {lost} not")
        assert got == sorted(set(got) & set(values), key=float) and got[-1] == values[-1]
        # The one message that was on its way may have arrived without being confirmed.
        assert delivered <= len(got) <= delivered + 1 and (expire_seconds == 2 or lost <= 1)
    assert json.loads(lines[0][-1]) == json.loads(hook.lines[-1]) == json.loads(published["shop/2"][-1])
    assert not service.status().problems and SECRET not in service.log() and ".75" not in service.log()


def test_run_prints_json_beside_another_output(tmp_path, started):
    server, folder = started(LineServer()), save_frames(tmp_path / "photos", [print_slip("$18.25")] * 2)
    words = ["run", "--source", folder, "--stills", "--profile", "price", "--json"]
    for done in (glyphwire(*words), glyphwire(*words, "--output", f"tcp://127.0.0.1:{server.port}")):
        first, second = map(json.loads, done.stdout.splitlines())
        assert (done.returncode, first["value"], first["profile"], first["fields"]["cents"]) == (
            0,
            "18.25",
            "price",
            "25",
        )
        assert first["id"] != second["id"] and 0.5 < first["confidence"] <= 1 and str(folder) in first["source"]
        assert datetime.fromisoformat(first["time"]) <= datetime.now(UTC)
    assert eventually(lambda: server.lines[1:]) and server.lines == [b"18.25\r\n"] * 2


def test_run_ends_with_the_pipeline_that_it_prints_into(wire, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    words = ["run", "--source", f"serial-text:{wire().path}", "--profile", "text", "--json", "--state-dir", tmp_path]
    done = subprocess.run([*COMMAND, *words], stdout=writer, stderr=subprocess.PIPE, timeout=PATIENCE)
    os.close(writer)
    assert done.returncode == 141 and b"Traceback" not in done.stderr


@given(st.text(max_size=9))
def test_json_is_one_line_of_plain_ascii_or_nothing(text):
    line = as_json(Reading("", text, fields={"lot": text}), "camera")
    assert line is None or (re.fullmatch(rb"[ -\x7f]+\n", line) and json.loads(line)["value"] == text)


def test_a_hanging_web_hook_holds_up_neither_the_till_nor_a_stop(wire, daemon, started):
    feed, till, hook = wire(), wire(), started(WebHook(status=None))
    extra = f'[[outputs]]\nport = "http://127.0.0.1:{hook.port}/{SECRET}"\ntimeout_seconds = 60\nexpire_seconds = 60'
    service = daemon(feed_config(feed.path, till.path, extra=extra))
    for text in (b"one", b"two", b"three"):
        feed.send(text + b"\r")
        assert till.until() == text + b"\r\n" and eventually(lambda: hook.lines)
    assert SECRET not in str(service.status())
    service.close()
    assert f"3 output_undelivered http://127.0.0.1:{hook.port} unconfirmed" in service.log()


def test_a_tcp_till_is_framed_heard_and_confirmed_as_a_serial_one(wire, daemon, started):
    feed, server = wire(), started(LineServer(reply=b"\6"))
    keys = 'prefix = "<"\nhandshake = "ack-nak"\nexpire_seconds = 60\n[till.commands]\nenable = "E"\ndisable = "D"'
    service = daemon(feed_config(feed.path, f"tcp://127.0.0.1:{server.port}", extra=keys))
    feed.send(b"A1\r")
    eventually(lambda: service.count("delivered"))
    server.connections[-1].sendall(b"D")
    eventually(lambda: service.status().state == "disabled by the till")
    assert server.lines == [b"<A1\r\n"]


def test_a_message_that_a_tcp_peer_does_not_take_is_cut_off_and_marked(started):
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        listener.settimeout(PATIENCE)
        sender = started(Sender(f"tcp://127.0.0.1:{listener.getsockname()[1]}", expire_seconds=0.5))
        with listener.accept()[0] as first:
            assert sender.send(b"9" * 16000 + b"\r\n") is Fate.BROKEN
            with listener.accept()[0] as second:
                assert second.recv(99) == b"_\r\n"
            with pytest.raises(ConnectionResetError):
                first.makefile("rb").read()


@pytest.mark.parametrize(
    ("url", "path", "authorization"),
    [
        ("127.0.0.1:{}/in/päth?a=b", "/in/p%C3%A4th?a=b", f"Bearer {SECRET}"),
        ("kiosk@127.0.0.1:{}", "/", "Basic " + base64.b64encode(f"kiosk:{SECRET}".encode()).decode()),
        ("127.0.0.1:{}/hook/{{secret}}", f"/hook/{SECRET}", None),
    ],
)
def test_a_post_carries_its_id_and_the_secret(url, path, authorization, started, secret_file):
    hook = started(WebHook())
    sender = started(Sender("http://" + url.format(hook.port), secret_file=secret_file, expire_seconds=60))
    assert sender.send() is Fate.DELIVERED
    [(asked, headers)] = hook.requests
    assert (asked, headers["Authorization"], headers["Content-Type"]) == (path, authorization, "application/json")
    assert headers["Idempotency-Key"] == json.loads(hook.lines[0])["id"]


@pytest.mark.parametrize(("status", "fate"), [(500, Fate.REJECTED), (307, Fate.REJECTED), (None, Fate.UNCONFIRMED)])
def test_a_post_that_fails_is_never_made_again(status, fate, started):
    hook = started(WebHook(status=status))
    sender = started(Sender(f"http://127.0.0.1:{hook.port}", timeout_seconds=5 if status else 1, expire_seconds=60))
    assert sender.send() is fate and (not status or eventually(lambda: str(status) in (sender.link.fault or "")))
    hook.status = 200
    assert sender.send() is Fate.DELIVERED and len(set(hook.lines)) == len(hook.lines) == 2


@pytest.mark.parametrize(("host", "is_trusted"), [("127.0.0.1", False), ("shop.example", True)])
def test_a_server_with_an_unknown_or_anothers_certificate_gets_nothing(host, is_trusted, started, tmp_path):
    hook = started(WebHook(certificates := Certificates(tmp_path, host)))
    sender = started(
        Sender(f"https://127.0.0.1:{hook.port}", ca_file=str(certificates.ca) * is_trusted, expire_seconds=0.2)
    )
    assert sender.send() is Fate.EXPIRED and not hook.lines
    eventually(lambda: "certificate verify failed" in sender.link.fault)


@needs_mosquitto
def test_a_brokers_refusals_and_silence_are_counted_and_named(started, tmp_path, secret_file):
    broker = started(Broker(tmp_path, Certificates(tmp_path), SECRET))
    place, keys = f"kiosk@127.0.0.1:{broker.port}", {"secret_file": secret_file}
    for url, fault in (
        (f"mqtt://stranger{place}/shop/1", "Not authorized"),
        (f"mqtts://kiosk@127.0.0.1:{broker.tls_port}/shop/1", "certificate verify failed"),
    ):
        with closing(Sender(url, **keys)) as refused:
            eventually(lambda fault=fault, refused=refused: fault in refused.link.fault)
    assert started(Sender(f"mqtt://{place}/office", expire_seconds=60, **keys)).send() is Fate.REJECTED
    sender = started(Sender(f"mqtt://{place}/shop/1", **keys))
    eventually(lambda: not sender.link.fault)
    broker.process.send_signal(signal.SIGSTOP)
    fate = sender.send()
    broker.process.send_signal(signal.SIGCONT)
    assert fate is Fate.UNCONFIRMED and eventually(lambda: sender.send() is Fate.DELIVERED)
    payloads = broker.collect()["shop/1"]
    assert len(payloads) == len(set(payloads))


def test_a_local_keyboard_is_made_and_typed_on(wire, started, monkeypatch):
    """A pseudo-terminal stands in for /dev/uinput, and the calls that set it up are noted."""
    kernel, calls = wire(), []
    monkeypatch.setattr("glyphwire.till.addresses.UINPUT", kernel.path)
    monkeypatch.setattr(local_keyboard.fcntl, "ioctl", lambda _, *call: calls.append(call))
    sender = started(Sender("keyboard:local", layout="de", expire_seconds=60))

    def typed(content):
        assert sender.send(content) is Fate.DELIVERED
        events = local_keyboard.EVENT.iter_unpack(kernel.rest())
        return [code if is_down else -code for *_, kind, code, is_down in events if kind == 1]

    assert typed(b"Z\t@0\r\n") == [42, 21, -21, -42, 15, -15, 100, 16, -16, -100, 11, -11, 28, -28]
    assert calls[-1] == (local_keyboard.CREATE,) and (local_keyboard.ALLOW_KEY, 100) in calls
    kernel.send(local_keyboard.EVENT.pack(0, 0, 0x11, 1, 1))
    eventually(lambda: typed(b"a") == [58, -58, 30, -30, 58, -58])


def test_a_templates_tab_and_enter_arrive_and_a_scans_never_do(wire, daemon, tmp_path):
    feed, till = wire(), wire()
    (tmp_path / "form.toml").write_text("pattern = '(?P<lot>L.+)=(?P<count>\\d+)'\noutput = \"{lot}\\t{count}\\r\"")
    daemon(feed_config(feed.path, till.path, 'form.toml", "text', top="send_doubtful = true"))
    feed.send(b"LA7=12\rLA\t\x1b7=12\r")
    assert till.until() == b"LA7\t12\r\r\n"
    assert re.fullmatch(rb"LA[ -~]*7[\t=]12\r?\r\n", till.until())


def outputs_in(text, folder):
    (folder / "config.toml").write_text(text)
    check_config(config := load_config(folder / "config.toml"))
    return outputs_of(config)


def test_a_secret_can_be_a_systemd_credential_and_outputs_need_no_till(tmp_path, secret_file, monkeypatch):
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    (tmp_path / "etc").mkdir()
    table = '[[outputs]]\nport = "https://shop.example/{}"\nsecret_file = "secret"\n'
    found = outputs_in("".join(map(table.format, "abc")), tmp_path / "etc")
    assert [each.name for each in found] == ["till", "https://shop.example:443", "https://shop.example:443 (2)"]
    assert found[0].secret == SECRET and SECRET not in repr(found)


def test_a_reload_takes_up_a_new_secret_and_keeps_the_old_if_it_is_gone(wire, daemon, started, tmp_path, secret_file):
    feed, hook = wire(), started(WebHook())
    keys = 'secret_file = "secret"\nexpire_seconds = 60'
    service = daemon(feed_config(feed.path, f"http://127.0.0.1:{hook.port}", extra=keys))
    for number, change in enumerate((lambda path: path.write_text("new"), lambda path: path.unlink())):
        change(tmp_path / "secret")
        service.reload()
        feed.send(b"A1\r")
        eventually(lambda number=number: service.count("delivered") > number)
    assert [headers["Authorization"] for _, headers in hook.requests] == ["Bearer new"] * 2
    assert "no such file" in service.status().problems[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (f'port = "mqtt://kiosk:{SECRET}@broker"', "secret_file"),
        (f'port = "htps://host/{SECRET}"', "did you mean `https`"),
        (f'port = "https://host:99999/{SECRET}"', "https://HOST"),
        (f'port = "https:/host/{SECRET}"', "https://HOST"),
        ('port = "tcp://host"', "tcp://HOST:PORT"),
        ('port = "tcp://a..b:9"', "tcp://HOST:PORT"),
        ('port = "mqtt://host/shop/#"', "topic"),
        ('port = "keyboard:"', "keyboard:local"),
        ('port = "http://host/{secret}"', "needs `outputs.secret_file`"),
        ('port = "http://host"\nsecret_file = "gone"', "no such file"),
        ('port = "http://host"\nsecret_file = "config.toml"', "on one line"),
        ('port = "http://host"\nca_file = "config.toml"', "is neither"),
        ('port = "https://host"\nca_file = "config.toml"', "no certificate"),
        ('port = "https://host"\ncertificate_file = "config.toml"', "unencrypted key"),
        ('port = "mqtt://host"\nsecret_file = "config.toml"', "USER@HOST"),
        ('port = "mqtt://host"\npreset = "wincor-a"', "confirms each message"),
        ('port = "tcp://host:9"\nsufix = ""', "did you mean `suffix`"),
        ('port = "tcp://host:9"\n[till]\nport = "TCP://host:9/"', "twice"),
    ],
)
def test_a_bad_output_names_the_cause_and_no_secret(keys, message, tmp_path):
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        outputs_in(f"[[outputs]]\n{keys}", tmp_path)
    assert SECRET not in str(raised.value)


@given(st.sampled_from(["tcp://", "mqtt://", "https://", "keyboard:", ""]), st.text("a1:/@[]?#%. é\0\n", max_size=9))
def test_any_name_is_an_address_or_a_clear_error(start, rest):
    try:
        address = Address.parse(start + rest)
    except InputError:
        return
    assert address.device or (0 < address.port < 65536 and address.host.isascii() and "\n" not in address.path)


def test_a_missing_extra_is_named_with_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "paho.mqtt.enums", None)
    with pytest.raises(InputError, match=r"`mqtt` extra.*pip install -U paho-mqtt"):
        check_output(TillSettings(port=f"mqtt://127.0.0.1:{free_port()}"))
