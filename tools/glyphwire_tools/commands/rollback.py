from argparse import ArgumentParser, Namespace
from functools import partial

from glyphwire.service.status import running_bundles
from glyphwire.updates.flashing import rollback
from glyphwire.updates.slots import Store, default_state_dir
from glyphwire_tools import options, remote
from glyphwire_tools.commands.flash import report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the bundle's name, as `glyphwire status` lists it")
    options.add_state_dir(parser)
    remote.add_ssh_arguments(parser)


def run(arguments: Namespace) -> int:
    if arguments.ssh:
        return remote.over_ssh(arguments, ["rollback", arguments.name], ["state_dir"])
    folder = arguments.state_dir or default_state_dir()
    return report(rollback(arguments.name, Store(folder), partial(running_bundles, folder)))
