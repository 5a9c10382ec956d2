"""Photographs ink: framing, light, optics, sensor and compression."""

import math
from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Floats, Grey, Mask
from glyphwire_training.rendering.noise import NOISE_DEVIATION, NOISE_MEAN, smooth_noise, white_noise


def loose_crop(rng: Random, image: Grey, box: tuple[float, ...], margins: tuple[float, float], distort: float) -> Grey:
    """The box with random margins (a range, in box heights), and skew, shear and stretch scaled by `distort`."""
    left, top, right, bottom = box
    height = bottom - top
    top, bottom = top - height * rng.uniform(*margins), bottom + height * rng.uniform(*margins)
    reach = margins[1] * rng.choice([1, 1, 2, 3])
    left, right = left - height * rng.uniform(0, reach), right + height * rng.uniform(0, reach)
    stretch = math.exp(rng.triangular(-0.42, 0.5, 0) * distort)
    tilt = rng.gauss(0, 0.35) * min(0.1, 0.3 * height / (right - left))
    shear = rng.gauss(0, rng.choice([0.02, 0.02, 0.12])) * distort
    size = max(4, round((right - left) * stretch)), max(4, round(bottom - top))
    axes = np.array([[1 / stretch, shear - tilt], [tilt / stretch, 1]])
    origin = np.array([left + right - 1, top + bottom - 1]) / 2 - axes @ (np.array(size) - 1) / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, np.column_stack([axes, origin]), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def sheared(image: Grey, shear: float) -> Grey:
    move = np.array([[1, shear, -shear * len(image) / 2], [0, 1, 0]])
    return cv2.warpAffine(image, move, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def bend(rng: Random, ink: Mask, most_sag: float) -> Mask:
    """As round a can, or seen from one side. The ends sink or rise by up to `most_sag` pixels."""
    across = np.linspace(-1, 1, ink.shape[1], dtype=np.float32)
    bent = across + rng.uniform(0, 0.2) * (across**3 - across * 0.4) + rng.uniform(-0.1, 0.1) * (across**2 - 0.4)
    sag = rng.uniform(-most_sag, most_sag) * (across**2 - 0.2)
    rows = np.arange(len(ink), dtype=np.float32)[:, None] + sag
    columns = np.tile((bent + 1) * (ink.shape[1] - 1) / 2, (len(ink), 1))
    return cv2.remap(ink, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def guilloche(rng: Random, ink: Mask, strength: float = 1) -> Mask:
    """The ink over the waves of security paper."""
    rows, columns = np.ogrid[: ink.shape[0], : ink.shape[1]]
    phase = (rows + rng.uniform(0, 15) * np.sin(columns / rng.uniform(6, 50)) + columns * rng.uniform(-1, 1)).astype(
        np.float32
    )
    return cv2.max(
        ink,
        cv2.convertScaleAbs(np.sin(phase / rng.uniform(1, 5) * strength**2) + 1, alpha=rng.uniform(10, 45) * strength),
    )


def on_paper(rng: Random, ink: Mask, least_ink: int = 16, copied: float = 0.13) -> Grey:
    """Grey levels for ink and paper, at times textured, photocopied or light on dark."""
    # Wear may have left only faint ink; the contrast is chosen here, so that no label outlives its print.
    ink = cv2.convertScaleAbs(ink, alpha=255 / max(least_ink, int(ink.max())))
    if rng.random() < copied:
        rough = cv2.addWeighted(cv2.GaussianBlur(ink, (3, 3), 0), 1, white_noise(rng, ink.shape), 0.25, -32)
        peak = max(160, int(cv2.GaussianBlur(ink, (3, 3), 0).max()))
        return cv2.threshold(rough, peak * rng.uniform(0.22, 0.42), 255, cv2.THRESH_BINARY_INV)[1]
    paper = rng.uniform(120, 255)
    contrast = paper * rng.uniform(0.35, 1)
    depth = rng.uniform(0, 0.25) * contrast / 100 if rng.random() < 0.3 else 0
    texture = smooth_noise(rng, ink.shape, rng.choice([2, 4, 10, 30]))
    image = cv2.addWeighted(ink, -contrast / 255, texture, depth, paper - depth * NOISE_MEAN)
    if rng.random() < 0.04:
        _show_sheet_edge(rng, image)
    return cv2.bitwise_not(image) if rng.random() < 0.04 else image


def starve(rng: Random, ink: Mask) -> Mask:
    """Thermal print that has faded into crumbs, strokes across the paper's run first."""
    soft = cv2.blur(ink, (rng.randint(1, 3), rng.randint(2, 4)))
    crumbs = cv2.multiply(soft, smooth_noise(rng, ink.shape, rng.uniform(1.5, 4)), scale=2 / max(1, int(soft.max())))
    return cv2.addWeighted(crumbs, 3, crumbs, 0, -3 * rng.uniform(35, 105))


def bleed(rng: Random, ink: Mask, most_blur: float = 2) -> Grey:
    """Blurred print forced to black and white, as document scanners deliver it: clogged or broken."""
    soft = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.7, most_blur))
    soft = cv2.convertScaleAbs(soft, alpha=255 / max(1, int(soft.max())))
    gain = rng.uniform(0.05, 0.5)
    rough = cv2.addWeighted(soft, 1, smooth_noise(rng, ink.shape, rng.choice([1, 2, 4, 30])), gain, -gain * NOISE_MEAN)
    return cv2.threshold(rough, rng.uniform(55, 150), 255, cv2.THRESH_BINARY_INV)[1]


def _show_sheet_edge(rng: Random, image: Grey) -> None:
    sliver = rng.randint(1, 3)
    rng.choice([image[:sliver], image[-sliver:], image[:, :sliver], image[:, -sliver:]])[:] = rng.randint(0, 120)


def relight(rng: Random, image: Grey, scale: float) -> Grey:
    """Uneven light, a hard shadow or a sheen of glare, with features about `scale` pixels across."""
    roll = rng.random()
    if roll < 0.25:
        return cv2.multiply(
            image, cv2.convertScaleAbs(smooth_noise(rng, image.shape, 4 * scale), alpha=0.6, beta=120), scale=1 / 230
        )
    if roll < 0.3:
        shade = cv2.threshold(smooth_noise(rng, image.shape, 4 * scale), NOISE_MEAN, 255, cv2.THRESH_BINARY)[1]
        light = cv2.convertScaleAbs(cv2.blur(shade, (5, 5)), alpha=-rng.uniform(0.15, 0.5), beta=255)
        return cv2.multiply(image, light, scale=1 / 255)
    if roll < 0.36:
        sheen = cv2.convertScaleAbs(smooth_noise(rng, image.shape, 3 * scale), alpha=1.3, beta=30)
        return cv2.bitwise_not(cv2.multiply(cv2.bitwise_not(image), sheen, scale=1 / 255))
    return image


def expose(rng: Random, image: Grey, text_height: float) -> Grey:
    """Defocus, shake, sensor noise and JPEG, as much as print `text_height` pixels high can bear."""
    roll = rng.random()
    if roll < 0.4:
        image = cv2.GaussianBlur(image, (0, 0), max(0.3, text_height * rng.uniform(0.01, 0.055)))
    elif roll < 0.52:
        length = max(2, round(text_height * rng.uniform(0.05, 0.16)))
        image = cv2.filter2D(image, -1, _shake(length, rng.choice([0, math.pi / 2, rng.uniform(0, math.pi)])))
    elif roll < 0.58:
        image = cv2.addWeighted(image, 1.8, cv2.GaussianBlur(image, (5, 5), 0), -0.8, 0)
    if rng.random() < 0.6:
        darkest, lightest, _, _ = cv2.minMaxLoc(image)
        gain = (1 + (lightest - darkest) * rng.uniform(0, 0.27) ** 2) / NOISE_DEVIATION
        image = cv2.addWeighted(image, 1, white_noise(rng, image.shape), gain, -gain * NOISE_MEAN)
    if rng.random() < 0.35:
        encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 90)])[1]
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    return image


def at_any_contrast(rng: Random, crop: Grey) -> Grey:
    """Enough of it that dim print outlives `expose`."""
    return np.asarray(cv2.normalize(crop, crop.copy(), 20, 20 + rng.uniform(60, 235), cv2.NORM_MINMAX))


def _shake(length: int, angle: float) -> Floats:
    """The blur of a camera that moves this many pixels."""
    kernel = np.zeros((length | 1, length | 1), np.float32)
    steps = np.linspace(-0.5, 0.5, 3 * length) * (length - 1) + 0.01
    np.add.at(
        kernel, tuple((length // 2 + steps * each(angle)).round().astype(int) for each in (math.sin, math.cos)), 1
    )
    return kernel / kernel.sum()


def photograph(rng: Random, crop: Grey, least_height: int = 13) -> Grey:
    """A clean crop of one line as some camera sees it, at some distance."""
    height = rng.choice([rng.randint(least_height, 26), rng.randint(22, 46), rng.randint(22, 46)])
    if height < crop.shape[0]:
        width = max(2, round(crop.shape[1] * height / crop.shape[0]))
        blend = cv2.INTER_AREA if 3 * height < 2 * crop.shape[0] else cv2.INTER_LINEAR
        crop = cv2.resize(crop, (width, height), interpolation=blend)
    return expose(rng, relight(rng, crop, crop.shape[0]), 0.75 * crop.shape[0])
