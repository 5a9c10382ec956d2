"""Draws the README's picture: rendered frames, with what glyphwire makes of each."""

import sys
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from glyphwire import Reader
from glyphwire_tools.explain import outlined
from glyphwire_training.rendering.conditions import dotted_slip, plain
from glyphwire_training.rendering.scenes import print_slip

_SIZE, _CAPTION = (400, 250), 44
_SENT, _REFUSED = (20, 140, 60), (205, 70, 15)


def main() -> None:
    rng, reader = Random(4), Reader(["price", "date"])
    frames = [
        plain(rng, print_slip("Coffee Beans\n500 g\t$12.49", 44), 5, 1.1),
        plain(rng, cv2.bitwise_not(print_slip("Oak Table\nEUR 1.234,56", 44)), 160, 1.1),
        plain(rng, dotted_slip(Random(1), "25.12.2031"), -12, 1.4),
        plain(rng, print_slip("Summer Sale\n9.99\t7.49", 44), 0, 1.1),
    ]
    picture = Image.new("RGB", (len(frames) * (_SIZE[0] + 8) - 8, _SIZE[1] + _CAPTION), "white")
    for number, frame in enumerate(frames):
        reading, left = reader.read(frame), number * (_SIZE[0] + 8)
        colour = _SENT if reading.value else _REFUSED
        tile = cv2.resize(frame[110:610, 240:1040], _SIZE, interpolation=cv2.INTER_AREA)
        quads = reading.place or [line.quad for line in reading.lines]
        moved = [each.moved(-240, -110).enlarged(0.5) for each in quads]
        picture.paste(Image.fromarray(np.asarray(outlined(tile, moved, colour))), (left, 0))
        caption = f"sends {reading.value}" if reading.value else f"sends nothing: {reading.reason}"
        ImageDraw.Draw(picture).text((left + 4, _SIZE[1] + 8), caption, colour, ImageFont.load_default(24))
    picture.save(sys.argv[1], quality=90)


if __name__ == "__main__":
    main()
