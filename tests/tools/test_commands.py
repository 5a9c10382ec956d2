import json
import subprocess

import cv2
import pytest

from glyphwire import InputError
from glyphwire.bundles.library import shipped_path
from glyphwire_training.rendering.scenes import print_slip
from glyphwire_training.scoring.folders import labelled_images
from glyphwire_training.scoring.score import Rule, score
from glyphwire_training.scoring.set_table import load_set_table
from support import COMMAND, ROOT, frame_of, glyphwire


@pytest.fixture
def folder(tmp_path):
    """One price that is labelled right, one labelled wrong, and one image with no price."""
    for name, text, label in (("a", "4.99", "4.99"), ("b", "7.25", "<b>7.26"), ("c", "Closed", "1.00")):
        cv2.imwrite(str(tmp_path / f"{name}.png"), frame_of(text))
        (tmp_path / f"{name}.gt.txt").write_bytes(b"\xef\xbb\xbf" + label.encode() + b" \r\n\r\n")
    return tmp_path


def test_read_exits_0_for_a_value_and_1_for_none(folder):
    good, none = (glyphwire("read", folder / name, "--profile", "price") for name in ("a.png", "c.png"))
    assert (good.returncode, good.stdout, good.stderr) == (0, "4.99\n", "")
    assert (none.returncode, none.stdout) == (1, "") and "nothing fits" in none.stderr


def test_read_gives_json_and_explains_each_stage(folder):
    done = glyphwire("read", "a.png", "--profile", "date,price", "--json", "--explain", "why", cwd=folder)
    reading = json.loads(done.stdout)
    assert (reading["value"], reading["profile"], reading["fields"]["cents"]) == ("4.99", "price", "99")
    stages = [path.stem.split("-")[-1] for path in sorted((folder / "why").iterdir())]
    assert stages == ["input", "binarize", "find", "straighten", "read", "decide"]


def test_read_takes_one_line_and_another_model(tmp_path):
    cv2.imwrite(str(tmp_path / "line.png"), print_slip("ABC 123", margin=0.3)[40:82])
    models = [[], ["--model", shipped_path("mrz")]]
    assert [glyphwire("read", "line.png", "--line", *each, cwd=tmp_path).stdout for each in models] == [
        "ABC 123\n",
        "ABC123\n",
    ]


def test_eval_counts_right_wrong_and_no_read_and_keeps_text_as_text(folder):
    result = json.loads(glyphwire("eval", ".", "--profile", "price", "--json", cwd=folder).stdout)
    assert (result["right"], result["wrong"], result["no_read"]) == (1, 1, 1)
    sheet = (folder / result["sheet"]).read_text()
    assert "&lt;b&gt;7.26" in sheet and "<polyline" in sheet and sheet.count("<img") == 2


@pytest.mark.parametrize(
    ("name", "answer", "truth", "percent"),
    [
        ("receipts", "Total: 1.50 1.50 x", "TOTAL 1.50", 66.67),
        ("receipt-lines", "a b", "AB", 100),
        ("book-lines", "a b", "AB", 0),
        ("product-codes", "036000291452", "0036000291452", 100),
        ("displays", "65.99", "65", 100),
        ("displays", "6599", "65", 0),
    ],
)
def test_measures(name, answer, truth, percent):
    entry = load_set_table(ROOT / "tests/sets.toml")[name]
    assert score(Rule(entry.profile, entry.line, entry.measure), [answer], [truth]).percent == percent


@pytest.mark.parametrize(
    "content",
    [
        'left,top,right,bottom,text\n1,2,30,40,"A, B"\n',
        "Boxes\r\n\r\nText;Left;Top;Right;Bottom\r\nA, B;1;2;30.0;40\r\n;;;;\r\n",
    ],
)
def test_box_files_read_alike(content, tmp_path):
    (tmp_path / "Page.JPG").touch()
    (tmp_path / "page.boxes.csv").write_text(content)
    [box] = labelled_images(tmp_path)[0].boxes()
    assert (box.left, box.right, box.text) == (1, 30, "A, B")
    (tmp_path / "page.boxes.csv").write_text("left,top,right,bottom,text\n1,2,30,40,A, B\n")
    with pytest.raises(InputError, match="line 2"):
        labelled_images(tmp_path)[0].boxes()


def test_bench_needs_no_data_and_no_peers():
    assert (
        json.loads(glyphwire("bench", "--alone", "--json", "--limit", 4).stdout)["engines"]["glyphwire"]["score"] > 90
    )


def test_bench_times_a_profile_and_a_method_through_each_interface():
    done = glyphwire("bench", "--profiles", "price", "--methods", "artmap", "--limit", 2, "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["name"], row["right"], row["wrong"]) for row in rows] == [("price", 2, 0), ("artmap", 2, 0)]
    assert all({"library", "command", "daemon"} < row.keys() and row["million_multiply_adds"] > 0 for row in rows)


def test_the_demo_shows_what_the_till_received():
    done = glyphwire("demo")
    assert done.returncode == 0 and "1234.56<CR><LF>" in done.stdout


def test_till_shows_text_and_hex_and_gives_commands(wire):
    line = wire()
    with subprocess.Popen(
        [*COMMAND, "till", line.path, "--count", "1"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as till:
        assert till.stdout.readline().startswith(b"listening")
        till.stdin.write(b"trigger\n")
        till.stdin.flush()
        assert line.until(b"\r") == b"\x16T\r"
        line.send(b"1\x1b\r\n")
        assert till.stdout.read() == b"1<1B><CR><LF>\n    31 1B 0D 0A\n"
