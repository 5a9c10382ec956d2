"""The doctor, as a command and on the files that each kind of Pi has."""

import os
import stat

import pytest

from glyphwire_tools.doctor.machine import Account, Machine
from glyphwire_tools.doctor.ports import check_port
from glyphwire_tools.doctor.sandbox import check_memory_limit, check_network
from support import ROOT, feed_config, glyphwire

PI_4, PI_5 = "Raspberry Pi 4 Model B Rev 1.4\0", "Raspberry Pi 5 Model B Rev 1.0\0"
ROOT_USER = Account("root", 0, frozenset(), False)


class Card(Machine):
    """Plain files stand for devices, which only root could make."""

    def is_device(self, name):
        return True


def pi(root, model, serial0, files=()):
    for name, content in {
        "proc/device-tree/model": model,
        "dev/ttyAMA0": "",
        f"dev/{serial0}": "",
        **dict(files),
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    (root / "dev/serial0").symlink_to(serial0)
    return Card(root)


@pytest.mark.parametrize(
    ("model", "serial0", "files", "port", "parity", "cure"),
    [
        (PI_4, "ttyS0", {}, "/dev/serial0", "none", None),
        (PI_4, "ttyS0", {}, "/dev/serial0", "odd", "dtoverlay=disable-bt"),
        (PI_4, "ttyAMA0", {}, "/dev/serial0", "odd", None),
        ("", "ttyS0", {}, "/dev/ttyS0", "odd", None),
        (PI_4, "ttyS0", {"proc/cmdline": "console=ttyS0,115200 console=tty1"}, "/dev/serial0", "none", "raspi-config"),
        (PI_4, "ttyS0", {"proc/cmdline": "console=serial0,115200"}, "/dev/ttyS0", "none", "raspi-config"),
        (
            PI_4,
            "ttyS0",
            {"run/systemd/units/invocation:serial-getty@ttyS0.service": ""},
            "/dev/serial0",
            "none",
            "mask",
        ),
        (PI_5, "ttyAMA10", {}, "/dev/serial0", "none", "dtoverlay=uart0-pi5"),
        (PI_5, "ttyAMA10", {"proc/cmdline": "console=ttyAMA10,115200"}, "/dev/ttyAMA0", "even", None),
        (PI_4, "ttyS0", {}, "/dev/ttyAMA1", "none", "enable_uart=1"),
        (PI_4, "ttyS0", {}, "/dev/hidg0", "none", "--gadget"),
        (PI_4, "ttyS0", {"dev/serial/by-id/usb-FTDI": ""}, "/dev/ttyUSB3", "none", "/dev/serial/by-id/usb-FTDI"),
    ],
)
def test_each_fault_of_a_port_has_its_cure(model, serial0, files, port, parity, cure, tmp_path):
    [finding] = check_port("till", port, parity, pi(tmp_path, model, serial0, files), ROOT_USER)
    assert cure in finding.cure if cure else finding.cure is None


def test_a_port_needs_its_group(tmp_path):
    machine, device = pi(tmp_path, PI_4, "ttyS0"), tmp_path / "dev/ttyS0"
    device.chmod(0o660)
    if device.stat().st_gid == 0:
        os.chown(device, -1, 20)
    outsider, member = (Account("till", 54321, frozenset(groups), True) for groups in ([], [device.stat().st_gid]))
    assert "usermod -aG" in check_port("till", "/dev/serial0", "none", machine, outsider)[0].cure
    assert check_port("till", "/dev/serial0", "none", machine, member)[0].cure is None
    device.chmod(stat.S_IRUSR | stat.S_IWUSR)
    assert "udev" in check_port("till", "/dev/serial0", "none", machine, member)[0].cure


def doctor(folder, config, **environment):
    (folder / "config.toml").write_text(config)
    return glyphwire(
        "doctor", "--config", "config.toml", "--state-dir", "state", cwd=folder, env=os.environ | environment
    )


def test_a_healthy_kiosk_passes_and_is_left_alone(tmp_path, wire, daemon):
    feed, till = wire(), wire()
    daemon(config := feed_config(feed.path, till.path))
    done = doctor(tmp_path, config)
    assert done.returncode == 0 and "daemon: reading text" in done.stdout and "self-test passes" in done.stdout
    feed.send(b"still here\r")
    assert till.until() == b"still here\r\n"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("profils = []", "did you mean `profiles`"),
        ('sources = ["."]', "none is chosen"),
        ('sources = ["."]\nprofiles = ["prise"]', "did you mean `price`"),
        ('sources = ["."]\nprofiles = ["price"]\n[till]\nport = "config.toml"', "is not a device"),
        (
            'sources = ["."]\nprofiles = ["price"]\n[[outputs]]\nport = "http://127.0.0.1:9/"\nsecret_file = "s"',
            "no such file",
        ),
        ('sources = ["v4l2:/dev/video99"]\nprofiles = ["price"]', "plug it in"),
    ],
)
def test_a_fault_in_the_config_is_named_with_a_cure(config, message, tmp_path):
    done = doctor(tmp_path, config)
    assert (done.returncode, done.stdout.count("FAULT"), done.stdout.count("cure:"), done.stderr) == (1, 1, 1, "")
    assert message in done.stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise ValueError('numpy.dtype size changed')", "built for the system's numpy"),
        ("raise ImportError('No module named libcamera')", "apt install python3-picamera2"),
        ("MappedArray = None\nclass Picamera2:\n  def __init__(self): raise IndexError", "ribbon cable"),
    ],
)
def test_a_camera_that_cannot_be_used(source, message, tmp_path):
    (tmp_path / "picamera2.py").write_text(source)
    done = doctor(tmp_path, 'profiles = ["price"]', PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and message in done.stdout


def test_a_flashed_bundle_that_has_rotted(tmp_path, keys):
    glyphwire("flash", keys.file(2), "--state-dir", tmp_path / "state", "--trust", keys.trusted, "--allow-ram")
    config = f'sources = ["."]\nprofiles = ["text"]\n[updates]\ntrusted_keys = "{keys.trusted}"'
    assert doctor(tmp_path, config).returncode == 0
    next((tmp_path / "state").glob("*.gwm")).write_bytes(b"rot")
    assert "glyphwire rollback text" in doctor(tmp_path, config).stdout


def installed(root, drop_in="", files=()):
    unit = "etc/systemd/system/glyphwire.service"
    own = {unit: (ROOT / "systemd/glyphwire.service").read_text(), f"{unit}.d/override.conf": f"[Service]\n{drop_in}\n"}
    return pi(root, PI_4, "ttyS0", own | dict(files))


@pytest.mark.parametrize(("drop_in", "is_well"), [("", False), ("DeviceAllow=/dev/uinput rw", True)])
def test_the_local_keyboard_needs_the_installers_drop_in(drop_in, is_well, tmp_path):
    service = Account("glyphwire", 0, frozenset(), True)
    [finding] = check_port("till", "/dev/uinput", "none", installed(tmp_path, drop_in, {"dev/uinput": ""}), service)
    assert finding.cure is None if is_well else "--local-keyboard" in finding.cure


@pytest.mark.parametrize(("controllers", "notes"), [("cpuset cpu io pids", 1), ("cpuset cpu io memory pids", 0)])
def test_a_memory_limit_that_the_kernel_ignores_is_noted(controllers, notes, tmp_path):
    found = list(check_memory_limit(installed(tmp_path, files={"sys/fs/cgroup/cgroup.controllers": controllers})))
    assert len(found) == notes and all("cgroup_enable=memory" in each.cure and not each.is_fault for each in found)


@pytest.mark.parametrize(
    ("host", "drop_in", "to_open"),
    [
        ("127.0.0.1", "", None),
        ("192.0.2.7", "", "192.0.2.7"),
        ("192.0.2.7", "IPAddressAllow = 192.0.2.0/24", None),
        ("192.0.2.7", "IPAddressAllow=any\nIPAddressAllow=\nIPAddressAllow=nonsense", "192.0.2.7"),
        ("192.0.2.7", "IPAddressDeny=", None),
        ("broker.example", "", "192.0.2.7 192.0.2.53"),
        ("broker.example", "IPAddressAllow=192.0.2.7", "192.0.2.53"),
        ("broker.example", "IPAddressAllow=any", None),
    ],
)
def test_the_addresses_that_an_output_needs_opened_are_named(host, drop_in, to_open, tmp_path, monkeypatch):
    address = "192.0.2.7" if host == "broker.example" else host
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (address, 0))])
    machine = installed(tmp_path, drop_in, {"etc/resolv.conf": "# made\nnameserver 192.0.2.53\nnameserver ::1\n"})
    cure = check_network("output", host, machine).cure
    assert f"`IPAddressAllow={to_open}`" in cure if to_open else cure is None
