"""Checks the limits that the unit puts on the service: its memory, and the network."""

import re
import socket
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from glyphwire_tools.doctor.findings import Finding
from glyphwire_tools.doctor.machine import Machine

# The names that systemd gives to ranges of addresses.
_RANGES = {
    "any": "0.0.0.0/0 ::/0",
    "localhost": "127.0.0.0/8 ::1/128",
    "link-local": "169.254.0.0/16 fe80::/64",
    "multicast": "224.0.0.0/4 ff00::/8",
}
Address = IPv4Address | IPv6Address


def check_memory_limit(machine: Machine) -> Iterator[Finding]:
    limit = machine.unit_setting("MemoryMax")[-1:]
    has_controller = "memory" in machine.text("/sys/fs/cgroup/cgroup.controllers").split()
    if limit and limit != ["infinity"] and not (has_controller or machine.path("/sys/fs/cgroup/memory").is_dir()):
        cure = (
            "add cgroup_enable=memory to the one line of /boot/firmware/cmdline.txt, and reboot"
            if machine.pi_model
            else "take cgroup_disable=memory off the kernel's command line, and reboot"
        )
        state = f"MemoryMax={limit[0]} does nothing, since the kernel's memory controller is off"
        yield Finding("memory", state, cure, is_advice=True)


def check_network(subject: str, host: str, machine: Machine) -> Finding:
    """Whether the unit lets the service reach a host. Its name is looked up, and nothing is sent to it."""
    try:
        found = [ip_address(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except OSError as error:
        cure = "correct the host's name, or this machine's name server"
        return Finding(subject, f"{host} cannot be looked up ({error.strerror})", cure)
    is_name = host.lower() not in {*map(str, found), "localhost", *machine.text("/etc/hosts").lower().split()}
    servers = re.findall(r"^nameserver\s+([\da-fA-F.:]+)", machine.text("/etc/resolv.conf"), re.MULTILINE)
    needed = dict.fromkeys([*found, *(map(ip_address, servers) if is_name else ())])
    allowed, denied = machine.unit_setting("IPAddressAllow"), machine.unit_setting("IPAddressDeny")
    closed = [each for each in needed if _is_among(each, denied) and not _is_among(each, allowed)]
    if not closed:
        return Finding(subject, f"the service may reach {host}")
    cure = (
        f"sudo systemctl edit glyphwire, add the lines `[Service]` and `IPAddressAllow={' '.join(map(str, closed))}`, "
        "then sudo systemctl restart glyphwire"
    )
    hint = "; that opens the name server too, and a host whose address changes needs IPAddressAllow=any" * is_name
    return Finding(subject, f"the unit keeps the service from reaching {host}", cure + hint)


def _is_among(address: Address, words: list[str]) -> bool:
    for each in " ".join(_RANGES.get(word, word) for word in words).split():
        with suppress(ValueError):  # systemd passes over what it cannot parse
            if address in ip_network(each, strict=False):
                return True
    return False
