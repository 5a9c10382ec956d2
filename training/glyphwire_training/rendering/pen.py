"""Digits as a pen draws them, in the styles of several countries, and the marks that go with them."""

from random import Random

import cv2
import numpy as np

from glyphwire.geometry import Floats, Mask

HEIGHT = 40
# Each style is its strokes, split by "/". A stroke is a curve through points "xy" on a grid of 0 to 9, and
# a point that is given twice is a corner.
STYLES = {
    "0": [
        "60 21 16 39 67 72 50 32 44 93",
        "51 22 18 59 75 61 21",
        "50 22 16 49 76 82 50 31",
        "71 40 13 18 59 85 71 40",
        "40 13 17 49 86 82 40 12 92",
        "30 14 28 59 85 70 41",
    ],
    "1": [
        "06 33 50 50 49 68",
        "05 35 61 50 43 39",
        "50 59",
        "24 42 50 50 54 49/39 69",
        "13 33 51 40 44 49",
        "50 49",
        "15 60 60 59",
        "23 50 50 59/19 99",
        "09 50 50 79",
        "18 44 60 60 65 69",
        "32 60 60 49",
        "14 50 50 49/29 79",
    ],
    "2": [
        "22 40 62 36 09 18 49 97",
        "23 31 60 63 37 19 07 37 69 98",
        "12 40 72 55 19 19 58 99",
        "12 40 72 56 29 08 27 58 99",
        "10 70 70 19 19 99",
        "23 11 40 71 54 28 28 49 88",
        "21 50 62 46 19 19 98",
    ],
    "3": [
        "10 60 60 24 24 64 67 29",
        "21 50 52 34 65 67 39",
        "11 50 72 34 34 75 77 49 08",
        "10 70 70 34 34 75 77 49 08",
        "21 50 62 44 44 76 58 19",
        "12 40 72 44 24 54 86 69 28",
    ],
    "4": [
        "50 15 15 64 64 61 61 49",
        "30 13 25 63/71 39",
        "20 15 15 55/53 59",
        "30 06 06 96/62 69",
        "69 60 60 06 06 96",
        "20 14 45 74/70 69",
        "10 04 25 54 70 70 69",
        "50 15 26 85/63 59",
        "20 14 14 74 72 72 69",
    ],
    "5": [
        "90 50 32 45 48 29 07",
        "04 29 29 33 50 90",
        "90 41 33 56 48 19",
        "80 30 23 55 67 49 18",
        "80 20 20 14 14 54 76 59 08",
        "30 24 24 64 77 49 18/30 90",
        "90 40 22 54 67 39 08",
        "20 13 44 66 48 19/21 90",
    ],
    "6": [
        "70 34 18 39 67 55 37 48",
        "60 24 28 49 67 56 38",
        "60 23 17 49 77 55 17",
        "70 33 17 39 67 65 36 29",
        "50 14 18 59 86 54 26",
        "71 50 23 18 49 76 45 06",
    ],
    "7": [
        "21 50 50 49/15 85",
        "11 31 60 60 39 39 16 95",
        "02 21 50 50 49/05 95",
        "10 60 60 63 39/24 83",
        "21 61 61 55 29/16 86",
        "00 80 80 39",
        "00 70 70 49/15 95",
        "12 10 10 70 70 59/25 95",
        "01 31 70 70 54 49/16 94",
        "02 30 60 60 59 59 26 26 95",
        "11 70 70 69",
    ],
    "8": [
        "70 31 33 66 59 18 35 80",
        "60 32 54 67 39 16 54 72 60",
        "71 40 22 55 77 49 17 44 71",
        "50 22 44 72 50/44 17 49 77 44",
        "60 21 33 67 49 18 44 90",
        "31 60 62 26 29 68 55 22 40",
    ],
    "9": [
        "81 50 22 34 73 71 44 39",
        "63 33 21 50 72 54 39 39 59",
        "72 50 21 23 54 72 72 56 29",
        "44 13 21 50 62 44 44 57 39",
        "62 40 22 44 62 62 57 29 08",
        "54 23 31 60 72 54 45 49 78",
        "71 40 12 34 73 71 71 69",
        "71 40 12 34 73 71 71 76 49 18",
        "73 34 12 40 72 76 59",
        "70 30 03 34 71 71 49",
        "60 21 13 44 72 60 60 75 89",
    ],
    ".": ["48 49"],
    ",": ["57 58 39", "56 39"],
    "-": ["03 63/06 66", "05 95", "06 94", "04 94/07 97", "08 98"],
}


def _curve(points: Floats) -> Floats:
    """Catmull-Rom, so that the pen passes through every point."""
    padded = np.vstack([points[0], points, points[-1]])
    a, b, c, d = (padded[start : len(padded) - 3 + start, None] for start in range(4))
    t = np.linspace(0, 1, 6)[None, :, None]
    return (b + t * (c - a) / 2 + t**2 * (2 * a - 5 * b + 4 * c - d) / 2 + t**3 * (3 * b - a - 3 * c + d) / 2).reshape(
        -1, 2
    )


def pen_stroke(rng: Random, character: str, style: int, width: int) -> Mask:
    ink = np.zeros((HEIGHT + 16, HEIGHT + 16), np.uint8)
    shake, across = rng.uniform(0.15, 0.6), rng.uniform(0.4, 0.95)
    for stroke in STYLES[character][style].split("/"):
        moved = {name: [int(each) + rng.gauss(0, shake) for each in name] for name in stroke.split()}
        points = _curve(np.array([moved[name] for name in stroke.split()])) * [across, 1] * HEIGHT / 9 + 8
        cv2.polylines(ink, [(points * 16).astype(np.int32)], False, 255, width, cv2.LINE_AA, 4)
    return ink


def cross_out(rng: Random, ink: Mask, left: int, top: int, right: int, bottom: int) -> None:
    """A cross, several slashes or a scribble over the box."""

    def near(x: float, y: float) -> list[int]:
        return [round(x + rng.gauss(0, 2)), round(y + rng.gauss(0, 2))]

    left, top, right, bottom = (
        left - rng.randint(1, 7),
        top - rng.randint(0, 4),
        right + rng.randint(1, 7),
        bottom + rng.randint(0, 4),
    )
    slashes = [
        [near(left, y + 8), near(right, y - rng.randint(-8, 16))]
        for y in np.linspace(top + 6, bottom - 8, rng.randint(2, 4))
    ]
    zigzag = [near((left, right)[turn % 2], y) for turn, y in enumerate(np.linspace(top, bottom, rng.randint(5, 9)))]
    scribble = [[rng.randint(left, right), rng.randint(top, bottom)] for _ in range(rng.randint(9, 16))]
    cross = [[near(left, top), near(right, bottom)], [near(left, bottom), near(right, top)]]
    strokes = rng.choice([cross, cross, slashes, [zigzag], [scribble]])
    cv2.polylines(
        ink,
        [np.array(each, np.int32) for each in strokes],
        False,
        rng.randint(200, 255),
        rng.randint(1, 3),
        cv2.LINE_AA,
    )
