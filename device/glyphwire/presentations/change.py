"""Tells whether a frame differs from the last one that was read, cheaply enough to ask of every frame."""

import cv2
import numpy as np

from glyphwire.geometry import Grey

# Grey levels, after averaging 4x4 pixels. The point of print 10 pixels high moves that mean by 20 or more.
_LEAST_CHANGE, _SURE_CHANGE = 9, 20
# Sensor noise peaks at about this many times its mean over a frame.
_NOISE_PEAK = 7.5
# No noise or flicker moves a pixel this far, so a few of them show most motion.
_PLAIN_CHANGE, _FEW = 80, np.s_[::6, ::6]


class ChangeDetector:
    def __init__(self) -> None:
        self._reference: Grey | None = None
        self._smooth: tuple[Grey, float] | None = None  # of the reference, once it is needed

    def has_changed(self, half: Grey) -> bool:
        """`half` is the frame at half size. A changed frame becomes the new reference."""
        reference, smooth = self._reference, None
        if (
            reference is not None
            and reference.shape == half.shape
            and cv2.norm(half[_FEW], reference[_FEW], cv2.NORM_INF) < _PLAIN_CHANGE
        ):
            self._smooth, smooth = self._smooth or _smoothed(reference), _smoothed(half)
            if _look_alike(*self._smooth, *smooth):
                return False
        self._reference, self._smooth = half, smooth
        return True


def _smoothed(half: Grey) -> tuple[Grey, float]:
    """With its mean level."""
    return cv2.blur(half, (2, 2)), cv2.mean(half[::3])[0] + 1


def _look_alike(old: Grey, old_level: float, new: Grey, new_level: float) -> bool:
    if not 0.75 < new_level / old_level < 1.33:
        return False
    # Flicker scales the whole frame, so it is taken out first.
    difference = cv2.absdiff(cv2.convertScaleAbs(new, alpha=old_level / new_level), old)
    limit = min(_SURE_CHANGE, max(_LEAST_CHANGE, _NOISE_PEAK * cv2.mean(difference[::3])[0]))
    return cv2.norm(difference, cv2.NORM_INF) <= limit


def halve(image: Grey) -> Grey:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) if min(image.shape) > 3 else image
