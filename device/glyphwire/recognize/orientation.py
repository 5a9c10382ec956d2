"""Reads a group of lines the right way up, which is judged by what the model can read of them."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product

from glyphwire.detect.centre_lines import Found
from glyphwire.detect.rows import SAME_DIRECTION
from glyphwire.geometry import Grey, Quad
from glyphwire.reading import Line
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.recognize.job import Job
from glyphwire.recognize.legibility import reads_otherwise
from glyphwire.recognize.lines import ReadLine, read_line, read_lines, with_cut_ends

Framing = Callable[[Grey, Quad], Quad]
_PROBES = 4
_WIDEST_ALONE = 1.35  # heights, with its margins, of one upright character
_ROWS_APART, _APART = 4, 15  # in line heights, across the rows and along them: how near a witness must be


def read_group(frame: Grey, group: list[Found], job: Job, framing: Framing) -> list[tuple[Found, ReadLine]]:
    """The lines of a group all point one way. The first few are read both ways, unless one way is plainly right."""

    def framed(found: Found) -> Found:
        return Found(framing(frame, found.quad), found.score, found.is_column)

    def read(found: Found) -> ReadLine:
        return read_lines(frame, [framed(found)], job)[0]

    def score(reads: list[ReadLine]) -> int:
        return sum([each.legibility.worth + each.telling for each in reads])

    ways = [group] if job.upright else [group, [_turned_over(each) for each in group]]
    if abs(math.cos(group[0].quad.angle)) < math.sin(SAME_DIRECTION):  # a row on its side looks much like a column
        ways += [[each._replace(is_column=not each.is_column) for each in way] for way in ways]
    probes: list[list[ReadLine]] = [[] for _ in ways]
    for number, way in product(range(min(_PROBES, len(group))), range(len(ways))):
        probes[way].append(read(ways[way][number]))
        if _is_plainly_upright(probes[way][-1]):
            break
    else:
        scores = [
            score(each) // (1 + (number > 1)) for number, each in enumerate(probes)
        ]  # the detector is mostly right
        way = scores.index(max(scores)) if max(scores) > max(1, 2 * scores[0]) else 0
        if max(scores) > max(1, scores[way]):
            probes[way] = [replace(each, line=replace(each.line, is_reversible=True)) for each in probes[way]]
    reads, pairs = probes[way] + read_lines(frame, list(map(framed, ways[way][len(probes[way]) :])), job), []
    for number, (found, best) in enumerate(zip(ways[way], reads, strict=True)):
        others = [each[number] for each in probes if number < len(each)]
        # Two items in view may lie opposite ways.
        if len(others) < 2 and best.looks_upside_down and len(best.line.text) > 2 and not job.upright:
            others.append(read(_turned_over(found)))
        better = (each for each in others if each.telling and each.legibility.worth > max(2, 3 * best.legibility.worth))
        pairs.append((found, next(better, best)))
    return pairs


def _turned_over(found: Found) -> Found:
    return found._replace(quad=found.quad.turned_over())


def _is_plainly_upright(read: ReadLine) -> bool:
    is_known = 6 * read.line.text.count(UNKNOWN) < len(read.line.text)
    return is_known and read.telling >= 2 and read.legibility.worth >= max(3, read.legibility.doubtful)


def finished_lines(frame: Grey, reads: list[ReadLine], job: Job) -> list[Line]:
    """Marks cut ends, and each line that reads otherwise upside down, unless print beside it shows the way up.

    Print further off may be on the counter or on another item, and says nothing of this one.
    """
    witnesses, lines = [each.line.quad for each in reads if each.telling], []
    for each in reads:
        line = each.line
        is_silent = each.legibility.sure and not (job.upright or each.legibility.telling or each.telling)
        is_reversible = line.is_reversible
        if is_silent and not is_reversible and not _has_witness(line.quad, witnesses):
            is_on_its_side = len(line.text) == 1 and line.quad.length > _WIDEST_ALONE and line.text not in "MWmw"
            is_reversible = is_on_its_side or reads_otherwise(
                line.characters, read_line(frame, line.quad.turned_over(), job, line.is_column).line.characters
            )
        lines.append(Line(with_cut_ends(each, frame), line.quad, line.text, line.is_column, is_reversible))
    return lines


def _has_witness(quad: Quad, witnesses: list[Quad]) -> bool:
    for witness in witnesses:
        (along, down), unit = witness.locate(quad.x, quad.y), max(quad.height, witness.height)
        is_near = abs(down) < _ROWS_APART * unit and abs(along) < witness.width / 2 + _APART * unit
        if is_near and math.cos(witness.angle - quad.angle) > math.cos(SAME_DIRECTION):
            return True
    return False
