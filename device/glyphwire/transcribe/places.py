"""Reads the digits under bars, and displays."""

from collections.abc import Callable, Iterable, Sequence

from glyphwire.arrays import Grey
from glyphwire.legibility import is_a_thing
from glyphwire.models.ctc import decode
from glyphwire.reading import Line, Rows
from glyphwire.transcribe.job import Job
from glyphwire.vision.strips import Strip, straighten

_SURE, _LIKELY = 0.95, 0.3


def read_places(find: Callable[[Grey], Sequence[Iterable[Strip]]], frame: Grey, job: Job) -> Rows:
    """Bars and displays give several framings of each place. Each likely reading of a place is a row."""
    model = job.model
    rows: Rows = []
    tried: list[tuple[Strip, Grey]] = []
    for framings in find(frame):
        lines = []
        for strip in framings:
            tried.append((strip, straighten(frame, strip, model.height)))
            line = Line.of(decode(model.probabilities(tried[-1][1]), model.alphabet), strip)
            if any(map(str.isdigit, line.text)) and not is_a_thing(line.characters, strip, frame):
                lines.append(line)
                # A sure product code needs no second look: its check digit is one. A display has none.
                if line.confidence > _SURE and "]" in line.text:
                    break
        lines.sort(key=lambda line: line.confidence)
        distinct = {line.text: line for line in lines if line.confidence > _LIKELY or line is lines[-1]}
        rows += [[line] for line in reversed(distinct.values())]
    job.trace("find", (frame, [strip for strip, _ in tried]))
    job.trace("straighten", [crop for _, crop in tried])
    return rows
