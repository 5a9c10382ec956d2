"""Examines a kiosk: its config, models, devices and daemon."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from glyphwire.bundles.library import Library
from glyphwire.errors import InputError
from glyphwire.service.config import Config, check_config, load_config
from glyphwire.service.recognition import Recognition
from glyphwire.service.status import Status, ask_status
from glyphwire.sources.names import FEED_BAUD
from glyphwire.till.outputs import check_output
from glyphwire.updates.install import stored_bundle
from glyphwire.updates.self_test import self_test
from glyphwire.updates.slots import Store, default_state_dir
from glyphwire_tools.doctor.camera import check_camera
from glyphwire_tools.doctor.findings import Finding
from glyphwire_tools.doctor.machine import Account, Machine, own_account
from glyphwire_tools.doctor.ports import check_port
from glyphwire_tools.doctor.sandbox import check_memory_limit, check_network

_REINSTALL = "run sudo systemd/install.sh again"


def examine(
    config_file: Path | None, state_dir: Path | None, machine: Machine, is_service: bool, with_devices: bool = True
) -> Iterator[Finding]:
    """`is_service` says that the installed service is to use the devices, and not whoever asks."""
    try:
        config = load_config(config_file) if config_file else Config()
        check_config(config)
    except InputError as error:
        yield Finding(
            "config", str(error), "correct that, and run the doctor again; systemd/config.toml shows every key"
        )
        yield from _check_models(None, state_dir or default_state_dir())
        return
    yield Finding("config", f"{config_file} is valid" if config_file else "there is none, so the defaults are checked")
    folder = state_dir or (Path(config.state_dir) if config.state_dir else default_state_dir())
    yield from _check_models(config if config_file else None, folder)
    yield from _check_secrets_and_extras(config, may_lack_files=is_service or not with_devices)
    if not with_devices:
        return
    daemon = ask_status(folder)
    try:
        yield from _check_devices(config, machine, machine.service_account() if is_service else own_account(), daemon)
    except KeyError:
        yield Finding("groups", "the service's user does not exist", _REINSTALL)
    if is_service:
        yield from check_memory_limit(machine)
    if daemon:
        yield _check_daemon(daemon)
    elif is_service:
        yield Finding(
            "daemon",
            "does not answer",
            "sudo systemctl restart glyphwire; `journalctl -u glyphwire` says why it stopped",
        )


def _check_models(config: Config | None, state_dir: Path) -> Iterator[Finding]:
    store, working, trusted = Store(state_dir), {}, Path((config or Config()).updates.trusted_keys)
    try:
        active = {name: slots.active for name, slots in store.index().bundles.items() if slots.active}
    except InputError as error:
        active = {}
        yield Finding("models", str(error), "do as that says, then flash your bundles again")
    for name in sorted({*Library().names(), *active}):
        try:
            bundle = stored_bundle(store, name, active[name], trusted) if name in active else Library().bundle(name)
            self_test(bundle)
        except InputError as error:
            yield Finding(
                f"model {name}", str(error), f"sudo glyphwire rollback {name}" if name in active else _REINSTALL
            )
        else:
            working[name] = bundle
    yield Finding("models", f"the self-test passes for {', '.join(working) or 'none'}")
    if config:
        yield _check_profiles(config, Library(working.values()))


def _check_profiles(config: Config, library: Library) -> Finding:
    if not config.profiles:
        return Finding(
            "profiles", "none is chosen, so nothing is sent", 'set profiles = ["price"], or others, in the config'
        )
    try:
        Recognition(config, library, ())
    except InputError as error:
        return Finding(
            "profiles", str(error), "correct that in the config or the profile, or flash the bundle that it needs"
        )
    return Finding("profiles", ", ".join(config.profiles))


def _check_secrets_and_extras(config: Config, may_lack_files: bool) -> Iterator[Finding]:
    """`may_lack_files` passes over those that only the service can see, such as systemd's credentials."""
    for output in (each for each in config.all_outputs if each.address.host):
        files = ("secret_file", "ca_file", "certificate_file") if may_lack_files else ()
        try:
            check_output(replace(output, **{key: "" for key in files if not os.access(getattr(output, key), os.R_OK)}))
        except InputError as error:
            yield Finding(str(output.address), str(error), "mend that; docs/outputs.md has a recipe for each output")
        else:
            yield Finding(str(output.address), "its settings can be used")


def _check_devices(config: Config, machine: Machine, account: Account, daemon: Status | None) -> Iterator[Finding]:
    for source in config.source_names:
        if source.kind in FEED_BAUD:
            yield from check_port(source.kind, source.device, config.feed.parity, machine, account)
        elif source.kind != "replay":
            yield from check_camera(source, config.camera, machine, account, daemon)
        elif not Path(source.device).exists():
            yield Finding("source", f"{source.device} does not exist", "correct `sources` in the config")
    for number, output in enumerate(config.all_outputs):
        subject, address = "output" if number else "till", output.address
        if address.device:
            yield from check_port(subject, address.device, output.parity, machine, account)
        elif not address.host:
            yield Finding(subject, "no port is set, so values go to standard output")
        elif account.is_service:
            yield check_network(subject, address.host, machine)
    if config.updates.port:
        yield from check_port("updates", config.updates.port, "none", machine, account)


def _check_daemon(daemon: Status) -> Finding:
    if daemon.problems:
        return Finding(
            "daemon", "; ".join(daemon.problems), "mend any fault above, then sudo systemctl reload glyphwire"
        )
    return Finding("daemon", f"{daemon.state} {', '.join(daemon.profiles)}".rstrip())
