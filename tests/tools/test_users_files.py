"""Files as people save them, and print outside ASCII."""

import json
import os
from random import Random

import cv2
import pytest

from glyphwire import InputError, Reader
from glyphwire_training.rendering.conditions import plain
from glyphwire_training.rendering.fonts import Face, package_files
from glyphwire_training.rendering.scenes import print_slip
from glyphwire_training.scoring.folders import Labelled, listed_images
from glyphwire_training.scoring.set_table import load_set_table
from support import frame_of, glyphwire, needs_fonts


def from_windows(path, text):
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "Caisse n°1 été").mkdir()
    for number, ending in (10, "PNG"), (2, "JPG"), (1, "Jpeg"):
        (folder / f"Reçu {number}.{ending}").write_bytes(
            cv2.imencode(f".{ending}", frame_of(f"AB-{number:04}"))[1].tobytes()
        )
        from_windows(folder / f"Reçu {number}.GT.TXT", f"AB-{number:04} \n\n")
    for stray in "Thumbs.db", "desktop.ini", ".DS_Store", "._Reçu 1.Jpeg", "notes.txt":
        (folder / stray).write_bytes(b"\0\1")
    (folder / "old.png").mkdir()
    from_windows(folder / "Bon cadeau.TOML", "# é\npattern = '[A-Z]{2}-\\d{4}'\n")
    from_windows(
        folder / "config.toml", f"profiles = ['Bon cadeau.TOML']\nsources = ['{folder}']\n[replay]\nstills = true\n"
    )
    return folder


def test_read_and_run_take_them_in_order(folder):
    for words in (
        ["read", folder, "--no-names", "--profile", folder / "Bon cadeau.TOML"],
        ["run", "--config", folder / "config.toml"],
    ):
        done = glyphwire(*words)
        assert (done.returncode, done.stdout.split()) == (
            0,
            ["AB-0001", "AB-0002", "AB-0010"],
        ) and "png" not in done.stderr


def test_eval_teach_and_doctor_take_them(folder, tmp_path):
    done = glyphwire("eval", folder, "--profile", folder / "Bon cadeau.TOML", "--json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["right"]) == (0, 3)
    assert glyphwire("teach", folder, "--out", folder / "Bon été.gwm", "--method", "matrix").returncode == 0
    assert glyphwire("doctor", "--config", folder / "config.toml", "--state-dir", tmp_path).returncode == 0


@pytest.mark.parametrize(
    "content",
    [
        "Tags of May\n\nimage,price\na.JPG,0450\nb.png,\n",
        "sep=;\nprice;image\n0450;a.JPG\n;;\n;b.png\n",
        'Photo,,\nimage,shop,Value\na.JPG,"Leeds, north",0450\nb.png,York,\n',
    ],
)
def test_a_list_of_images_may_have_a_title_and_other_columns(content, tmp_path):
    from_windows(path := tmp_path / "list.csv", content)
    assert [(each.image.name, each.truth()) for each in listed_images(path)] == [("a.JPG", "0450"), ("b.png", "")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("list.csv", "a.png,4.50\nb.png,1.20\n", "expected a header"),
        ("list.csv", "image,net,gross\na.png,4.50,5.40\n", "line 1: the header must have one column named `value`"),
        ("list.csv", "image,value\na.png,4.50\nb.png,4,50\n", "line 3: more cells than columns"),
        ("list.csv", "image,value\na.png,4.50\nSum,4.50\n", "line 3: expected an image"),
        ("a.boxes.csv", "left;top;right;bottom;text\n10;20;1.200;60;A\n", "line 2: the point in 1.200"),
        (
            "sets.toml",
            "[sets.tags]\npath = '.'\nflor = 9\n",
            r"\[sets.tags\]: unknown key `flor`; did you mean `floor`",
        ),
    ],
)
def test_a_table_that_could_be_misread_is_refused_at_its_line(name, content, message, tmp_path):
    (path := tmp_path / name).write_text(content)
    load = {"list.csv": listed_images, "sets.toml": load_set_table}.get(name)
    with pytest.raises(InputError, match=message):
        load(path) if load else Labelled(path, None, path, None).boxes()


def test_a_name_that_the_terminal_cannot_show_is_escaped(folder, tmp_path):
    done = glyphwire("eval", folder, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and r"Caisse n\xb01" in done.stdout


@needs_fonts
@pytest.mark.parametrize("family", ["LiberationSans-Regular", "LiberationSerif-Bold", "LiberationMono-Regular"])
def test_print_outside_ascii_is_never_a_digit(family, text_reader):
    font = Face(next(path for path in package_files("fonts-liberation2") if path.stem == family)).font

    def sent(reader, text):
        return reader.read(plain(Random(0), print_slip(text, 40, font))).value

    assert sent(text_reader, "Thé à emporter £4.50") == "The a emporter _4.50"
    assert [sent(Reader("price"), text) for text in ("£4.50", "€ 7,25", "13,40€")] == ["4.50", "7.25", "13.40"]
    for text in "Oven 180°", "Area 35 m²", "Weight 2½ kg", "Dose 50µg":
        assert [each for each in sent(text_reader, text) if each.isdigit()] == [
            each for each in text if "0" <= each <= "9"
        ]
