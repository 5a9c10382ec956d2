"""The playbook, on kiosks that each have their own installation, config and running daemon."""

import json
import os
import re
import shlex
import site
import subprocess
import sys
import venv
import zipfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from glyphwire.service.status import ask_status
from glyphwire.updates.slots import Store
from support import ROOT, eventually, feed_config

# Like systemctl, it waits until the daemon is up, and fails if it ends first.
START = """
rm -f state/status.sock
setsid opt/bin/glyphwire run --config config.toml --state-dir state </dev/null >>log 2>&1 &
echo $! >pid
until [ -S state/status.sock ]; do kill -0 $! || exit 1; sleep 0.2; done
"""


def wheel(folder, version):
    """A release of its own version, which takes its code from the checkout."""
    path, info = folder / f"glyphwire-{version}-py3-none-any.whl", f"glyphwire-{version}.dist-info"
    files = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: glyphwire\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": "[console_scripts]\nglyphwire = glyphwire_tools.cli:main\n",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (files | {f"{info}/RECORD": "".join(f"{name},,\n" for name in files)}).items():
            archive.writestr(name, content)
    return path


class Kiosk:
    def __init__(self, folder, keys, feed, till):
        self.folder, self.state, self.config = folder, folder / "state", folder / "config.toml"
        prefix = folder / "opt"
        venv.create(prefix, symlinks=True)
        self.feed = folder / "scanner"
        self.feed.symlink_to(feed.path)
        shared = [ROOT / "device", ROOT / "tools", *site.getsitepackages()]
        next(prefix.glob("lib/*/site-packages")).joinpath("shared.pth").write_text("\n".join(map(str, shared)))
        subprocess.run([prefix / "bin/python", "-m", "pip", "install", "-q", wheel(folder, "1.0")], check=True)
        updates = f'[updates]\ntrusted_keys = "{keys.trusted}"\ntrial_seconds = 1'
        self.config.write_text(feed_config(self.feed, till.path, extra=updates))
        self.stop = f"cd {shlex.quote(str(folder))}; kill $(cat pid); flock state/daemon.lock true"
        self.variables = {
            "glyphwire_command": str(prefix / "bin/glyphwire"),
            "glyphwire_prefix": str(prefix),
            "glyphwire_state_dir": str(self.state),
            "glyphwire_config": str(self.config),
            "glyphwire_restart": self.stop + START,
        }

    def start(self):
        subprocess.run(self.variables["glyphwire_restart"], shell=True, capture_output=True)
        eventually(lambda: (status := ask_status(self.state)) and not status.problems)

    def new_config(self, profile):
        (path := self.folder / "new.toml").write_text(re.sub(r'\["\w+"]', f'["{profile}"]', self.config.read_text()))
        self.variables["config"] = str(path)

    @property
    def running(self):
        """The software's version, the first profile, and the version of a flashed `text`."""
        status = ask_status(self.state)
        return status.version, status.profiles[0], getattr(status.flashed.get("text"), "version", None)


@pytest.fixture
def fleet(keys, wire, tmp_path):
    def start(count):
        kiosks = [Kiosk(tmp_path / f"kiosk{number}", keys, wire(), wire()) for number in range(count)]
        for each in kiosks:
            stack.callback(subprocess.run, each.stop, shell=True, capture_output=True)
            each.start()
        return kiosks

    with ExitStack() as stack:
        yield start


@pytest.fixture
def roll_out(keys, tmp_path):
    def run(kiosks, **variables):
        variables |= {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "ansible_pipelining": True,
            "glyphwire_become": False,
            "glyphwire_trust": str(keys.trusted),
            "glyphwire_flash_options": ["--allow-ram"],
            "batch": 1,
            "watch_seconds": 1,
        }
        hosts = {each.folder.name: each.variables for each in kiosks}
        (tmp_path / "fleet.json").write_text(json.dumps({"all": {"hosts": hosts}}))
        playbook = [Path(sys.executable).with_name("ansible-playbook"), ROOT / "tools/ansible/flash.yml"]
        environment = os.environ | {"ANSIBLE_HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
        command = [*playbook, "-i", "fleet.json", "-e", json.dumps(variables)]
        done = subprocess.run(
            command, input="", capture_output=True, text=True, env=environment, cwd=tmp_path, timeout=600
        )
        assert "onditional" not in done.stdout + done.stderr
        return done

    return run


def test_everything_goes_out_together_and_a_bad_config_restarts_nothing(fleet, roll_out, keys, tmp_path):
    [kiosk] = fleet(1)
    kiosk.new_config("price")
    done = roll_out([kiosk], release=wheel(tmp_path, "2.0").name, bundle=keys.file(5).name)
    assert (done.returncode, kiosk.running) == (0, ("2.0", "price", 5)), done.stdout
    kiosk.new_config("prise")
    process, done = (kiosk.folder / "pid").read_text(), roll_out([kiosk])
    assert done.returncode and "did you mean `price`" in done.stdout
    assert (kiosk.running, (kiosk.folder / "pid").read_text()) == (("2.0", "price", 5), process)


def test_an_unhealthy_kiosk_stops_the_run_and_everything_is_undone(fleet, roll_out, keys, tmp_path):
    canary, unhealthy = fleet(2)
    canary.new_config("price")
    canary.variables["bundle"] = str(keys.file(5))
    unhealthy.feed.unlink()  # which shows only when it restarts
    (wheels := tmp_path / "wheels").mkdir()
    unhealthy.variables["release"] = str(wheel(wheels, "2.0").parent)
    last = SimpleNamespace(folder=Path("last"), variables={"bundle": "any", "glyphwire_command": "never-run"})
    done = roll_out([canary, unhealthy, last])
    assert done.returncode and str(unhealthy.feed) in done.stdout, done.stdout
    assert re.search(r"^last +: ok=0 ", done.stdout, re.MULTILINE)
    assert Store(canary.state).index().bundles["text"].highest_confirmed == 5
    assert [canary.running, unhealthy.running] == [("1.0", "text", None)] * 2
    assert [(each.folder / "log").read_text().count("reading ") >= 3 for each in (canary, unhealthy)] == [True, True]
