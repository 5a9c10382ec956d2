"""The real daemon, between pseudo-terminals."""

import re
import signal
import socket
import time
import urllib.request
from contextlib import suppress
from random import Random

import cv2
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from glyphwire import InputError
from glyphwire.service.config import Config, GpioSettings, check_config, load_config
from glyphwire.service.signals import Signals
from glyphwire.sources import ssi
from glyphwire_training.rendering.scenes import Counter, print_slip
from simulated_camera import SimulatedVc0706
from support import PATIENCE, ROOT, eventually, feed_config, free_port, glyphwire, jpeg_of, save_frames

TRIGGER, CANCEL = b"\x16T\r", b"\x16U\r"
LETTERS = '[till.commands]\nenable = "E"\ndisable = "D"'


def two_sales():
    counter, slip = Counter(Random(0)), print_slip("Green Tea\t3.45")
    return [counter.frame(each) for each in [slip] * 8 + [None] * 17 + [slip] * 4]


def test_a_folder_is_replayed_to_a_port(tmp_path, wire):
    till, folder = wire(), save_frames(tmp_path / "frames", two_sales())
    (folder / "3.jpg").write_bytes(b"not an image")
    done = glyphwire("run", "--source", folder, "--profile", "text", "--output", till.path)
    assert (done.returncode, till.rest()) == (0, b"Green Tea 3.45\r\n" * 2)
    assert "3.jpg" in done.stderr and "3.45" not in done.stderr


def test_a_video_is_replayed_to_standard_output(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "sale.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (1280, 720), False)
    for frame in two_sales():
        video.write(frame)
    video.release()
    assert glyphwire("run", "--source", tmp_path / "sale.avi", "--profile", "price").stdout == "3.45\n3.45\n"


def test_stills_are_separate_photos(tmp_path):
    folder = save_frames(tmp_path / "photos", [print_slip(text) for text in ("1.25", "1.25", "none", "7.80")])
    assert glyphwire("run", "--source", folder, "--profile", "price", "--stills").stdout.split() == [
        "1.25",
        "1.25",
        "7.80",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--source", "."], "no profile"),
        (["--source", ".", "--profile", "prise"], "did you mean `price`"),
        (["--source", "serial-txt:/dev/x", "--profile", "text"], "did you mean `serial-text`"),
        (["--source", ".", "--profile", "text", "--output", "/dev/nothing"], "/dev/nothing"),
    ],
)
def test_a_bad_start_is_one_clear_line(words, message, tmp_path):
    done = glyphwire("run", *words, cwd=save_frames(tmp_path, [print_slip("1")]))
    assert done.returncode == 2 and message in done.stderr and done.stderr.count("\n") == 1


def test_text_from_a_scanner_passes_through_profiles_and_presets(wire, daemon):
    feed, till = wire(), wire()
    service = daemon(feed_config(feed.path, till.path, "gtin", extra='preset = "magellan"'))
    feed.send(b"4006381333932\r4006381333931\r\n4006381333931\r")
    assert [till.until(b"\r"), till.until(b"\r")] == [b"S08F4006381333931\r"] * 2
    eventually(lambda: service.count("delivered") == 2)
    assert service.count("refusals check_failed") == 1 and "400638" not in service.log()


def test_an_image_feed_and_an_ssi_scanner_share_one_duplicate_filter(wire, daemon):
    camera, scanner, till = wire(), wire(), wire()
    service = daemon(
        f'profiles = ["price"]\nsources = ["serial-image:{camera.path}", "ssi:{scanner.path}"]\n'
        f'till.port = "{till.path}"'
    )
    camera.send(b"\xff\xd8\0junk" + jpeg_of("6.50") + b"--frame\r\n" + jpeg_of("6.50"))
    assert till.until() == b"6.50\r\n"
    for _ in "ab":
        scanner.send(ssi.packet(ssi.DECODED, b"\x036.50", ssi.SCANNER))
        scanner.until(ssi.packet(ssi.ACK))
    assert till.until() + till.rest() == b"6.50\r\n" and service.count("duplicates") == 1
    till.send(TRIGGER)
    scanner.until(ssi.packet(ssi.COMMANDS["trigger"]))


def test_an_item_that_was_in_view_before_a_restart_is_not_sent_again(wire, daemon):
    feed, till = wire(), wire()
    for shown in (["1.10"], ["1.10", "2.20"]):
        service = daemon(feed_config(feed.path, till.path, "price", "serial-image"))
        feed.send(b"".join(map(jpeg_of, shown)))
        assert till.until() == f"{shown[-1]}\r\n".encode()
        service.close()


def test_a_vc0706_camera_is_read_and_its_first_view_waits(wire, daemon):
    line, till = wire(), wire()
    with SimulatedVc0706([jpeg_of("1.10"), jpeg_of("2.20")] + [jpeg_of("2.20")] * 999)(line):
        daemon(feed_config(line.path, till.path, "price", "vc0706"))
        assert till.until() + till.rest() == b"2.20\r\n"


def test_trigger_mode_reads_on_request_and_says_when_it_did_not(wire, daemon):
    feed, till = wire(), wire()
    service = daemon(
        feed_config(
            feed.path, till.path, "price", "serial-image", 'mode = "trigger"\ntrigger_seconds = 60', 'no_read = "NR"'
        )
    )
    feed.send(jpeg_of("1.10"))
    eventually(lambda: service.count("frames") == 1)
    till.send(b"W\r" + TRIGGER + CANCEL)
    assert till.until() == b"NR\r\n"
    till.send(TRIGGER)
    assert eventually(lambda: feed.send(jpeg_of("2.20")) or till.rest()) == b"2.20\r\n"


def test_xoff_holds_a_message_until_it_expires_or_is_dropped(wire, daemon):
    feed, till = wire(), wire()
    service = daemon(
        feed_config(feed.path, till.path, extra=f'handshake = "xon-xoff"\nexpire_seconds = 1.5\n{LETTERS}')
    )
    till.send(b"\x13")
    feed.send(b"expires\r")
    eventually(lambda: service.count("undelivered expired") == 1)
    till.send(b"D")
    eventually(lambda: service.status().state == "disabled by the till")
    feed.send(b"dropped\r")
    eventually(lambda: service.count("undelivered dropped") == 1)
    till.send(b"E\x11")
    eventually(lambda: service.status().state == "reading")
    feed.send(b"arrives\r")
    assert till.until() == b"arrives\r\n"


def test_a_replugged_till_and_feed_recover(wire, daemon, tmp_path):
    def plug(name):
        (tmp_path / name).unlink(missing_ok=True)
        (tmp_path / name).symlink_to((line := wire()).path)
        return line

    feed, till = plug("feed"), plug("till")
    service = daemon(feed_config(tmp_path / "feed", tmp_path / "till"))
    for name, line in (("feed", feed), ("till", till)):
        (tmp_path / name).unlink()
        line.close()
    eventually(lambda: len(service.status().problems) == 2)
    feed, till = plug("feed"), plug("till")
    eventually(lambda: not service.status().problems)
    feed.send(b"back\r")
    assert till.until() == b"back\r\n"


def test_a_crash_in_mid_message_is_marked_after_the_restart(wire, daemon):
    feed, till = wire(), wire()
    config = feed_config(feed.path, till.path, extra="character_gap_ms = 300")
    first = daemon(config)
    feed.send(b"1234567890.00\r")
    begun = till.until(b"12")
    first.process.kill()
    first.process.wait()
    daemon(config.replace("300", "0"))
    feed.send(b"5.00\r")
    assert re.fullmatch(rb"12\d*_\r\n5.00\r\n", begun + till.until() + till.until())


def test_a_keyboard_releases_all_keys_at_start_and_stop(wire, daemon):
    feed, host = wire(), wire()
    service = daemon(feed_config(feed.path, f"keyboard:{host.path}"))
    feed.send(b"A\r")
    eventually(lambda: service.count("delivered"))
    service.close()
    release = bytes(8)
    assert host.rest() == release + b"\2\0\4\0\0\0\0\0" + release + b"\0\0\x28\0\0\0\0\0" + release * 2


def test_an_unconfigured_service_says_so_and_a_bad_reload_keeps_the_config(wire, daemon):
    feed, till = wire(), wire()
    config = feed_config(feed.path, till.path, "price")
    service = daemon(config.replace('["price"]', "[]"))
    status = glyphwire("status", "--state-dir", service.state)
    assert status.returncode == 1 and "no profile is chosen" in status.stdout
    for text, is_good in ((config, True), (config + "bawd = 1200", False)):
        service.config.write_text(text)
        service.process.send_signal(signal.SIGHUP)
        eventually(lambda is_good=is_good: (not service.status().problems) == is_good)
        feed.send(b"1,99\r")
        assert till.until() == b"1.99\r\n"
    assert "did you mean `baud`" in service.log()


def test_systemd_hears_ready_progress_and_stopping(wire, daemon, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{tmp_path.name}{time.time()}")
        manager.settimeout(PATIENCE)
        service = daemon(feed_config(wire().path, wire().path), NOTIFY_SOCKET="@" + manager.getsockname()[1:].decode())
        assert manager.recv(999).startswith(b"READY=1") and manager.recv(999) == b"WATCHDOG=1"
        service.process.terminate()
        eventually(lambda: manager.recv(999) == b"STOPPING=1")
    assert service.process.wait(PATIENCE) == 0


def test_metrics_are_served_on_request(wire, daemon):
    port = free_port()
    daemon(feed_config(wire().path, wire().path, extra=f"[metrics]\nport = {port}"))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert b'glyphwire_model_version{bundle="text"}' in opener.open(f"http://127.0.0.1:{port}/metrics").read()


def test_the_beeper_sounds_and_the_button_triggers(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", pins := MockFactory())
    presses = []
    signals = Signals(GpioSettings(beeper=17, trigger=22), lambda: presses.append(1))
    pins.pin(22).drive_low()
    for act, beeps in ((signals.good_read, 1), (signals.not_delivered, 3)):
        pins.pin(17).clear_states()
        act()
        eventually(lambda beeps=beeps: [each.state for each in pins.pin(17).states[1:]] == [True, False] * beeps)
    signals.close()
    assert presses == [1]


def test_the_example_config_shows_every_key_with_its_default(tmp_path):
    text = (ROOT / "systemd/config.toml").read_text()
    (tmp_path / "all.toml").write_bytes(
        b"\xef\xbb\xbf" + re.sub(r"(?m)^#(?=\w+ = |\[)", "", text).replace("\n", "\r\n").encode()
    )
    check_config(config := load_config(tmp_path / "all.toml"))
    tables = [config, config.till.commands, *(getattr(config, key) for key in Config.__struct_fields__)]
    for table in tables:
        with suppress(AttributeError):
            assert all(re.search(rf"(?m)^#?{key} = |{key}\]", text) for key in table.__struct_fields__)
    assert (config.till.commands, config.camera.size) == (Config().till.commands, Config().camera.size)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("profile = []", "did you mean `profiles`"),
        ("[till]\nparity = 'evn'", "did you mean `even`"),
        ("[till]\nbits = 9", "choose from 7, 8"),
        ("[till]\nbaud = 'fast'", "till.baud"),
        ("[till\n", "line 1"),
        ("[till]\nport = '/dev/ttyS1'\n[updates]\nport = '/dev/ttyS1'", "a port of their own"),
        ('[till]\nrow_separator = "\\r"', "till.row_separator"),
    ],
)
def test_a_bad_config_names_the_cause(text, message, tmp_path):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        check_config(load_config(tmp_path / "config.toml"))
