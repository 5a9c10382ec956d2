"""Each integer feature against a float reference, and the cutting of glyphs."""

import cv2
import numpy as np
import pytest

from glyphwire.detect.edges import find_edge_boxes
from glyphwire.recognize import features
from glyphwire.recognize.features import MOMENTS, ONE, TOPOLOGY, Patches
from glyphwire.recognize.glyphs import Glyph, centred, cut_line, whole_glyph
from glyphwire_training.rendering.scenes import print_slip

CHARACTERS = "08B4CUXHZ1e"


def line(text):
    return print_slip(text, 40, margin=0.3)[42:92]


@pytest.fixture(scope="module")
def patches():
    return Patches([whole_glyph(print_slip(each, 40, margin=0.6)[30:100]) for each in CHARACTERS])


@pytest.mark.parametrize("name", features.FEATURES)
def test_features_are_integers_even_for_a_blank_or_a_solid_glyph(name):
    extremes = [
        Glyph(np.full(shape, level, np.uint8)) for shape in ((1, 1), (40, 1), (2, 90), (30, 30)) for level in (0, 255)
    ]
    assert np.issubdtype(features.FEATURES[name](Patches(extremes)).dtype, np.integer)


def test_a_glyph_is_centred_by_mass_wherever_it_stood(patches):
    for patch in patches.grey:
        sums = cv2.moments(patch)
        assert (sums["m10"] / sums["m00"], sums["m01"] / sums["m00"]) == pytest.approx((13.5, 13.5), abs=0.3)
    image = print_slip("4", 40)
    assert np.array_equal(
        *(centred(whole_glyph(image[top : top + 90, left : left + 90]), 28, 20) for top, left in ((20, 30), (27, 35)))
    )


@pytest.mark.parametrize(
    ("feature", "window", "size"),
    [(features.matrix, np.s_[2:26, 5:23], (9, 12)), (features.zones, np.s_[2:26, 2:26], (8, 8))],
)
def test_matrix_and_zones(feature, window, size, patches):
    reference = [
        cv2.resize(each[window].astype(np.float32), size, interpolation=cv2.INTER_AREA).ravel() for each in patches.grey
    ]
    assert np.abs(feature(patches) - reference).max() < 1


def reference_moments(patch):
    ink, (y, x) = (patch >> 4) / (patch >> 4).sum(dtype=float), np.indices(patch.shape)
    x, y = (each - (ink * each).sum() for each in (x, y))
    x, y = (each / np.sqrt((ink * each**2).sum() + 1) for each in (x, y))
    return [(ink * x**p * y**q).sum() for p, q in MOMENTS]


def test_moments_also_where_a_far_speck_would_overflow(patches):
    assert features.moments(patches) / ONE == pytest.approx(
        np.array([reference_moments(each) for each in patches.grey]), rel=0.06, abs=0.12
    )
    lopsided = Patches([])
    lopsided.grey = np.zeros((1, 28, 28), np.uint8)
    lopsided.grey[0, :6, :6], lopsided.grey[0, 27, 27] = 255, 255
    assert features.moments(lopsided)[0] / ONE == pytest.approx(reference_moments(lopsided.grey[0]), rel=0.05)


def test_circularity_holes_and_median_row(patches):
    for (circularity, _, median), solid, grey in zip(features.shape(patches), patches.solid, patches.grey, strict=True):
        outline = max(cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
        assert circularity / ONE == pytest.approx(
            4 * np.pi * cv2.contourArea(outline) / cv2.arcLength(outline, True) ** 2, abs=0.01
        )
        rows = np.flatnonzero(solid.any(axis=1))
        middle = np.median(np.repeat(np.arange(28), grey.sum(axis=1, dtype=int)))
        assert median / ONE == pytest.approx((middle - rows[0]) / len(rows), abs=0.03)
    assert features.shape(patches)[:, 1].tolist() == [1, 2, 2, 1, 0, 0, 0, 0, 0, 0, 1]


def test_topology(patches):
    of = {
        each: dict(zip(TOPOLOGY, row, strict=True))
        for each, row in zip(CHARACTERS, features.topology(patches), strict=True)
    }
    assert [of[each]["ends"] for each in "0CUXH"] == [0, 2, 2, 4, 4]
    assert (of["0"]["crossings"], of["H"]["crossings"], of["8"]["holes"]) == (0, 2, 2)
    assert of["C"]["open_right"] > 20 > of["C"]["open_left"] and of["U"]["open_up"] > 50 > of["U"]["open_down"]
    assert of["Z"]["rising"] > of["Z"]["falling"] and of["H"]["vertical"] > of["H"]["horizontal"] > of["H"]["rising"]


def test_hog(patches):
    for row, glyph in zip(features.hog(patches), patches.glyphs, strict=True):
        patch = centred(glyph, 64, 54).astype(float)
        patch[[0, 1, -2, -1]] = 0
        x, y = (cv2.Sobel(patch, cv2.CV_64F, *order) for order in ((1, 0), (0, 1)))
        apart = np.abs((np.arctan2(y, x)[..., None] - np.arange(8) * np.pi / 4 + np.pi) % (2 * np.pi) - np.pi)
        shares = np.hypot(x, y)[..., None] * np.maximum(0, np.sin(np.pi / 4 - apart)) / np.sin(np.pi / 4)
        assert np.abs(row - np.sqrt(16 * shares.reshape(8, 8, 8, 8, 8).mean(axis=(1, 3)).ravel())).max() < 3.5


def test_dots_join_their_stems_and_rules_are_dropped():
    crop = line("i : 7")
    crop[-4:-2], crop[:, 2:4] = 35, 35
    assert cut_line(np.hstack([crop, crop[:, -1:].repeat(60, axis=1)])).touches_next.count(False) == 3


def test_touching_characters_can_be_parted_and_broken_ones_joined():
    touching = cut_line(cv2.erode(line("88"), np.ones((1, 4), np.uint8)))
    assert touching.touches_next.count(False) == 1 and len(touching.boxes) > 1
    broken = line("0")
    broken[:, broken.shape[1] // 2 - 1 : broken.shape[1] // 2 + 1] = 225
    pieces = cut_line(broken)
    assert pieces.touches_next.count(False) == 2 and (0, len(pieces.boxes)) in pieces.runs()


@pytest.mark.parametrize("operator", ["canny", "sobel", "prewitt"])
def test_edges_box_each_character_at_any_scale(operator):
    for scale in (1, 4):
        scene = cv2.resize(np.pad(print_slip("K 7 M", 40), 100, mode="edge"), None, fx=scale, fy=scale)
        assert len(find_edge_boxes(scene, operator)) == 3
