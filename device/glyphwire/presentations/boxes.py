"""Upright boxes in the frame, and points as complex numbers."""

from glyphwire.geometry import Box


def widened(box: Box, by: float) -> Box:
    return int(box[0] - by), int(box[1] - by), int(box[2] + by), int(box[3] + by)


def moved(box: Box, by: complex) -> Box:
    return int(box[0] + by.real), int(box[1] + by.imag), int(box[2] + by.real), int(box[3] + by.imag)


def middle(box: Box) -> complex:
    return complex(box[0] + box[2], box[1] + box[3]) / 2


def distance(point: complex, box: Box) -> float:
    x, y = point.real, point.imag
    return abs(complex(max(box[0] - x, 0, x - box[2]), max(box[1] - y, 0, y - box[3])))


def overlap(first: Box, second: Box) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]


def room_around(box: Box, frame: Box) -> Box:
    """How far the box is from each side of the frame."""
    return box[0] - frame[0], box[1] - frame[1], frame[2] - box[2], frame[3] - box[3]
