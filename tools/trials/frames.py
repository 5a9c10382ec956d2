"""Two measures of the `text` profile on a labelled folder: turned and inverted frames, and the rows sent unmarked."""

import argparse
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire import Reader
from glyphwire.detect.sampling import sample, straighten
from glyphwire.fields.free_text import mark_doubts
from glyphwire.geometry import Grey, Quad
from glyphwire.reading import DOUBT_MARK
from glyphwire.system.images import as_grey
from glyphwire_training.scoring.folders import Labelled, labelled_images
from glyphwire_training.scoring.measures import LINE_FORMS, word_f1


def _turned_by(frame: Grey, angle: float) -> Grey:
    (height, width), cos, sin = frame.shape, abs(math.cos(angle)), abs(math.sin(angle))
    size = round(width * cos + height * sin), round(width * sin + height * cos)
    return sample(frame, Quad(width / 2, height / 2, *size, angle), *size)


def turned(items: list[Labelled], reader: Reader) -> None:
    rng = Random(0)
    changes: dict[str, Callable[[Grey], Grey]] = {
        "as it is": lambda frame: frame,
        "inverted": cv2.bitwise_not,
        "90 degrees": lambda frame: cv2.rotate(frame, cv2.ROTATE_90_CLOCKWISE),
        "180 degrees": lambda frame: cv2.rotate(frame, cv2.ROTATE_180),
        "a random angle": lambda frame: _turned_by(frame, rng.uniform(0, math.tau)),
    }
    for name, change in changes.items():
        pairs = [(reader.read(change(as_grey(each.image))).text, each.truth()) for each in items]
        print(f"{name:16}{word_f1(pairs):6.1f}")


def unmarked(items: list[Labelled], reader: Reader, is_line: bool, sheet: Path | None) -> None:
    """Rows are compared without spaces or case, which the labels do not keep."""
    plain, bare = LINE_FORMS["caseless"], LINE_FORMS["letters"]
    rows, sent, in_letters, differing = 0, 0, 0, []
    for item in items:
        image, truths = as_grey(item.image), [plain(row) for row in item.truth().split("\n")]
        reading = reader.read_line(image) if is_line else reader.read(image)
        rows += max(1, len(reading.rows))
        for lines in reading.rows if reading.value else ():
            row = " ".join(mark_doubts(line.characters, reader.models["text"].thresholds.text) for line in lines)
            sent += DOUBT_MARK not in row
            if DOUBT_MARK not in row and not _is_made_of(plain(row), truths):
                in_letters += not _is_made_of(bare(row), list(map(bare, truths)))
                crops = [straighten(image, replace(each.quad, width=each.quad.width + 24), 40) for each in lines]
                differing.append(
                    _captioned(np.hstack([cv2.resize(c, (c.shape[1] * 40 // len(c), 40)) for c in crops]), row)
                )
    print(f"{sent} of {rows} rows are unmarked ({100 * sent / rows:.1f}%)")
    print(f"{len(differing)} of those differ from their label ({100 * len(differing) / sent:.1f}%)")
    print(f"{in_letters} in a letter or digit ({100 * in_letters / sent:.1f}%)")
    if sheet and differing:
        differing += [np.full_like(differing[0], 255)] * (-len(differing) % 2)
        cv2.imwrite(str(sheet), np.hstack([np.vstack(differing[start::2]) for start in (0, 1)]))


def _is_made_of(row: str, phrases: list[str]) -> bool:
    """A page's label lists phrases, several of which may share a row."""
    return not row or any(
        _is_made_of(row[len(each) :], phrases) for each in set(phrases) if each and row.startswith(each)
    )


def _captioned(crop: Grey, text: str) -> Grey:
    tile, scale = np.full((66, 800), 255, np.uint8), min(40 / len(crop), 790 / crop.shape[1])
    crop = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    tile[: len(crop), : crop.shape[1]] = crop
    return cv2.putText(tile, text, (2, 57), cv2.FONT_HERSHEY_SIMPLEX, 0.55, 0, 1, cv2.LINE_AA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["turned", "unmarked"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--line", action="store_true", help="each image is one line, cropped")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--sheet", type=Path, help="a PNG of the unmarked rows that differ, to check their labels by")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    items, reader = labelled_images(arguments.folder), Reader("text", arguments.model)
    if arguments.trial == "turned":
        turned(items, reader)
    else:
        unmarked(items, reader, arguments.line, arguments.sheet)


if __name__ == "__main__":
    main()
