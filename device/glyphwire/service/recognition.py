"""The Reader that the daemon uses, rebuilt whenever the config or a flashed bundle changes."""

import logging
from collections.abc import Container, Sequence

from glyphwire.bundles.library import DETECTOR, Library
from glyphwire.detect.barcodes import has_decoder
from glyphwire.errors import InputError
from glyphwire.fields.profile import Profile, find_profile
from glyphwire.reader import Reader
from glyphwire.reading import Frame, Reading, Reason
from glyphwire.service.config import Config
from glyphwire.sight import Sight
from glyphwire.sources.items import Scan

log = logging.getLogger(__name__)


def reader_for(config: Config, profiles: Sequence[Profile], library: Library) -> Reader:
    """Decoding takes longer than reading, so by default it is left out where only prices, dates or text are wanted."""
    if config.barcodes is not None:
        return Reader(profiles, library, config.barcodes)
    keys = [leaf.description for each in profiles for leaf in each.leaves]
    is_for_codes = any(
        each.finder in ("bars", "none") or each.checks or each.format in ("isbn", "gs1") for each in keys
    )
    return Reader(profiles, library, is_for_codes and has_decoder())


class Recognition:
    def __init__(self, config: Config, library: Library, may_lack: Container[str]) -> None:
        """A profile in `may_lack` that is not there is disabled, and the rest run: a rollback may have taken it."""
        self.library = library
        self.disabled: dict[str, str] = {}
        usable: list[Profile] = []
        for name in config.profiles:
            try:
                profile = find_profile(name, library)
                for bundle in profile.bundles:
                    library.bundle(bundle)
                usable.append(profile)
            except InputError as error:
                if name not in may_lack:
                    raise
                self.disabled[name] = f"profile {name} is disabled: {error}"
                log.error("%s", self.disabled[name])
        self.reader = reader_for(config, usable, library) if usable else None
        in_use = [*self.reader.models, DETECTOR] if self.reader else []
        self.versions = {name: library.bundle(name).manifest.version for name in in_use}

    @property
    def profile_names(self) -> list[str]:
        return [profile.name for profile in self.reader.profiles] if self.reader else []

    def look(self, frame: Frame) -> Sight | None:
        """None while no profile is usable."""
        return self.reader.look(frame.pixels, still=frame.still) if self.reader else None

    def read_scan(self, scan: Scan) -> Reading:
        return self.reader.read_text(scan.text, scan.symbology) if self.reader else Reading("", reason=Reason.NO_TEXT)

    def symbology(self, reading: Reading) -> str | None:
        """What kind of barcode the value poses as, for a till that wants a type id."""
        profiles = self.reader.profiles if self.reader else []
        posed = next((each.description.symbology for each in profiles if each.name == reading.profile), None)
        return posed or reading.fields.get("symbology")
