"""What the real daemon keeps through reloads and restarts."""

import errno
import os
import signal
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue

import pytest

from glyphwire import InputError
from glyphwire.service.config import Config
from glyphwire.service.daemon import Daemon, Request
from glyphwire.updates import slots
from glyphwire.updates.install import install
from glyphwire.updates.live_models import LiveModels
from support import eventually, feed_config, glyphwire

LETTERS = '[till.commands]\nenable = "E"\ndisable = "D"'


def test_1000_scans_back_to_back_across_50_reloads_arrive_whole_once_and_in_order(wire, daemon):
    """Each reload finds the feed in mid-scan, and changes the till's settings."""
    feed, till = wire(), wire()
    config = feed_config(feed.path, till.path, "price", extra="expire_seconds = {}")
    service = daemon(config.format(60))
    sent = b"".join(b"%d.75\r" % number for number in range(64000, 65000))
    reloads, received = 0, b""
    for start in range(0, len(sent), 180):
        # The line never pauses between two scans, and stops only at the end of one.
        feed.send(sent[start : start + 94])
        service.process.send_signal(signal.SIGHUP)
        feed.send(sent[start + 94 : start + 180])
        reloads += 1
        eventually(lambda reloads=reloads: service.count("reloads") == reloads)
        service.config.write_text(config.format(60 - reloads % 2))
        received += till.rest(0)
    eventually(lambda: service.count("delivered") == 1000)
    assert (reloads, received + till.rest()) == (50, sent.replace(b"\r", b"\r\n"))


def test_reloads_leak_no_descriptor_and_no_thread(wire, daemon):
    feed, till = wire(), wire()
    config = feed_config(feed.path, till.path, extra="baud = {0}\n[feed]\nbaud = {0}")
    service = daemon(config.format(9600))

    def held():
        return [len(list(Path(f"/proc/{service.process.pid}/{each}").iterdir())) for each in ("fd", "task")]

    before = held()
    for baud in (1200, 2400, 4800, 9600):
        service.config.write_text(config.format(baud))
        service.reload()
    eventually(lambda: not service.status().problems and all(map(int.__le__, held(), before)))


def test_a_scanner_with_no_suffix_is_read_once_a_reload_says_so(wire, daemon):
    feed, till = wire(), wire()
    service = daemon(config := feed_config(feed.path, till.path, "price"))
    feed.send(b"7.20")
    eventually(lambda: "feed.terminator" in service.log())
    service.config.write_text(config + '[feed]\nterminator = "none"')
    service.reload()
    eventually(lambda: not service.status().problems)
    feed.send(b"8.30")
    assert till.until() == b"8.30\r\n"


def test_a_restart_remembers_that_the_till_disabled_scanning(wire, daemon):
    feed, till = wire(), wire()
    service = daemon(config := feed_config(feed.path, till.path, extra=LETTERS))
    till.send(b"D")
    eventually(lambda: list(service.state.glob("disabled-*")))
    service.process.kill()
    service.process.wait()
    service = daemon(config)
    feed.send(b"dropped\r")
    eventually(lambda: service.count("undelivered dropped"))
    service.reload()
    assert service.status().state == "disabled by the till"
    # With no way left for the till to enable it, scanning would stay off for ever.
    service.config.write_text(feed_config(feed.path, till.path))
    service.reload()
    feed.send(b"arrives\r")
    assert till.until() == b"arrives\r\n" and not list(service.state.glob("disabled-*"))


def test_a_stop_counts_the_reads_that_still_wait(wire, daemon, tmp_path):
    feed = wire()
    service = daemon(feed_config(feed.path, tmp_path / "unplugged", extra="expire_seconds = 60"))
    feed.send(b"one\rtwo\r")
    eventually(lambda: service.count("reads text") == 2)
    shown = glyphwire("status", "--state-dir", service.state).stdout
    assert f"version: {version('glyphwire')}" in shown
    assert f'glyphwire_build_info{{version="{version("glyphwire")}"}} 1' in service.status().metrics
    service.close()
    assert "2 undelivered" in service.log()


def test_the_state_folder_is_held_by_one_daemon_until_it_stops_or_fails_to_start(tmp_path):
    def start(*profiles):
        config = Config(list(profiles), [f"serial-text:{tmp_path}/feed"], state_dir=str(tmp_path))
        (events := SimpleQueue()).put(Request.STOP)
        return Daemon(lambda: config, None, events)

    with pytest.raises(InputError, match="prise"):
        start("prise")
    first = start()
    with pytest.raises(InputError, match="another glyphwire"):
        start()
    first.run()
    start().run()
    assert not (tmp_path / "status.sock").exists()


def test_a_trial_is_confirmed_only_once_that_is_saved(tmp_path, keys, monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    caplog.set_level("INFO")
    install(keys.bundle(50), store := slots.Store(tmp_path / "state"), keys.trusted, True)
    (models := LiveModels(store, keys.trusted)).refresh()
    with monkeypatch.context() as patched:
        patched.setattr(slots, "write_durably", full)
        models.note_progress(60)
    assert "50 is confirmed" not in caplog.text and "No space left" in models.fault
    assert store.index().bundles["text"].on_trial
    models.note_progress(10)
    assert "50 is confirmed" in caplog.text and not (models.fault or store.index().bundles["text"].on_trial)
