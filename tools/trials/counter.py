"""Plays simulated presentations to the reader and tracker. Exits 1 if the till did not get what it should."""

import argparse
import sys
from pathlib import Path

import cv2

from glyphwire_tools.counter.goods import real_labels
from glyphwire_tools.counter.simulation import FAULTS, Simulation

_COLUMNS = "shown", "legible", "sent", *FAULTS
_LEAST_SENT, _MOST_TRACKING = 0.98, 0.2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=100_000)
    parser.add_argument(
        "--real", type=Path, metavar="DIR", help="labelled crops of prices, for a quarter of the labels"
    )
    parser.add_argument("--fonts", action="store_true", help="print in the faces that `make fonts` installs")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    simulation = Simulation(real_labels(arguments.real) if arguments.real else (), arguments.fonts)
    score = simulation.run(arguments.count, arguments.first_seed)
    total, seconds = score.total, score.seconds
    print(*score.notes, sep="\n")
    print(f"{'':20}", *(f"{name:>13}" for name in _COLUMNS), sep="")
    for name, outcomes in [*sorted(score.outcomes.items()), ("all", total)]:
        print(f"{name:20}", *(f"{outcomes[each]:13}" for each in _COLUMNS), sep="")
    sent = total["sent"] / max(1, total["legible"])
    tracking = (seconds["frames read"] - seconds["reading"]) / seconds["reading"]
    in_time = sum(delay < 0.09 for delay in score.delays)
    print(f"{sent:.2%} of the legible ones were sent")
    print(f"{in_time} of {len(score.delays)} that were set down were decided within two frames of coming to rest")
    print(f"{score.frames_read} of {score.frames} frames were read")
    print(f"reading one took {1e3 * seconds['reading'] / score.frames_read:.2f} ms")
    print(f"tracking added {tracking:.1%} to that")
    print(f"any other frame took {1e3 * seconds['frames not read'] / (score.frames - score.frames_read):.2f} ms")
    return int(any(total[fault] for fault in FAULTS) or sent < _LEAST_SENT or tracking > _MOST_TRACKING)


if __name__ == "__main__":
    sys.exit(main())
