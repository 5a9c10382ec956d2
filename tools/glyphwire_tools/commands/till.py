import os
import re
import select
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from msgspec.structs import asdict

from glyphwire.service.config import Config, load_config
from glyphwire.system.serial_line import SerialLine, read_ready
from glyphwire.till.delivery import ACK
from glyphwire.till.framing import MAX_PAYLOAD
from glyphwire.till.settings import TillSettings
from glyphwire_tools import options
from glyphwire_tools.cli import complain
from glyphwire_tools.terminal import PseudoTerminal, show

_QUIET_SECONDS = 0.3


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("port", nargs="?", metavar="PORT", help="a serial port; without one, a pseudo-terminal is made")
    parser.add_argument(
        "--config", type=Path, metavar="F", help="take line settings, handshake and commands from this config"
    )
    parser.add_argument("--count", type=options.positive, metavar="N", help="stop after this many messages")
    parser.epilog = "Type trigger, cancel, beep, enable or disable to give that command."


def run(arguments: Namespace) -> int:
    settings = (load_config(arguments.config) if arguments.config else Config()).all_outputs[0]
    line = SerialLine(arguments.port, settings) if arguments.port else PseudoTerminal()
    with closing(line):
        print(f"listening on {line.path if isinstance(line, PseudoTerminal) else arguments.port}", flush=True)
        _play(line.descriptor if isinstance(line, PseudoTerminal) else line.fileno(), settings, arguments.count)
    return 0


def _play(descriptor: int, settings: TillSettings, count: int | None) -> None:
    watched, pending, shown = [descriptor, sys.stdin.fileno()], b"", 0
    message = re.compile(b".*?" + re.escape(settings.suffix.encode()) if settings.suffix else b"(?!)", re.DOTALL)
    while shown != count:
        ready = select.select(watched, [], [], _QUIET_SECONDS + settings.character_gap_ms / 1000)[0]
        if sys.stdin.fileno() in ready and not _obey(descriptor, settings):
            watched.pop()
        pending += read_ready(descriptor)
        while (
            shown != count
            and pending
            and ((found := message.match(pending)) or not ready or len(pending) > 2 * MAX_PAYLOAD)
        ):
            end = found.end() if found else len(pending)
            print(show(pending[:end]), flush=True)
            pending, shown = pending[end:], shown + 1
            if settings.handshake == "ack-nak":
                os.write(descriptor, bytes([ACK]))


def _obey(descriptor: int, settings: TillSettings) -> bool:
    """False once there is no more to type."""
    typed = os.read(sys.stdin.fileno(), 4096)
    commands = {name: text for name, text in asdict(settings.commands).items() if text}
    for word in typed.decode(errors="replace").lower().split():
        if word in commands:
            os.write(descriptor, commands[word].encode())
        else:
            complain(f"{word!r} is not a command of this config, which has {', '.join(commands)}")
    return bool(typed)
