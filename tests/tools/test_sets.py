import cv2
import pytest

from support import ROOT, frame_of, glyphwire

DATA = ROOT.parent / "shared/data"


@pytest.mark.skipif(not DATA.is_dir(), reason="the public sets are not beside the checkout")
def test_every_public_set_holds_its_floor_and_ceiling(tmp_path):
    done = glyphwire("eval", DATA, "--sets", ROOT / "tests/sets.toml", "--sheets", tmp_path)
    assert done.returncode == 0 and "shelf-labels" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("limits", "complaint"),
    [("floor = 50\nmost_wrong = 1", ""), ("floor = 51", "under its floor of 51%"), ("most_wrong = 0", "more than 0")],
)
@pytest.mark.parametrize("path", ["tags", "list.csv"])
def test_eval_fails_a_set_that_falls_short_of_its_table(path, limits, complaint, tmp_path):
    (tmp_path / "tags").mkdir()
    for name, text, label in ("a", "4.99", "4.99"), ("b", "7.25", "7.26"):
        cv2.imwrite(str(tmp_path / f"tags/{name}.png"), frame_of(text))
        (tmp_path / f"tags/{name}.gt.txt").write_text(label)
    (tmp_path / "list.csv").write_text("image;price\r\ntags/a.png;4.99\r\n\r\ntags/b.png;7.26\r\n")
    table = f'[sets.absent]\npath = "absent"\nfloor = 99\n[sets.tags]\npath = "{path}"\nprofile = "price"\n{limits}'
    (tmp_path / "sets.toml").write_text(table)
    done = glyphwire("eval", ".", "--sets", "sets.toml", cwd=tmp_path)
    assert "1 right, 1 wrong" in done.stdout and done.returncode == bool(complaint) and complaint in done.stderr


def test_a_folder_is_not_scored_by_its_name(tmp_path):
    (tmp_path / "prices").mkdir()
    cv2.imwrite(str(tmp_path / "prices/a.png"), frame_of("4.99"))
    (tmp_path / "prices/a.gt.txt").write_text("4.99")
    assert "(words, profile text" in glyphwire("eval", "prices", cwd=tmp_path).stdout
