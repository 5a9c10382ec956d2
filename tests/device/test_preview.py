"""The set-up page of a real daemon, through HTTP, and the parts that it is made of."""

import signal
import socket
import tomllib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from glyphwire import Reader
from glyphwire.bundles.library import Library
from glyphwire.fields.profile import Profile, built_in_names, load_profile
from glyphwire.preview.advice import outcome_of
from glyphwire.preview.draft import Draft
from glyphwire.preview.history import History
from glyphwire.preview.liveness import liveness
from glyphwire.preview.meters import measure
from glyphwire.preview.trials import Trials
from glyphwire.reading import Frame, Reading, Reason
from glyphwire.service.config import Config
from glyphwire.service.observers import Setup
from glyphwire_training.rendering.scenes import add_glare, print_slip
from page_kiosks import JSON, FeedKiosk
from support import eventually, frame_of, glyphwire

RECEIPT = "TOTAL 12.50\nCARD 4417"


@pytest.fixture
def kiosk(daemon, wire):
    return FeedKiosk(daemon, wire)


def test_other_hosts_and_origins_are_refused(kiosk):
    kiosk.show("4.99")
    for headers in (
        {"Host": "evil.example"},
        {"Host": f"localhost.evil.example:{kiosk.port}"},
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        for method, path in ("POST", "/look"), ("GET", "/"), ("OPTIONS", "/save"):
            assert kiosk.ask(path, None, JSON | headers, method)[0] == 403
    assert kiosk.ask(headers={"Content-Type": "text/plain"})[0] == 400
    tunnelled = {"Host": "localhost:9", "Origin": "http://localhost:9", "Sec-Fetch-Site": "same-origin"}
    assert kiosk.ask(headers=JSON | tunnelled)[1]["picture"]["outcome"]["text"] == "4.99"
    with pytest.raises(ConnectionRefusedError):  # another address of this machine
        socket.create_connection(("127.0.0.2", kiosk.port))


def test_bad_requests_get_a_message_and_write_nothing(kiosk):
    kiosk.show("4.99")
    picture = kiosk.ask()[1]["picture"]["number"]
    for path, body, message in (
        ("/look", "{", "truncated"),
        ("/look", {"draft": {"region": [0.5, 0, 0.2, 1]}}, "region"),
        ("/save", {"picture": 99, "text": "1"}, "no longer held"),
        ("/save", {"picture": picture, "text": " \n"}, "type the text"),
        ("/point", {"picture": picture, "where": [0.02, 0.02, 0.02, 0.02]}, "no print"),
        ("/generalise", {"samples": [{"picture": picture, "mark": {"name": "a b", "text": "1"}}]}, "cannot name"),
        ("/generalise", {"samples": [{"picture": picture, "mark": {"name": "a", "text": " "}}]}, "is empty"),
        ("/save-profile", {"name": "../x", "toml": "pattern = 'A'"}, "name"),
        ("/save-profile", {"name": "x", "toml": "pattern = '('"}, "position"),
    ):
        status, answer = kiosk.ask(path, body)
        assert status == 400 and message in answer["error"]
    assert kiosk.ask("/../config.py", None, method="GET")[0] == 404
    assert kiosk.ask(body=None, headers=JSON | {"Content-Length": "999999"})[0] == 413
    assert not (kiosk.service.state / "labelled").exists()


def test_a_reload_closes_the_page(kiosk):
    kiosk.service.config.write_text(kiosk.plain_config)
    kiosk.service.process.send_signal(signal.SIGHUP)
    eventually(lambda: socket.socket().connect_ex(("127.0.0.1", kiosk.port)))
    kiosk.show("1.25")
    assert kiosk.till.until() == b"1.25\r\n"


def test_a_port_in_use_is_one_clear_line(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), frame_of("1"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = glyphwire("run", "--source", tmp_path, "--preview", taken.getsockname()[1])
    assert done.returncode == 2 and "choose another" in done.stderr and "Traceback" not in done.stderr


def test_a_trial_decodes_barcodes_if_the_daemon_does(daemon, wire):
    zxingcpp = pytest.importorskip("zxingcpp")
    kiosk = FeedKiosk(daemon, wire, "barcodes = true")
    code = zxingcpp.create_barcode("QX-20417", zxingcpp.BarcodeFormat.QRCode).to_image(scale=8)
    kiosk.show_frame(np.pad(np.array(code), 100, "edge"))
    outcome = kiosk.ask(body={"draft": {"pattern": r"QX-\d{5}"}})[1]["picture"]["outcome"]
    assert (outcome["is_sent"], outcome["text"]) == (True, "QX-20417")


def test_a_trial_holds_a_still_to_the_stills_threshold():
    price, trials = Reader("price"), Trials(Config(), Library())
    frames = (cv2.GaussianBlur(frame_of("Tea 38.65", 22, seed=n % 3), (0, 0), 1.5 + n / 40) for n in range(90))
    doubtful = next(each for each in frames if price.read(each, still=False).value and not price.read(each).value)
    sources = Draft().sources(price.profiles)
    assert trials.read(sources, Frame(doubtful, 0)).reading.value
    assert not trials.read(sources, Frame(doubtful, 0, still=True)).reading.value


def white_paper(frame):
    return np.pad(cv2.normalize(print_slip(RECEIPT, 40), None, 0, 255, cv2.NORM_MINMAX), 80, "edge")


def veiled(frame):
    veil = add_glare(np.zeros_like(frame), 690, 360, 50) / 255 * 0.75
    return (frame + veil * (244.0 - frame)).astype(np.uint8)


def smaller(times):
    return lambda frame: cv2.resize(frame, None, fx=times, fy=times, interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda frame: frame, None),
        (white_paper, None),
        (lambda frame: 255 - white_paper(frame), None),
        (lambda frame: np.pad(255 - white_paper(frame), 60, constant_values=255), None),
        (lambda frame: cv2.GaussianBlur(frame, (0, 0), 1.9), "Focus"),
        (lambda frame: cv2.GaussianBlur(frame, (0, 0), 9), "Focus"),
        (lambda frame: cv2.blur(frame, (9, 1)), "Focus"),
        (lambda frame: add_glare(frame, 700, 400, 45), "Glare"),
        (lambda frame: add_glare(frame, 640, 360, 220), "Glare"),
        (lambda frame: cv2.circle(frame, (700, 340), 35, 255, -1), "Glare"),
        (lambda frame: add_glare(255 - white_paper(frame), 260, 170, 35), "Glare"),
        (lambda frame: cv2.add(frame, 150), "Glare"),
        (veiled, "Glare"),
        (lambda frame: frame // 6, "Glare"),
        (smaller(0.38), "Character height"),
        (smaller(0.12), "Character height"),
    ],
)
def test_each_meter_warns_of_its_own_fault(spoil, complaint, text_reader):
    frame = spoil(frame_of(RECEIPT))
    warning = [meter.name for meter in measure(frame, text_reader.read(frame).lines) if not meter.is_good]
    assert complaint in warning if complaint else not warning


def test_meters_bear_an_empty_frame():
    assert not any(meter.is_good for meter in measure(np.zeros((1, 1), np.uint8), []))


def test_every_refusal_has_advice():
    advice = [outcome_of(Reading("", reason=reason), False).advice for reason in Reason]
    assert all(advice) and len(set(advice)) == len(advice)


def test_an_item_keeps_its_sharpest_frame_until_it_is_read(text_reader):
    history, sharp = History(), frame_of("Aisle 14")
    frames = [Frame(cv2.GaussianBlur(sharp, (0, 0), blur), 0) for blur in (1.6, 0.1, 1.2)]
    for item in 1, 2:
        for frame in frames:
            history.note_read(text_reader.read(frame.pixels), False, frame, item)
    assert [(each.frames, each.frame is frames[1]) for each in history.reads] == [(3, True)] * 2
    for is_accepted in True, False:
        history.note_read(Reading("14"), is_accepted, frames[0], 2)
    assert [(each.item, each.is_accepted) for each in history.reads] == [(2, True), (1, False)]


def test_labels_with_other_numbers_never_share_a_row(text_reader):
    history = History()
    for frame in map(frame_of, ["Aisle 14\nBay 302", "Aisle 14\nBay 302", "Aisle 14\nBay 517"]):
        history.note_read(text_reader.read(frame), False, Frame(frame, 0), 1)
    assert [each.frames for each in history.reads] == [1, 2]


def test_a_loop_that_has_stopped_turning_is_named(tmp_path):
    setup = Setup([], Library(), Config(), tmp_path, [], has_ended=False, ticked_at=-10)
    assert "hangs" in liveness(History(), setup).fault


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_any_pattern_survives_the_toml(pattern):
    assert tomllib.loads(Draft(pattern=pattern).sources([])["draft"]) == {"pattern": pattern}


@pytest.mark.parametrize("name", built_in_names())
@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_region_is_set_on_any_profile(name, is_renamed):
    profile = Profile(load_profile(name).source, name + "-copy" * is_renamed, name)
    (source,) = Draft(region=(0, 0.25, 0.5, 1), upright=True).sources([profile]).values()
    expected = [replace(each.description, region=(0, 0.25, 0.5, 1), upright=True) for each in profile.leaves]
    leaves = Profile(source, name, name).leaves
    assert [
        replace(new.description, name=old.name, profile=old.profile) for new, old in zip(leaves, expected, strict=True)
    ] == expected
