"""Reads single characters that are found by their edges in a cluttered scene."""

import numpy as np

from glyphwire.arrays import Grey
from glyphwire.models.ctc import Character
from glyphwire.reading import Line, Rows
from glyphwire.transcribe.forms import one_character
from glyphwire.transcribe.job import Job
from glyphwire.transcribe.page import in_order
from glyphwire.vision.edges import find_edge_boxes
from glyphwire.vision.lines import find_lines

_LIKELY = 0.3


def read_edge_boxes(operator: str, frame: Grey, job: Job) -> Rows:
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
                read.append((middle, right - left, character))
    job.trace("binarize", taken)
    lines = []
    for found in find_lines(taken):
        strip, characters, end = found.strip, list[Character](), None
        for (along, down), width, character in sorted(
            (strip.locate(*middle), width, each) for middle, width, each in read
        ):
            if abs(along) < strip.width / 2 and abs(down) < strip.height / 3:
                position = 0.5 + along / strip.width
                characters += [Character(" ", 1, position)] * (
                    end is not None and along - width / 2 - end > strip.height / 3
                )
                characters.append(character._replace(position=position))
                end = along + width / 2
        lines += [(found, Line.of(characters, strip))] if characters else []
    return in_order(lines)
