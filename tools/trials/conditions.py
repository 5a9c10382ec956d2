"""Reads rendered labels under each hard condition, with no setting changed. Needs `make fonts`."""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2

from glyphwire import Reader
from glyphwire.geometry import Grey
from glyphwire_training.rendering.conditions import CONDITIONS, dotted_slip, plain
from glyphwire_training.rendering.labels import PRINTED, any_label

DOTS = "dot matrix"


def cases(condition: str, profiles: list[str], seeds: range) -> Iterator[tuple[int, str, Grey, str]]:
    """The seed, the profile, the frame and the value that it shows."""
    for seed in seeds:
        rng, profile = Random(seed), profiles[seed % len(profiles)]
        if condition == DOTS:
            date = PRINTED["date"](rng)[1]
            yield seed, "date", plain(rng, dotted_slip(rng, date)), date
        else:
            label = any_label(rng, profile)
            yield seed, profile, CONDITIONS[condition](rng, label.image), label.value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conditions", nargs="*", default=[*CONDITIONS, DOTS])
    parser.add_argument("--profiles", nargs="+", default=["price", "price", "date", "luhn"])
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=10_000)
    parser.add_argument("--failures", type=Path, help="save the frames that were not read right in this folder")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    readers = {name: Reader(name) for name in [*arguments.profiles, "date"]}
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    for condition in arguments.conditions:
        tally, seconds = Counter[str](), 0.0
        for seed, profile, frame, value in cases(condition, arguments.profiles, seeds):
            started = time.process_time()
            reading = readers[profile].read(frame)
            seconds += time.process_time() - started
            outcome = "right" if reading.value == value else "wrong" if reading.value else "no read"
            tally[outcome] += 1
            if arguments.failures and outcome != "right":
                cv2.imwrite(str(arguments.failures / f"{condition}-{profile}-{seed}-{outcome}.png"), frame)
        right, milliseconds = 100 * tally["right"] / len(seeds), 1000 * seconds / len(seeds)
        print(f"{condition:18}{right:6.1f}% right{tally['wrong']:4} wrong{milliseconds:7.1f} ms", flush=True)


if __name__ == "__main__":
    main()
