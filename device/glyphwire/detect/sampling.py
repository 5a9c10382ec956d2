"""Cuts turned rectangles out of a frame, and makes frames smaller."""

import math

import cv2
import numpy as np

from glyphwire.geometry import Grey, Quad, Region

# Print that is any larger has strokes too heavy for sampling to miss.
_MOST_ROWS = 200


def shrunk(frame: Grey, longest_side: int) -> tuple[Grey, int]:
    """The frame, made smaller by a whole number until it fits, and that number."""
    times = min(math.ceil(max(frame.shape) / longest_side), min(frame.shape))
    whole = frame[: len(frame) // times * times, : frame.shape[1] // times * times]
    return cv2.resize(
        whole, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA
    ) if times > 1 else frame, times


def resized(image: Grey, scale: float) -> Grey:
    """Halving averages exactly and fast, and linear sampling does the rest."""
    size = [max(1, round(side * scale)) for side in image.shape[::-1]]
    while min(image.shape) > 3 and 0.55 * len(image) > size[1]:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image if list(image.shape[::-1]) == size else cv2.resize(image, size)


def straighten(frame: Grey, quad: Quad, height: int, wider: float = 1) -> Grey:
    """The quad's pixels, level, `height` high or a power of two times that for large print."""
    width = wider * quad.width * height / quad.height
    # Within a twentieth, which a model does not mind. The runtime is faster for having fewer widths to lay out.
    step = 4 * max(1, 2 ** round(math.log2(max(1, width) / 56)))
    width = max(8, step * round(width / step))
    while 2 * height <= min(quad.height, _MOST_ROWS):
        width, height = 2 * width, 2 * height
    return sample(frame, quad, min(32000, width), height)


def sample(frame: Grey, quad: Quad, width: int, height: int) -> Grey:
    """The quad on a grid of the given size. Past the frame's edge, the edge repeats."""
    cos, sin = math.cos(quad.angle), math.sin(quad.angle)
    along, down = quad.width / width, quad.height / height
    if quad.bend:
        across = (np.arange(width, dtype=np.float32) + 0.5) * along - quad.width / 2
        below = ((np.arange(height, dtype=np.float32) + 0.5) * down - quad.height / 2)[:, None] + quad.bend * across**2
        xs, ys = (quad.x + across * cos - below * sin), (quad.y + across * sin + below * cos)
        return cv2.remap(frame, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    x, y = quad.point((along - quad.width) / 2, (down - quad.height) / 2)
    to_frame = np.array([[along * cos, -down * sin, x], [along * sin, down * cos, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, to_frame, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def crop_region(frame: Grey, region: Region | None) -> tuple[Grey, int, int]:
    """The region's pixels, and its left and top in the frame."""
    if region is None:
        return frame, 0, 0
    left, top, right, bottom = (int(share * side) for share, side in zip(region, frame.shape[::-1] * 2, strict=True))
    return frame[top : max(bottom, top + 1), left : max(right, left + 1)], left, top
