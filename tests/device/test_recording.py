"""Recording refused presentations with the real daemon, and replaying them."""

import re
from collections import Counter as Tally
from random import Random

import cv2
import numpy as np
import pytest

from glyphwire.presentations.tracker import Seen, Step
from glyphwire.reading import Frame, Reading, Reason
from glyphwire.service.recorder import Recorder
from glyphwire.sources.recording import Recorded
from glyphwire.sources.replay import replay
from glyphwire.system.images import as_grey, image_files
from glyphwire_training.rendering.scenes import Counter, Pose, print_slip
from support import ROOT, eventually, feed_config, frame_of, glyphwire, save_frames


def shown(*texts, frames=5):
    rng = Random(0)
    counter, empty = Counter(rng), Counter(rng).frame()
    for text in texts:
        yield from (counter.frame(print_slip(text), Pose().shaken(rng, 3)) for _ in range(frames))
        yield from [empty] * 18


def refusals(done):
    return {reason: int(count) for count, reason in re.findall(r"(\d+) refusals (\w+)", done.stderr)}


@pytest.fixture(scope="module")
def counter_day(tmp_path_factory):
    return save_frames(tmp_path_factory.mktemp("day"), shown("was 9.99", "3.45", "1.20\t7.50", "Closed"))


def test_only_refused_items_are_kept_and_they_replay_alike(counter_day, tmp_path):
    kept = tmp_path / "gardé ici"
    live = glyphwire("run", "--source", counter_day, "--profile", "price", "--record", kept)
    recorded = [Recorded.of(path) for path in image_files(kept)]
    causes = {each.presentation: each.reason for each in recorded}
    assert (live.stdout, causes) == ("3.45\n", {1: "vetoed", 2: "several_values", 3: "no_match"})
    assert np.array_equal(as_grey(image_files(kept)[0]), as_grey(counter_day / "0.jpg"))
    assert not any(path.stat().st_mode & 0o077 for path in [kept, *kept.iterdir()])

    (kept / "Thumbs.db").touch()
    again = glyphwire("run", "--source", kept, "--profile", "price")
    assert again.stdout == "" and refusals(again) == refusals(live) == Tally(each.reason for each in recorded)
    mended = glyphwire("run", "--source", kept, "--profile", "text")
    assert mended.stdout == "was 9.99\n1.20 7.50\nClosed\n"


def test_a_replay_keeps_how_long_an_item_lay_still(tmp_path):
    """A still item is read once, and yet a profile that waits must see in the replay what it would have at the till."""
    kept, waits = tmp_path / "kept", tmp_path / "waits.toml"
    frames = save_frames(tmp_path / "frames", [frame_of("Lot 4471")[200:500, 400:900]] * 31)
    glyphwire("run", "--source", frames, "--profile", "price", "--record", kept)
    assert [frame.time for frame in replay(kept, stills=False)] == [0, 1]
    for seconds, output in (0.9, "4471\n"), (1.1, ""):
        waits.write_text(f"pattern = '\\d{{4}}'\nsettle_seconds = {seconds}")
        assert glyphwire("run", "--source", kept, "--profile", waits).stdout == output


def test_a_recording_of_format_1_replays_whole():
    kept = ROOT / "tests/fixtures/format-1/recording"
    assert [(frame.presentation, round(30 * frame.time)) for frame in replay(kept, stills=False)] == [
        (1, 0), (1, 1), (1, 2), (2, 32), (2, 33), (2, 34),
    ]  # fmt: skip
    assert refusals(glyphwire("run", "--source", kept, "--profile", "price")) == {"vetoed": 3, "no_match": 3}
    assert glyphwire("run", "--source", kept, "--profile", "text").stdout.startswith("Was 6.40\n")


@pytest.mark.parametrize("then", [Recorder.check, Recorder.close])
def test_a_bug_in_a_background_write_is_raised(then, tmp_path):
    recorder, no_picture = Recorder(tmp_path, 1, may_wait=False), Frame(np.zeros((2, 2, 7), np.uint8), 0, still=True)
    recorder.see("camera", no_picture, Step(True, [Seen(1, Reading("", reason=Reason.WEAK))]), {1})
    with pytest.raises(cv2.error):
        eventually(lambda: then(recorder))


def test_the_oldest_go_first_and_no_other_file(tmp_path, daemon, wire):
    feed, till, kept = wire(), wire(), tmp_path / "kept"
    kept.mkdir()
    (kept / "holiday.png").write_bytes(bytes(2_000_000))
    daemon(
        feed_config(
            feed.path, till.path, "price", "serial-image", extra=f'[record]\nfolder = "{kept}"\nmegabytes = 1.5'
        )
    )
    for number in range(1, 7):
        feed.send(cv2.imencode(".jpg", frame_of("Closed", seed=number), [cv2.IMWRITE_JPEG_QUALITY, 98])[1].tobytes())
        eventually(lambda number=number: list(kept.glob(f"refused-{number:06}-*-still-no_match.png")))
    files = sorted(kept.glob("refused-*"))
    assert 1 < len(files) < 6 and sum(path.stat().st_size for path in files) <= 1_500_000
    assert Recorded.of(files[0]).presentation == 7 - len(files) and (kept / "holiday.png").exists()


def test_an_item_left_lying_is_recorded_once(tmp_path):
    frames = save_frames(tmp_path / "frames", [frame_of("Closed")[200:500, 400:900]] * 200)
    glyphwire("run", "--source", frames, "--profile", "price", "--record", tmp_path / "kept")
    assert {Recorded.of(path).presentation for path in image_files(tmp_path / "kept")} == {1}


def test_nothing_is_written_unless_asked_for(counter_day, tmp_path):
    glyphwire("run", "--source", counter_day, "--profile", "price", "--state-dir", "state", cwd=tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) < 100


def test_a_folder_that_cannot_hold_it_is_named(counter_day):
    for folder, message in (counter_day, "at once"), (counter_day / "0.jpg", "cannot hold"):
        done = glyphwire("run", "--source", counter_day, "--profile", "price", "--record", folder)
        assert done.returncode == 2 and message in done.stderr
