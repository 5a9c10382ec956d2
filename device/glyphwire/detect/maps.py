"""What the detector's graph takes and gives. Training calls this too."""

import cv2
import numpy as np

from glyphwire.geometry import Grey, Int8

# The graph sees blocks of 4x4 pixels as channels, and answers for cells of 8x8. Its deepest stage has cells of 32x32.
BLOCK, CELL, SIDE_STEP = 4, 8, 32
# A cell's outputs: log odds of a row's centre line at each of 4x4 points, then four numbers at each of 2x2 points,
# then the log odds of print too small to be outlined at this scale.
CENTRES, SHAPES, SMALL, OUTPUTS = slice(0, 16), slice(16, 32), 32, 33
# The four: log2(height / USUAL_HEIGHT), the cosine and sine of twice the angle, and whether the characters stand
# in a column (-1 or 1). They are multiplied by this, to share one int8 scale with the log odds.
SHAPE_GAIN, USUAL_HEIGHT = 3, 20
# A centre line stops this many heights short of its row's ends, which keeps neighbours apart.
END_INSET = 0.2
_WINDOW, _LEAST_SPREAD, _GAIN = 33, 5, 36


def detector_input(image: Grey) -> Int8:
    """(height / 4, width / 4, 16): each pixel's difference from its surroundings, in units of the local contrast."""
    ground = cv2.blur(image, (_WINDOW, _WINDOW), borderType=cv2.BORDER_REPLICATE)
    spread = cv2.blur(cv2.absdiff(image, ground), (_WINDOW, _WINDOW), borderType=cv2.BORDER_REPLICATE)
    detail = cv2.subtract(image, ground, dtype=cv2.CV_16S)
    levels = cv2.divide(detail, spread + np.uint8(_LEAST_SPREAD), scale=_GAIN, dtype=cv2.CV_8S)
    # Four pixels of a row move as one word.
    words = levels.view(np.uint32).reshape(len(image) // BLOCK, BLOCK, -1).transpose(0, 2, 1)
    return np.ascontiguousarray(words).view(np.int8)
