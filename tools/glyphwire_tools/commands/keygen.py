from argparse import ArgumentParser, Namespace
from pathlib import Path

from glyphwire.updates.signatures import TRUSTED_KEYS, generate_key


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="KEY", help="the secret key's file; the public one is KEY.pub")


def run(arguments: Namespace) -> int:
    public = generate_key(arguments.key)
    print(f"keep {arguments.key} secret and off the kiosks; copy {public} into {TRUSTED_KEYS} on each")
    return 0
