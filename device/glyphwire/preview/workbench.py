"""Answers the set-up page. All of its work is done on request, one request at a time."""

import time
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from glyphwire.bundles.bundle import Name
from glyphwire.bundles.library import DETECTOR
from glyphwire.errors import InputError
from glyphwire.fields.profile import Profile, check_region
from glyphwire.geometry import Region
from glyphwire.preview import examination
from glyphwire.preview.advice import Outcome, advice_for, outcome_of
from glyphwire.preview.blanking import blank_outside
from glyphwire.preview.draft import Draft
from glyphwire.preview.drafting import Example, draft_profile
from glyphwire.preview.history import Entry, History
from glyphwire.preview.liveness import liveness
from glyphwire.preview.pictures import MOST_HELD, Pictures, whole_of
from glyphwire.preview.pointing import Mark, mark_at, name_for
from glyphwire.preview.profile_text import has_region, profile_toml
from glyphwire.preview.saving import add_labelled, add_profile
from glyphwire.preview.trials import Trials, Tried
from glyphwire.reading import Frame, Reading, Reason
from glyphwire.service.observers import Setup
from glyphwire.till.framing import spelled_out

Answer = dict[str, object]
_MOST_SAMPLES, _MOST_SAMPLE_PICTURES = 48, MOST_HELD - 4
_CAMERA_REGION = "This region is of the whole picture, so take `region` out of [camera] when you use this profile."


class Sample(Struct, frozen=True, forbid_unknown_fields=True):
    picture: int
    mark: Mark


Samples = Annotated[list[Sample], Meta(max_length=_MOST_SAMPLES)]


class Look(Struct, frozen=True, forbid_unknown_fields=True):
    draft: Draft = Draft()
    entry: int | None = None  # a past read's frame, in place of the live one
    held: int | None = None  # or a picture that an earlier answer gave
    shown: int | None = None  # the picture whose images the page has already
    samples: Samples = []


class Point(Struct, frozen=True, forbid_unknown_fields=True):
    picture: int
    where: Region  # with no size for a click
    draft: Draft = Draft()
    samples: Samples = []


class Generalise(Struct, frozen=True, forbid_unknown_fields=True):
    samples: Annotated[list[Sample], Meta(min_length=1, max_length=_MOST_SAMPLES)]
    draft: Draft = Draft()


class Save(Struct, frozen=True, forbid_unknown_fields=True):
    picture: int
    text: Annotated[str, Meta(max_length=20_000)]
    region: Region | None = None


class SaveProfile(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    toml: Annotated[str, Meta(max_length=40_000)]


class Workbench:
    def __init__(self, history: History) -> None:
        self._history, self._pictures = history, Pictures()
        self._trials: Trials | None = None

    def look(self, request: Look, setup: Setup) -> Answer:
        history, draft = self._history, request.draft
        sources = draft.sources(setup.profiles)
        answer: Answer = {
            "liveness": liveness(history, setup),
            "problems": setup.problems,
            "profiles": [profile.name for profile in setup.profiles],
            "bundles": [name for name in setup.library.names() if name != DETECTOR],
            "folder": str(setup.save_folder),
            "sent": [
                {"time": _clock(when), "text": spelled_out(content), "hex": content.hex(" ").upper(), "fate": fate}
                for when, content, fate in list(history.sent)
            ],
        }
        if frame := self._pick(request):
            answer["picture"] = self._examine(frame, request, sources, setup)
        trying = sources if draft != Draft() else {}
        answer["reads"] = [self._read_row(each, trying, setup) for each in history.reads]
        answer["samples"] = [
            self._would_send(self._pictures.hold(each.picture), each.picture, sources, setup)
            if each.picture in self._pictures
            else Outcome(False, "its picture is no longer held; remove it")
            for each in request.samples
        ]
        return answer

    def point(self, request: Point, setup: Setup) -> Answer:
        samples, frame = request.samples, self._pictures.hold(request.picture)
        if (
            len(samples) == _MOST_SAMPLES
            or len({request.picture, *(s.picture for s in samples)}) > _MOST_SAMPLE_PICTURES
        ):
            raise InputError(f"a draft takes {_MOST_SAMPLES} samples on {_MOST_SAMPLE_PICTURES} pictures; remove one")
        seen = self._seen(frame, request.picture, request.draft, setup)
        rows = [[line.moved(*seen.origin) for line in row] for row in seen.reading.rows]
        mark = mark_at(whole_of(frame), rows, request.where)
        here = [each.mark for each in samples if each.picture == request.picture]
        again = next((each.name for each in here if each.overlaps(mark)), None)
        name = again or name_for(mark, [each.mark for each in samples], [each.name for each in here])
        return {"picture": request.picture, "mark": replace(mark, name=name)}

    def generalise(self, request: Generalise, setup: Setup) -> Answer:
        def trial(source: str, frame: Frame) -> Reading:
            return self._trials_for(setup).read({"draft": request.draft.adjusted(source)}, frame).reading

        examples = [
            Example(self._pictures.hold(number), [each.mark for each in request.samples if each.picture == number])
            for number in dict.fromkeys(each.picture for each in request.samples)
        ]
        return {"drafted": draft_profile(examples, trial, request.draft.bundle)}

    def save(self, request: Save, setup: Setup) -> Answer:
        check_region(request.region)
        frame = self._pictures.hold(request.picture)
        image = blank_outside(whole_of(frame), request.region) if request.region else frame.pixels
        return {"saved": str(add_labelled(setup.save_folder, image, request.text))}

    def save_profile(self, request: SaveProfile, setup: Setup) -> Answer:
        Profile(request.toml, request.name, "the profile")
        return {"saved": str(add_profile(setup.save_folder, request.name, request.toml))}

    def _pick(self, request: Look) -> Frame | None:
        if request.held is not None:
            return self._pictures.hold(request.held) if request.held in self._pictures else None
        if request.entry is not None:
            return next((each.frame for each in self._history.reads if each.number == request.entry), None)
        return self._history.frame

    def _examine(self, frame: Frame, request: Look, sources: dict[str, str], setup: Setup) -> Answer:
        number, whole, draft = self._pictures.show(frame), whole_of(frame), request.draft
        seen = self._seen(frame, number, draft, setup)
        try:
            tried = self._trials_for(setup).read_once(sources, frame, number)
            outcome = outcome_of(tried.reading, setup.config.send_doubtful)
            toml = sources[tried.reading.profile or next(iter(sources))] if draft != Draft() else ""
        except InputError as error:
            tried, outcome, toml = Tried(Reading(""), (0, 0)), Outcome(False, str(error)), ""
        lines = examination.lines_of(tried) or examination.lines_of(seen)
        cut = None if frame.uncut is None else setup.config.camera.region
        return {
            "number": number,
            "size": whole.shape[::-1],
            "images": None if number == request.shown else examination.images(whole, lines),
            "outlines": examination.outlines(tried, lines),
            "words": examination.words(whole, examination.lines_of(seen)),
            "meters": examination.meters(whole, draft.region or cut, lines, tried),
            "camera_region": cut,
            "text": seen.reading.text or tried.reading.text,
            "outcome": outcome,
            "toml": toml,
            "caution": _CAMERA_REGION if setup.config.camera.region and has_region(toml) else "",
            "camera_toml": profile_toml({"camera": {"region": draft.region}}) if draft.region else "",
        }

    def _seen(self, frame: Frame, number: int, draft: Draft, setup: Setup) -> Tried:
        """All the print in the region, as free text."""
        source = draft.adjusted(profile_toml({"bundle": draft.bundle}))
        return self._trials_for(setup).read_once({"text": source}, frame, number)

    def _read_row(self, entry: Entry, sources: dict[str, str], setup: Setup) -> Answer:
        reading, frame = entry.reading, entry.frame
        return {
            "number": entry.number,
            "time": _clock(entry.time),
            "text": reading.value or reading.text,
            "outcome": f"read as {reading.profile}" if entry.is_accepted else reading.why,
            # Show explains the rest, but one frame cannot say why several did not agree.
            "advice": advice_for(reading) if reading.reason is Reason.UNCONFIRMED else "",
            "accepted": entry.is_accepted,
            "frames": entry.frames,
            "has_frame": frame is not None,
            "would": self._would_send(frame, self._pictures.number(frame), sources, setup)
            if frame and sources
            else None,
        }

    def _would_send(self, frame: Frame, number: int, sources: dict[str, str], setup: Setup) -> Outcome | None:
        try:
            reading = self._trials_for(setup).read_once(sources, frame, number).reading
        except InputError:  # the picture's own outcome says what is wrong with the draft
            return None
        return outcome_of(reading, setup.config.send_doubtful)

    def _trials_for(self, setup: Setup) -> Trials:
        if not (self._trials and self._trials.config is setup.config and self._trials.library is setup.library):
            self._trials = Trials(setup.config, setup.library)
        return self._trials


def _clock(moment: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(moment))
