"""Keeps the frames of presentations that ended with nothing sent, so that they can be replayed elsewhere."""

import logging
from collections import Counter, defaultdict
from collections.abc import Container
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2

from glyphwire.errors import InputError
from glyphwire.presentations.field_votes import ILLEGIBLE
from glyphwire.presentations.tracker import Step
from glyphwire.reading import Frame, Reading, Reason
from glyphwire.sources.recording import Recorded
from glyphwire.system.durable import write_durably

log = logging.getLogger(__name__)
_MOST_FRAMES, _MOST_PIXELS, _MOST_WAITING = 24, 25_000_000, 2
# An item that lies this long without a read counts as refused, and is not recorded again until it moves.
_SECONDS_AT_REST = 2
_UNCHANGED = "unchanged"


class _Kept(NamedTuple):
    frame: Frame
    cause: str
    has_a_say: bool  # in what later frames decide


@dataclass
class _Stay:
    read: list[_Kept] = field(default_factory=list)
    read_at: float = 0
    # The last frame, if it showed what the one before did. It tells a replay how long the item lay still.
    unchanged: Frame | None = None


class Recorder:
    def __init__(self, folder: Path, megabytes: float, may_wait: bool) -> None:
        """With `may_wait`, as in a replay, a slow disk holds the loop up. Otherwise it loses a recording."""
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot hold the recording ({error.strerror})") from error
        self._folder, self._most_bytes, self._may_wait = folder, int(megabytes * 1e6), may_wait
        self._stays: dict[tuple[str, int], _Stay] = defaultdict(_Stay)
        self._read_at: dict[str, float] = {}
        self._writer, self._waiting = ThreadPoolExecutor(1, "recorder"), list[Future[None]]()

    def see(self, source: str, frame: Frame, step: Step, items: Container[int]) -> None:
        """`items` are the numbers of those that are still in view."""
        for seen in step.readings + step.messages:
            if seen.is_settled:
                self._stays.pop((source, seen.item), None)
            elif seen.reading.reason is not Reason.NO_TEXT:
                stay, reading = self._stays[source, seen.item], seen.reading
                stay.read_at, stay.unchanged = frame.time, None
                _add(stay.read, _Kept(frame, _cause(reading), reading.reason not in ILLEGIBLE))
        for key, stay in [each for each in self._stays.items() if each[0][0] == source]:
            if not step.was_read and stay.read_at == self._read_at.get(source):
                stay.unchanged = frame
            if frame.still or key[1] not in items or frame.time - stay.read_at > _SECONDS_AT_REST:
                self._end(key)
        if step.was_read:
            self._read_at[source] = frame.time

    def end(self, source: str) -> None:
        for key in [key for key in self._stays if key[0] == source]:
            self._end(key)

    def check(self) -> None:
        """Raises what a finished write has raised: a bug there must crash the service like any other."""
        for write in [each for each in self._waiting if each.done()]:
            self._waiting.remove(write)
            write.result()

    def close(self) -> None:
        try:
            for key in list(self._stays):
                self._end(key)
        finally:
            self._writer.shutdown()
        self.check()

    def _end(self, key: tuple[str, int]) -> None:
        stay = self._stays.pop(key)
        if self._may_wait:
            wait(self._waiting)
        self.check()
        if len(self._waiting) < _MOST_WAITING:
            rest = [_Kept(stay.unchanged, _UNCHANGED, True)] if stay.unchanged else []
            self._waiting.append(self._writer.submit(self._write, stay.read + rest))
        else:
            log.warning("a refused presentation was not recorded: the disk is too slow")

    def _write(self, kept: list[_Kept]) -> None:
        encoded = [(frame, cause, cv2.imencode(".png", frame.pixels)[1].tobytes()) for frame, cause, _ in kept]
        while sum(len(content) for _, _, content in encoded) > self._most_bytes:
            del encoded[0]
        if not encoded:
            log.warning("a refused presentation was not recorded: one frame is larger than `record.megabytes`")
            return
        try:
            presentation = self._make_room(sum(len(content) for _, _, content in encoded))
            for number, (frame, cause, content) in enumerate(encoded):
                since = round(1e6 * (frame.time - encoded[0][0].time))
                name = Recorded(presentation, number, since, frame.still, cause).file_name
                write_durably(self._folder / name, content, private=True)
        except OSError as error:
            log.warning("a refused presentation was not recorded: %s: %s", self._folder, error.strerror)

    def _make_room(self, needed: int) -> int:
        """Deletes the oldest presentations, each whole, and no other file. Gives the next one's number."""
        files: dict[int, list[Path]] = defaultdict(list)
        for path in self._folder.iterdir():
            if recorded := Recorded.of(path):
                files[recorded.presentation].append(path)
        for presentation in sorted(files, reverse=True):
            needed += sum(path.stat().st_size for path in files[presentation])
            for path in files[presentation] if needed > self._most_bytes else ():
                path.unlink()
        return max(files, default=0) + 1


def _add(read: list[_Kept], newest: _Kept) -> None:
    """Makes room by dropping a frame that has no say, or else the oldest of the commonest outcome."""
    read.append(newest)
    if len(read) > min(_MOST_FRAMES - 1, max(1, _MOST_PIXELS // newest.frame.pixels.size)):
        counts = Counter(each.cause for each in read)
        del read[min(range(len(read) - 1), key=lambda place: (read[place].has_a_say, -counts[read[place].cause]))]


def _cause(reading: Reading) -> str:
    return reading.reason.name.lower() if reading.reason else "weak" if reading.is_doubtful else "unconfirmed"
