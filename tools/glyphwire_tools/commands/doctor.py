import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from glyphwire.service.config import SYSTEM_CONFIG
from glyphwire_tools import options
from glyphwire_tools.doctor.kiosk import examine
from glyphwire_tools.doctor.machine import Machine


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="F", help=f"the config to check ({SYSTEM_CONFIG}, if it exists)")
    options.add_state_dir(parser)
    parser.add_argument("--no-devices", action="store_true", help="check only the config, its profiles and the models")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each finding")
    parser.epilog = "It changes nothing. Exit status: 0 all is well, 1 there is a fault."


def run(arguments: Namespace) -> int:
    config = arguments.config or (SYSTEM_CONFIG if SYSTEM_CONFIG.exists() else None)
    machine, faults = Machine(), 0
    is_service = machine.has_service and config == SYSTEM_CONFIG
    for finding in examine(config, arguments.state_dir, machine, is_service, not arguments.no_devices):
        faults += finding.is_fault
        if arguments.json:
            print(json.dumps(asdict(finding)))
        else:
            verdict = "FAULT" if finding.is_fault else "note" if finding.cure else "ok"
            print(f"{verdict:7}{finding.subject}: {finding.state}", flush=True)
            print(f"       cure: {finding.cure}\n" if finding.cure else "", end="")
    return 1 if faults else 0
