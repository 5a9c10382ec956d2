"""Profiles on print that is laid out by hand, with no model in the way."""

from glyphwire import Line
from glyphwire.bundles.bundle import Thresholds
from glyphwire.fields.profile import Profile, load_profile
from glyphwire.fields.scanned_text import decide_scanned
from glyphwire.fields.verdict import first_accepted, verdict
from glyphwire.geometry import Quad
from glyphwire.layout import in_rows
from glyphwire.reading import Character


def profile(source):
    return Profile(source, "test", "test.toml") if "=" in source else load_profile(source)


def value(source, text):
    return decide_scanned(text, None, profile(source)).value


def line(text, left=0, top=0, height=20, doubts=None):
    """`doubts` gives, by index, a character's confidence and then its rival."""
    characters = [Character(each, 1, (at + 0.5) / len(text)) for at, each in enumerate(text)]
    for at, (confidence, rival) in (doubts or {}).items():
        characters[at] = characters[at]._replace(confidence=confidence, rivals=((rival, 1 - confidence),))
    width = 0.5 * height * len(text)
    return Line.of(characters, Quad(left + width / 2, top + height / 2, width, height))


def table(text):
    """A row for each line of the text, and a column for each Tab."""
    rows = [row.split("\t") for row in text.split("\n")]
    return [line(cell, 300 * x, 26 * y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell]


def read(source, lines):
    rows = in_rows(table(lines) if isinstance(lines, str) else lines)
    return first_accepted([profile(source)], lambda each: verdict(rows, each, Thresholds(0.9, 0.9, 0.9)))
