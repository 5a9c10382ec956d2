"""Checks serial ports and other device files. None is opened, since that could disturb a till in use."""

import grp
from collections.abc import Iterator
from contextlib import suppress

from glyphwire.system.serial_line import Parity
from glyphwire.till.addresses import UINPUT
from glyphwire_tools.doctor.findings import Finding
from glyphwire_tools.doctor.machine import Account, Machine

_BOOT_CONFIG = "/boot/firmware/config.txt"
_MINI_UART, _DEBUG_PORT = "ttyS0", "ttyAMA10"
_LOCAL_KEYBOARD = "run sudo systemd/install.sh --local-keyboard"
_PI_5_PINS = f"add dtoverlay=uart0-pi5 to {_BOOT_CONFIG}, reboot, and use /dev/ttyAMA0"


def check_port(subject: str, port: str, parity: Parity, machine: Machine, account: Account) -> list[Finding]:
    if not machine.path(port).exists():
        return [Finding(subject, f"{port} does not exist", _cure_for_missing(port, machine))]
    if not machine.is_device(port):
        return [Finding(subject, f"{port} is not a device", "name a serial port, such as /dev/serial0")]
    if port == UINPUT and account.is_service and UINPUT not in machine.unit_setting("DeviceAllow"):
        return [Finding(subject, f"the unit keeps the service from {port}", _LOCAL_KEYBOARD)]
    faults = [*check_access(subject, port, machine, account), *_uart_faults(subject, port, parity, machine)]
    return faults or [Finding(subject, f"{port} can be used")]


def check_access(subject: str, device: str, machine: Machine, account: Account) -> Iterator[Finding]:
    status = machine.path(device).stat()
    if account.may_use(status):
        return
    group = str(status.st_gid)
    with suppress(KeyError):
        group = grp.getgrgid(status.st_gid).gr_name
    if device.startswith("/dev/pts/"):
        cure = f"sudo chown {account.name} {device}"
    elif status.st_gid == 0 or status.st_mode & 0o060 != 0o060:
        name = machine.device_name(device)
        cure = f'put KERNEL=="{name}", GROUP="dialout", MODE="0660" in /etc/udev/rules.d/71-glyphwire.rules, and reboot'
    else:
        then = "sudo systemctl restart glyphwire" if account.is_service else "log out and in again"
        cure = f"sudo usermod -aG {group} {account.name}, then {then}"
    yield Finding(
        subject,
        f"{'the service' if account.is_service else 'this user'} may not use {device}, whose group is {group}",
        cure,
    )


def _uart_faults(subject: str, port: str, parity: Parity, machine: Machine) -> Iterator[Finding]:
    name = machine.device_name(port)
    if machine.is_pi_5 and name == _DEBUG_PORT and not port.endswith(_DEBUG_PORT):
        yield Finding(subject, f"on a Pi 5, {port} is the debug connector, not pins 8 and 10", _PI_5_PINS)
        return
    if machine.has_console_on(name):
        cure = (
            "sudo raspi-config, Interface Options, Serial Port: no login shell, hardware on; then reboot"
            if machine.pi_model
            else f"take console={name} off the kernel's command line, and reboot"
        )
        yield Finding(subject, f"the system's console is on {port}, and would mix its own text in", cure)
    elif machine.has_login_on(name):
        cure = f"sudo systemctl mask --now serial-getty@{name}.service"
        yield Finding(subject, f"a login console runs on {port}, and would mix its own text in", cure)
    if machine.pi_model and name == _MINI_UART and parity != "none":
        cure = f"add dtoverlay=disable-bt to {_BOOT_CONFIG} and reboot, or use a USB adapter"
        yield Finding(subject, f"{port} is the mini UART, which cannot do {parity} parity", cure)


def _cure_for_missing(port: str, machine: Machine) -> str:
    if port == UINPUT:
        return _LOCAL_KEYBOARD if machine.has_service else "sudo modprobe uinput"
    if port.startswith(("/dev/hidg", "/dev/ttyGS")):
        return f"add dtoverlay=dwc2 to {_BOOT_CONFIG}, reboot, and run sudo systemd/install.sh --gadget"
    if machine.pi_model and port.startswith(("/dev/serial0", "/dev/ttyAMA", "/dev/ttyS")):
        return _PI_5_PINS if machine.is_pi_5 else f"add enable_uart=1 to {_BOOT_CONFIG}, reboot, and use /dev/serial0"
    adapters = sorted(f"/dev/serial/by-id/{path.name}" for path in machine.path("/dev/serial/by-id").glob("*"))
    return (
        f"plug it in, or use {' or '.join(adapters)}" if adapters else "plug it in; no USB serial adapter is connected"
    )
