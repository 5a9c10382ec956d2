"""The `glyphwire` command. Only the chosen subcommand is imported, which keeps a cold start short."""

import argparse
import io
import os
import sys
from importlib import import_module

COMMANDS = {
    "demo": "play made-up frames through the daemon and show what the till receives",
    "read": "print the value in each image",
    "run": "the daemon: read a camera, feed or recording and send to the till",
    "till": "play the till, and show what arrives as text and hex",
    "doctor": "check the camera, ports, models and config, and say how to cure each fault",
    "status": "ask the daemon how it is, and list the installed bundles",
    "eval": "score a labelled folder and write a sheet of the failures",
    "bench": "time glyphwire, beside its peers if they are installed",
    "train": "fit a model and write a bundle",
    "label": "have PP-OCRv6 label the print in photos, for training",
    "teach": "learn a print from its font or from photos, or draft a profile",
    "compare": "rebuild the table of per-character methods",
    "keygen": "make a key pair for signing bundles",
    "sign": "sign a bundle",
    "flash": "install a signed bundle on a kiosk",
    "rollback": "go back to a bundle's previous version",
}
BAD_INPUT = 2


def main() -> int:
    # Nothing here gains from BLAS threads, and starting them costs more than reading a frame.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser(prog="glyphwire", description="An OCR scanner that a till can trust.")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if sys.argv[1:2] == [name]:
            command = import_module(f"glyphwire_tools.commands.{name}")
            command.add_arguments(subparser)
    arguments = parser.parse_args()
    if arguments.command is None:
        print(import_module("importlib.metadata").version("glyphwire") if arguments.version else parser.format_help())
        return 0 if arguments.version else BAD_INPUT

    import cv2

    from glyphwire.errors import InputError

    cv2.setNumThreads(1)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label or a file's name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = command.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        return complain(error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return complain(f"{error.filename}: {error.strerror}" if error.filename else error)
    except KeyboardInterrupt:
        return 130
    return status


def complain(problem: object) -> int:
    print(f"glyphwire: {problem}", file=sys.stderr)
    return BAD_INPUT
