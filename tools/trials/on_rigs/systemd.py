"""The installer, the unit and the playbook, under Debian's own systemd. With the word `install`, only the first."""

import json
import os
import signal
import sys
import tty
import zipfile
from pathlib import Path

from checks import CONFIG, eventually, is_well, receive, run_checks, service_status, shell

WHEEL = next(Path("wheels").glob("glyphwire-*.whl"))
VERSION = WHEEL.name.split("-")[1]
(FEED, FEED_PORT), (TILL, TILL_PORT) = os.openpty(), os.openpty()


def config_for(profile: str, till: str = os.ttyname(TILL_PORT)) -> str:
    return (
        f'profiles = ["{profile}"]\nsources = ["serial-image:{os.ttyname(FEED_PORT)}"]\n'
        f'[till]\nport = "{till}"\n[updates]\ntrial_seconds = 1\nallow_ram = true\n'
    )


def main_process() -> str:
    return shell("systemctl show glyphwire --value -p MainPID")


def assert_it_scans() -> None:
    """An empty view comes first, since what is in view after a restart may have been sent before it."""
    eventually(is_well)
    for picture, price in (0, b""), (15, b"12.49\r\n"), (35, b"7.35\r\n"):
        with open(FEED, "wb", closefd=False) as feed:
            feed.write(Path(f"frames/{picture}.jpg").read_bytes())
        assert not price or receive(TILL, lambda sent: sent.endswith(b"\n")) == price


def roll_out(status: int, **variables: str) -> None:
    settings = {"ansible_connection": "local", "glyphwire_become": False, "watch_seconds": 3, **variables}
    Path("variables.json").write_text(json.dumps(settings))
    playbook = "python3 -m ansible playbook -i kiosk, tools/ansible/flash.yml -e @variables.json"
    shell(f"PYTHONPATH=$PWD/ansible {playbook}", status)


def release(version: str, ending: str = "") -> str:
    """The wheel again under another version, with an ending added to its `run` command."""
    path = WHEEL.name.replace(VERSION, version)
    with zipfile.ZipFile(WHEEL) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name) + ending.encode() * name.endswith("commands/run.py")
            if name.endswith(("/METADATA", "/RECORD")):
                content = content.replace(f"Version: {VERSION}".encode(), f"Version: {version}".encode())
                content = content.replace(f"-{VERSION}.".encode(), f"-{version}.".encode())
            new.writestr(name.replace(f"-{VERSION}.", f"-{version}."), content)
    return path


def install() -> None:
    """The installer starts the service from wheels, as its own user, and systemd finds nothing wrong in the units."""
    shell("systemd/install.sh --local-keyboard --wheels wheels")
    assert service_status()["version"] == VERSION and shell(f"ps -o user:20= {main_process()}") == "glyphwire"
    shell("systemd-analyze verify --recursive-errors=no --man=no /etc/systemd/system/glyphwire*.service")
    written = "/etc/glyphwire /etc/systemd/system/glyphwire* /etc/udev/rules.d/*glyphwire*"
    shell(f"mkdir installed && cp -a --parents /opt/glyphwire /usr/local/bin/glyphwire {written} installed")


def scan() -> None:
    """After a reload, pictures from a feed reach the till from inside the sandbox, and the doctor is content."""
    for port in FEED_PORT, TILL_PORT:
        tty.setraw(port)
        shell(f"chown glyphwire {os.ttyname(port)}")
    CONFIG.write_text(config_for("price"))
    shell("systemctl reload glyphwire")
    assert_it_scans()
    shell("glyphwire doctor")


def watchdog() -> None:
    """The watchdog restarts a service that hangs."""
    os.kill(int(before := main_process()), signal.SIGSTOP)
    eventually(lambda: main_process() not in (before, "0"))
    assert_it_scans()


def flash() -> None:
    """A signed detector goes live under the service, is confirmed, and is rolled back."""
    shipped = "/opt/glyphwire/lib/*/site-packages/glyphwire/bundles/shipped/detector.gwm"
    shell("glyphwire keygen key && cp key.pub /etc/glyphwire/trusted-keys")
    shell(f"glyphwire sign {shipped} --key key --version 99 --out detector.gwm")
    assert "live and confirmed" in shell("glyphwire flash detector.gwm --confirm --allow-ram")
    assert_it_scans()
    assert "live" in shell("glyphwire rollback detector")


def good_release() -> None:
    """The playbook rolls out a release and a config."""
    Path("next.toml").write_text("# the next one\n" + config_for("price"))
    roll_out(0, release=release("90.0"), config="next.toml")
    assert service_status()["version"] == "90.0" and CONFIG.read_text() == Path("next.toml").read_text()
    assert_it_scans()


def bad_releases() -> None:
    """The playbook undoes a release that does not start, and a config whose port is missing."""
    before = service_status()["version"], CONFIG.read_text()
    Path("bad.toml").write_text(config_for("date", "/dev/ttyUSB7"))
    for variables in {"release": release("91.0", "raise SystemExit(3)\n")}, {"config": "bad.toml"}:
        roll_out(2, **variables)
        assert (service_status()["version"], CONFIG.read_text()) == before
        assert_it_scans()


def read_only_state() -> None:
    """The service scans with a read-only state folder."""
    state = "/var/lib/glyphwire"
    shell(f"mount --bind {state} {state} && mount -o remount,bind,ro {state} && systemctl restart glyphwire")
    try:
        assert_it_scans()
    finally:
        shell(f"systemctl stop glyphwire && umount {state}")


def uninstall() -> None:
    """Uninstalling leaves nothing behind."""
    shell("systemd/install.sh --uninstall --purge")
    assert not (left := shell("find /opt /etc /var/lib /usr/local -name '*glyphwire*'")), left


later = [scan, watchdog, flash, good_release, bad_releases, read_only_state, uninstall]
run_checks(install, *([] if "install" in sys.argv else later))
