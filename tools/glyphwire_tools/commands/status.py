from argparse import ArgumentParser, Namespace

import msgspec

from glyphwire.bundles.library import shipped_names
from glyphwire.service.status import Status, ask_status
from glyphwire.updates.flashing import describe_slots
from glyphwire.updates.install import factory_version
from glyphwire.updates.slots import Slots, Store, default_state_dir
from glyphwire_tools import options, remote


def add_arguments(parser: ArgumentParser) -> None:
    options.add_state_dir(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--metrics", action="store_true", help="print the metrics in Prometheus's text format")
    remote.add_ssh_arguments(parser)
    parser.epilog = "Exit status: 0 the daemon runs with no problem, 1 it has one or does not answer."


def run(arguments: Namespace) -> int:
    if arguments.ssh:
        return remote.over_ssh(arguments, ["status"], ["state_dir", "json", "metrics"])
    folder = arguments.state_dir or default_state_dir()
    silent = Status("not running", [f"no daemon answers in {folder}"], [], {}, {}, {}, {}, "")
    status = ask_status(folder) or silent
    bundles = dict.fromkeys(shipped_names(), Slots()) | Store(folder).index().bundles
    if arguments.metrics and status is not silent:
        print(status.metrics, end="")
    elif arguments.json:
        listed = {
            name: msgspec.to_builtins(slots) | {"factory": factory_version(name)} for name, slots in bundles.items()
        }
        summary = {key: value for key, value in msgspec.to_builtins(status).items() if key != "metrics"}
        print(msgspec.json.encode(summary | {"bundles": listed}).decode())
    else:
        print(f"state: {status.state} {', '.join(status.profiles)}".rstrip())
        if status.version:
            print(f"version: {status.version}")
        for heading, rows in (
            ("problems", status.problems),
            ("devices", [f"{name}: {state}" for name, state in status.devices.items()]),
            ("counts", [f"{name}: {count}" for name, count in status.counts.items()]),
            ("bundles", [f"{name}: {describe_slots(name, slots)}" for name, slots in bundles.items()]),
        ):
            if rows:
                print(f"{heading}:", *rows, sep="\n  ")
    return 1 if status.problems else 0
