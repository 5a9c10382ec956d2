"""Lessons: lines with their text, from a font file, a folder of photos or a bundle that was taught before."""

import json
import string
import sys
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire.bundles.bundle import Bundle, Manifest, profile_member
from glyphwire.errors import InputError
from glyphwire.system.images import as_grey
from glyphwire_training.packing import pack_measured
from glyphwire_training.photos import rows_of_photo
from glyphwire_training.rendering.camera import loose_crop, photograph
from glyphwire_training.rendering.fonts import CAP_HEIGHT, Face
from glyphwire_training.rendering.typeset import compose, glyphs_of
from glyphwire_training.samples import Sample
from glyphwire_training.scoring.folders import labelled_images

PRINTABLE = "".join(map(chr, range(33, 127)))
_MOST_LESSONS, _CHECK_LINES = 400, 120
_FONT_LESSONS, _LESSON_LENGTH = 150, 14
_LEAST_PITCH = 0.2  # from one character to the next, in heights of a line
_TEXTS = "lessons/texts.json"


@dataclass(frozen=True)
class Photo:
    image: Path
    lessons: list[Sample]  # its rows


def check_count(lessons: list[Sample]) -> None:
    if not 3 <= len(lessons) <= _MOST_LESSONS:
        raise InputError(
            f"teaching takes 3 to {_MOST_LESSONS} lines and has {len(lessons)}; for more, use `train --from`"
        )


def open_face(path: Path) -> Face:
    if not path.is_file():
        raise InputError(f"{path}: no such font file or folder")
    try:
        return Face(path)
    except (OSError, ValueError, IndexError) as error:
        raise InputError(f"{path}: not a TrueType or OpenType font") from error


def font_lessons(path: Path, characters: str) -> list[Sample]:
    return face_lessons(open_face(path), characters)


def face_lessons(face: Face, characters: str) -> list[Sample]:
    rng = Random(0)
    known = "".join(each for each in characters if each != " " and glyphs_of(face, each)[0] == each)
    if len(known) < 2:
        raise InputError(f"{face.path}: has fewer than two of the characters to be taught")
    kinds = [
        [each for each in known if each in kind]
        for kind in (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    ]
    # Where a glyph stands is judged from its neighbours, so marks are taught among letters and digits.
    pools, lessons = [kind for kind in kinds if kind] or [list(known)], []
    for number in range(_FONT_LESSONS):
        words = [rng.choices(rng.choice(pools), k=rng.randint(1, 5)) for _ in range(_LESSON_LENGTH // 4)]
        for turn in range(4):
            (word := rng.choice(words)).insert(rng.randint(0, len(word)), known[(4 * number + turn) * 101 % len(known)])
        text, glyphs = glyphs_of(face, " ".join(map("".join, words)))
        printed = compose(glyphs, CAP_HEIGHT, rng.uniform(-0.9, 0.8))
        lessons.append(Sample(cv2.bitwise_not(loose_crop(rng, printed.ink, printed.box, (0.13, 0.13), 0)), text))
    return lessons


def photos_in(folder: Path) -> list[Photo]:
    photos, labelled = [], labelled_images(folder)
    if len(labelled) > _MOST_LESSONS:
        raise InputError(f"{folder}: teaching takes at most {_MOST_LESSONS} photos; for more, use `train --from`")
    for item in labelled:
        text = "\n".join(" ".join(row.split()) for row in item.truth().split("\n"))
        rows = rows_of_photo(as_grey(item.image), text) if text else []
        # A whole photo in which nothing was found comes back as one row, with no room in it for its text.
        if rows and all(row.crop.shape[1] > _LEAST_PITCH * len(row.crop) * len(row.text) for row in rows):
            photos.append(Photo(item.image, rows))
        else:
            print(f"{item.image}: left out, since its text is empty or was not found in it", file=sys.stderr)
    return photos


def varied(rng: Random, lesson: Sample) -> Sample:
    """The lesson as another frame might show it."""
    height, width = lesson.crop.shape
    crop = loose_crop(rng, lesson.crop, (0, 0, width, height), (-0.04, 0.06), distort=0.2)
    if rng.random() < 0.3:
        crop = cv2.addWeighted(rng.choice([cv2.erode, cv2.dilate])(crop, np.ones((2, 2), np.uint8)), 0.5, crop, 0.5, 0)
    return Sample(photograph(rng, crop, 22), lesson.text)


def pack_taught(manifest: Manifest, files: dict[str, bytes], lessons: list[Sample]) -> bytes:
    """With a free-text profile of its own name, unless `files` has one."""
    profile = {profile_member(manifest.name): f'bundle = "{manifest.name}"\nfinder = "lines"\n'.encode()}
    rng = Random(0)
    checks = [varied(rng, rng.choice(lessons)) for _ in range(_CHECK_LINES)]
    return pack_measured(manifest, profile | files | _lesson_files(lessons), checks)


def _lesson_files(lessons: list[Sample]) -> dict[str, bytes]:
    """A taught bundle keeps its lessons, so that more can be added to them."""
    quality = [cv2.IMWRITE_JPEG_QUALITY, 85]
    images = {
        f"lessons/{number}.jpg": cv2.imencode(".jpg", each.crop, quality)[1].tobytes()
        for number, each in enumerate(lessons)
    }
    return images | {_TEXTS: json.dumps([each.text for each in lessons]).encode()}


def stored_lessons(bundle: Bundle) -> list[Sample]:
    if _TEXTS not in bundle.files:
        raise InputError(
            f"bundle {bundle.manifest.name} was not made by `teach`; a line model is extended by `train --from`"
        )
    return [
        Sample(
            np.asarray(
                cv2.imdecode(np.frombuffer(bundle.files[f"lessons/{number}.jpg"], np.uint8), cv2.IMREAD_GRAYSCALE)
            ),
            text,
        )
        for number, text in enumerate(json.loads(bundle.files[_TEXTS]))
    ]
