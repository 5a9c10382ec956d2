"""Reads an image that is one line, already cut out."""

import cv2

from glyphwire.detect.boxes import find_boxes
from glyphwire.detect.displays import without_housing
from glyphwire.geometry import Grey, Quad
from glyphwire.reading import Line
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.forms import read_box_row
from glyphwire.recognize.job import Job
from glyphwire.recognize.legibility import Legibility
from glyphwire.recognize.lines import is_settled
from glyphwire.recognize.reread import reread

# A line that is shorter than this many heights is worth reading again if a character is less sure than this.
_SHORT, _DOUBTFUL = 8, 0.9


def read_crop(crop: Grey, job: Job) -> Line:
    """For a handwriting model it may be a row of boxes. It is turned over only if it is a word that way alone."""
    model, finder = job.model, job.model.info.finder
    if finder == "boxes" and crop.shape[1] > 2 * len(crop) and len(found := find_boxes(crop)) == 1:
        return read_box_row(crop, found[0], model)
    crop = without_housing(crop) if finder == "display" else crop
    line = Line.of((model.quick or model).read(crop), Quad.whole(crop))
    if model.quick and not is_settled(line, model.quick, job):
        line = Line.of(model.read(crop), line.quad)
    if 2 * line.text.count(UNKNOWN) > len(line.text.replace(" ", "")) > 2:
        over = model.read(cv2.rotate(crop, cv2.ROTATE_180))
        if Legibility.of(over, model.thresholds.text).worth > 2:
            return Line.of(over, line.quad.turned_over())
    is_doubtful = line.text and (line.confidence < _DOUBTFUL or UNKNOWN in line.text)
    if is_doubtful and finder == "lines" and crop.shape[1] < _SHORT * len(crop):
        return reread(crop, line, job, views=1)
    return line
