import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path

from glyphwire.bundles.bundle import Manifest, load_bundle, profile_member
from glyphwire.system.durable import write_durably
from glyphwire_tools import options
from glyphwire_training.classifiers.methods import METHODS
from glyphwire_training.teaching.lessons import PRINTABLE, font_lessons, photo_lessons, stored_lessons
from glyphwire_training.teaching.teach import quick_methods, teach


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", type=Path, metavar="FONT_OR_FOLDER", help="a font file, or photos that each have a NAME.gt.txt"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="BUNDLE", help="the .gwm file to write, which also names the bundle"
    )
    parser.add_argument(
        "--add-to", type=Path, metavar="BUNDLE", help="keep what this taught bundle knows, as its next version"
    )
    parser.add_argument("--characters", default=PRINTABLE, help="those to take from a font (all printable ASCII)")
    parser.add_argument("--method", choices=METHODS, metavar="M", help="use this method and try no other")


def run(arguments: Namespace) -> int:
    source: Path = arguments.source
    lessons = photo_lessons(source) if source.is_dir() else font_lessons(source, arguments.characters)
    credit = f"{'Photos in' if source.is_dir() else 'Font'} {source.resolve().name}"
    manifest, carried = Manifest(options.bundle_name(arguments.out), 1, [], credits=[credit]), {}
    if arguments.add_to:
        old = load_bundle(arguments.add_to)
        lessons += stored_lessons(old)
        manifest = Manifest(old.manifest.name, old.manifest.version + 1, [], credits=[*old.manifest.credits, credit])
        carried = {member: old.files[member] for member in map(profile_member, old.profile_names)}
    taught = teach(
        lessons,
        manifest,
        {arguments.method: METHODS[arguments.method]} if arguments.method else quick_methods(),
        carried,
    )
    write_durably(arguments.out, taught.packed)

    is_testable = load_bundle(arguments.out).manifest.samples
    state = "ready to sign" if is_testable else "which no kiosk will take, since it read no whole line right"
    print(f"wrote {arguments.out}: bundle {manifest.name} version {manifest.version}, {state}")
    print(f"expect about {taught.expected[taught.method]}% of characters right, with the method {taught.method}")
    for heading, items in (
        ("tried", [f"{name} {percent}%" for name, percent in taught.expected.items()]),
        ("missing", ["".join(each for each in arguments.characters if each not in taught.characters)]),
        ("confused", [f"{printed} as {read}" for printed, read in taught.confused]),
        ("lines that do not fit their text", [repr(text) for text in taught.unused] * source.is_dir()),
    ):
        if any(items):
            print(textwrap.fill(f"{heading}: {', '.join(items)}", 100, subsequent_indent="  "))
    return 0
