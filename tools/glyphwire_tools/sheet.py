"""The HTML sheet of an evaluation's failures. It is one file, with no script."""

import base64
from dataclasses import dataclass
from html import escape
from pathlib import Path

import cv2

from glyphwire import Reading
from glyphwire.system.images import as_grey
from glyphwire_tools.explain import outlined
from glyphwire_training.scoring.measures import words
from glyphwire_training.scoring.score import Rule, is_right

_MOST_SHOWN, _LONGEST_SIDE = 300, 1000
_STYLE = (
    "body{font:15px sans-serif;margin:2em}"
    "td,th{border-top:1px solid #ccc;padding:.5em;text-align:left;vertical-align:top}"
    "table{border-collapse:collapse}"
    "img{max-width:45vw;max-height:40em}pre{margin:0;white-space:pre-wrap}.wrong{background:#fdd}"
)


@dataclass(frozen=True)
class Result:
    image: Path
    truth: str
    answer: str | None
    reading: Reading


def failure_sheet(summary: str, rule: Rule, results: list[Result]) -> str:
    failures = [each for each in results if not is_right(rule, each.answer, each.truth) and (each.truth or each.answer)]
    failures.sort(key=lambda each: (each.answer is None, -(words(each.truth) - words(each.reading.text)).total()))
    return (
        f"<!doctype html><meta charset=utf-8><title>{escape(summary)}</title>"
        f"<style>{_STYLE}</style><h1>{escape(summary)}</h1>"
        + (_curve(rule, results) if rule.scores_value else "")
        + f"<p>The worst {min(len(failures), _MOST_SHOWN)} of {len(failures)} failures.</p>"
        + "<table><tr><th>Image<th>Label<th>Read<th>Outcome"
        + "".join(_row(rule, each) for each in failures[:_MOST_SHOWN])
        + "</table>"
    )


def _row(rule: Rule, result: Result) -> str:
    quads = [] if rule.is_line else [line.quad for line in result.reading.lines]
    picture = outlined(as_grey(result.image), quads, (40, 40, 230))
    if (scale := _LONGEST_SIDE / max(picture.shape)) < 1 and min(picture.shape[:2]) * scale >= 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    encoded = base64.b64encode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()).decode()
    truth, read = result.truth, result.reading.text
    if rule.measure == "words":  # only the words that differ
        truth, read = (" ".join((words(a) - words(b)).elements()) for a, b in ((truth, read), (read, truth)))
    is_wrong = rule.scores_value and result.answer is not None
    outcome = f"sent {result.answer}" if is_wrong else result.reading.reason or ""
    return (
        f'<tr class="{"wrong" * is_wrong}"><td>{escape(result.image.name)}<br>'
        f'<img src="data:image/jpeg;base64,{encoded}">'
        f"<td><pre>{escape(truth)}</pre><td><pre>{escape(read)}</pre><td>{escape(outcome)}"
    )


def _curve(rule: Rule, results: list[Result]) -> str:
    """Right against wrong as the confidence threshold falls, with a dot where it stands."""
    guessed = sorted((each for each in results if each.reading.guess), key=lambda each: -each.reading.confidence)
    right = wrong = 0
    points = [(0, 0)]
    for each in guessed:
        is_good = is_right(rule, each.reading.guess, each.truth)
        right, wrong = right + is_good, wrong + (not is_good)
        points.append((wrong, right))
    most_wrong, chosen = max(wrong, 5), points[sum(each.answer is not None for each in results)]

    def place(point: tuple[int, int]) -> tuple[float, float]:
        return round(50 + 400 * point[0] / most_wrong, 1), round(215 - 200 * point[1] / len(results), 1)

    path = " ".join("{},{}".format(*place(point)) for point in points)
    return (
        '<svg width="480" height="255" font-size="12"><path d="M50 15V215H450" fill="none" stroke="#888"/>'
        f'<polyline points="{path}" fill="none" stroke="#06c" stroke-width="2"/>'
        '<circle cx="{}" cy="{}" r="5" fill="#c00"/>'.format(*place(chosen))
        + '<text x="10" y="20">100%</text><text x="10" y="120">right</text><text x="38" y="228">0</text>'
        f'<text x="440" y="230">{most_wrong}</text>'
        '<text x="90" y="245">wrong values as the threshold falls; the dot is the one in use</text></svg>'
    )
