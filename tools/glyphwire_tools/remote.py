"""Reaches a kiosk over SSH or over its maintenance serial port."""

import io
import shlex
import subprocess
from argparse import ArgumentParser, Namespace
from contextlib import closing

from tqdm import tqdm

from glyphwire.system.serial_line import LineSettings, SerialLine
from glyphwire.updates.flashing import NOT_RUNNING, REFUSED, FlashResult
from glyphwire.updates.serial_update import ANSWER, REQUEST, ModemLine
from glyphwire_tools.cli import complain

_SSH_FAILED = 255
_BLOCK = 1024


def add_ssh_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--ssh", metavar="HOST", help="do it on this kiosk, through the system's ssh")
    parser.add_argument(
        "--ssh-option",
        action="append",
        default=[],
        metavar="OPTION",
        help="passed to ssh as -o OPTION; may be repeated",
    )
    parser.add_argument(
        "--remote-command",
        default="sudo -n glyphwire",
        metavar="COMMAND",
        help="how to run glyphwire there (%(default)s)",
    )


def over_ssh(arguments: Namespace, words: list[str], passed_on: list[str], content: bytes = b"") -> int:
    """Runs the same subcommand on the kiosk, with those of the options in `passed_on` that are set."""
    for name in passed_on:
        if value := getattr(arguments, name):
            words = [*words, "--" + name.replace("_", "-") + ("" if value is True else f"={value}")]
    options = [word for each in arguments.ssh_option for word in ("-o", each)]
    command = ["ssh", *options, "--", arguments.ssh, f"{arguments.remote_command} {shlex.join(words)}"]
    status = subprocess.run(command, input=content).returncode
    if status == _SSH_FAILED:
        complain(f"the connection to {arguments.ssh} failed; `glyphwire status --ssh` will show what it runs")
    return status if status <= REFUSED else NOT_RUNNING


def flash_over_serial(packed: bytes, port: str, baud: int) -> FlashResult:
    with closing(SerialLine(port, LineSettings(baud))) as serial_line:
        line = ModemLine(serial_line)
        line.put(b"\r" + REQUEST + b"\r")
        if line.get(1, 5) != b"C":
            return FlashResult(REFUSED, f"{port}: no kiosk answers; is this its `updates.port`, at {baud} baud?")
        line.unget(b"C")
        with tqdm(desc="sending", total=len(packed), unit="B", unit_scale=True) as bar:

            def advance(_total: int, blocks: int, _errors: int) -> None:
                bar.update(min(len(packed), blocks * _BLOCK) - bar.n)

            was_sent = line.modem.send(io.BytesIO(packed), retry=10, timeout=5, quiet=True, callback=advance)
        while answer := line.line(60 if was_sent else 3):
            status, _, report = answer.partition(ANSWER)[2].decode(errors="replace").partition(" ")
            if status in ("0", "1", "2"):
                return FlashResult(int(status), "".join(filter(str.isprintable, report)))
    return FlashResult(NOT_RUNNING, f"{port}: the kiosk stopped answering, so what it runs is not known")
