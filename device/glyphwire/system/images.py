"""Opens image files of every common kind as upright 8-bit grey."""

import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from glyphwire.errors import InputError
from glyphwire.geometry import Grey

MAX_PIXELS = 100_000_000
SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pbm", ".pgm", ".ppm", ".pnm", ".webp"}
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")

ImageLike = np.ndarray | str | os.PathLike[str]


def image_files(folder: Path) -> list[Path]:
    """The folder's images, with frame 2 before frame 10."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    named = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]
    found = [path for path in named if not path.is_dir()]
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(24), path.name))


def load_pages(path: str | os.PathLike[str]) -> Iterator[Grey]:
    """Each page of a TIFF, or the one picture of any other file."""
    try:
        with open(path, "rb") as file:
            if not file.peek(1):
                raise InputError("the file is empty")
            yield from decode_pages(file)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def decode_pages(file: BinaryIO, max_pixels: int = MAX_PIXELS) -> Iterator[Grey]:
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(file, formats=_FORMATS)
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        for number in range(count):
            with warnings.catch_warnings(action="ignore"):
                page = _to_grey(ImageSequence.Iterator(image)[number], max_pixels)
            yield page
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError("not a PNG, JPEG, BMP, TIFF, PNM or WebP image, or cut off at its start") from None
    except Image.DecompressionBombError:
        raise InputError(_too_large(max_pixels)) from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, IndexError, KeyError) as error:
        raise InputError(f"the image is cut off or damaged ({error})") from error


def _to_grey(image: Image.Image, max_pixels: int) -> Grey:
    if image.width * image.height > max_pixels:
        raise InputError(_too_large(max_pixels))
    image.draft("L", None)  # a JPEG then decodes its luma alone
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        # Deep files rarely fill their range (a 10-bit sensor in 16 bits), so scale by what is there.
        deep = np.asarray(image, np.float32)
        return cv2.convertScaleAbs(deep, alpha=255 / (float(deep.max()) or 1))
    if image.has_transparency_data:
        return _flatten(np.asarray(image.convert("RGBA")))
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _too_large(max_pixels: int) -> str:
    return f"the image is larger than {max_pixels // 1_000_000} megapixels"


def _flatten(rgba: np.ndarray) -> Grey:
    """Lays a transparent picture on white. If all that shows of it is light, that is its ink."""
    grey, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY), cv2.extractChannel(rgba, 3)
    is_light = cv2.minMaxLoc(grey, alpha)[0] > 160 and alpha.min() < 128
    return cv2.bitwise_not(cv2.multiply(grey if is_light else cv2.bitwise_not(grey), alpha, scale=1 / 255))


def as_grey(image: ImageLike) -> Grey:
    """The one picture in a file, or a uint8 array (grey, RGB or RGBA), as grey."""
    if not isinstance(image, np.ndarray):
        pages = load_pages(image)
        first = next(pages)
        if next(pages, None) is not None:
            raise InputError(f"{image}: has several pages; read each one from glyphwire.load_pages")
        return first
    channels = image.shape[2] if image.ndim == 3 else 1
    if image.dtype != np.uint8 or image.ndim not in (2, 3) or channels not in (1, 3, 4) or not image.size:
        raise InputError(f"expected a uint8 grey or RGB image, not {image.dtype} of shape {image.shape}")
    if image.size > MAX_PIXELS * channels:
        raise InputError(_too_large(MAX_PIXELS))
    if channels == 1:
        return image.reshape(image.shape[:2])
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if channels == 3 else _flatten(image)


def silence_opencv() -> None:
    """A video that cannot be opened is reported once, by the caller. OpenCV 4 and 5 keep this switch apart."""
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)
