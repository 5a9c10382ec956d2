import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from random import Random

import cv2

from glyphwire.geometry import Grey
from glyphwire.system.serial_line import read_ready
from glyphwire_tools.terminal import PseudoTerminal, show
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip

# What is held under the camera, and what the till should get for it.
_ITEMS = [
    ("Fresh Coffee Beans\n500 g\t$12.49", "12.49"),
    ("Oak Dining Table\nEUR 1.234,56", "1234.56"),
    ("Summer Sale\nwas 9.99  now 7.49", None),
    ("Best before\n25.12.2031", "25.12.2031"),
]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the frames here, to try other commands on")


def run(arguments: Namespace) -> int:
    print("Held under the camera, one after another, with the profiles price and date:")
    for text, value in _ITEMS:
        print(f"  {' '.join(text.split()):38}{'' if value else '(two prices, so nothing may be sent)'}".rstrip())
    with (
        nullcontext(arguments.keep) if arguments.keep else tempfile.TemporaryDirectory() as folder,
        closing(PseudoTerminal()) as till,
    ):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for number, frame in enumerate(_frames()):
            (Path(folder) / f"frame-{number:03}.jpg").write_bytes(cv2.imencode(".jpg", frame)[1].tobytes())
        command = ["run", "--source", str(folder), "--profile", "price", "--profile", "date", "--output", till.path]
        print(f"\n$ glyphwire {' '.join(command)}\n\nThe till received:", flush=True)
        received = []
        with subprocess.Popen(
            [sys.executable, "-m", "glyphwire_tools", *command], stderr=subprocess.PIPE, text=True
        ) as daemon:
            while (is_running := daemon.poll() is None) | bool(data := read_ready(till.descriptor, 0.1)):
                for message in data.splitlines(keepends=True):
                    print(f"  {show(message)}", flush=True)
                    received.append(message.decode().strip())
            log = daemon.communicate()[1]
    if is_running or daemon.returncode or received != [value for _, value in _ITEMS if value]:
        print(f"\nThat is not what was shown. The daemon said:\n{log}", file=sys.stderr)
        return 1
    print("\nEach value came once, and the doubtful label sent nothing.")
    return 0


def _frames() -> Iterator[Grey]:
    rng = Random(1)
    counter = Counter(rng)
    for text, _ in _ITEMS:
        slip, pose = print_slip(text, 44), Pose(rng.uniform(560, 720), rng.uniform(320, 400), rng.uniform(-9, 9))
        yield from (counter.frame() for _ in range(17))
        yield from (counter.frame(slip, pose.shaken(rng, 3), blur) for blur in [8, 4] + [0] * 10)
