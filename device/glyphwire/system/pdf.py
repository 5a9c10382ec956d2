"""Draws the pages of a PDF. Any text that it carries is not used: what is read is what a person would see."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

import numpy as np

from glyphwire.errors import InputError
from glyphwire.geometry import Grey
from glyphwire.system.extras import import_extra

# Pixels for each point, at 200 dots an inch: 5-point print is then 14 pixels high, and 100-point print 280.
_SCALE = 200 / 72
_END, _MOST_AFTER_END = b"%%EOF", 1 << 16
_one_thread = threading.RLock()  # PDFium allows no more, even for separate documents


class Pdf:
    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        self._pdfium, self._max_pixels = import_extra("pypdfium2", "pypdfium2", "pdf", "a PDF"), max_pixels
        # PDFium would repair the file and draw what is left, such as half of a number.
        file.seek(max(0, file.seek(0, os.SEEK_END) - _MOST_AFTER_END))
        if _END not in file.read():
            raise InputError("the PDF is cut off")
        with self._calling():
            self._document = self._pdfium.PdfDocument(file)
            self._document.init_forms()  # or what was typed into a form would not be drawn
            self.count = len(self._document)

    def page(self, number: int) -> Grey:
        with self._calling(), closing(self._document[number]) as page:
            scale = self._scale(page)
            if math.prod(page.get_size()) * scale**2 > self._max_pixels:
                raise InputError(f"the page is larger than {self._max_pixels // 1_000_000} megapixels when drawn")
            with closing(page.render(scale, grayscale=True)) as bitmap:
                return np.array(bitmap.to_numpy())

    def close(self) -> None:
        with _one_thread:
            self._document.close()

    def _scale(self, page: Any) -> float:  # noqa: ANN401
        """A scan or photo keeps its own pixels, whatever size the page claims to be."""
        parts, scales = list(page.get_objects()), []
        for picture in (each for each in parts if isinstance(each, self._pdfium.PdfImage)):
            pixels, (left, bottom, right, top) = math.prod(picture.get_px_size()), picture.get_bounds()
            if pixels > self._max_pixels:
                raise InputError(f"the page holds an image larger than {self._max_pixels // 1_000_000} megapixels")
            if (
                pixels
                and picture.level == 0
                and (area := (right - left) * (top - bottom)) > math.prod(page.get_size()) / 4
            ):
                scales.append(math.sqrt(pixels / area))
        return max(scales if scales and len(scales) == len(parts) else [_SCALE, *scales])

    @contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            with _one_thread:
                yield
        except self._pdfium.PdfiumError as error:
            if error.err_code in (self._pdfium.raw.FPDF_ERR_PASSWORD, self._pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError("the PDF is locked with a password; save a copy without one") from error
            raise InputError(f"the PDF is damaged or has no pages ({error})") from error
