"""The whole path from an image to a Reading."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from glyphwire.errors import InputError
from glyphwire.fields.decide import MarginTest, decide_field
from glyphwire.fields.free_text import decide_text
from glyphwire.fields.given import decide_given
from glyphwire.fields.profile import Profile, ProfileName
from glyphwire.images import ImageLike, as_grey
from glyphwire.library import Library
from glyphwire.models.runtime import Model
from glyphwire.reading import Reading, Reason, Rows
from glyphwire.transcribe.finders import read_crop
from glyphwire.transcribe.job import Trace, no_trace
from glyphwire.view import View


class Reader:
    """Reads with one profile or several, of which the first that accepts wins. Use one Reader a thread."""

    def __init__(
        self,
        profile: ProfileName | Sequence[ProfileName | Profile] = "text",
        model: str | os.PathLike[str] | Library | None = None,
    ) -> None:
        names = [profile] if isinstance(profile, str | os.PathLike) else list(profile)
        if not names:
            raise InputError("no profile is given")
        library = model if isinstance(model, Library) else Library.with_override(model)
        self.profiles = [each if isinstance(each, Profile) else library.profile(each) for each in names]
        self.models = library.models(self.profiles)

    def read(self, image: ImageLike, *, still: bool = True, trace: Trace = no_trace) -> Reading:
        """A whole frame. `still=False` applies the lower threshold for frames that a second one must confirm."""
        view = View(as_grey(image), trace)
        return self._first_accepted(
            lambda profile, model: self._decide(profile, still, *view.look(profile.description, model))
        )

    def read_line(self, image: ImageLike) -> Reading:
        """An image of one line. The crop is trusted to hold all of it."""
        crop = as_grey(image)

        return self._first_accepted(
            lambda profile, model: self._decide(profile, True, read_crop(crop, model, profile.field), None)
        )

    def read_text(self, text: str, symbology: str | None = None) -> Reading:
        """Text from a scanner that has already read it, through the same profiles."""
        return self._first_accepted(lambda profile, _: decide_given(text, symbology, profile))

    def threshold(self, profile: Profile, still: bool) -> float:
        calibrated = self.models[profile.description.bundle].thresholds
        default = calibrated.text if profile.field is None else calibrated.still if still else calibrated.camera
        return default if profile.description.confidence is None else profile.description.confidence

    def _decide(self, profile: Profile, still: bool, rows: Rows, margins: MarginTest | None) -> Reading:
        threshold = self.threshold(profile, still)
        return decide_field(rows, profile.field, threshold, margins) if profile.field else decide_text(rows, threshold)

    def _first_accepted(self, read_with: Callable[[Profile, Model], Reading]) -> Reading:
        refusals = []
        for profile in self.profiles:
            reading = read_with(profile, self.models[profile.description.bundle])
            if reading.value is not None:
                return replace(reading, profile=profile.name)
            refusals.append(reading)
        return max(refusals, key=lambda refusal: list(Reason).index(refusal.reason or Reason.NO_TEXT))
