"""Reads single characters that are found by their edges in a cluttered scene."""

import numpy as np

from glyphwire.detect.edges import find_edge_boxes
from glyphwire.detect.rows import chains
from glyphwire.geometry import MARGIN_ABOVE, Grey, Quad, gap_between, spanning
from glyphwire.reading import Character, Line
from glyphwire.recognize.forms import one_character
from glyphwire.recognize.job import Job

_LIKELY = 0.3


def read_edge_boxes(operator: str, frame: Grey, job: Job) -> list[Line]:
    """The model itself tells characters from the rest, and those that are left are gathered into lines."""
    taken = np.zeros_like(frame)
    read = []
    for left, top, right, bottom in find_edge_boxes(frame, operator):
        margin, middle = 1 + (bottom - top) // 10, ((left + right) // 2, (top + bottom) // 2)
        crop = frame[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
        # The hole of a character that is already taken is no second character.
        if not taken[min(middle[1], len(frame) - 1), min(middle[0], frame.shape[1] - 1)]:
            character = one_character(crop, job.model)
            if character.text.isalnum() and character.confidence > _LIKELY:
                taken[top:bottom, left + 1 : right - 1] = 255
                read.append((Quad(*middle, right - left, bottom - top), character))
    job.trace("binarize", taken)
    lines = []
    for chain in chains([box for box, _ in read], gap=1.5):
        members = sorted((read[number] for number in chain), key=lambda each: each[0].x)
        row = spanning([box for box, _ in members])
        row = row.part(-(row.width + row.height) / 2, (row.width + row.height) / 2, 1 + 2 * MARGIN_ABOVE)
        characters: list[Character] = []
        for (box, character), (before, _) in zip(members, members[:1] + members, strict=False):
            position = 0.5 + row.locate(box.x, box.y)[0] / row.width
            characters += [Character(" ", 1, position)] * (gap_between(before, box) > row.height / 3)
            characters.append(character._replace(position=position))
        lines.append(Line.of(characters, row))
    return lines
