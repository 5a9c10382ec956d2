"""Joins the pieces of a row, and groups rows by the direction in which they run."""

import math
from dataclasses import replace

import numpy as np

from glyphwire.detect.centre_lines import Found
from glyphwire.geometry import Quad, spanning

SAME_DIRECTION = math.radians(30)
# In heights: a shorter line shows its direction only roughly, and a lone character hardly at all.
_SHORT, _LONE = 2.5, 1.2


def by_direction(lines: list[Found]) -> list[list[Found]]:
    """Groups whose lines all point one way, the group with the most print first and its longest line first."""
    groups: list[list[Found]] = []
    for line in sorted(lines, key=lambda each: -each.quad.length * each.score):
        quad = line.quad
        for group in groups:
            lead = group[0]
            turn = (quad.angle - lead.quad.angle + math.pi / 2) % math.pi - math.pi / 2
            if abs(turn) < SAME_DIRECTION or (quad.length < _LONE):
                turn *= quad.length > _SHORT or (quad.length > _LONE and abs(turn) > SAME_DIRECTION / 3)
                is_flipped = math.cos(lead.quad.angle - quad.angle) < 0
                turned = replace(quad, angle=lead.quad.angle + turn, bend=-quad.bend if is_flipped else quad.bend)
                group.append(Found(turned, line.score, lead.is_column))
                break
        else:
            groups.append([line])
    return sorted(groups, key=lambda group: -sum([each.quad.width * each.score for each in group]))


def chains(quads: list[Quad], gap: float) -> list[list[int]]:
    """The numbers of the quads, gathered where they are print of one size in one row, at most `gap` heights apart."""
    if len(quads) < 2:
        return [[0]] * len(quads)
    x, y, width, height, angle = np.array([[q.x, q.y, q.width, q.height, q.angle] for q in quads], np.float32).T
    # Each quad is placed along each longer one.
    right, down, cos, sin = x - x[:, None], y - y[:, None], np.cos(angle)[:, None], np.sin(angle)[:, None]
    first, second = np.nonzero(np.abs(down * cos - right * sin) < 0.36 * height[:, None])
    along = right[first, second] * cos[first, 0] + down[first, second] * sin[first, 0]
    taller = np.maximum(height[first], height[second])
    fits = (np.abs(along) - (width[first] + width[second]) / 2 < gap * taller) & (width[first] >= width[second])
    fits &= (np.minimum(height[first], height[second]) > 0.65 * taller) & (first != second)
    gathered = {number: [number] for number in range(len(quads))}
    for one, other in zip(first[fits].tolist(), second[fits].tolist(), strict=True):
        if gathered[one] is not gathered[other]:
            both = gathered[one] + gathered[other]
            gathered |= dict.fromkeys(both, both)
    return list({id(chain): chain for chain in gathered.values()}.values())


def joined(lines: list[Found], gap: float) -> list[Found]:
    pieces = ([lines[number] for number in chain] for chain in chains([each.quad for each in lines], gap))
    return [
        row[0]
        if len(row) == 1
        else Found(spanning([each.quad for each in row]), max(each.score for each in row), row[0].is_column)
        for row in pieces
    ]
