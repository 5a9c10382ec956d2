"""Tells whether a frame differs from the last one that was read, cheaply enough to ask of every frame."""

import cv2

from glyphwire.geometry import Grey

# Grey levels, after averaging 4x4 pixels. The point of print 10 pixels high moves that mean by 20 or more.
_LEAST_CHANGE, _SURE_CHANGE = 9, 20
# Sensor noise peaks at about this many times its mean over a frame.
_NOISE_PEAK = 7.5


class ChangeDetector:
    def __init__(self) -> None:
        self._reference: Grey | None = None
        self._level = 0.0

    def has_changed(self, half: Grey) -> bool:
        """`half` is the frame at half size. A changed frame becomes the new reference."""
        smooth = cv2.blur(half, (2, 2))
        level = cv2.mean(smooth)[0] + 1
        if self._reference is not None and self._reference.shape == smooth.shape and 0.75 < level / self._level < 1.33:
            # Flicker scales the whole frame, so it is taken out first.
            difference = cv2.absdiff(cv2.convertScaleAbs(smooth, alpha=self._level / level), self._reference)
            limit = min(_SURE_CHANGE, max(_LEAST_CHANGE, _NOISE_PEAK * cv2.mean(difference)[0]))
            if cv2.norm(difference, cv2.NORM_INF) <= limit:
                return False
        self._reference, self._level = smooth, level
        return True


def halve(image: Grey) -> Grey:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) if min(image.shape) > 3 else image
