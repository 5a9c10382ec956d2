"""All that the page shows of one picture."""

import base64

import cv2

from glyphwire.detect.binarize import binarize
from glyphwire.detect.ink import is_light_on_dark
from glyphwire.detect.sampling import crop_region, shrunk, straighten
from glyphwire.geometry import Grey, Quad, Region
from glyphwire.preview.meters import Meter, measure
from glyphwire.preview.pointing import words_of
from glyphwire.preview.trials import Tried
from glyphwire.reading import Line

_SHOWN_SIDE, _MOST_LINES = 1400, 400


def lines_of(tried: Tried) -> list[Line]:
    return [line.moved(*tried.origin) for line in tried.reading.lines]


def images(whole: Grey, lines: list[Line]) -> dict[str, str]:
    """The binarized one is black on white, whichever the print is."""
    is_light = bool(lines) and is_light_on_dark(straighten(whole, max(lines, key=lambda line: len(line.text)).quad, 24))
    ink = cv2.bitwise_not(binarize(cv2.bitwise_not(whole) if is_light else whole))
    return {"image": _data_url(whole, "jpeg"), "binarized": _data_url(ink, "png")}


def outlines(tried: Tried, lines: list[Line]) -> list[dict[str, object]]:
    """Each line, and the value or the cause of its refusal."""
    reading, shapes = tried.reading, [(line.quad, "line") for line in lines[:_MOST_LINES]]
    if reading.value is None:
        shapes += [(quad.moved(*tried.origin), "cause") for quad in reading.cause_place or reading.place]
    elif reading.is_doubtful:
        shapes += [(line.quad, "cause") for line in lines if line.confidence == reading.confidence]
    elif reading.identity:
        shapes += [(quad.moved(*tried.origin), "field") for quad in reading.place]
    return [{"corners": [(round(x), round(y)) for x, y in quad.corners()], "kind": kind} for quad, kind in shapes]


def words(whole: Grey, lines: list[Line]) -> list[dict[str, object]]:
    """What can be pointed at without a mouse, and where, as shares of the picture."""
    height, width = whole.shape
    return [
        {"text": word.text, "at": (min(1, max(0, word.quad.x / width)), min(1, max(0, word.quad.y / height)))}
        for word in words_of(lines)[:_MOST_LINES]
    ]


def meters(whole: Grey, region: Region | None, lines: list[Line], tried: Tried) -> list[Meter]:
    """Where a value was found, its own lines are judged, not the small print round it."""
    within, left, top = crop_region(whole, region)
    places: list[Quad] = [quad.moved(*tried.origin) for quad in tried.reading.place]
    own = [line for line in lines if any(line.quad.holds(quad) for quad in places)]
    return measure(within, [line.moved(-left, -top) for line in own or lines])


def _data_url(image: Grey, kind: str) -> str:
    content = cv2.imencode(f".{kind}", shrunk(image, _SHOWN_SIDE)[0])[1].tobytes()
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
