"""Files as people save them, and print outside ASCII."""

import json
from random import Random

import cv2
import pytest

from glyphwire import Reader
from glyphwire_training.rendering.conditions import plain
from glyphwire_training.rendering.fonts import Face, package_files
from glyphwire_training.rendering.scenes import print_slip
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
