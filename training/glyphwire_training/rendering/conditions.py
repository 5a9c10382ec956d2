"""The hard conditions that a counter meets. Each turns a clean slip into a camera frame."""

import math
from collections.abc import Callable
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Grey
from glyphwire_training.rendering.camera import guilloche
from glyphwire_training.rendering.noise import smooth_noise
from glyphwire_training.rendering.scenes import FRAME_SHAPE, INK, PAPER, Counter, Pose, add_glare

Condition = Callable[[Random, Grey], Grey]
# Digits of five by seven dots, as an inkjet coder sprays them: a row of five bits for each number.
_DOTS = {
    "0": (14, 17, 17, 17, 17, 17, 14),
    "1": (4, 12, 4, 4, 4, 4, 14),
    "2": (14, 17, 1, 2, 4, 8, 31),
    "3": (14, 17, 1, 6, 1, 17, 14),
    "4": (2, 6, 10, 18, 31, 2, 2),
    "5": (31, 16, 30, 1, 1, 17, 14),
    "6": (6, 8, 16, 30, 17, 17, 14),
    "7": (31, 1, 2, 4, 8, 8, 8),
    "8": (14, 17, 17, 14, 17, 17, 14),
    "9": (14, 17, 17, 15, 1, 2, 12),
    ".": (0, 0, 0, 0, 0, 12, 12),
    "/": (0, 1, 2, 4, 8, 16, 0),
    "-": (0, 0, 0, 31, 0, 0, 0),
}


def dotted_slip(rng: Random, date: str) -> Grey:
    pitch = rng.uniform(4, 12)
    slip, radius = np.full((round(19 * pitch), round((6 * len(date) + 12) * pitch)), PAPER, np.uint8), pitch * 0.45
    radius *= rng.uniform(0.6, 1)
    for place, character in enumerate(date):
        for row, column in np.argwhere(np.unpackbits(np.array(_DOTS[character], np.uint8)[:, None], axis=1)):
            centre = [round(16 * pitch * (at + rng.gauss(0, 0.06))) for at in (6 * place + column + 3, row + 6)]
            cv2.circle(slip, centre, round(16 * radius), INK, -1, cv2.LINE_AA, 4)
    return slip


def plain(rng: Random, slip: Grey, degrees: float = 0, scale: float = 0) -> Grey:
    degrees += rng.uniform(-6, 6)
    cos, sin = (abs(each(math.radians(degrees))) for each in (math.cos, math.sin))
    spans = len(slip) * cos + slip.shape[1] * sin, slip.shape[1] * cos + len(slip) * sin
    fitting = min(0.95 * room / span for room, span in zip(FRAME_SHAPE, spans, strict=True))
    pose = Pose(degrees=degrees, scale=scale or min(fitting, rng.uniform(0.8, 1.3)))
    return Counter(rng, blur=rng.uniform(0.5, 0.9), noise=rng.uniform(1, 4)).frame(slip, pose)


def _beside(rng: Random, slip: Grey, other: Grey) -> Grey:
    """The slip with the other picture above or below it."""
    width = max(slip.shape[1], other.shape[1])
    parts = [np.pad(each, ((0, 0), (0, width - each.shape[1])), "edge") for each in (slip, other)]
    return np.vstack(parts[:: rng.choice([1, -1])])


def _heading() -> Grey:
    return cv2.putText(np.full((110, 520), PAPER, np.uint8), "Fresh every day at the market", (30, 65), 2, 0.9, INK, 2)


def _in_perspective(rng: Random, slip: Grey) -> Grey:
    """Turned by up to 30 degrees about both axes, twice its width from the lens."""
    height, width = slip.shape
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * (width / 2, height / 2, 0)
    axis = rng.uniform(0, math.tau)
    turned = corners @ cv2.Rodrigues(np.array([math.cos(axis), math.sin(axis), 0]) * math.radians(30))[0].T
    seen = turned[:, :2] / (1 + turned[:, 2:] / (2 * width))
    seen -= seen.min(axis=0)
    matrix = cv2.getPerspectiveTransform((corners[:, :2] - corners[0, :2]).astype(np.float32), seen.astype(np.float32))
    size = seen.max(axis=0).astype(int).tolist()
    return plain(rng, cv2.warpPerspective(slip, matrix, size, borderMode=cv2.BORDER_REPLICATE))


def _round_a_can(rng: Random, slip: Grey) -> Grey:
    """Wrapped over 100 degrees of a can that is seen from up to 20 degrees above or below."""
    slip, reach = np.pad(slip, ((40, 40), (0, 0)), "edge"), math.radians(50)
    radius = slip.shape[1] / 2 / reach
    around = np.arcsin(np.arange(-math.sin(reach), math.sin(reach), 1 / radius, dtype=np.float32))
    sag = radius * math.sin(math.radians(rng.uniform(-20, 20))) * (0.85 - np.cos(around))
    rows = np.arange(len(slip), dtype=np.float32)[:, None] + sag
    columns = np.tile(around * radius + slip.shape[1] / 2, (len(slip), 1))
    return plain(rng, cv2.remap(slip, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _in_shadow(rng: Random, slip: Grey) -> Grey:
    """The hard edge of a shadow runs through the print."""
    light, middle = np.ones(slip.shape, np.float32), (slip.shape[1] * rng.uniform(0.3, 0.7), len(slip) / 2)
    shadow = cv2.boxPoints((middle, (4000, 4000), rng.uniform(-60, 60)))
    cv2.fillConvexPoly(light, (shadow + (shadow[1] - shadow[0]) / 2).astype(np.int32), rng.uniform(0.35, 0.6))
    return plain(rng, (slip * cv2.blur(light, (5, 5))).astype(np.uint8))


def _under_glare(rng: Random, slip: Grey) -> Grey:
    """A sheen washes part of the print out, and a highlight burns a spot near it."""
    sheen = add_glare(np.zeros_like(slip), rng.uniform(0, slip.shape[1]), len(slip) / 2, slip.shape[1] / 5)
    washed = slip + (250 - slip.astype(np.float32)) * sheen * (rng.uniform(0.4, 0.7) / 255)
    return add_glare(plain(rng, washed.astype(np.uint8)), rng.uniform(300, 1000), rng.choice([80, 640]), 50)


def _on_security_paper(rng: Random, slip: Grey) -> Grey:
    waves = guilloche(rng, guilloche(rng, np.zeros_like(slip)))
    return plain(rng, cv2.min(slip, cv2.subtract(np.full_like(slip, PAPER), waves)))


def _coloured(rng: Random, slip: Grey) -> Grey:
    """Red on yellow or blue on green leave little contrast in grey."""
    return plain(rng, cv2.convertScaleAbs(slip, alpha=rng.uniform(0.2, 0.35), beta=rng.uniform(50, 140)))


def _cluttered(rng: Random, slip: Grey) -> Grey:
    """Bars beside the print, a hand on the slip's corner and things on the counter."""
    bars = np.repeat(np.resize(np.array([PAPER, INK], np.uint8), 61), [2 * rng.randint(1, 4) for _ in range(61)])
    frame = plain(rng, _beside(rng, slip, np.pad(np.tile(bars, (70, 1)), ((6, 6), (40, 40)), constant_values=PAPER)))
    things = cv2.convertScaleAbs(smooth_noise(rng, (FRAME_SHAPE[0], 110), rng.uniform(6, 30)), alpha=2, beta=-130)
    frame[:, :110] = things
    for finger in range(4):
        centre = 760 + 75 * finger, 760 - rng.randint(0, 40)
        cv2.ellipse(frame, centre, (34, 130), rng.uniform(-15, 15), 0, 360, rng.randint(110, 170), -1, cv2.LINE_AA)
    return frame


def _sized(height: float) -> Condition:
    """With its tallest characters this many pixels high, or as near to that as the frame allows."""

    def condition(rng: Random, slip: Grey) -> Grey:
        ink = cv2.threshold(slip, (INK + PAPER) // 2, 255, cv2.THRESH_BINARY_INV)[1]
        heights = cv2.connectedComponentsWithStats(ink)[2][1:, cv2.CC_STAT_HEIGHT]
        _, _, across, down = cv2.boundingRect(ink)
        room = min(0.72 * FRAME_SHAPE[1] / across, 0.72 * FRAME_SHAPE[0] / down)
        return plain(rng, slip, scale=min(height / float(np.percentile(heights, 70)), room))

    return condition


CONDITIONS: dict[str, Condition] = {
    "plain": plain,
    "light on dark": lambda rng, slip: plain(rng, cv2.bitwise_not(slip)),
    "light beside dark": lambda rng, slip: plain(rng, _beside(rng, cv2.bitwise_not(slip), _heading())),
    "on its side": lambda rng, slip: plain(rng, slip, rng.choice([90, 270])),
    "upside down": lambda rng, slip: plain(rng, slip, 180),
    "any angle": lambda rng, slip: plain(rng, slip, rng.uniform(0, 360)),
    "two directions": lambda rng, slip: plain(rng, _beside(rng, np.rot90(slip, rng.choice([1, 3])), _heading())),
    "perspective": _in_perspective,
    "curved": _round_a_can,
    "hard shadow": _in_shadow,
    "glare": _under_glare,
    "security paper": _on_security_paper,
    "coloured": _coloured,
    "clutter": _cluttered,
    "10 pixels": _sized(10),
    "300 pixels": _sized(300),
}
