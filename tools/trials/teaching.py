"""Teaches fonts from their files and from 20 photos, and reads new frames. Give fonts that no model has seen."""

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
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip
from glyphwire_training.scoring.measures import without_spaces


def photo(rng: Random, font: ImageFont.FreeTypeFont, first_word: str = "") -> tuple[Grey, str]:
    kinds = string.ascii_uppercase, string.ascii_lowercase, string.digits
    words = ["".join(rng.choices(rng.choice(kinds), k=rng.randint(3, 6))) for _ in range(4)]
    words[0] = first_word or words[0]
    text = " ".join([*words, f"{rng.randint(1, 99)}{rng.choice('.-/')}{rng.randint(10, 99)}"])
    slip = print_slip(text, rng.randint(30, 50), font)
    return Counter(rng).frame(slip, Pose(degrees=rng.uniform(-8, 8), scale=min(1, 1200 / slip.shape[1]))), text


def taught(source: Path, out: Path, font: ImageFont.FreeTypeFont) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "glyphwire_tools", "teach", source, "--out", out], check=True, stdout=subprocess.DEVNULL
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    reader, rng = Reader(model=out), Random(1)
    pairs = [
        (without_spaces(reader.read(frame).text), without_spaces(text))
        for frame, text in (photo(rng, font) for _ in range(50))
    ]
    share = 1 - sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(text) for _, text in pairs)
    return f"{100 * share:.1f}% in {after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", nargs="+", type=Path)
    cv2.setNumThreads(1)
    for path in parser.parse_args().fonts:
        font, rng = ImageFont.truetype(path, 40), Random(0)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for number in range(20):
                # Between them, the photos show every character at least once.
                frame, text = photo(rng, font, (string.ascii_letters + string.digits)[number::20])
                cv2.imwrite(str(folder / f"{number}.jpg"), frame)
                (folder / f"{number}.gt.txt").write_text(text)
            results = (taught(source, folder / "font.gwm", font) for source in (path, folder))
            print(f"{path.name}: from the file {next(results)}, from photos {next(results)}", flush=True)


if __name__ == "__main__":
    main()
