"""Flattens a line that sags, as print does round a can."""

import cv2
import numpy as np

from glyphwire.arrays import Grey, middle_of
from glyphwire.vision.lines import MARGIN_ABOVE
from glyphwire.vision.strips import Strip, sample

_ROWS, _PARTS = 48, 8
_ACROSS = (np.arange(_PARTS) + 0.5) * 2 / _PARTS - 1
_FIT = np.linalg.pinv(np.vander(_ACROSS, 3))
_LEAST_SAG = 0.25  # of the print's height


def flattened(frame: Grey, strip: Strip, is_light: bool) -> Grey | None:
    """The strip's print, level and closely framed, or None if it is straight already."""
    crop = sample(frame, strip, _PARTS * max(1, round(strip.width * _ROWS / strip.height / _PARTS)), _ROWS)
    ink = cv2.threshold(crop, 0, 1, cv2.THRESH_OTSU | (cv2.THRESH_BINARY if is_light else cv2.THRESH_BINARY_INV))[1]
    inked = ink.reshape(_ROWS, _PARTS, -1).max(axis=2)
    top, bottom = inked.argmax(axis=0), _ROWS - inked[::-1].argmax(axis=0)
    curve, height = _FIT @ ((top + bottom - 1) / 2), middle_of(bottom - top)
    if abs(curve[0]) < _LEAST_SAG * height or height < _ROWS / 4:
        return None
    reach, columns = height * (0.5 + MARGIN_ABOVE), np.arange(crop.shape[1], dtype=np.float32)
    middle = np.polyval(curve, np.linspace(-1, 1, len(columns)))
    rows = (np.arange(-reach, reach)[:, None] + middle).astype(np.float32)
    return cv2.remap(crop, np.tile(columns, (len(rows), 1)), rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
