"""Whole camera frames of a printed slip on a counter. With Pillow's own font, they need nothing installed."""

from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from glyphwire.geometry import Grey
from glyphwire_training.rendering.noise import NOISE_DEVIATION, NOISE_MEAN, smooth_noise, white_noise

FRAME_SHAPE = 720, 1280
PAPER, INK = 225, 35


def print_slip(text: str, size: int = 36, font: ImageFont.FreeTypeFont | None = None, margin: float = 1.6) -> Grey:
    """Rows of text on paper. What follows a tab stands at the right, as a price does."""
    face = font.font_variant(size=size) if font else ImageFont.load_default(size)
    rows = [row.partition("\t") for row in text.split("\n")]
    width = max(face.getlength(left) + face.getlength(right) + 3 * size * bool(right) for left, _, right in rows)
    border, pitch = round(margin * size), round(1.4 * size)
    slip = Image.new("L", (round(width) + 2 * border, pitch * len(rows) + 2 * size), PAPER)
    draw = ImageDraw.Draw(slip)
    for number, (left, _, right) in enumerate(rows):
        draw.text((border, 2 * size + number * pitch), left, INK, face, anchor="ls")
        draw.text((slip.width - border, 2 * size + number * pitch), right, INK, face, anchor="rs")
    return np.array(slip)


@dataclass(frozen=True)
class Pose:
    x: float = FRAME_SHAPE[1] / 2
    y: float = FRAME_SHAPE[0] / 2
    degrees: float = 0
    scale: float = 1

    def shaken(self, rng: Random, pixels: float) -> "Pose":
        x, y = (each + rng.uniform(-pixels, pixels) for each in (self.x, self.y))
        return replace(self, x=x, y=y, degrees=self.degrees + rng.uniform(-pixels, pixels) / 10)

    def matrix(self, image: Grey) -> np.ndarray:
        """From the image's pixels to the frame's."""
        middle = np.array(image.shape[::-1]) / 2
        turned = cv2.getRotationMatrix2D(middle.tolist(), self.degrees, self.scale)
        turned[:, 2] += np.array([self.x, self.y]) - middle
        return turned


CENTRED = Pose()


class Counter:
    """One counter, light and camera. Each frame has its own noise and flicker."""

    def __init__(self, rng: Random, blur: float = 0.7, noise: float = 2.5, flicker: float = 0.02) -> None:
        self._rng, self._blur, self._noise, self._flicker = rng, blur, noise, flicker
        wood = cv2.addWeighted(smooth_noise(rng, FRAME_SHAPE, 150), 0.3, smooth_noise(rng, FRAME_SHAPE, 4), 0.05, 0)
        self._top = cv2.convertScaleAbs(wood, beta=rng.uniform(0, 90))
        self._light = cv2.convertScaleAbs(smooth_noise(rng, FRAME_SHAPE, 700), alpha=0.4, beta=rng.uniform(140, 190))

    def scene(self, slip: Grey | None = None, pose: Pose = CENTRED) -> Grey:
        """The counter and what lies on it, before light and lens."""
        scene = self._top.copy()
        if slip is not None:
            if pose.scale < 0.7:  # a lens averages what a plain warp would skip
                slip = cv2.GaussianBlur(slip, (0, 0), 0.35 / pose.scale)
            cv2.warpAffine(slip, pose.matrix(slip), scene.shape[::-1], scene, borderMode=cv2.BORDER_TRANSPARENT)
        return scene

    def photograph(self, scene: Grey, extra_blur: float = 0) -> Grey:
        lit = cv2.multiply(cv2.GaussianBlur(scene, (0, 0), self._blur + extra_blur), self._light, scale=1 / 240)
        gain, grain = 1 + self._rng.uniform(-self._flicker, self._flicker), self._noise / NOISE_DEVIATION
        return cv2.addWeighted(lit, gain, white_noise(self._rng, FRAME_SHAPE), grain, -grain * NOISE_MEAN)

    def frame(self, slip: Grey | None = None, pose: Pose = CENTRED, extra_blur: float = 0) -> Grey:
        return self.photograph(self.scene(slip, pose), extra_blur)


def add_glare(frame: Grey, x: float, y: float, radius: float) -> Grey:
    """A highlight that is pure white within `radius` and fades beyond it."""
    rows, columns = (np.arange(side, dtype=np.float32) for side in frame.shape)
    falloff = np.outer(np.exp(-(((rows - y) / radius) ** 2)), np.exp(-(((columns - x) / radius) ** 2)))
    return cv2.add(frame, cv2.convertScaleAbs(falloff, alpha=600))


def add_thumb(image: Grey, x: float, y: float, radius: float, level: int, shadow: float) -> Grey:
    """A thumb that lies along the rows, with its shadow cast that many pixels to the right."""
    axes, light = (round(2 * radius), round(radius)), np.full_like(image, 255)
    cv2.ellipse(light, (round(x + shadow), round(y)), axes, 0, 0, 360, 165 if shadow else 255, -1)
    shaded = cv2.multiply(image, cv2.GaussianBlur(light, (0, 0), radius / 12), scale=1 / 255)
    return cv2.ellipse(shaded, (round(x), round(y)), axes, 0, 0, 360, level, -1, cv2.LINE_AA)


def no_text(rng: Random) -> Grey:
    """A frame with no print in it: a texture, bars, noise or a gradient."""
    kind, (height, width) = rng.choice(["texture", "blobs", "bars", "noise", "gradient"]), FRAME_SHAPE
    if kind == "bars":
        widths = [rng.randint(1, 4) * unit for unit in [rng.randint(2, 6)] for _ in range(2 * rng.randint(8, 40))]
        bars = np.repeat(np.resize(np.array([INK, PAPER], np.uint8), len(widths)), widths)
        label = np.pad(np.tile(bars, (rng.randint(20, 300), 1)), 50, constant_values=PAPER)
        return Counter(rng).frame(label, Pose(degrees=rng.choice([rng.uniform(-15, 15), rng.uniform(0, 180)])))
    if kind == "gradient":
        ramp = np.add.outer(np.arange(height) * rng.uniform(-0.15, 0.15), np.arange(width) * rng.uniform(-0.1, 0.1))
        return Counter(rng, noise=rng.uniform(0, 6)).photograph(cv2.convertScaleAbs(ramp, beta=rng.uniform(60, 200)))
    grain = 1 if kind == "noise" else rng.choice([2, 3, 5, 8, 15, 30, 60])
    field = smooth_noise(rng, FRAME_SHAPE, grain)
    if kind == "blobs":
        return Counter(rng).photograph(np.where(field > rng.randint(120, 210), np.uint8(INK), np.uint8(PAPER)))
    depth = rng.uniform(0.1, 1.5)
    return cv2.addWeighted(field, depth, field, 0, rng.uniform(70, 190) - depth * NOISE_MEAN)


def worst_frames(rng: Random) -> dict[str, Grey]:
    """The frames that give a line finder the most to do."""
    height, width = FRAME_SHAPE
    rows, columns = np.ogrid[:height, :width]
    screen = 128 + 63 * (np.sin((rows + columns) * 0.6) + np.sin((rows - columns) * 0.6))

    def inked(is_ink: np.ndarray) -> Grey:
        return np.where(is_ink, np.uint8(INK), np.uint8(PAPER))

    def page(size: int, gap: str) -> Grey:
        words = (gap.join(f"{rng.uniform(1, 999):.2f}" for _ in range(60)) for _ in range(height // size))
        return print_slip("\n".join(words), size)[:height, :width]

    specks = inked(smooth_noise(rng, FRAME_SHAPE, 5) > 160)
    slip = print_slip("TOTAL 12.50")
    return {
        "noise": white_noise(rng, FRAME_SHAPE),
        "specks": specks,
        "blots": inked(smooth_noise(rng, FRAME_SHAPE, 14) > 145),
        "print among specks": np.vstack([np.pad(slip, ((0, 0), (0, width - slip.shape[1])), "edge"), specks])[:height],
        "halftone": inked(screen > smooth_noise(rng, FRAME_SHAPE, 90)),
        "dense print": page(13, " "),
        "dense table": page(13, " " * 7),
        "dense print, turned": np.ascontiguousarray(page(13, " ")[::-1, ::-1]),
        "dense light print": cv2.bitwise_not(page(13, " ")),
    }
