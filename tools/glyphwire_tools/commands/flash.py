import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from glyphwire import InputError
from glyphwire.bundles.bundle import MAX_BYTES, read_packed, unzip_members
from glyphwire.service.status import running_bundles
from glyphwire.updates.flashing import FlashResult, flash
from glyphwire.updates.signatures import TRUSTED_KEYS
from glyphwire.updates.slots import SYSTEM_STATE, Store, default_state_dir
from glyphwire_tools import options, remote
from glyphwire_tools.cli import complain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bundle", metavar="BUNDLE", help="a signed .gwm file, or - for standard input")
    options.add_state_dir(parser)
    parser.add_argument("--trust", type=Path, metavar="KEYS_DIR", help=f"the trusted public keys ({TRUSTED_KEYS})")
    parser.add_argument("--confirm", action="store_true", help="wait until the trial is confirmed or reverted")
    parser.add_argument("--allow-ram", action="store_true", help="install even if the state folder is lost at reboot")
    remote.add_ssh_arguments(parser)
    parser.add_argument("--serial", metavar="PORT", help="send it to a kiosk's maintenance port")
    parser.add_argument("--baud", type=options.positive, default=115200, help="of that port (%(default)s)")
    parser.epilog = "Exit status: 0 live, or staged where no daemon runs; 1 the kiosk is not running it; 2 refused."


def run(arguments: Namespace) -> int:
    try:
        packed = (
            sys.stdin.buffer.read(MAX_BYTES + 1) if arguments.bundle == "-" else read_packed(Path(arguments.bundle))
        )
        if arguments.ssh or arguments.serial:
            unzip_members(packed)  # so that a slow line is not spent on what is no bundle
    except InputError as error:
        raise InputError(f"{arguments.bundle}: {error}") from error
    if arguments.serial:
        if arguments.ssh or arguments.state_dir or arguments.trust or arguments.confirm or arguments.allow_ram:
            raise InputError("--serial goes only with --baud; the kiosk's own config decides the rest")
        return report(remote.flash_over_serial(packed, arguments.serial, arguments.baud))
    if arguments.ssh:
        return remote.over_ssh(arguments, ["flash", "-"], ["state_dir", "trust", "confirm", "allow_ram"], packed)
    folder = arguments.state_dir or default_state_dir()
    trusted, running = arguments.trust or _keys_beside(folder), partial(running_bundles, folder)
    return report(flash(packed, Store(folder), trusted, running, arguments.allow_ram, arguments.confirm))


def report(outcome: FlashResult) -> int:
    (complain if outcome.exit_status else print)(outcome.report)
    return outcome.exit_status


def _keys_beside(state_dir: Path) -> Path:
    """On a mounted SD card, the keys that count are the card's own."""
    root, is_system, rest = str(state_dir.resolve()).rpartition(str(SYSTEM_STATE))
    return Path(root + str(TRUSTED_KEYS)) if is_system and not rest else TRUSTED_KEYS
