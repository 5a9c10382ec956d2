"""Teaching from photos: the arithmetic, the pairing of rows with text, and the command."""

import string
import subprocess
import sys
from itertools import groupby, product
from random import Random

import cv2
import numpy as np
import pytest

from glyphwire import Reader
from glyphwire.bundles.bundle import load_bundle
from glyphwire.bundles.library import shipped_path
from glyphwire.recognize.models import LineModel
from glyphwire.updates.self_test import self_test
from glyphwire_training.photos import rows_of_photo
from glyphwire_training.rendering.odd_prints import odd_photo
from glyphwire_training.rendering.scenes import print_slip
from glyphwire_training.samples import Sample
from glyphwire_training.teaching.adaptation import Strip
from glyphwire_training.teaching.ctc_paths import occupancy, states_of
from glyphwire_training.teaching.layers import Pass, layers_of
from support import frame_of, glyphwire


@pytest.fixture(scope="module")
def general():
    return load_bundle(shipped_path("text"))


def layers_in(bundle):
    return layers_of(bundle.files[bundle.manifest.models[0].file])


def strip_of(*texts):
    return Strip([Sample(print_slip(text, margin=0.3)[38:82], text) for text in texts], 24)


def test_lines_in_a_strip_are_scored_as_the_runtime_scores_each(general):
    strip = strip_of("Lot 4471", "18.90")
    logits = Pass(layers_in(general), strip.ink, strip.is_line).logits
    for line, span in zip(strip.lines, strip.spans, strict=True):
        odds = np.exp(logits[span])
        assert (
            np.abs(odds / odds.sum(axis=1, keepdims=True) - LineModel(general).probabilities(line.crop)).mean() < 5e-4
        )


def test_every_slope_is_what_a_nudge_of_its_weights_gives(general):
    layers, strip, rng = layers_in(general), strip_of("A7", "5"), np.random.default_rng(0)
    ink = strip.ink.astype(np.float64)
    for layer in layers:
        layer.filters, layer.bias = layer.filters.astype(np.float64), layer.bias.astype(np.float64)
    run = Pass(layers, ink, strip.is_line)
    errors = rng.normal(size=run.logits.shape)
    weights = [each for layer in layers for each in (layer.filters, layer.bias)]
    for weight, slope in zip(weights, run.slopes(errors.copy()), strict=True):
        weight += (nudge := 1e-9 * rng.normal(size=weight.shape))
        change = ((Pass(layers, ink, strip.is_line).logits - run.logits) * errors).sum()
        weight -= nudge
        assert change == pytest.approx((slope * nudge).sum(), rel=0.01)


@pytest.mark.parametrize("labels", [[], [1], [1, 2], [2, 2], [1, 2, 1], [1, 1, 1, 1]])
def test_occupancy_is_the_sum_over_every_path(labels):
    probabilities, expected = np.random.default_rng(1).dirichlet([1, 1, 1], 5), np.zeros((5, 3))
    for path in product(range(3), repeat=5):
        if [label for label, _ in groupby(path) if label] == labels:
            expected[range(5), path] += probabilities[range(5), path].prod()
    shares = occupancy(probabilities, states_of(labels)) @ np.eye(3)[states_of(labels)]
    assert shares == pytest.approx(expected / max(expected[0].sum(), 1e-30), abs=1e-5)


@pytest.mark.parametrize("degrees", [4, 184])
def test_a_label_finds_its_own_rows_among_others(degrees, general):
    rows = rows_of_photo(
        frame_of("Northern Fasteners Limited\nK4471\nMade in Leeds\n27 BT", degrees=degrees), "K4471\n27 BT"
    )
    assert ["".join(c.text for c in LineModel(general).read(row.crop)) for row in rows] == ["K4471", "27 BT"]


def code(rng):
    return "".join(rng.choices("KHX", k=1) + rng.choices(string.digits, k=6))


# A print that the shipped model is sure to misread: its 4 is shaped like a P, and its 7 like a Y.
def misleading(rng, text):
    return odd_photo(rng, "stencil", text.translate(str.maketrans("47", "PY")))


def folder_of(folder, photos):
    folder.mkdir()
    for number, (frame, text) in enumerate(photos):
        cv2.imwrite(str(folder / f"{number}.jpg"), frame)
        (folder / f"{number}.gt.txt").write_text(text)
    return folder


def test_a_misread_print_is_taught_without_torch_and_drafted_and_added_to(tmp_path):
    rng, out, profile = Random(3), tmp_path / "crate.gwm", tmp_path / "crate.toml"
    photos = folder_of(tmp_path / "photos", [(misleading(rng, text), text) for text in (code(rng) for _ in range(12))])
    program = "import sys, glyphwire_tools.cli as c; sys.modules.update(torch=None, scipy=None); sys.exit(c.main())"
    words = ["teach", photos, "--out", out, "--draft", profile, "--steps", "130"]
    done = subprocess.run([sys.executable, "-c", program, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "on 3 of the 12 photos" in done.stdout and "shipped model:" in done.stdout and "worse" not in done.stdout
    taught, shipped = load_bundle(out).manifest.accuracy.values()
    assert taught > 90 and taught > shipped
    self_test(load_bundle(out))

    further = [(misleading(rng, text), text) for text in ("K470214", "X774056", "H938471", "K145792", "X604437")]
    values = [Reader(profile, out).read(frame).value in (text, None) for frame, text in further]
    assert all(values) and sum(Reader(model=out).read(frame).text == text for frame, text in further) >= 4
    assert not any(Reader().read(frame).text == text for frame, text in further)
    assert Reader(model=out).read(frame_of("Net weight 250 g")).text == "Net weight 250 g"

    more = folder_of(tmp_path / "more", further[:1])
    assert "no score" in glyphwire("teach", more, "--add-to", out, "--out", out, "--steps", 2).stdout
    assert (
        load_bundle(out).manifest.version == 2 and sum(name.endswith(".jpg") for name in load_bundle(out).files) == 13
    )


def test_teaching_says_when_it_made_things_worse(tmp_path):
    # Only the photo that is held out has its true text.
    texts = ["4821 3075", "9310 4826", "2754 1938", "6083 5412"]
    held_out = Random(0).sample(range(4), 4)[0]
    wrong = str.maketrans(string.digits, "5678901234")
    photos = [(frame_of(text), text if n == held_out else text.translate(wrong)) for n, text in enumerate(texts)]
    done = glyphwire("teach", folder_of(tmp_path / "photos", photos), "--out", tmp_path / "x.gwm", "--steps", 40)
    assert "teaching made things worse" in done.stdout
