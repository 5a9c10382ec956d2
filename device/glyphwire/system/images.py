"""Opens image files and PDFs as upright 8-bit grey."""

import io
import os
import re
import warnings
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from glyphwire.errors import InputError
from glyphwire.geometry import Grey
from glyphwire.system.bit_fields import BitFields
from glyphwire.system.extras import import_extra
from glyphwire.system.grey import from_deep, from_rgba, has_fine_detail
from glyphwire.system.pdf import Pdf

MAX_PIXELS, MAX_PAGES, MAX_PIPED_BYTES = 100_000_000, 2000, 256 << 20
SUFFIXES = set(".png .jpg .jpeg .bmp .tif .tiff .pbm .pgm .ppm .pnm .webp .heic .heif".split())
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_PDF_START = re.compile(rb"[\s\xef\xbb\xbf]*%PDF-")
_HALVED_ABOVE = 6_000_000  # pixels

ImageLike = np.ndarray | str | os.PathLike[str]


def image_files(folder: Path, suffixes: Container[str] = SUFFIXES) -> list[Path]:
    """The folder's images, with frame 2 before frame 10."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    named = [path for path in folder.iterdir() if path.suffix.lower() in suffixes and not path.name.startswith(".")]
    found = [path for path in named if not path.is_dir()]
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(24), path.name))


class Document:
    """The pages of a TIFF or PDF, or the one picture of any other file. Its kind is told by its content."""

    def __init__(self, file: BinaryIO, max_pixels: int = MAX_PIXELS) -> None:
        self._file, self._max_pixels = file, max_pixels
        header = file.read(128)
        if not header:
            raise InputError("the file is empty")
        self._content: Pdf | BitFields | Image.Image
        with self._decoding():
            if _PDF_START.match(header):
                self._content = pdf = Pdf(file, max_pixels)
                self.count: int = pdf.count
            elif bit_fields := BitFields.of(header):
                self._content, self.count = bit_fields, 1
            else:
                self._content = image = Image.open(file, formats=_formats_for(header))
                self.count = _count_pages(image) if image.format == "TIFF" else 1
        if self.count > MAX_PAGES:
            self.close()
            raise InputError(f"has more than {MAX_PAGES:,} pages; split it")

    def page(self, number: int) -> Grey:
        """Counted from 0."""
        content = self._content
        if isinstance(content, Pdf):
            return content.page(number)
        with self._decoding():
            if isinstance(content, BitFields):
                _check_size(content.width * abs(content.rows), self._max_pixels)
                return _to_grey(content.decode(self._file))
            if self.count > 1:
                content.seek(number)
            _check_size(content.width * content.height, self._max_pixels)
            deep = self._deep_colour(content) if self.count == 1 else None
            return _to_grey(content) if deep is None else from_deep(deep)

    def reduced_page(self, number: int) -> tuple[Grey, int]:
        """The page, and how many times smaller it is: a large JPEG with no small print is decoded at half size."""
        image = self._content
        pixels = image.width * image.height if isinstance(image, Image.Image) and image.format in ("JPEG", "MPO") else 0
        # A file that packs badly is full of detail, and trying would only cost a second decoding.
        if _HALVED_ABOVE < pixels <= self._max_pixels and self._file.seek(0, os.SEEK_END) < pixels / 5:
            with self._decoding():
                half = Image.open(self._file, formats=["JPEG"])
                half.draft("L", (half.width // 2, half.height // 2))
                if not has_fine_detail(grey := _to_grey(half)):
                    return grey, 2
                del half, grey
        return self.page(number), 1

    def close(self) -> None:
        """Lets go of the pixels, and leaves the file open."""
        if isinstance(self._content, Pdf):
            self._content.close()
        del self._content

    def _deep_colour(self, image: Image.Image) -> np.ndarray | None:
        """The brightness of a 16-bit colour file, of which Pillow would keep the highest eight bits alone."""
        if "RGB;16" not in str(getattr(image, "tile", "")):
            return None
        silence_opencv()
        self._file.seek(0)
        return cv2.imdecode(np.frombuffer(self._file.read(), np.uint8), cv2.IMREAD_ANYDEPTH)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except InputError:
            raise
        except UnidentifiedImageError:
            raise InputError(
                "not a PNG, JPEG, BMP, TIFF, PNM, WebP or HEIC image or a PDF, or cut off at its start"
            ) from None
        except Image.DecompressionBombError:
            raise InputError(_too_large(self._max_pixels)) from None
        except (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, RuntimeError, cv2.error) as error:
            raise InputError(f"the image is cut off or damaged ({' '.join(str(error).split())})") from error


def load_pages(path: str | os.PathLike[str]) -> Iterator[Grey]:
    """Each page of a TIFF or PDF, or the one picture of any other file."""
    with naming_faults(path), open_document(path) as document:
        yield from map(document.page, range(document.count))


def decode_pages(file: BinaryIO, max_pixels: int = MAX_PIXELS) -> Iterator[Grey]:
    with closing(Document(file, max_pixels)) as document:
        yield from map(document.page, range(document.count))


def read_pipe(pipe: BinaryIO) -> bytes:
    if len(content := pipe.read(MAX_PIPED_BYTES + 1)) > MAX_PIPED_BYTES:
        raise InputError(f"more than {MAX_PIPED_BYTES >> 20} MB came through the pipe; give a file's name instead")
    return content


@contextmanager
def naming_faults(name: object) -> Iterator[None]:
    """Whatever is wrong with a file becomes an InputError that starts with its name."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


@contextmanager
def open_document(source: str | os.PathLike[str] | bytes) -> Iterator[Document]:
    """From a file's name or its content."""
    with (
        io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file,
        closing(Document(file if file.seekable() else io.BytesIO(read_pipe(file)))) as document,
    ):
        yield document


def _formats_for(header: bytes) -> tuple[str, ...]:
    if header[4:8] != b"ftyp" or header[8:12] not in _HEIC_BRANDS:
        return _FORMATS
    import_extra("pi_heif", "pi-heif", "heic", "a HEIC photo").register_heif_opener()
    return ("HEIF",)


def _count_pages(tiff: Image.Image) -> int:
    """Stops past the limit, since each page must be walked to."""
    for number in range(1, MAX_PAGES + 1):
        try:
            tiff.seek(number)
        except EOFError:
            tiff.seek(0)
            return number
    return MAX_PAGES + 1


def _to_grey(image: Image.Image) -> Grey:
    image.draft("L", None)  # a JPEG then decodes its luma alone
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return from_deep(np.asarray(image))
    if image.has_transparency_data:
        return from_rgba(np.asarray(image.convert("RGBA")))
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _check_size(pixels: int, max_pixels: int) -> None:
    if pixels > max_pixels:
        raise InputError(_too_large(max_pixels))


def _too_large(max_pixels: int) -> str:
    return f"the image is larger than {max_pixels // 1_000_000} megapixels"


def as_grey(image: ImageLike) -> Grey:
    """The one picture in a file, or a uint8 array (grey, RGB or RGBA), as grey."""
    if not isinstance(image, np.ndarray):
        with naming_faults(image), open_document(image) as document:
            if document.count > 1:
                raise InputError("has several pages; read each one from glyphwire.load_pages")
            return document.page(0)
    channels = image.shape[2] if image.ndim == 3 else 1
    if image.dtype != np.uint8 or image.ndim not in (2, 3) or channels not in (1, 3, 4) or not image.size:
        raise InputError(f"expected a uint8 grey or RGB image, not {image.dtype} of shape {image.shape}")
    _check_size(image.size // channels, MAX_PIXELS)
    if channels == 1:
        return image.reshape(image.shape[:2])
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if channels == 3 else from_rgba(image)


def silence_opencv() -> None:
    """A video that cannot be opened is reported once, by the caller. OpenCV 4 and 5 keep this switch apart."""
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)
