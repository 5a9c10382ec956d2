"""The library's way in: an image, a line or a scan goes through the profiles and comes out as a Reading."""

import os
from collections.abc import Sequence
from functools import partial

from glyphwire.bundles.library import DETECTOR, Library
from glyphwire.detect.barcodes import decoder
from glyphwire.detect.detector import Detector
from glyphwire.fields.decide import as_one_row
from glyphwire.fields.field import Field
from glyphwire.fields.profile import Profile, ProfileName, find_profiles
from glyphwire.fields.scanned_text import decide_scanned
from glyphwire.fields.verdict import first_accepted, verdict
from glyphwire.geometry import Grey
from glyphwire.reading import Reading, Rows
from glyphwire.recognize.crops import read_crop
from glyphwire.recognize.job import Job, Trace, no_trace
from glyphwire.recognize.loading import load_models
from glyphwire.recognize.models import Model
from glyphwire.sight import Plan, Sight
from glyphwire.system.images import ImageLike, as_grey

Profiles = ProfileName | Sequence[ProfileName | Profile]


class Reader:
    """Reads with one profile or several, of which the first that accepts wins. Use one Reader a thread."""

    def __init__(
        self,
        profile: Profiles = "text",
        model: str | os.PathLike[str] | Library | None = None,
        barcodes: bool | None = None,
    ) -> None:
        """`barcodes` decodes the barcodes in view as well. By default only `barcode` and `gs1` do."""
        library = model if isinstance(model, Library) else Library.with_override(model)
        self.profiles = find_profiles([profile] if isinstance(profile, str | os.PathLike) else list(profile), library)
        self.models = load_models([name for each in self.profiles for name in each.bundles], library)
        self.detector = Detector(library.bundle(DETECTOR))
        if barcodes:
            decoder()  # a missing one is reported now, and not at the first frame
        self.barcodes = any(each.is_for_barcodes for each in self.profiles) if barcodes is None else barcodes
        fields = [leaf.field for each in self.profiles for leaf in each.leaves if leaf.field]
        self._matters = None if any(each.is_free_text for each in self.profiles) else partial(_matters, fields)

    def read(self, image: ImageLike, *, still: bool = True, trace: Trace = no_trace) -> Reading:
        """A whole frame. `still=False` applies the lower threshold for frames that a second one must confirm."""
        return self._sight(image, still, trace).decide()

    def look(self, image: ImageLike, *, still: bool = True) -> Sight:
        """A frame with its lines read and nothing decided, for a caller that sorts them into items first."""
        return self._sight(image, still, no_trace).read_all()

    def read_line(self, image: ImageLike) -> Reading:
        """An image of one line. The crop is trusted to hold all of it."""
        crop = as_grey(image)

        def decide(profile: Profile) -> Reading:
            model = self.models[profile.description.bundle]
            return verdict(rows_of_crop(crop, model, profile.field), profile, model.thresholds)

        return first_accepted(self.profiles, decide)

    def read_text(self, text: str, symbology: str | None = None) -> Reading:
        """Text from a scanner that has already read it, through the same profiles."""
        return first_accepted(self.profiles, partial(decide_scanned, text, symbology))

    def _sight(self, image: ImageLike, still: bool, trace: Trace) -> Sight:
        plan = Plan(self.profiles, self.detector, self.models, self._matters, self.barcodes)
        return Sight(as_grey(image), plan, still, trace)


def rows_of_crop(crop: Grey, model: Model, field: Field | None) -> Rows:
    line = read_crop(crop, Job(model, matters=(lambda _: True) if field else None))
    return [[as_one_row(line, field) if field and field.pattern.has_rows else line]] if line.text else []


def _matters(fields: list[Field], text: str) -> bool:
    return any(field.could_use(text) for field in fields)
