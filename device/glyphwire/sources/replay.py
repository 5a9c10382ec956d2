"""Replays a folder of images, one image file or a video as 30 frames a second, and a recording as it was."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import cv2

from glyphwire.errors import InputError
from glyphwire.geometry import Grey
from glyphwire.reading import Frame
from glyphwire.sources.items import Damaged, Stream
from glyphwire.sources.recording import Recorded
from glyphwire.system.images import SUFFIXES, image_files, load_pages, silence_opencv

FRAMES_PER_SECOND = 30


def replay(path: Path, stills: bool) -> Stream:
    """Raises InputError at once if there is nothing to replay."""
    if path.is_dir() or (path.suffix.lower() in SUFFIXES and path.exists()):
        files = image_files(path) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: no images in this folder")
        recorded = sorted((each, file) for file in files if (each := Recorded.of(file)))
        return _as_recorded(recorded) if len(recorded) == len(files) else _timed(_pictures(files), stills)
    if not path.exists():
        raise InputError(f"{path}: no such folder or video")
    silence_opencv()
    video = cv2.VideoCapture(str(path.resolve()))
    if not path.is_file() or not video.isOpened():
        raise InputError(f"{path}: not a video that can be opened")
    return _timed(video_pictures(video), stills)


def video_pictures(video: cv2.VideoCapture) -> Iterator[Grey]:
    try:
        while (captured := video.read())[0]:
            yield cv2.cvtColor(captured[1], cv2.COLOR_BGR2GRAY)
    finally:
        video.release()


def _pictures(files: list[Path]) -> Iterator[Grey | Damaged]:
    for file in files:
        try:
            yield from load_pages(file)
        except InputError as error:
            yield Damaged(str(error))


def _as_recorded(recorded: list[tuple[Recorded, Path]]) -> Stream:
    """Each presentation with its own times, a second after the one before."""
    time = -1.0
    for _, frames in groupby(recorded, lambda pair: pair[0].presentation):
        start = time + 1
        for each, file in frames:
            time = start + each.microseconds / 1e6
            for picture in _pictures([file]):
                yield picture if isinstance(picture, Damaged) else Frame(picture, time, each.still, each.presentation)


def _timed(pictures: Iterator[Grey | Damaged], stills: bool) -> Stream:
    for number, picture in enumerate(pictures):
        yield picture if isinstance(picture, Damaged) else Frame(picture, number / FRAMES_PER_SECOND, stills)
