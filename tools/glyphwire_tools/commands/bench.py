import json
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from random import Random

import cv2

from glyphwire import InputError, Reader
from glyphwire.fields.profile import built_in_names
from glyphwire_tools import options
from glyphwire_tools.benchmark.frames import TAUGHT, can_show, frames_for, taught_bundle
from glyphwire_tools.benchmark.interfaces import Timing, time_interfaces
from glyphwire_tools.benchmark.race import race
from glyphwire_tools.labelled_set import add_set_arguments, labelled_sets
from glyphwire_training.classifiers.methods import METHODS
from glyphwire_training.rendering.scenes import print_slip, worst_frames

_FRAMES = 20
_HEADING = f"{'ms of CPU a frame':22}  library  command (start)   daemon (start)  million multiply-adds  right  wrong"


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser, "*")
    parser.add_argument(
        "--limit", type=options.positive, metavar="N", help="at most this many images of each folder, evenly spread"
    )
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument(
        "--profiles",
        nargs="*",
        choices=built_in_names(),
        metavar="P",
        help="time these built-in profiles, or all, through the library, the command and the daemon",
    )
    parser.add_argument(
        "--methods", nargs="*", choices=METHODS, metavar="M", help="the same for these per-character methods, or all"
    )
    parser.add_argument(
        "--worst", action="store_true", help="time the hardest 720p frames, and ten times the pixels and rows"
    )
    parser.epilog = "With no folder, frames that glyphwire makes itself are used. Times are CPU time on one thread."


def run(arguments: Namespace) -> int:
    wants_tables = arguments.profiles is not None or arguments.methods is not None
    with tempfile.TemporaryDirectory() as scratch:
        made_up = [] if wants_tables or arguments.worst or arguments.folders else [_made_up_frames(Path(scratch))]
        for labelled in labelled_sets(arguments.folders + made_up, arguments):
            _report(labelled.name, race(labelled, arguments.limit, arguments.alone), arguments)
        if wants_tables and not arguments.json:
            print(_HEADING)
        for timing in _timings(arguments, Path(scratch)):
            print(json.dumps(asdict(timing)) if arguments.json else _row(timing), flush=True)
    for name, milliseconds in _worst(arguments) if arguments.worst else ():
        print(json.dumps({"frame": name, "ms": milliseconds}) if arguments.json else f"{name:32}{milliseconds:8.1f} ms")
    if made_up and not arguments.json:
        print("For every profile and method through the library, the command and the daemon: --profiles --methods")
    return 0


def _timings(arguments: Namespace, scratch: Path) -> Iterator[Timing]:
    count = min(arguments.limit or _FRAMES, _FRAMES)
    for profile in [] if arguments.profiles is None else arguments.profiles or filter(can_show, built_in_names()):
        if not can_show(profile):
            raise InputError(f"the profile {profile} needs the barcodes extra (zxing-cpp)")
        yield time_interfaces(profile, profile, list(frames_for(profile, count)))
    for method in [] if arguments.methods is None else arguments.methods or METHODS:
        try:
            bundle = taught_bundle(method, scratch / f"{TAUGHT}.gwm")
        except InputError as error:  # its extra is not installed
            print(f"{method}: left out: {error}", file=sys.stderr)
        else:
            yield time_interfaces(method, TAUGHT, list(frames_for(TAUGHT, count)), bundle)


def _worst(arguments: Namespace) -> Iterator[tuple[str, float]]:
    rng, reader = Random(0), Reader(options.profiles_of(arguments.profile) or "text", arguments.model)
    usual = next(frames_for("text", 1)).image
    rows = [f"Article {number} of the day\t{rng.uniform(0.5, 60):.2f}" for number in range(200)]
    frames = worst_frames(rng) | {
        "five rows": usual,
        "five rows, ten times the pixels": cv2.resize(usual, None, fx=10**0.5, fy=10**0.5),
        "20 rows": print_slip("\n".join(rows[:20]), 24),
        "200 rows": print_slip("\n".join(rows), 24),
    }
    for name, frame in frames.items():
        reader.read(frame)
        started = time.process_time()
        for _ in range(3):
            reader.read(frame)
        yield name, round(1000 * (time.process_time() - started) / 3, 1)


def _row(each: Timing) -> str:
    work = "unknown" if each.million_multiply_adds is None else f"{each.million_multiply_adds:g}"
    return (
        f"{each.name:22}{each.library:9.2f}{each.command:9.2f}{each.command_start:8.0f}{each.daemon:9.2f}"
        f"{each.daemon_start:8.0f}{work:>23}{f'{each.right}/{each.frames}':>7}{each.wrong:7}"
    )


def _report(name: str, engines: dict[str, dict[str, float]], arguments: Namespace) -> None:
    fastest = min((each["ms"] for engine, each in engines.items() if engine != "glyphwire"), default=None)
    lead = fastest and round(fastest / engines["glyphwire"]["ms"], 1)
    if arguments.json:
        print(json.dumps({"set": name, "engines": engines, "times_faster": lead}), flush=True)
        return
    print(name)
    for engine, each in engines.items():
        print(
            f"  {engine:16}{each['score']:6.1f}%{each['ms']:10.2f} ms"
            + (f"  {each['wrong']} wrong" if "wrong" in each else "")
            + (f"  {each['anywhere']:.1f}% anywhere in its text" if "anywhere" in each else "")
            + (f"  {each['million_multiply_adds']:g} million multiply-adds" if "million_multiply_adds" in each else "")
        )
    if not arguments.alone:
        print(
            f"  {lead} times as fast as the fastest peer"
            if lead
            else "  no peer is installed; the bench extra has them",
            flush=True,
        )


def _made_up_frames(scratch: Path) -> Path:
    (folder := scratch / "made-up-frames").mkdir()
    for number, label in enumerate(frames_for("text", _FRAMES)):
        cv2.imwrite(str(folder / f"{number}.png"), label.image)
        (folder / f"{number}.gt.txt").write_text(label.value)
    return folder
