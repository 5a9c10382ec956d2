"""Decodes BMP files whose pixels are bit fields. Pillow knows only a few layouts, and trusts an unused alpha."""

import struct
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from PIL import Image

HEADER_BYTES = 70  # up to the end of the fourth mask
_THREE_MASKS, _FOUR_MASKS = 3, 6  # BI_BITFIELDS and BI_ALPHABITFIELDS
_SHORTEST_HEADER, _HEADER_WITH_ALPHA, _OS2_HEADER = 40, 56, 64


@dataclass(frozen=True)
class BitFields:
    start: int  # of the pixels in the file
    width: int
    rows: int  # below zero if the top row comes first
    bits: int
    masks: tuple[int, ...]  # red, green, blue and perhaps alpha

    @classmethod
    def of(cls, header: bytes) -> "BitFields | None":
        """None for any other file."""
        if not header.startswith(b"BM") or len(header) < HEADER_BYTES:
            return None
        start, size, width, rows, bits, kind, *masks = struct.unpack_from("<10xIIii2xHI20x4I", header)
        if size < _SHORTEST_HEADER or size == _OS2_HEADER or kind not in (_THREE_MASKS, _FOUR_MASKS):
            return None
        has_alpha = masks[3] and (kind == _FOUR_MASKS or size >= _HEADER_WITH_ALPHA)
        is_usable = bits in (16, 32) and width > 0 and rows and any(masks[:3])
        return cls(start, width, rows, bits, tuple(masks[: 4 if has_alpha else 3])) if is_usable else None

    def decode(self, file: BinaryIO) -> Image.Image:
        """Raises ValueError if the file is cut off."""
        height, stride = abs(self.rows), (self.width * self.bits + 31) // 32 * 4
        file.seek(self.start)
        if len(content := file.read(height * stride)) < height * stride:
            raise ValueError("its last rows are missing")
        pixels = np.frombuffer(content, f"<u{self.bits // 8}").reshape(height, -1)[:, : self.width]
        channels = [_channel(pixels[::-1] if self.rows > 0 else pixels, mask) for mask in self.masks]
        # Screenshots and the clipboard declare an alpha and leave it zero.
        return Image.fromarray(np.dstack(channels if channels[-1].any() else channels[:3]))


def _channel(pixels: np.ndarray, mask: int) -> np.ndarray:
    """The field's highest eight bits or fewer, stretched to 0 to 255."""
    mask &= np.iinfo(pixels.dtype).max
    shift = max((mask & -mask).bit_length() - 1, mask.bit_length() - 8, 0)
    most = mask >> shift
    return (np.arange(most + 1) * 255 // max(1, most)).astype(np.uint8)[(pixels >> shift) & most]
