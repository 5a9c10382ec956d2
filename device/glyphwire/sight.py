"""One frame on its way through the stages. Each runs once, however many profiles, fields or items ask for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from glyphwire.bundles.library import LARGE_PRINT
from glyphwire.detect.barcodes import Barcode, find_barcodes
from glyphwire.detect.centre_lines import Found
from glyphwire.detect.detector import Detector
from glyphwire.detect.margins import is_whole
from glyphwire.detect.sampling import crop_region
from glyphwire.detect.survey import ink_of_frame, inked_part
from glyphwire.fields.barcodes import with_barcodes
from glyphwire.fields.profile import Profile
from glyphwire.fields.verdict import first_accepted, verdict
from glyphwire.geometry import Grey, Region
from glyphwire.layout import in_rows
from glyphwire.reading import Character, Line, Reading, Rows
from glyphwire.recognize.finders import FINDERS
from glyphwire.recognize.job import Job, Trace, no_trace
from glyphwire.recognize.models import Model
from glyphwire.recognize.reread import reread_place

# The finders whose doubtful lines gain from another framing. On a display, the surest of several is at times wrong.
_READ_AGAIN = ("lines", "zone")


@dataclass(frozen=True)
class Plan:
    """What a Reader brings to every frame."""

    profiles: Sequence[Profile]
    detector: Detector
    models: dict[str, Model]
    matters: Callable[[str], bool] | None
    barcodes: bool


@dataclass(eq=False)
class Sight:
    frame: Grey
    plan: Plan
    still: bool = True
    trace: Trace = no_trace
    lines: list[Line] = field(default_factory=list)  # once `read_all` has run; a barcode is one too
    _found: dict[tuple[Region | None, bool], list[Found]] = field(default_factory=dict)
    _rows: dict[tuple[Region | None, str, str, bool], Rows] = field(default_factory=dict)
    _codes: dict[Region | None, list[tuple[Line, Barcode]]] = field(default_factory=dict)

    def read_all(self) -> "Sight":
        """Reads for every profile, so that the lines can be sorted into items before any is decided."""
        for each in (leaf for profile in self.plan.profiles for leaf in profile.leaves):
            self._recognize(each)
            self._decode(each)
        self.lines = [line for rows in self._rows.values() for row in rows for line in row]
        self.lines += [line for codes in self._codes.values() for line, _ in codes]
        return self

    def decide(self, lines: Sequence[Line] | None = None) -> Reading:
        """By the first profile that accepts. Given some of `lines`, as if they were all that is in view."""
        only = None if lines is None else set(map(id, lines))
        return first_accepted(self.plan.profiles, partial(self._decide_one, only))

    def _detect(self, region: Region | None, small_print: bool = True) -> list[Found]:
        if (key := (region, small_print)) not in self._found:
            part = crop_region(self.frame, region)[0]
            self.trace("binarize", ink := ink_of_frame(part))
            inked = inked_part(part, ink)
            self._found[key] = self.plan.detector.find(part, inked, small_print) if inked else []
            self.trace("find", (part, [each.quad for each in self._found[key]]))
        return self._found[key]

    def _recognize(self, profile: Profile) -> Rows:
        keys, finder = profile.description, self._finder(profile)
        if (key := (keys.region, finder, keys.bundle, keys.upright)) not in self._rows:
            part, left, top = crop_region(self.frame, keys.region)
            lines = FINDERS[finder](part, partial(self._detect, keys.region), self._job(profile))
            self._rows[key] = in_rows([line.moved(left, top) for line in lines] if keys.region else lines)
            self.trace("read", self._rows[key])
        return self._rows[key]

    def _decode(self, profile: Profile) -> list[tuple[Line, Barcode]]:
        if not (self.plan.barcodes and profile.field):
            return []
        if (region := profile.description.region) not in self._codes:
            self._codes[region] = [
                (Line.of([Character(each, 1, 0.5) for each in code.text], code.quad), code)
                for code in find_barcodes(*crop_region(self.frame, region))
            ]
        return self._codes[region]

    def _decide_one(self, only: set[int] | None, profile: Profile) -> Reading:
        codes = [code for line, code in self._decode(profile) if only is None or id(line) in only]
        return with_barcodes(codes, profile, partial(self._decide_print, only, profile))

    def _decide_print(self, only: set[int] | None, profile: Profile) -> Reading:
        rows, job, finder = self._recognize(profile), self._job(profile), self._finder(profile)
        if only is not None:
            rows = [kept for row in rows if (kept := [line for line in row if id(line) in only])]
        margins = partial(is_whole, self.frame, finder)
        reading = verdict(rows, profile, job.model.thresholds, self.still, margins)
        if reading.value is None and reading.guess and finder in _READ_AGAIN:
            rows = reread_place(self.frame, rows, reading.place, job)
            again = verdict(rows, profile, job.model.thresholds, self.still, margins)
            return replace(again, rows=reading.rows) if again.value == reading.guess else reading
        return reading

    def _finder(self, profile: Profile) -> str:
        return profile.description.finder or self.plan.models[profile.description.bundle].info.finder

    def _job(self, profile: Profile) -> Job:
        keys, models = profile.description, self.plan.models
        wants_tallest = any(leaf.description.pick == "tallest" for each in self.plan.profiles for leaf in each.leaves)
        # A bundle that stands in for all of them has no other to ask.
        large = models.get(LARGE_PRINT) if keys.bundle == "text" else None
        large = None if large is models[keys.bundle] else large
        return Job(models[keys.bundle], keys.upright, self.plan.matters, self.trace, wants_tallest, large)
