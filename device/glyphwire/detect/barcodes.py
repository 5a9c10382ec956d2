"""Finds and decodes the barcodes in a frame."""

import math
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, cast

import cv2
import numpy as np

from glyphwire.detect.binarize import binarize
from glyphwire.geometry import Grey, Quad
from glyphwire.system.extras import import_extra

if TYPE_CHECKING:
    import zxingcpp

_SYMBOLOGIES = {
    "EAN13": "ean-13",
    "EAN8": "ean-8",
    "UPCA": "upc-a",
    "UPCE": "upc-e",
    "Code128": "code-128",
    "Code39": "code-39",
}
# Left to itself, the library also guesses at Code 39's full ASCII, Code 32 and PZN, each of which rewrites the content.
_FORMATS = "Aztec Codabar Code39Std Code93 Code128 DataBar DataMatrix EANUPC ITF MaxiCode PDF417 QRCode".split()
_QUIET = 64  # pixels kept around the ink


class Barcode(NamedTuple):
    text: str  # a GS1 string is in bracketed form
    symbology: str
    quad: Quad


def has_decoder() -> bool:
    return find_spec("zxingcpp") is not None


def decoder() -> ModuleType:
    return import_extra("zxingcpp", "zxing-cpp", "barcodes", "reading barcodes")


def find_barcodes(frame: Grey, left: int = 0, top: int = 0) -> list[Barcode]:
    """`left` and `top` say where the frame lies in a larger one."""
    zxing = decoder()
    part, part_left, part_top = _without_bare_counter(frame)
    formats = zxing.BarcodeFormats([getattr(zxing.BarcodeFormat, each) for each in _FORMATS])
    codes = zxing.read_barcodes(np.ascontiguousarray(part), formats)
    return [Barcode(*_content(code), _place(code).moved(left + part_left, top + part_top)) for code in codes]


def _without_bare_counter(frame: Grey) -> tuple[Grey, int, int]:
    """The search takes several times as long as reading print does. Gives the part, and its left and top."""
    left, top, width, height = cv2.boundingRect(binarize(frame))
    if 3 * width * height > frame.size:
        return frame, 0, 0
    right, bottom, left, top = left + width + _QUIET, top + height + _QUIET, max(0, left - _QUIET), max(0, top - _QUIET)
    return frame[top:bottom, left:right], left, top


def _content(code: "zxingcpp.Barcode") -> tuple[str, str]:
    symbology = _SYMBOLOGIES.get(code.format.name, code.format.name.lower())
    # The library gives a UPC code as the 13 digits of the EAN that it stands for.
    if symbology in ("ean-13", "upc-a") and len(code.text) == 13 and code.text[0] == "0":
        return code.text[1:], "upc-a"
    if symbology == "upc-e":
        return cast(dict[str, str], code.extra)["UPCE"], symbology
    # Its text spells a control character out, as <GS>, which would pass for content.
    is_plain = code.content_type.name == "GS1" or all(byte >= 0x20 and byte != 0x7F for byte in code.bytes)
    return code.text if is_plain else code.bytes.decode("latin-1"), symbology


def _place(code: "zxingcpp.Barcode") -> Quad:
    start, end = code.position.top_left, code.position.bottom_right
    width = max(32, math.dist((start.x, start.y), (end.x, end.y)))
    return Quad((start.x + end.x) / 2, (start.y + end.y) / 2, 1.3 * width, max(abs(end.y - start.y), width / 4))
