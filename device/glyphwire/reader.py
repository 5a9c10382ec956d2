"""The whole path from an image to a Reading."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from glyphwire.bundles.library import DETECTOR, Library
from glyphwire.detect.centre_lines import Found
from glyphwire.detect.detector import Detector
from glyphwire.detect.margins import is_whole
from glyphwire.detect.sampling import crop_region
from glyphwire.detect.survey import ink_of_frame, inked_part
from glyphwire.fields.decide import as_one_row
from glyphwire.fields.field import Field
from glyphwire.fields.profile import Profile, ProfileName, find_profiles
from glyphwire.fields.scanned_text import decide_scanned
from glyphwire.fields.verdict import verdict
from glyphwire.geometry import Grey, Region
from glyphwire.layout import in_rows
from glyphwire.reading import Reading, Rows, most_telling
from glyphwire.recognize.crops import read_crop
from glyphwire.recognize.finders import FINDERS
from glyphwire.recognize.job import Job, Trace, no_trace
from glyphwire.recognize.loading import load_models
from glyphwire.recognize.models import Model
from glyphwire.recognize.reread import reread_place
from glyphwire.system.images import ImageLike, as_grey

Profiles = ProfileName | Sequence[ProfileName | Profile]


class Reader:
    """Reads with one profile or several, of which the first that accepts wins. Use one Reader a thread."""

    def __init__(self, profile: Profiles = "text", model: str | os.PathLike[str] | Library | None = None) -> None:
        library = model if isinstance(model, Library) else Library.with_override(model)
        self.profiles = find_profiles([profile] if isinstance(profile, str | os.PathLike) else list(profile), library)
        self.models = load_models([each.description.bundle for each in self.profiles], library)
        self.detector = Detector(library.bundle(DETECTOR))
        fields = [each.field for each in self.profiles if each.field]
        self._matters = partial(_matters, fields) if len(fields) == len(self.profiles) else None

    def read(self, image: ImageLike, *, still: bool = True, trace: Trace = no_trace) -> Reading:
        """A whole frame. `still=False` applies the lower threshold for frames that a second one must confirm."""
        frame = as_grey(image)

        # Profiles that share a region share its detection, and those that share a model and finder share its rows.
        @cache
        def detect(region: Region | None, small_print: bool) -> list[Found]:
            part = crop_region(frame, region)[0]
            trace("binarize", ink := ink_of_frame(part))
            found = self.detector.find(part, inked, small_print) if (inked := inked_part(part, ink)) else []
            trace("find", (part, [each.quad for each in found]))
            return found

        @cache
        def recognize(region: Region | None, finder: str, job: Job) -> Rows:
            part, left, top = crop_region(frame, region)
            lines = FINDERS[finder](part, partial(detect, region, finder != "display"), job)
            trace("read", rows := in_rows([line.moved(left, top) for line in lines] if region else lines))
            return rows

        def decide(profile: Profile, model: Model) -> Reading:
            keys, finder = profile.description, profile.description.finder or model.info.finder
            rows = recognize(keys.region, finder, Job(model, keys.upright, self._matters, trace))
            judge = partial(
                verdict,
                profile=profile,
                thresholds=model.thresholds,
                still=still,
                is_whole=partial(is_whole, frame, finder),
            )
            reading = judge(rows)
            if reading.value is None and reading.guess and finder in ("lines", "zone", "display"):
                again = judge(reread_place(frame, rows, reading.place, model))
                return again if again.value == reading.guess else reading
            return reading

        return self._first_accepted(decide)

    def read_line(self, image: ImageLike) -> Reading:
        """An image of one line. The crop is trusted to hold all of it."""
        crop = as_grey(image)
        return self._first_accepted(
            lambda each, model: verdict(rows_of_crop(crop, model, each.field), each, model.thresholds)
        )

    def read_text(self, text: str, symbology: str | None = None) -> Reading:
        """Text from a scanner that has already read it, through the same profiles."""
        return self._first_accepted(lambda profile, _: decide_scanned(text, symbology, profile))

    def _first_accepted(self, read_with: Callable[[Profile, Model], Reading]) -> Reading:
        attempts = {}
        for profile in self.profiles:
            reading = attempts[profile.name] = read_with(profile, self.models[profile.description.bundle])
            if reading.value is not None:
                return replace(reading, profile=profile.name, attempts=attempts)
        return replace(most_telling(list(attempts.values())), attempts=attempts)


def rows_of_crop(crop: Grey, model: Model, field: Field | None) -> Rows:
    line = read_crop(crop, Job(model, matters=(lambda _: True) if field else None))
    return [[as_one_row(line, field) if field and field.pattern.has_rows else line]] if line.text else []


def _matters(fields: list[Field], text: str) -> bool:
    return any(field.could_use(text) for field in fields)
