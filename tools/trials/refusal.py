"""Measures what must and must not be sent, on rendered scenes that no model has seen. Needs `make fonts`."""

import argparse
from collections import Counter as Tally
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire import Reader
from glyphwire.geometry import Grey
from glyphwire.presentations.evidence import Rules
from glyphwire.presentations.scanner import Scanner, settle_seconds
from glyphwire.presentations.tracker import Tracker
from glyphwire.reading import Frame
from glyphwire.system.images import as_grey, image_files
from glyphwire_training.rendering.labels import PRINTED, any_label
from glyphwire_training.rendering.scenes import Counter, Pose, add_glare, add_thumb, no_text

FIELD_PROFILES = [*PRINTED, "gtin", "micr", "display"]
# Prices are the commonest job, and the one with no check digit.
MIX = ["price"] * 3 + FIELD_PROFILES


def sent_for(frames: Iterable[Grey], reader: Reader, send_doubtful: bool = False) -> list[str | None]:
    """The last frame stays in view for as long as a display takes to settle."""
    scanner, shown = Scanner(Tracker(Rules(0.5, send_doubtful, settle_seconds(reader)))), list(frames)
    steps = (
        scanner.see(Frame(pixels, number / 30), lambda frame: reader.look(frame.pixels, still=False))
        for number, pixels in enumerate(shown + shown[-1:] * 20)
    )
    return [message.reading.value for step in steps for message in step.messages]


def staged(rng: Random, image: Grey) -> tuple[Counter, Pose]:
    counter = Counter(rng, blur=rng.uniform(0.5, 1.2), noise=rng.uniform(1, 5))
    scale = min(rng.uniform(0.6, 1.3), 1080 / image.shape[1], 560 / len(image))
    return counter, Pose(rng.uniform(600, 680), rng.uniform(330, 390), rng.triangular(-12, 12), scale)


def held(rng: Random, counter: Counter, image: Grey, pose: Pose) -> Iterator[Grey]:
    """It arrives blurred, is shaken, goes out of focus once, and comes back."""
    for blur in (6, 2.5, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0):
        frame = counter.frame(image, pose.shaken(rng, 3), blur)
        yield np.asarray(
            cv2.imdecode(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_GRAYSCALE)
        )


def presentations(seed: int, profile: str, reader: Reader) -> str:
    rng = Random(seed)
    label = any_label(rng, profile)
    counter, pose = staged(rng, label.image)
    sent = sent_for(held(rng, counter, label.image, pose), reader)
    return "wrong" if set(sent) - {label.value} else ["not sent", "sent", "twice"][min(2, len(sent))]


def covered(seed: int, profile: str, reader: Reader) -> str:
    """One end of the field, up to a few characters, lies under a thumb, a highlight or a cover."""
    rng = Random(seed)
    label = any_label(rng, profile)
    place = reader.read(label.image, still=False).place
    if not place:
        return covered(seed + 1_000_000, profile, reader)
    side, image = rng.choice([-1, 1]), label.image.copy()
    quad = place[0 if side < 0 else -1]
    edge = quad.x + side * (quad.width / 2 - min(quad.width / 2, quad.height * rng.uniform(0.4, 1.6)))
    kind, reach = rng.choice(["thumb", "raised thumb", "glare", "sheen", "cover"]), quad.height * rng.uniform(1, 2)
    if kind.endswith("thumb"):
        shadow = side * quad.height * rng.uniform(0.2, 1) if kind == "raised thumb" else 0
        image = add_thumb(image, edge + side * 2 * reach, quad.y, reach, rng.randint(70, 190), -shadow)
    elif kind == "sheen":  # glare that the camera's exposure keeps short of white
        image = add_glare(image, edge + side * reach, quad.y, reach)
    elif kind == "cover":
        image[:, slice(0, max(0, round(edge))) if side < 0 else slice(round(edge), None)] = rng.choice(
            [rng.randint(20, 190), 250]
        )
    counter, pose = staged(rng, image)
    frames = held(rng, counter, image, pose)
    if kind == "glare":
        x, y = pose.matrix(image) @ [edge + side * reach, quad.y, 1]
        frames = (add_glare(frame, x, y, reach * pose.scale) for frame in frames)
    sent = sent_for(frames, reader)
    return f"wrong under {kind}" if set(sent) - {label.value} else "sent" if sent else "not sent"


def blank(seeds: range) -> Iterator[tuple[str, str]]:
    # Profiles of one bundle share their rows, so reading with all of them at once costs little more than one.
    fields = Reader([*FIELD_PROFILES, "hand-digits", "hand-capitals", "text"])
    for seed in seeds:
        frame = no_text(Random(seed))
        accepted = fields.read(frame, still=False).profile
        yield str(seed), f"value under {accepted}" if accepted else "no value"


def shaken(folder: Path) -> Iterator[tuple[str, str]]:
    reader, rng = Reader("text"), Random(0)
    counter = Counter(rng, blur=0.3)
    for path in image_files(folder):
        image = as_grey(path)
        padded = np.pad(image, 40, "reflect")
        sent = sent_for((counter.frame(padded, Pose().shaken(rng, 4)) for _ in range(90)), reader, send_doubtful=True)
        yield path.name, ["not sent", "sent", "twice"][min(2, len(sent))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["presentations", "covered", "blank", "shaken"])
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=10_000)
    parser.add_argument("--folder", type=Path, help="of camera frames, for `shaken`")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    if arguments.trial in ("presentations", "covered"):
        readers, trial = {name: Reader(name) for name in FIELD_PROFILES}, globals()[arguments.trial]
        cases = ((seed, MIX[seed % len(MIX)]) for seed in seeds)
        outcomes: Iterable[tuple[str, str]] = (
            (f"{name}/{seed}", trial(seed, name, readers[name])) for seed, name in cases
        )
    else:
        outcomes = blank(seeds) if arguments.trial == "blank" else shaken(arguments.folder)
    results = list(outcomes)
    for outcome, count in Tally(outcome for _, outcome in results).most_common():
        examples = [case for case, each in results if each == outcome][:40] if 2 * count < len(results) else []
        print(f"{count:6} {100 * count / len(results):5.1f}%  {outcome}  {' '.join(examples)}")


if __name__ == "__main__":
    main()
