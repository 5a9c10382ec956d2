"""Scores and times glyphwire and its peers on one labelled set, in one run."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from glyphwire.system.images import as_grey
from glyphwire_tools.benchmark.arithmetic import multiply_adds, spent_since
from glyphwire_tools.benchmark.peers import installed_peers, peer_answer
from glyphwire_tools.labelled_set import LabelledSet
from glyphwire_training.scoring.measures import phrases_found
from glyphwire_training.scoring.score import score

T = TypeVar("T")
# Engines take turns by the block, so that a change in the machine's load falls on all alike.
_BLOCK = 50


def race(labelled: LabelledSet, limit: int | None, alone: bool) -> dict[str, dict[str, float]]:
    rule, count = labelled.rule, min(limit or len(labelled.items), len(labelled.items))
    items = [labelled.items[number * len(labelled.items) // count] for number in range(count)]
    peers = {} if alone else installed_peers(rule)
    seconds = dict.fromkeys(["glyphwire", *peers], 0.0)
    answers: dict[str, list[str | None]] = {name: [] for name in seconds}
    texts: dict[str, list[str]] = {name: [] for name in peers}
    before = multiply_adds(labelled.reader)
    for start in range(0, count, _BLOCK):
        images = [as_grey(item.image) for item in items[start : start + _BLOCK]]
        readings, spent = _timed([partial(labelled.read, image) for image in images])
        answers["glyphwire"] += map(labelled.answer, readings)
        seconds["glyphwire"] += spent
        for name, prepare in peers.items():
            read, spent = _timed([prepare(image) for image in images])
            answers[name] += (peer_answer(rule, text) for text in read)
            texts[name] += read
            seconds[name] += spent
    scores = {name: score(rule, each, list(map(labelled.truth, items, each))) for name, each in answers.items()}
    results = {
        name: {"score": each.percent, "ms": round(1000 * seconds[name] / count, 3)}
        | ({"wrong": each.wrong} if rule.scores_value else {})
        for name, each in scores.items()
    }
    # Each block begins with one reading more, to warm up.
    if work := spent_since(before, labelled.reader, count + math.ceil(count / _BLOCK)):
        results["glyphwire"]["million_multiply_adds"] = work
    # A peer knows no profile, so it is also credited with each value that occurs anywhere in its text.
    for name, each in texts.items() if rule.scores_value and not rule.is_line else ():
        found = [all(phrases_found(text, item.truth())) for text, item in zip(each, items, strict=True)]
        results[name]["anywhere"] = round(100 * sum(found) / count, 2)
    return results


def _timed(calls: list[Callable[[], T]]) -> tuple[list[T], float]:
    calls[0]()  # warms the engine up
    started = time.process_time()
    return [call() for call in calls], time.process_time() - started
