"""`glyphwire read` on many files, of every kind, into every form."""

import csv
import io
import json
import os
import subprocess
import sys
from functools import partial

import cv2
import numpy as np
import pytest
import zxingcpp
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from glyphwire_tools.spreadsheet import write_sheet
from glyphwire_training.rendering.scenes import print_slip
from support import COMMAND, ROOT, glyphwire, jpeg_of, save_frames
from typeset_pdf import typeset_pdf


@pytest.fixture
def inbox(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "=1.jpg").write_bytes(jpeg_of("Total 14.99"))
    (folder / "2.PDF").write_bytes(typeset_pdf(["Total 21.50", "Closed", "Total 38.10"]))
    (folder / "3.heic").write_bytes((ROOT / "tests/fixtures/turned.heic").read_bytes())
    return folder


def test_several_files_say_which_value_came_from_which(inbox):
    done = glyphwire("read", "in", "--profile", "price", cwd=inbox.parent)
    assert done.stdout.splitlines() == [
        "in/2.PDF, page 1: 21.50",
        "in/2.PDF, page 3: 38.10",
        "in/3.heic: 47.25",
        "in/=1.jpg: 14.99",
    ]
    assert done.returncode == 1 and "in/2.PDF, page 2: no read" in done.stderr


def test_the_sheet_has_a_row_for_every_page_and_every_bad_file(inbox):
    done = glyphwire("read", "=1.jpg", "2.PDF", "gone.png", "--profile", "price", "--csv", cwd=inbox)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(row["file"], row["page"], row["value"], row["cents"], bool(row["reason"])) for row in rows] == [
        ("'=1.jpg", "1", "14.99", "99", False),
        ("2.PDF", "1", "21.50", "50", False),
        ("2.PDF", "2", "", "", True),
        ("2.PDF", "3", "38.10", "10", False),
        ("gone.png", "1", "", "", True),
    ]
    assert done.returncode == 2


@given(st.lists(st.text("=+-@;,\t\r\n\"' 1a＝", max_size=8), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_however_the_sheet_is_split(row, separator):
    write_sheet(sheet := io.StringIO(), [["file", *row, "end"]])
    for cells in csv.reader(io.StringIO(sheet.getvalue(), newline=""), delimiter=separator):
        for cell in cells:
            assert not cell.lstrip(" ").startswith(tuple("=+-@＝")) or float(cell.replace(",", ".")) < 0


def test_plain_cells_and_negative_amounts_are_written_as_they_are():
    write_sheet(sheet := io.StringIO(), [["-4.20", "A-1 +2", 'say "a, b"', None]])
    assert sheet.getvalue() == '-4.20,A-1 +2,"say ""a, b""",\r\n'


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_pipe_is_read_like_a_file(name):
    pdf = typeset_pdf(["Total 21.50", "Total 38.10"])
    done = subprocess.run([*COMMAND, "read", name, "--profile", "price"], input=pdf, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"21.50\n38.10\n")


def test_each_bad_file_is_named_and_the_rest_are_still_read(tmp_path):
    odd = os.fsdecode(b"caf\xe9\n\x1b.jpg")
    for name, content in {
        "empty.png": b"",
        "cut.jpg": jpeg_of("1.00")[:900],
        "a.txt": b"a",
        odd: jpeg_of("7.25"),
    }.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "none").mkdir()
    done = glyphwire("read", "missing.png", "empty.png", "cut.jpg", "a.txt", "none", "-", odd, cwd=tmp_path, input="")
    assert (done.returncode, done.stdout) == (2, "caf\\udce9\\n\\x1b.jpg: 7.25\n")
    causes = [
        "missing.png: No such file",
        "empty.png: the file is empty",
        "cut.jpg: the image is cut off",
        "a.txt: not a PNG",
        "none: no images",
        "-: the file is empty",
    ]
    assert all(cause in line for cause, line in zip(causes, done.stderr.splitlines(), strict=True))


def test_a_long_folder_and_a_long_tiff_keep_their_order(tmp_path):
    slips = [print_slip(f"{number}.45") for number in range(10, 50)]
    save_frames(tmp_path, slips[:20])
    first, *rest = map(Image.fromarray, slips[20:])
    first.save(tmp_path / "20.tif", save_all=True, append_images=rest)
    (tmp_path / "7.jpg").write_bytes(b"")
    done = glyphwire("read", tmp_path, "--profile", "price", "--no-names")
    assert done.stdout.split() == [f"{number}.45" for number in range(10, 50) if number != 17]
    assert done.returncode == 2 and "7.jpg: the file is empty" in done.stderr


def test_places_in_a_halved_jpeg_are_in_the_files_own_pixels(tmp_path):
    photo, slip = np.full((2200, 3000), 225, np.uint8), print_slip("64.20", 160)
    photo[1200 : 1200 + len(slip), 1700 : 1700 + slip.shape[1]] = cv2.GaussianBlur(slip, (0, 0), 2)
    for name in "halved.jpg", "whole.png":
        cv2.imwrite(str(tmp_path / name), photo)
    halved, whole = map(json.loads, glyphwire("read", tmp_path, "--json").stdout.splitlines())
    assert halved["value"] == whole["value"] == "64.20"
    assert np.allclose(halved["lines"][0]["box"], whole["lines"][0]["box"], atol=60)


ELSEWHERE = """
import os, sys
sys.modules.update(dict.fromkeys("fcntl termios tty pty pwd grp resource syslog".split()))
for name in "sched_getaffinity fork eventfd pipe2 geteuid fchmod O_PATH O_DIRECTORY O_NOFOLLOW".split():
    delattr(os, name)
os.cpu_count = lambda: 2
platform, sys.platform = sys.platform, "darwin"
import glyphwire_tools.cores
sys.platform = platform
from glyphwire_tools.cli import main
sys.exit(main())
"""


def test_reading_needs_nothing_that_only_linux_has(inbox):
    """Its workers are then started afresh, not forked."""
    pdf = typeset_pdf([f"Total {number}.80" for number in range(20, 44)])
    command = [sys.executable, "-c", ELSEWHERE, "read", inbox / "3.heic", "-", "--profile", "price", "--no-names"]
    done = subprocess.run(command, input=pdf, capture_output=True)
    assert done.stdout.decode().split() == ["47.25", *(f"{number}.80" for number in range(20, 44))], done.stderr


def test_barcodes_are_decoded_on_request(tmp_path):
    symbol = zxingcpp.create_barcode("Aisle 7/C", zxingcpp.BarcodeFormat.QRCode)
    cv2.imwrite(
        str(tmp_path / "code.png"), np.pad(zxingcpp.write_barcode_to_image(symbol, scale=6), 60, constant_values=255)
    )
    without, asked = (glyphwire("read", tmp_path / "code.png", *options).stdout for options in ([], ["--barcodes"]))
    assert "Aisle" not in without and asked == "Aisle 7/C\n"


def test_a_records_fields_are_named_in_json_and_in_the_sheet(tmp_path):
    (tmp_path / "bill.pdf").write_bytes(typeset_pdf(["Lot K471 Total 21.50", "Total 38.10"]))
    (tmp_path / "bill.toml").write_text("[fields.value]\nprofile = 'price'\n[fields.lot]\npattern = 'K\\d{3}'\n")
    read = partial(glyphwire, "read", "bill.pdf", "--profile", "bill.toml", cwd=tmp_path)
    whole, lacking = map(json.loads, read("--json").stdout.splitlines())
    assert (whole["fields"], lacking["value"], lacking["missing"]) == ({"value": "21.50", "lot": "K471"}, None, ["lot"])
    row = next(csv.DictReader(io.StringIO(read("--csv").stdout)))
    assert (row["value"], row["fields.value"], row["lot"]) == ("21.50\tK471", "21.50", "K471")
