"""What Linux says about the machine, read from its files."""

import grp
import os
import pwd
import re
import stat
from dataclasses import dataclass
from pathlib import Path

_UNIT = "/etc/systemd/system/glyphwire.service"
# Those of `systemctl edit` and of `systemctl set-property`.
_DROP_INS = f"{_UNIT}.d", "/etc/systemd/system.control/glyphwire.service.d"
SERVICE_USER = "glyphwire"


@dataclass(frozen=True)
class Account:
    name: str
    id: int
    groups: frozenset[int]
    is_service: bool

    def may_use(self, status: os.stat_result) -> bool:
        shift = 6 if status.st_uid == self.id else 3 if status.st_gid in self.groups else 0
        return self.id == 0 or status.st_mode >> shift & 6 == 6


@dataclass(frozen=True)
class Machine:
    root: Path = Path("/")

    def path(self, name: str) -> Path:
        return self.root / os.path.abspath(name).lstrip("/")

    def text(self, name: str) -> str:
        path = self.path(name)
        return path.read_text(errors="replace").strip("\0\n") if os.access(path, os.R_OK) else ""

    def device_name(self, name: str) -> str:
        """As the kernel knows it: ttyS0 for /dev/serial0, say."""
        return self.path(name).resolve().name

    def is_device(self, name: str) -> bool:
        return stat.S_ISCHR(self.path(name).stat().st_mode)

    @property
    def pi_model(self) -> str:
        """Empty on any other computer."""
        model = self.text("/proc/device-tree/model")
        return model if model.startswith("Raspberry Pi") else ""

    @property
    def is_pi_5(self) -> bool:
        return bool(re.match(r"Raspberry Pi (Compute Module )?5", self.pi_model))

    def has_console_on(self, device: str) -> bool:
        named = re.findall(r"\bconsole=(\w+)", self.text("/proc/cmdline"))
        return device in [self.device_name(f"/dev/{each}") for each in named]

    def has_login_on(self, device: str) -> bool:
        places = "/run/systemd/units/invocation:", "/etc/systemd/system/getty.target.wants/"
        return any(os.path.lexists(self.path(f"{place}serial-getty@{device}.service")) for place in places)

    @property
    def has_service(self) -> bool:
        return self.path(_UNIT).exists()

    def unit_setting(self, key: str) -> list[str]:
        """The words that the unit and its drop-ins give a key. As in systemd, an empty value starts afresh."""
        drop_ins = [path for folder in _DROP_INS for path in self.path(folder).glob("*.conf")]
        names = [_UNIT, *(f"/{path.relative_to(self.root)}" for path in sorted(drop_ins, key=lambda each: each.name))]
        words: list[str] = []
        for value in re.findall(rf"^[ \t]*{key}[ \t]*=(.*)", "\n".join(map(self.text, names)), re.MULTILINE):
            words = [*words, *value.split()] if value.strip() else []
        return words

    def service_account(self) -> Account:
        """Raises KeyError if the installer's user is gone."""
        user, named = pwd.getpwnam(SERVICE_USER), self.unit_setting("SupplementaryGroups")
        granted = {group.gr_gid for group in grp.getgrall() if group.gr_name in named}
        return Account(
            SERVICE_USER, user.pw_uid, frozenset({*granted, *os.getgrouplist(SERVICE_USER, user.pw_gid)}), True
        )


def own_account() -> Account:
    return Account("$USER", os.geteuid(), frozenset({os.getegid(), *os.getgroups()}), False)
