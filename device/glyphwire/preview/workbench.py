"""Answers the set-up page. All of its work is done on request, with Readers of its own."""

import base64
import threading
import time
from collections import deque
from itertools import count
from typing import Annotated

import cv2
from msgspec import Meta, Struct

from glyphwire.bundles.library import Library
from glyphwire.detect.binarize import binarize
from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.sampling import crop_region, shrunk, straighten
from glyphwire.errors import InputError
from glyphwire.fields.profile import Profile, check_region
from glyphwire.geometry import Grey, Quad, Region
from glyphwire.preview.blanking import blank_outside
from glyphwire.preview.draft import Draft
from glyphwire.preview.history import History
from glyphwire.preview.labels import add_labelled
from glyphwire.preview.meters import measure
from glyphwire.reader import Reader
from glyphwire.reading import Line, Reading
from glyphwire.service.observers import Setup
from glyphwire.till.framing import spelled_out

_SHOWN_SIDE, _FRAMES_TO_SAVE_FROM, _MOST_LINES = 1400, 6, 400


class Look(Struct, frozen=True, forbid_unknown_fields=True):
    draft: Draft = Draft()
    entry: int | None = None  # a past read's frame, in place of the live one
    held: int | None = None  # or a picture that an earlier answer gave


class Save(Struct, frozen=True, forbid_unknown_fields=True):
    picture: int
    text: Annotated[str, Meta(max_length=20_000)]
    region: Region | None = None


class Workbench:
    def __init__(self, history: History) -> None:
        self._history, self._lock, self._numbers = history, threading.Lock(), count(1)
        self._shown: deque[tuple[int, Grey]] = deque(maxlen=_FRAMES_TO_SAVE_FROM)
        self._readers: dict[object, Reader] = {}

    def look(self, request: Look, setup: Setup) -> dict[str, object]:
        history = self._history
        answer: dict[str, object] = {
            "problems": setup.problems,
            "profiles": [profile.name for profile in setup.profiles],
            "bundles": setup.library.names(),
            "folder": str(setup.save_folder),
            "reads": [
                {"number": each.number, "time": _clock(each.time), "text": each.text, "outcome": each.outcome}
                | {"accepted": each.is_accepted, "frames": each.frames, "has_frame": each.frame is not None}
                for each in history.reads
            ],
            "sent": [
                {"time": _clock(when), "text": spelled_out(content), "hex": content.hex(" ").upper(), "fate": fate}
                for when, content, fate in list(history.sent)
            ],
        }
        with self._lock:
            if picked := self._pick(request):
                answer["picture"] = {"number": picked[0], **self._examine(picked[1], request.draft, setup)}
        return answer

    def save(self, request: Save, setup: Setup) -> dict[str, object]:
        check_region(request.region)
        with self._lock:
            if (frame := dict(self._shown).get(request.picture)) is None:
                raise InputError("that picture is no longer held; hold another")
            return {"saved": str(add_labelled(setup.save_folder, blank_outside(frame, request.region), request.text))}

    def _pick(self, request: Look) -> tuple[int, Grey] | None:
        if picked := next((each for each in self._shown if each[0] == request.held), None):
            self._shown = deque((each for each in self._shown if each is not picked), _FRAMES_TO_SAVE_FROM)
        else:
            past = {each.number: each.frame for each in self._history.reads}
            latest = self._history.frame
            frame = (latest.pixels if latest else None) if request.entry is None else past.get(request.entry)
            if frame is None or request.held is not None:
                return None
            picked = next(self._numbers), frame
        self._shown.append(picked)
        return picked

    def _examine(self, frame: Grey, draft: Draft, setup: Setup) -> dict[str, object]:
        check_region(draft.region)
        within, left, top = crop_region(frame, draft.region)
        seen, error = self._reader(["text"], setup.library).read(within, still=False), None
        toml = draft.profile_toml() if draft.pattern else draft.camera_toml(setup.config.camera.region)
        try:
            if draft.pattern:  # the very text that the user will copy is what is tried
                tried = self._reader([Profile(toml, "draft", "the pattern")], setup.library, toml).read(
                    frame, still=False
                )
            else:
                tried = (
                    self._reader(setup.profiles, setup.library).read(within, still=False) if setup.profiles else seen
                )
        except InputError as refusal:
            tried, error, toml = Reading(""), str(refusal), ""
        # A profile gives places in the frame, and a cut frame gives them in the region.
        origin = (0, 0) if draft.pattern and tried.lines else (left, top)
        lines = [line.moved(*origin) for line in tried.lines or seen.lines]
        return {
            "size": frame.shape[::-1],
            "image": _data_url(frame, "jpeg"),
            "binarized": _data_url(_ink(frame, lines), "png"),
            "lines": [_corners(line.quad) for line in lines[:_MOST_LINES]],
            "field": [_corners(quad.moved(*origin)) for quad in tried.place] if tried.identity else [],
            "meters": measure(within, [line.moved(-left, -top) for line in lines]),
            "text": seen.text or tried.text,
            "value": tried.value,
            "is_doubtful": tried.is_doubtful,
            "reason": tried.reason,
            "error": error,
            "toml": toml,
        }

    def _reader(self, profiles: list[str] | list[Profile], library: Library, name: str = "") -> Reader:
        key = name or tuple(profiles), library
        if key not in self._readers:
            self._readers = dict(list(self._readers.items())[-2:]) | {key: Reader(profiles, library)}
        return self._readers[key]


def _ink(frame: Grey, lines: list[Line]) -> Grey:
    """Black on white, whichever the print is."""
    is_light = bool(lines) and is_light_on_dark(straighten(frame, max(lines, key=lambda line: len(line.text)).quad, 24))
    return cv2.bitwise_not(binarize(cv2.bitwise_not(frame) if is_light else frame))


def _corners(quad: Quad) -> list[tuple[int, int]]:
    return [(round(x), round(y)) for x, y in quad.corners()]


def _data_url(image: Grey, kind: str) -> str:
    content = cv2.imencode(f".{kind}", shrunk(image, _SHOWN_SIDE)[0])[1].tobytes()
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _clock(moment: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(moment))
