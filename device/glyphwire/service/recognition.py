"""The Reader that the daemon uses, rebuilt whenever the config or a flashed bundle changes."""

import logging
from collections.abc import Container
from importlib.util import find_spec

from glyphwire.bundles.library import Library
from glyphwire.errors import InputError
from glyphwire.fields.profile import Profile, find_profile
from glyphwire.reader import Reader
from glyphwire.reading import Frame, Reading, Reason
from glyphwire.service.config import Config
from glyphwire.sources.items import Scan

log = logging.getLogger(__name__)


class Recognition:
    def __init__(self, config: Config, library: Library, may_lack: Container[str]) -> None:
        """A profile in `may_lack` that is not there is disabled, and the rest run: a rollback may have taken it."""
        self.library = library
        self.disabled: dict[str, str] = {}
        usable: list[Profile] = []
        for name in config.profiles:
            try:
                profile = find_profile(name, library)
                library.bundle(profile.description.bundle)
                usable.append(profile)
            except InputError as error:
                if name not in may_lack:
                    raise
                self.disabled[name] = f"profile {name} is disabled: {error}"
                log.error("%s", self.disabled[name])
        self.reader = Reader(usable, library) if usable else None
        self.versions = {
            name: library.bundle(name).manifest.version for name in (self.reader.models if self.reader else ())
        }
        has_decoder = find_spec("zxingcpp") is not None
        if config.barcodes and not has_decoder:
            raise InputError("`barcodes` needs the barcodes extra (zxing-cpp)")
        # Decoding takes longer than reading, so by default it is left out where only prices, dates or text are wanted.
        expects_bars = any(
            each.description.finder in ("bars", "none") or each.description.checks or each.description.format == "isbn"
            for each in usable
        )
        self._barcodes = has_decoder and expects_bars if config.barcodes is None else config.barcodes

    @property
    def profile_names(self) -> list[str]:
        return [profile.name for profile in self.reader.profiles] if self.reader else []

    def read_frame(self, frame: Frame) -> Reading:
        if self.reader is None:
            return Reading("", reason=Reason.NO_TEXT)
        reading = self.reader.read(frame.pixels, still=frame.still)
        if not self._barcodes:
            return reading
        from glyphwire.service.barcodes import with_barcodes

        return with_barcodes(reading, frame.pixels, self.reader)

    def read_scan(self, scan: Scan) -> Reading:
        return self.reader.read_text(scan.text, scan.symbology) if self.reader else Reading("", reason=Reason.NO_TEXT)

    def symbology(self, reading: Reading) -> str | None:
        """What kind of barcode the value poses as, for a till that wants a type id."""
        profiles = self.reader.profiles if self.reader else []
        posed = next((each.description.symbology for each in profiles if each.name == reading.profile), None)
        return posed or reading.fields.get("symbology")
