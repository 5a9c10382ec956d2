import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path

from glyphwire.bundles.bundle import Manifest, load_bundle, profile_member
from glyphwire.bundles.library import Library
from glyphwire.errors import InputError
from glyphwire.system.durable import write_durably
from glyphwire_tools import options
from glyphwire_training.classifiers.methods import METHODS
from glyphwire_training.teaching.drafts import draft_from
from glyphwire_training.teaching.from_photos import STEPS, Adapted, adapt
from glyphwire_training.teaching.lessons import PRINTABLE, font_lessons, photos_in, stored_lessons
from glyphwire_training.teaching.teach import Taught, quick_methods, teach


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", type=Path, metavar="FONT_OR_FOLDER", help="a font file, or photos that each have a NAME.gt.txt"
    )
    parser.add_argument(
        "--out", type=Path, metavar="BUNDLE", help="the .gwm file to write, which also names the bundle"
    )
    parser.add_argument("--draft", type=Path, metavar="FILE", help="write a profile for the values in the photos")
    parser.add_argument(
        "--add-to", type=Path, metavar="BUNDLE", help="keep what this taught bundle knows, as its next version"
    )
    parser.add_argument("--characters", default=PRINTABLE, help="those to take from a font (all printable ASCII)")
    parser.add_argument("--method", choices=METHODS, metavar="M", help="use this per-character method and try no other")
    parser.add_argument(
        "--steps", type=options.positive, default=STEPS, metavar="N", help=f"how long to learn from photos ({STEPS})"
    )


def run(arguments: Namespace) -> int:
    if arguments.out and arguments.out.suffix.lower() == ".toml" and not arguments.draft:
        arguments.out, arguments.draft = None, arguments.out
    if not (arguments.out or (arguments.draft and not arguments.add_to)):
        raise InputError("give --out BUNDLE to teach a print, --draft FILE to draft a profile, or both")
    if arguments.draft and arguments.source.is_file():
        raise InputError("a profile is drafted from a folder of labelled photos, not from a file")
    for path in filter(None, (arguments.out, arguments.draft)):
        if not path.parent.is_dir() or path.is_dir():
            raise InputError(f"{path}: name a file in a folder that exists")
    if arguments.out:
        _teach(arguments)
    if arguments.draft:
        _draft(arguments.source, arguments.out, arguments.draft)
    return 0


def _draft(folder: Path, taught: Path | None, out: Path) -> None:
    bundles = [load_bundle(taught)] if taught else []
    drafted = draft_from(folder, Library(bundles), bundles[0].manifest.name if bundles else "text")
    write_durably(out, drafted.toml.encode())
    print(f"wrote {out}:\n{textwrap.indent(drafted.toml, '  ')}what it sends for the photos:")
    for path, reading in drafted.readings.items():
        print(f"  {path.name}: {f'nothing; {reading.why}' if reading.value is None else repr(reading.value)}")


def _teach(arguments: Namespace) -> None:
    source: Path = arguments.source
    photos, lessons = (photos_in(source), []) if source.is_dir() else ([], font_lessons(source, arguments.characters))
    credit = f"{'Photos in' if source.is_dir() else 'Font'} {source.resolve().name}"
    manifest, carried = Manifest(options.bundle_name(arguments.out), 1, [], credits=[credit]), {}
    knows_photos = source.is_dir()
    if arguments.add_to:
        old = load_bundle(arguments.add_to)
        lessons += stored_lessons(old)
        manifest = Manifest(old.manifest.name, old.manifest.version + 1, [], credits=[*old.manifest.credits, credit])
        carried = {member: old.files[member] for member in map(profile_member, old.profile_names)}
        knows_photos |= old.manifest.models[0].input == "line"
    result: Adapted | Taught
    if knows_photos and not arguments.method:
        result = adapt(photos, lessons, manifest, carried, arguments.steps)
    else:
        methods = {arguments.method: METHODS[arguments.method]} if arguments.method else quick_methods()
        result = teach([each for photo in photos for each in photo.lessons] + lessons, manifest, methods, carried)
    write_durably(arguments.out, result.packed)

    is_testable = load_bundle(arguments.out).manifest.samples
    state = "ready to sign" if is_testable else "which no kiosk will take, since it read no whole line right"
    print(f"wrote {arguments.out}: bundle {manifest.name} version {manifest.version}, {state}")
    if isinstance(result, Adapted):
        _report_scores(result, len(photos))
    else:
        _report_methods(result)
    _list("missing", ["".join(each for each in arguments.characters if each not in result.characters)])
    _list("lines that do not fit their text", [repr(text) for text in result.unused] * source.is_dir())


def _report_scores(adapted: Adapted, photos: int) -> None:
    if not adapted.scores:
        print("no score, since no photo could be held out; that takes two or more")
        return
    print(f"on {adapted.held_out} of the {photos} photos, held out until they were scored:")
    for name, score in adapted.scores.items():
        sent = f"{score.sent_right} sent right, {score.sent_wrong} wrong"
        print(f"  {name + ' model:':<14} {score.characters}% of characters right; {sent}")
    taught, shipped = adapted.scores["taught"], adapted.scores["shipped"]
    if taught.is_worse_than(shipped):
        print("teaching made things worse: check the texts, add photos, or keep to the shipped model")
    elif not shipped.is_worse_than(taught):
        print("teaching made no difference on these photos")


def _report_methods(taught: Taught) -> None:
    print(f"expect about {taught.expected[taught.method]}% of characters right, with the method {taught.method}")
    _list("tried", [f"{name} {percent}%" for name, percent in taught.expected.items()])
    _list("confused", [f"{printed} as {read}" for printed, read in taught.confused])


def _list(heading: str, items: list[str]) -> None:
    if any(items):
        print(textwrap.fill(f"{heading}: {', '.join(items)}", 100, subsequent_indent="  "))
