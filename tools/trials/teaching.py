"""Teaches odd prints from 20 photos each, and any fonts from their files, and reads new frames.

Fails if a print's further photos are under 97% right, or if teaching it takes a minute of CPU time.
"""

import argparse
import resource
import string
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import cv2
from PIL import ImageFont
from rapidfuzz.distance import Levenshtein

from glyphwire import Reader
from glyphwire.geometry import Grey
from glyphwire_training.rendering.odd_prints import PRINTS, odd_photo
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip
from glyphwire_training.scoring.measures import without_spaces

Photos = list[tuple[Grey, str]]
TAUGHT, FURTHER, LEAST_RIGHT, MOST_SECONDS = 20, 100, 97, 60


def codes(rng: Random, kind: str, count: int) -> Photos:
    texts = ["".join(rng.choices("BDKLHX", k=2) + rng.choices(string.digits, k=8)) for _ in range(count)]
    return [(odd_photo(rng, kind, text), text) for text in texts]


def words(rng: Random, font: ImageFont.FreeTypeFont) -> tuple[Grey, str]:
    kinds = string.ascii_uppercase, string.ascii_lowercase, string.digits
    chosen = ["".join(rng.choices(rng.choice(kinds), k=rng.randint(3, 6))) for _ in range(4)]
    text = " ".join([*chosen, f"{rng.randint(1, 99)}{rng.choice('.-/')}{rng.randint(10, 99)}"])
    slip = print_slip(text, rng.randint(30, 50), font)
    return Counter(rng).frame(slip, Pose(degrees=rng.uniform(-8, 8), scale=min(1, 1200 / slip.shape[1]))), text


def teach(source: Path, out: Path) -> float:
    """Gives the CPU time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "glyphwire_tools", "teach", str(source), "--out", str(out)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report(name: str, reader: Reader, photos: Photos) -> float:
    """Gives the per cent of photos whose whole text is read right."""
    readings, truths = [reader.read(frame) for frame, _ in photos], [without_spaces(text) for _, text in photos]
    errors = [Levenshtein.distance(without_spaces(a.text), b) for a, b in zip(readings, truths, strict=True)]
    sent = [error for each, error in zip(readings, errors, strict=True) if each.value and not each.is_doubtful]
    characters, right = 100 * (1 - sum(errors) / sum(map(len, truths))), 100 * errors.count(0) / len(photos)
    print(
        f"  {name}: {characters:.1f}% of characters and {right:.0f}% of photos right; "
        f"of {len(photos)}, {sent.count(0)} sent right and {len(sent) - sent.count(0)} wrong",
        flush=True,
    )
    return right


def try_print(kind: str, folder: Path) -> bool:
    rng = Random(kind)
    for number, (frame, text) in enumerate(codes(rng, kind, TAUGHT)):
        cv2.imwrite(str(folder / f"{number}.jpg"), frame)
        (folder / f"{number}.gt.txt").write_text(text)
    seconds, further = teach(folder, folder / "print.gwm"), codes(rng, kind, FURTHER)
    print(f"{kind}, taught in {seconds:.0f} s")
    report("shipped", Reader(), further)
    return report("taught", Reader(model=folder / "print.gwm"), further) >= LEAST_RIGHT and seconds < MOST_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", nargs="*", type=Path, help="ones that no model has seen")
    parser.add_argument("--print", action="append", choices=PRINTS, help="by default all, unless fonts are given")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for path in arguments.fonts:
            print(f"{path.name}, taught in {teach(path, folder / 'font.gwm'):.0f} s")
            font, rng = ImageFont.truetype(path, 40), Random(1)
            report("taught", Reader(model=folder / "font.gwm"), [words(rng, font) for _ in range(50)])
        passed = [try_print(kind, folder) for kind in arguments.print or ([] if arguments.fonts else PRINTS)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
