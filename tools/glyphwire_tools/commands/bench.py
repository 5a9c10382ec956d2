import json
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import TypeVar

import cv2

from glyphwire.images import as_grey
from glyphwire.scoring.score import score
from glyphwire_tools import options
from glyphwire_tools.labelled_set import LabelledSet, add_set_arguments
from glyphwire_tools.peers import installed_peers, peer_answer
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip

T = TypeVar("T")
_GOODS = "Milk Bread Coffee Apples Butter Rice Soap Tea Eggs Cheese".split()
# Engines take turns by the block, so that a change in the machine's load falls on all alike.
_BLOCK = 50


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser, "*")
    parser.add_argument(
        "--limit", type=options.positive, metavar="N", help="at most this many images of each folder, evenly spread"
    )
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.epilog = "With no folder, frames that glyphwire makes itself are used. Times are CPU time on one thread."


def run(arguments: Namespace) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        for folder in arguments.folders or [_made_up_frames(Path(scratch) / "made-up-frames")]:
            labelled = LabelledSet.open(folder, arguments)
            _report(labelled.name, _measure(labelled, arguments), arguments)
    return 0


def _measure(labelled: LabelledSet, arguments: Namespace) -> dict[str, dict[str, float]]:
    rule, count = labelled.rule, min(arguments.limit or len(labelled.items), len(labelled.items))
    items = [labelled.items[number * len(labelled.items) // count] for number in range(count)]
    peers = {} if arguments.alone else installed_peers(rule)
    seconds = dict.fromkeys(["glyphwire", *peers], 0.0)
    answers: dict[str, list[str | None]] = {name: [] for name in seconds}
    for start in range(0, count, _BLOCK):
        images = [as_grey(item.image) for item in items[start : start + _BLOCK]]
        readings, spent = _timed([partial(labelled.read, image) for image in images])
        answers["glyphwire"] += map(labelled.answer, readings)
        seconds["glyphwire"] += spent
        for name, prepare in peers.items():
            texts, spent = _timed([prepare(image) for image in images])
            answers[name] += (peer_answer(rule, text) for text in texts)
            seconds[name] += spent
    scores = {name: score(rule, each, [item.truth() for item in items]) for name, each in answers.items()}
    return {
        name: {"score": each.percent, "ms": round(1000 * seconds[name] / count, 3)}
        | ({"wrong": each.wrong} if rule.scores_value else {})
        for name, each in scores.items()
    }


def _timed(calls: list[Callable[[], T]]) -> tuple[list[T], float]:
    calls[0]()  # warms the engine up
    started = time.process_time()
    return [call() for call in calls], time.process_time() - started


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
        )
    if not arguments.alone:
        print(
            f"  {lead} times as fast as the fastest peer"
            if lead
            else "  no peer is installed; the bench extra has them",
            flush=True,
        )


def _made_up_frames(folder: Path) -> Path:
    folder.mkdir()
    rng = Random(0)
    for number in range(20):
        text = "\n".join(f"{name}\t{rng.uniform(0.5, 60):.2f}" for name in rng.sample(_GOODS, 5))
        frame = Counter(rng).frame(print_slip(text, rng.randint(22, 44)), Pose(degrees=rng.uniform(-10, 10)))
        cv2.imwrite(str(folder / f"{number}.png"), frame)
        (folder / f"{number}.gt.txt").write_text(text)
    return folder
