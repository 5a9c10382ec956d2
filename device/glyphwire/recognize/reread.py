"""Reads a doubtful line again, framed in other ways, and keeps the surest reading."""

from dataclasses import replace

from glyphwire.detect.large_print import large_print_crop
from glyphwire.geometry import Grey, Quad
from glyphwire.reading import Line, Rows
from glyphwire.recognize.contest import surest
from glyphwire.recognize.job import Job
from glyphwire.recognize.lines import crop_of, large_print_model

# How much wider each view is drawn, and how much of the quad's height it shows. Narrow letters need more steps.
_VIEWS = (1.33, 1), (1.1, 0.8), (1.2, 1.2)
_SURE_ENOUGH = 0.97


def reread(frame: Grey, line: Line, job: Job, views: int = len(_VIEWS)) -> Line:
    """A character that another view contradicts stays doubtful, however sure the surest view is of it."""
    model, large = job.model, large_print_model(line, job)
    if model.info.input != "line" or line.is_column:
        return line
    cut_ends = [each for each in line.characters if not (each.text or each.confidence)]
    readings = [[each for each in line.characters if each not in cut_ends]]
    for wider, share in _VIEWS[:views]:
        quad = replace(line.quad, height=share * line.quad.height)
        crop = large_print_crop(frame, quad, large.height, wider) if large else crop_of(frame, quad, model, wider)
        readings.append((large or model).read(crop))
        if readings[-1] and min(each.confidence for each in readings[-1]) > _SURE_ENOUGH:
            break
    best = surest(readings, first_counts_from=0)
    read = Line.of(sorted(best + cut_ends, key=lambda each: each.position), line.quad)
    return replace(read, is_reversible=line.is_reversible)


def reread_place(frame: Grey, rows: Rows, place: list[Quad], job: Job) -> Rows:
    """The rows, with each line that the place runs through read again."""
    return [[reread(frame, line, job) if any(map(line.quad.holds, place)) else line for line in row] for row in rows]
