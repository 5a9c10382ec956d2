"""Reads frames as the daemon would with other profiles, with Readers of its own, and each only once."""

from functools import lru_cache
from typing import NamedTuple

from glyphwire.bundles.library import Library
from glyphwire.detect.sampling import crop_region
from glyphwire.fields.profile import Profile
from glyphwire.preview.pictures import whole_of
from glyphwire.preview.profile_text import has_region
from glyphwire.reader import Reader
from glyphwire.reading import Frame, Reading
from glyphwire.service.config import Config
from glyphwire.service.recognition import reader_for

_MOST_READERS, _MOST_READINGS = 3, 64
_Sources = tuple[tuple[str, str], ...]


class Tried(NamedTuple):
    reading: Reading
    origin: tuple[int, int]  # where its places count from, in the whole picture


class Trials:
    def __init__(self, config: Config, library: Library) -> None:
        self.config, self.library = config, library
        self._reader = lru_cache(_MOST_READERS)(self._new_reader)
        self._tried: dict[tuple[int, _Sources], Tried] = {}

    def read(self, sources: dict[str, str], frame: Frame) -> Tried:
        """A profile's region is of the whole picture. A profile with none gets the camera's region."""
        reader = self._reader(tuple(sources.items()))
        if frame.uncut is None or any(map(has_region, sources.values())):
            return Tried(reader.read(whole_of(frame), still=frame.still), (0, 0))
        _, left, top = crop_region(frame.uncut, self.config.camera.region)
        return Tried(reader.read(frame.pixels, still=frame.still), (left, top))

    def read_once(self, sources: dict[str, str], frame: Frame, number: int) -> Tried:
        """`number` is the same whenever the frame is."""
        key = number, tuple(sources.items())
        self._tried[key] = tried = self._tried.pop(key, None) or self.read(sources, frame)
        if len(self._tried) > _MOST_READINGS:
            del self._tried[next(iter(self._tried))]
        return tried

    def _new_reader(self, sources: _Sources) -> Reader:
        profiles = [Profile(source, name, "the pattern" if name == "draft" else name) for name, source in sources]
        return reader_for(self.config, profiles, self.library)
