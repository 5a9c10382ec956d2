import string
from functools import partial
from random import Random

import cv2
import numpy as np
import pytest
from PIL import ImageFont

from glyphwire import Reader
from glyphwire.bundles.bundle import load_bundle
from glyphwire.bundles.library import shipped_path
from glyphwire.updates.install import install
from glyphwire.updates.signatures import sign
from glyphwire.updates.slots import Store
from glyphwire_training.classifiers.artmap import FuzzyArtmap
from glyphwire_training.classifiers.methods import METHODS
from glyphwire_training.comparison import circle_in_square
from glyphwire_training.recipe import Recipe
from glyphwire_training.rendering import scans
from glyphwire_training.rendering.forms import filled_form
from glyphwire_training.rendering.pen import pen_stroke
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip
from glyphwire_training.train_glyphs import train_glyphs
from support import frame_of, glyphwire, needs_fonts

WEAK = {"associator-one-number", "12-12-2-1", "2-5-5-5-1"}


@pytest.fixture(scope="module")
def font(tmp_path_factory):
    """Pillow's own, as a file."""
    path = tmp_path_factory.mktemp("font") / "Sample Font.TTF"
    path.write_bytes(ImageFont.load_default(20).font_bytes)
    return path


@pytest.mark.parametrize("method", METHODS)
def test_every_method_makes_a_bundle_that_can_be_flashed_and_read_with(method, font, keys, tmp_path):
    recipe = Recipe("digits", method=method, characters=string.digits, steps=250 if method == "cnn" else 1200)
    (tmp_path / "digits.gwm").write_bytes(packed := train_glyphs(recipe, [], [font]))
    in_int8, in_float = load_bundle(tmp_path / "digits.gwm").manifest.accuracy.values()
    assert in_int8 > (20 if method in WEAK else 80) and in_float - in_int8 < (8 if method in WEAK else 2)
    install(sign(packed, keys.secret), Store(tmp_path / "state"), keys.trusted, allow_volatile=True)
    if method not in {*WEAK, "topology"}:
        assert Reader(model=tmp_path / "digits.gwm").read(frame_of("4 2 7", 26, 0)).text == "4 2 7"


@pytest.mark.parametrize("method", ["matrix", "hog", "artmap"])
def test_a_glyph_unlike_any_template_is_not_named(method, font, tmp_path):
    (tmp_path / "digits.gwm").write_bytes(
        train_glyphs(Recipe("digits", method=method, characters=string.digits), [], [font])
    )
    assert Reader(model=tmp_path / "digits.gwm").read(frame_of("4 2 W 7", 26, 0)).value.split()[2].strip("_") == ""


def test_the_edge_finder_picks_characters_out_of_clutter(font, tmp_path):
    options = ["--method", "network", "--features", "hog", "--hidden", 48, "--finder", "canny", "--steps", 1200]
    assert glyphwire("train", *options, "--font", font, "--out", tmp_path / "signs.gwm").returncode == 0
    scene = np.pad(print_slip("K 47", 60), 150, mode="edge")
    for place in range(4):
        cv2.circle(scene, (60 + 130 * place, 70), 18 + 3 * place, 40, -1)
    assert Reader(model=tmp_path / "signs.gwm").read(scene).text.replace(" ", "") == "K47"


def test_artmap_solves_circle_in_square_with_few_categories():
    _, in_int8, categories = circle_in_square()
    assert in_int8 >= 94 and 30 <= categories <= 70


def test_artmap_learns_a_new_class_without_forgetting_and_keeps_to_its_cap():
    rng, network = np.random.default_rng(0), FuzzyArtmap(2, vigilance=0.8, most_categories=6)
    centres = np.array([[-2, -2], [2, 2], [2, -2]], np.float32)
    for label, centre in enumerate(centres):
        network.learn(centre + rng.normal(0, 0.2, (50, 2)), np.full(50, label))
    fitted = network.fitted()
    assert fitted.outputs[fitted.in_float(centres).argmax(axis=1)].tolist() == [0, 1, 2]
    network.learn(rng.uniform(-4, 4, (300, 2)), rng.integers(3, size=300))
    assert network.categories == 6


@needs_fonts
def test_compare_writes_the_table_and_its_plots(tmp_path):
    done = glyphwire("compare", "--out", tmp_path, "--shrink", 10, "--method", "associator", "--method", "hog")
    rows = [row.split(" | ") for row in (tmp_path / "table.md").read_text().splitlines()[2:]]
    assert done.returncode == 0 and len(rows) == 5 and all(float(row[-4]) > 70 for row in rows if "match" not in row[1])
    assert len(list(tmp_path.glob("*.png"))) == 4


def test_a_font_file_is_taught_and_then_reads_through_profiles(font, tmp_path):
    done = glyphwire("teach", font, "--out", tmp_path / "Shop Font.gwm", "--characters", "0123456789.-€中TOAL")
    assert done.returncode == 0 and "expect about" in done.stdout and "中" in done.stdout.partition("missing:")[2]
    frame = frame_of("TOTAL -128.40")
    assert Reader("shop-font", tmp_path / "Shop Font.gwm").read(frame).value == "TOTAL -128.40"
    assert Reader("price", tmp_path / "Shop Font.gwm").read(frame).value == "-128.40"


def photos(folder, pool, count=12):
    folder.mkdir()
    rng = Random(0)
    for number in range(count):
        text = "\n".join(" ".join("".join(rng.choices(pool, k=4)) for _ in "ab") for _ in range(1 + number % 2))
        cv2.imwrite(
            str(folder / f"{number}.JPG"), Counter(rng).frame(print_slip(text), Pose(degrees=rng.uniform(-6, 6)))
        )
        (folder / f"{number}.gt.txt").write_bytes(text.replace("\n", "\r\n").encode() + b"\r\n")
    return folder


def test_a_method_is_taught_from_photos_and_more_can_be_added(tmp_path):
    teach = partial(glyphwire, "teach", "--method", "network")
    first, second, frame = tmp_path / "stamp.gwm", tmp_path / "more.gwm", frame_of("2718 KX")
    assert teach(photos(tmp_path / "digits", string.digits), "--out", first).returncode == 0
    assert Reader(model=first).read(frame).text.startswith("2718 ") and "K" not in Reader(model=first).read(frame).text
    assert teach(photos(tmp_path / "letters", "KXP", 6), "--add-to", first, "--out", second).returncode == 0
    assert Reader(model=second).read(frame).value == "2718 KX"
    assert (load_bundle(second).manifest.name, load_bundle(second).manifest.version) == ("stamp", 2)


@pytest.mark.parametrize(
    ("name", "message"), [("missing.ttf", "no such"), ("notes.txt", "not a TrueType"), (".", "NAME.gt.txt")]
)
def test_teach_names_what_is_wrong_with_its_source(name, message, tmp_path):
    (tmp_path / "notes.txt").write_text("not a font")
    done = glyphwire("teach", name, "--out", "x.gwm", cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr and not (tmp_path / "x.gwm").exists()


@needs_fonts
def test_a_line_model_is_fine_tuned_from_its_bundle(tmp_path):
    """The labels call every 8 an A, which only learning can bring about."""
    folder = photos(tmp_path / "photos", "1238", 8)
    for label in folder.glob("*.txt"):
        label.write_text(label.read_text().replace("8", "A"))
    done = glyphwire(
        "train", "--from", "micr", "--data", folder, "--steps", 400, "--threads", 1, "--out", tmp_path / "tuned.gwm"
    )
    assert done.returncode == 0, done.stderr
    before, after = (
        Reader(model=each).read(frame_of("1282")).text for each in (shipped_path("micr"), tmp_path / "tuned.gwm")
    )
    assert after.endswith("2A2") and "A" not in before
    assert load_bundle(tmp_path / "tuned.gwm").manifest.accuracy["rendered lines, int8"] > 80


def written(character, seed=0):
    return 255 - np.pad(pen_stroke(Random(seed), character, 1, 2), ((6, 6), (14, 0)))


@pytest.mark.parametrize("style", ["joined", "apart", "comb"])
def test_a_boxed_number_is_read_and_any_flaw_refuses_it(style, tmp_path):
    (tmp_path / "boxes.toml").write_text("bundle = 'hand-capitals'\npattern = '[0-9]+'")
    reader, digits = Reader(tmp_path / "boxes.toml"), [written(each) for each in "205863"]
    assert Reader("hand-digits").read(filled_form(Random(3), digits, style)).text == "205863"
    assert reader.read(filled_form(Random(3), [*digits, None], style)).value == "205863"
    flaws = [
        None,
        scans.crossed_out(Random(1), digits[2]),
        cv2.circle(np.full_like(digits[2], 255), (30, 30), 14, 0, -1),
    ]
    assert [reader.read(filled_form(Random(3), [*digits[:2], flaw, *digits[3:]], style)).value for flaw in flaws] == [
        None
    ] * 3


def test_a_free_written_number_with_touching_digits_is_made_out():
    ink = np.zeros((160, 420), np.uint8)
    for place, each in enumerate("25083"):
        window = ink[50:106, 110 + 27 * place :][:, :56]
        np.maximum(window, pen_stroke(Random(place), each, 0, 3), out=window)
    assert Reader("hand-digits").read(230 - ink // 4 * 3).guess == "25083"


@needs_fonts
def test_block_capitals_in_boxes_keep_the_space_between_words():
    face = scans.pick_face(Random(0), "sans")
    boxes = [255 - scans.printed(face, each) if each != " " else None for each in "MEG KAY"]
    assert Reader("hand-capitals").read(filled_form(Random(3), boxes, "joined")).value == "MEG KAY"
