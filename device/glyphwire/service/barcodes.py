"""Decodes barcodes in the frames that are read for print, and reconciles the two."""

import math
from dataclasses import replace
from typing import cast

import cv2
import numpy as np
import zxingcpp

from glyphwire.detect.binarize import binarize
from glyphwire.geometry import Grey, Quad
from glyphwire.reader import Reader
from glyphwire.reading import Reading, Reason

_SYMBOLOGIES = {
    "EAN13": "ean-13",
    "EAN8": "ean-8",
    "UPCA": "upc-a",
    "UPCE": "upc-e",
    "Code128": "code-128",
    "Code39": "code-39",
}
_PLAUSIBLE = 0.5
_QUIET = 64  # pixels kept around the ink


def with_barcodes(printed: Reading, frame: Grey, reader: Reader) -> Reading:
    """One reading for the frame. Barcodes count only where a field profile accepts them."""
    part, left, top = _without_bare_counter(frame)
    codes = zxingcpp.read_barcodes(np.ascontiguousarray(part))
    decoded = [reading for code in codes if (reading := _through_profiles(code, reader, left, top)).identity]
    if not decoded:
        return printed
    order = [profile.name for profile in reader.profiles]
    bars = min(decoded, key=lambda reading: order.index(reading.profile or ""))
    if len({reading.identity for reading in decoded if reading.profile == bars.profile}) > 1:
        return replace(printed, value=None, profile=None, reason=Reason.SEVERAL_VALUES)
    if printed.value is not None and printed.profile != bars.profile:
        return min(printed, bars, key=lambda reading: order.index(reading.profile or ""))
    if printed.guess and printed.confidence > _PLAUSIBLE and _disagree(printed, bars, reader):
        return replace(printed, value=None, profile=None, reason=Reason.BARS_DISAGREE)
    return printed if printed.value is not None else bars


def _without_bare_counter(frame: Grey) -> tuple[Grey, int, int]:
    """The search takes several times as long as reading print does. Gives the part, and its left and top."""
    left, top, width, height = cv2.boundingRect(binarize(frame))
    if 3 * width * height > frame.size:
        return frame, 0, 0
    right, bottom, left, top = left + width + _QUIET, top + height + _QUIET, max(0, left - _QUIET), max(0, top - _QUIET)
    return frame[top:bottom, left:right], left, top


def _disagree(printed: Reading, bars: Reading, reader: Reader) -> bool:
    """Print too weak to send still contradicts the bars, if it is a value of the same profile."""
    other = printed if printed.value is not None else reader.read_text(printed.guess or "")
    return other.profile == bars.profile and other.identity != bars.identity


def _through_profiles(code: "zxingcpp.Barcode", reader: Reader, left: int, top: int) -> Reading:
    text, symbology = code.text, _SYMBOLOGIES.get(code.format.name, code.format.name.lower())
    # The library gives a UPC code as the 13 digits of the EAN that it stands for.
    if symbology in ("ean-13", "upc-a") and len(text) == 13 and text[0] == "0":
        text, symbology = text[1:], "upc-a"
    elif symbology == "upc-e":
        text = cast(dict[str, str], code.extra)["UPCE"]
    start, end = code.position.top_left, code.position.bottom_right
    width = max(32, math.dist((start.x, start.y), (end.x, end.y)))
    place = Quad(
        left + (start.x + end.x) / 2, top + (start.y + end.y) / 2, 1.3 * width, max(abs(end.y - start.y), width / 4)
    )
    return replace(reader.read_text(text, symbology), place=[place])
