"""A printed row of boxes or a comb, filled in with images of characters and photographed."""

from random import Random
from typing import Literal

import cv2
import numpy as np

from glyphwire.detect.ink import ink_of
from glyphwire.geometry import Grey, Mask
from glyphwire_training.rendering.camera import relight
from glyphwire_training.rendering.noise import NOISE_DEVIATION, NOISE_MEAN, white_noise
from glyphwire_training.rendering.scenes import Pose

Style = Literal["joined", "apart", "comb"]
_SHAPE = 480, 640


def filled_form(rng: Random, written: list[Grey | None], style: Style) -> Grey:
    """A 640 by 480 JPEG frame. None leaves a box blank."""
    width = rng.randint(42, min(76, 480 // len(written)))
    height, gap, stroke = round(width * rng.uniform(1, 1.3)), rng.randint(6, 12) * (style == "apart"), rng.randint(1, 2)
    ink: Mask = np.zeros(_SHAPE, np.uint8)
    start, top = (_SHAPE[1] - len(written) * (width + gap)) // 2, rng.randint(190, 230)
    cv2.putText(ink, "Account number", (start, top - 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 230, 1, cv2.LINE_AA)
    for place, image in enumerate(written):
        left, bottom = start + place * (width + gap), top + height
        walls = top if style != "comb" else bottom - height // 4
        corners = np.array([(left, walls), (left, bottom), (left + width, bottom), (left + width, walls)])
        cv2.polylines(ink, [corners], style != "comb", 220, stroke)
        if image is not None:
            scale = rng.uniform(0.9, 1.1) * min(height / len(image), 1.2 * width / image.shape[1])
            pose = Pose(left + width / 2 + rng.uniform(-3, 3), top + height / 2 + rng.uniform(-3, 3), 0, scale)
            stroke_ink = cv2.convertScaleAbs(ink_of(image), alpha=rng.uniform(0.55, 0.95))
            ink = cv2.max(ink, cv2.warpAffine(stroke_ink, pose.matrix(image), _SHAPE[::-1]))
    ink = cv2.warpAffine(ink, Pose(320, 240, rng.uniform(-5, 5)).matrix(ink), _SHAPE[::-1])
    page = relight(rng, cv2.GaussianBlur(cv2.addWeighted(ink, -0.75, ink, 0, 220), (0, 0), rng.uniform(0.4, 0.9)), 150)
    grain = rng.uniform(1, 3) / NOISE_DEVIATION
    page = cv2.addWeighted(page, 1, white_noise(rng, _SHAPE), grain, -grain * NOISE_MEAN)
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", page, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_GRAYSCALE))
