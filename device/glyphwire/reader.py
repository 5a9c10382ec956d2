"""The whole path from an image to a Reading."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from glyphwire.fields.given import decide_given
from glyphwire.fields.profile import Profile, ProfileName
from glyphwire.fields.verdict import verdict
from glyphwire.images import ImageLike, as_grey
from glyphwire.library import Library
from glyphwire.models.runtime import Model
from glyphwire.reading import Reading, most_telling
from glyphwire.transcribe.finders import read_crop
from glyphwire.transcribe.job import Trace, no_trace
from glyphwire.view import View

Profiles = ProfileName | Sequence[ProfileName | Profile]


class Reader:
    """Reads with one profile or several, of which the first that accepts wins. Use one Reader a thread."""

    def __init__(self, profile: Profiles = "text", model: str | os.PathLike[str] | Library | None = None) -> None:
        library = model if isinstance(model, Library) else Library.with_override(model)
        self.profiles = library.profiles([profile] if isinstance(profile, str | os.PathLike) else list(profile))
        self.models = library.models(self.profiles)

    def read(self, image: ImageLike, *, still: bool = True, trace: Trace = no_trace) -> Reading:
        """A whole frame. `still=False` applies the lower threshold for frames that a second one must confirm."""
        return self._first_accepted(partial(_read_view, View(as_grey(image), trace), still))

    def read_line(self, image: ImageLike) -> Reading:
        """An image of one line. The crop is trusted to hold all of it."""
        crop = as_grey(image)
        return self._first_accepted(lambda each, model: verdict(read_crop(crop, model, each.field), each, model))

    def read_text(self, text: str, symbology: str | None = None) -> Reading:
        """Text from a scanner that has already read it, through the same profiles."""
        return self._first_accepted(lambda profile, _: decide_given(text, symbology, profile))

    def _first_accepted(self, read_with: Callable[[Profile, Model], Reading]) -> Reading:
        refusals = []
        for profile in self.profiles:
            reading = read_with(profile, self.models[profile.description.bundle])
            if reading.value is not None:
                return replace(reading, profile=profile.name)
            refusals.append(reading)
        return most_telling(refusals)


def _read_view(view: View, still: bool, profile: Profile, model: Model) -> Reading:
    rows, margins = view.look(profile.description, model)
    reading = verdict(rows, profile, model, still, margins)
    if closer := view.look_closer(reading, profile.description, model):
        again = verdict(closer, profile, model, still, margins)
        return again if again.value == reading.guess else reading
    return reading
