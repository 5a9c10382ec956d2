"""Flashing as an operator does it: by command and over SSH and XMODEM."""

import os
import shlex
import shutil
import subprocess
import threading
from functools import partial
from pathlib import Path

import pytest

from glyphwire.bundles.library import shipped_path
from glyphwire.service.status import running_bundles
from glyphwire.system.serial_line import read_ready
from glyphwire.updates.flashing import flash
from glyphwire.updates.install import factory_version
from glyphwire.updates.slots import Store
from support import COMMAND, eventually, feed_config, free_port, glyphwire, jpeg_of, needs


@pytest.fixture
def kiosk(wire, daemon, keys, tmp_path):
    def start(profile="text", kind="serial-text", updates="", device=None):
        feed, till = wire(), wire()
        extra = f'[updates]\ntrusted_keys = "{keys.trusted}"\ntrial_seconds = 1\n{updates}'
        service = daemon(feed_config(device or feed.path, till.path, profile, kind, extra=extra))
        service.feed, service.till = feed, till
        service.flash = ["--state-dir", service.state, "--trust", keys.trusted, "--allow-ram"]
        return service

    return start


def test_keygen_sign_flash_status_and_rollback(tmp_path):
    run = partial(glyphwire, cwd=tmp_path)
    card = ["--state-dir", "card/var/lib/glyphwire"]
    shutil.copy(shipped_path("mrz"), tmp_path)
    assert [run("keygen", "key").returncode for _ in "ab"] == [0, 2] and (tmp_path / "key").stat().st_mode & 0o77 == 0
    assert run("sign", "mrz.gwm", "--key", "key", "--version", 9).returncode == 0
    refused = run("flash", "mrz.gwm", *card, "--allow-ram")
    assert refused.returncode == 2 and "card/etc/glyphwire/trusted-keys" in refused.stderr
    (trusted := tmp_path / "card/etc/glyphwire/trusted-keys").mkdir(parents=True)
    shutil.copy(tmp_path / "key.pub", trusted)
    assert "staged" in run("flash", "mrz.gwm", *card, "--allow-ram").stdout
    assert "mrz: active version 9 (on trial), previous factory version" in run("status", *card).stdout
    assert [run("rollback", "mrz", *card).returncode for _ in "ab"] == [0, 2]


def test_a_running_daemon_confirms_a_flash_with_no_camera(kiosk, keys, tmp_path):
    service = kiosk(device=tmp_path / "unplugged")
    done = glyphwire("flash", keys.file(5), *service.flash, "--confirm")
    assert (done.returncode, done.stdout) == (0, "text version 5 is live and confirmed\n")
    assert service.status().versions["text"] == 5


def test_flash_fails_when_the_kiosk_does_not_end_up_running_it(kiosk, keys, tmp_path):
    service, packed = kiosk(), keys.file(5)
    shutil.move(keys.trusted / "key.pub", tmp_path / "operator.pub")
    done = glyphwire("flash", packed, *service.flash, "--trust", tmp_path)
    assert done.returncode == 1 and "did not stay" in done.stderr and "active factory" in done.stderr


def test_a_profile_that_a_rollback_took_away_is_disabled_and_the_rest_run(kiosk, keys, tmp_path):
    bundle = keys.file(5, name="voucher", files={"profiles/voucher.toml": b"bundle = 'voucher'\npattern = 'V\\d\\d'"})
    glyphwire("flash", bundle, "--state-dir", tmp_path / "state", "--trust", keys.trusted, "--allow-ram")
    service = kiosk('voucher", "price')
    service.feed.send(b"V12\r")
    assert service.till.until() == b"V12\r\n"
    assert glyphwire("rollback", "voucher", "--state-dir", service.state).returncode == 0
    service.feed.send(b"V12\r1.50\r")
    assert service.till.until() == b"1.50\r\n" and "voucher is disabled" in service.status().problems[0]
    service.close()
    assert kiosk('voucher", "price').status().profiles == ["price"]


def test_a_profile_is_signed_and_flashed_without_a_model(kiosk, keys, tmp_path):
    def flashed(pattern, *options):
        (tmp_path / "Lot no.toml").write_bytes(b"\xef\xbb\xbfpattern = '%s'\r\n" % pattern)
        assert "lot-no.gwm" in glyphwire("sign", tmp_path / "Lot no.toml", "--key", keys.secret, *options).stdout
        place = ["--state-dir", tmp_path / "state", "--trust", keys.trusted, "--allow-ram"]
        return glyphwire("flash", tmp_path / "lot-no.gwm", *place).stdout

    def sent():
        service.feed.send(b"L12\rM12\r")
        return service.till.until()

    assert "staged" in flashed(rb"L\d\d") and (tmp_path / "lot-no.gwm").stat().st_size < 1000
    service = kiosk("lot-no")
    assert sent() == b"L12\r\n"
    eventually(lambda: not Store(service.state).index().bundles["lot-no"].on_trial)
    assert "version 2 is live" in flashed(rb"M\d\d", "--version", 2) and sent() == b"M12\r\n"
    assert glyphwire("rollback", "lot-no", "--state-dir", service.state).returncode == 0 and sent() == b"L12\r\n"


def test_a_signed_profile_never_takes_a_models_name_or_file(keys, tmp_path):
    (tmp_path / "stamp.toml").write_text("bundle = 'stamp'\npattern = 'V'")
    model = shutil.copy(shipped_path("micr"), tmp_path / "stamp.gwm")
    sign = partial(glyphwire, "sign", tmp_path / "stamp.toml", "--key", keys.secret)
    assert "signed stamp-profile version 1" in sign().stdout and "holds a model" in sign("--out", model).stderr


def test_the_detector_is_flashed_and_rolled_back_under_a_running_daemon(kiosk, keys, tmp_path):
    service, signed = kiosk("price", "serial-image"), tmp_path / "finder.gwm"
    glyphwire("sign", shipped_path("detector"), "--key", keys.secret, "--version", 50, "--out", signed)
    for words, version, price in (
        (["flash", signed, *service.flash, "--confirm"], 50, "31.40"),
        (["rollback", "detector", "--state-dir", service.state], factory_version("detector"), "27.15"),
    ):
        assert "live" in glyphwire(*words).stdout and service.status().versions["detector"] == version
        service.feed.send(jpeg_of(price))
        assert service.till.until() == f"{price}\r\n".encode()


def test_fifty_flashes_under_a_running_stream_lose_and_repeat_nothing(kiosk, keys):
    service, outcomes = kiosk("price", "serial-image"), []

    def flash_all():
        store, running = Store(service.state), partial(running_bundles, service.state)
        for version in range(5, 55):
            outcomes.append(flash(keys.bundle(version, source="text"), store, keys.trusted, running, True).exit_status)

    (flasher := threading.Thread(target=flash_all)).start()
    shown = []
    while flasher.is_alive():
        shown.append(f"{20 + len(shown) % 70}.50")
        service.feed.send(jpeg_of(shown[-1]) * 3)
        assert service.till.until() == f"{shown[-1]}\r\n".encode()
    assert (outcomes, service.till.rest(), service.status().versions["text"]) == ([0] * 50, b"", 54)


def test_flash_over_a_maintenance_port_and_never_over_the_tills(kiosk, keys, wire):
    port, laptop, done = wire(), wire(), threading.Event()
    service = kiosk(updates=f'port = "{port.path}"\nallow_ram = true')

    def cable():
        while not done.is_set():
            port.send(read_ready(laptop.descriptor, 0.001))
            laptop.send(read_ready(port.descriptor, 0.001))

    (thread := threading.Thread(target=cable)).start()
    new, old = (glyphwire("flash", keys.file(version), "--serial", laptop.path) for version in (5, 4))
    done.set()
    thread.join()
    assert (new.returncode, old.returncode) == (0, 2) and "100%" in new.stderr and "older" in old.stderr
    service.till.send(b"\rflash\r")
    assert service.till.rest() == b"" and service.status().versions["text"] == 5


@needs("sx")
@pytest.mark.parametrize("options", [[], ["-k"]])
def test_the_maintenance_port_takes_a_bundle_from_lrzsz(options, kiosk, keys, wire):
    port = wire()
    service = kiosk(updates=f'port = "{port.path}"\nallow_ram = true')
    port.send(b"flash\r\n")
    subprocess.run(
        ["sx", "-q", *options, keys.file(5)], stdin=port.descriptor, stdout=port.descriptor, timeout=120, check=True
    )
    eventually(lambda: service.status().versions["text"] == 5)


@needs("sshd")
@pytest.mark.skipif(os.geteuid() != 0, reason="sshd needs root")
def test_flash_over_real_ssh(kiosk, keys, tmp_path):
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    port = free_port()
    Path("/run/sshd").mkdir(exist_ok=True)
    settings = [
        f"ListenAddress=127.0.0.1:{port}",
        f"AuthorizedKeysFile={tmp_path}/user.pub",
        "StrictModes=no",
        "PidFile=none",
        "UsePAM=yes",
    ]
    server = [
        shutil.which("sshd"),
        "-D",
        "-e",
        "-f",
        os.devnull,
        "-h",
        tmp_path / "host",
        *(f"-o{each}" for each in settings),
    ]
    client = [
        f"Port={port}",
        f"IdentityFile={tmp_path}/user",
        f"UserKnownHostsFile={tmp_path}/known",
        "StrictHostKeyChecking=accept-new",
        "BatchMode=yes",
    ]
    ssh = ["--ssh", "127.0.0.1", "--remote-command", shlex.join(COMMAND), *(f"--ssh-option={each}" for each in client)]
    service = kiosk()
    with subprocess.Popen(server, stderr=subprocess.PIPE) as sshd:
        try:
            assert b"listening" in sshd.stderr.readline()
            assert [glyphwire("flash", keys.file(version), *service.flash, *ssh).returncode for version in (5, 4)] == [
                0,
                2,
            ]
            assert "active version 5" in glyphwire("status", "--state-dir", service.state, *ssh).stdout
            assert "live" in glyphwire("rollback", "text", "--state-dir", service.state, *ssh).stdout
        finally:
            sshd.terminate()
    assert glyphwire("flash", keys.file(6), *ssh).returncode == 1
