"""Keeps the frames of presentations that ended with nothing sent, so that they can be replayed elsewhere."""

import logging
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import cv2

from glyphwire.errors import InputError
from glyphwire.presentations.scanner import FrameResult
from glyphwire.reading import Frame, Reading, Reason
from glyphwire.sources.recording import Recorded
from glyphwire.system.durable import write_durably

log = logging.getLogger(__name__)
_MOST_FRAMES, _MOST_PIXELS, _MOST_WAITING = 24, 25_000_000, 2
# An item that lies this long without a read counts as refused, and is not recorded again until it moves.
_SECONDS_AT_REST = 2
_Read = tuple[Frame, Reading]


@dataclass
class _Stay:
    read: list[_Read] = field(default_factory=list)
    print_at: float = 0
    changed_at: float = 0


class Recorder:
    def __init__(self, folder: Path, megabytes: float, may_wait: bool) -> None:
        """With `may_wait`, as in a replay, a slow disk holds the loop up. Otherwise it loses a recording."""
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot hold the recording ({error.strerror})") from error
        self._folder, self._most_bytes, self._may_wait = folder, int(megabytes * 1e6), may_wait
        self._stays: dict[str, _Stay] = defaultdict(_Stay)
        self._writer, self._waiting = ThreadPoolExecutor(1, "recorder"), list[Future[None]]()

    def see(self, source: str, frame: Frame, outcome: FrameResult, is_settled: bool, gone_seconds: float) -> None:
        """`is_settled` says that what is in view has been sent, or is not wanted."""
        stay, reading = self._stays[source], outcome.reading
        if is_settled:
            del self._stays[source]
            return
        stay.changed_at = frame.time if outcome.has_changed else stay.changed_at
        if reading and reading.reason is not Reason.NO_TEXT and (stay.read or outcome.has_changed):
            stay.print_at = frame.time
            _add(stay.read, (frame, reading))
        is_gone = frame.time - stay.print_at > gone_seconds and not outcome.shows_print
        if frame.still or is_gone or frame.time - stay.changed_at > _SECONDS_AT_REST:
            self.end(source)

    def end(self, source: str) -> None:
        read, self._stays[source].read = self._stays[source].read, []
        if not read:
            return
        if self._may_wait and self._waiting:
            self._waiting[-1].result()
        self._waiting = [each for each in self._waiting if not each.done()]
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(self._writer.submit(self._write, read))
        else:
            log.warning("a refused presentation was not recorded: the disk is too slow")

    def close(self) -> None:
        for source in list(self._stays):
            self.end(source)
        self._writer.shutdown()

    def _write(self, read: list[_Read]) -> None:
        encoded = [(frame, reading, cv2.imencode(".png", frame.pixels)[1].tobytes()) for frame, reading in read]
        while sum(len(content) for _, _, content in encoded) > self._most_bytes:
            del encoded[0]
        if not encoded:
            log.warning("a refused presentation was not recorded: one frame is larger than `record.megabytes`")
            return
        try:
            presentation = self._make_room(sum(len(content) for _, _, content in encoded))
            for number, (frame, reading, content) in enumerate(encoded):
                since, reason = round(1e6 * (frame.time - encoded[0][0].time)), _cause(reading)
                name = Recorded(presentation, number, since, frame.still, reason).file_name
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


def _add(read: list[_Read], newest: _Read) -> None:
    """Frames with no value go first, since they have no say in what later frames decide."""
    read.append(newest)
    if len(read) > min(_MOST_FRAMES, max(1, _MOST_PIXELS // newest[0].pixels.size)):
        del read[next((place for place, (_, each) in enumerate(read[:-1]) if each.value is None), 0)]


def _cause(reading: Reading) -> str:
    return reading.reason.name.lower() if reading.reason else "weak" if reading.is_doubtful else "unconfirmed"
