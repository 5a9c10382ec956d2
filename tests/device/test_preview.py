"""The set-up page of a real daemon, through HTTP and in Chromium."""

import http.client
import json
import shutil
import signal
import socket
import tomllib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

from glyphwire.preview.draft import Draft
from glyphwire.preview.meters import measure
from glyphwire_training.rendering.scenes import add_glare
from support import PATIENCE, eventually, feed_config, frame_of, free_port, glyphwire, needs

VOUCHER = "Gift voucher\nAB-123456\n<b>x</b> <img src=y>"
JSON = {"Content-Type": "application/json"}


class Kiosk:
    def __init__(self, daemon, wire):
        self.port, self.feed, self.till = free_port(), wire(), wire()
        self.plain_config = feed_config(self.feed.path, self.till.path, "price", "serial-image")
        self.service = daemon(f"{self.plain_config}[preview]\nport = {self.port}\n")

    def show(self, text):
        before = self.service.count("frames")
        self.feed.send(cv2.imencode(".jpg", frame_of(text))[1].tobytes())
        eventually(lambda: self.service.count("frames") > before)

    def ask(self, path="/look", body="{}", headers=JSON, method="POST"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, body if isinstance(body, str | None) else json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())


@pytest.fixture
def kiosk(daemon, wire):
    return Kiosk(daemon, wire)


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
    assert kiosk.ask(headers=JSON | tunnelled)[1]["picture"]["value"] == "4.99"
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


@needs("chromium")
def test_setting_up_a_voucher_in_the_browser(kiosk, tmp_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(
            viewport={"width": 1400, "height": 1000}, permissions=["clipboard-read", "clipboard-write"]
        )
        page, errors, requests = context.new_page(), [], []
        expect.set_options(timeout=1000 * PATIENCE)
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"http://localhost:{kiosk.port}/")
        expect(page.locator("#waiting")).to_be_visible()

        kiosk.show("Green Tea\t3.45")
        expect(page.locator("#verdict")).to_have_text("Reads: 3.45")
        expect(page.locator("#sent")).to_contain_text("3.45<CR><LF>\n33 2E 34 35 0D 0A")
        kiosk.show(VOUCHER)
        expect(page.locator("#reads tr").first).to_contain_text("nothing fits the profile")
        expect(page.locator("#reads")).to_contain_text("<b>")
        expect(page.locator("#lines polygon")).to_have_count(3)
        assert page.locator("#reads b, #reads img").count() == 0

        page.fill("#pattern", r"[A-Z]{2}-(\d{6}")
        expect(page.locator("#verdict")).to_contain_text("the pattern")
        page.fill("#pattern", r"[A-Z]{2}-\d{6}")
        expect(page.locator("#verdict")).to_have_text("Reads: AB-123456")
        box = page.locator("#overlay").bounding_box()

        def drag(left, top, right, bottom):
            page.mouse.move(box["x"] + right * box["width"], box["y"] + bottom * box["height"])
            page.mouse.down()
            page.mouse.move(box["x"] + left * box["width"], box["y"] + top * box["height"], steps=3)
            page.mouse.up()

        drag(0.05, 0.05, 0.25, 0.25)
        expect(page.locator("#verdict")).to_have_text("No read: no text")
        drag(0.28, 0.36, 0.72, 0.555)
        expect(page.locator("#label")).to_have_value("Gift voucher\nAB-123456")
        page.click("#copy")
        expect(page.locator("#copied")).to_have_text("Copied.")
        (tmp_path / "voucher.toml").write_text(page.evaluate("navigator.clipboard.readText()"))
        page.screenshot(path=tmp_path / "page.png", full_page=True)

        # The picture is held while its text is corrected, whatever the camera sees meanwhile.
        page.fill("#label", "Gift Voucher\nAB-123456")
        kiosk.show("7.80")
        expect(page.locator("#sent")).to_contain_text("7.80")
        page.click("#save")
        expect(page.locator("#saved")).to_contain_text("frame-0001.png")
        page.click("#clear")
        page.fill("#pattern", "")
        expect(page.locator("#verdict")).to_have_text("Reads: 7.80")
        page.locator("#reads button").last.click()
        expect(page.locator("#verdict")).to_have_text("Reads: 3.45")
        assert not errors and all(url.startswith((f"http://localhost:{kiosk.port}/", "data:")) for url in requests)

    cv2.imwrite(str(tmp_path / "voucher.png"), frame_of(VOUCHER))
    assert glyphwire("read", "voucher.png", "--profile", "voucher.toml", cwd=tmp_path).stdout == "AB-123456\n"
    labelled = kiosk.service.state / "labelled"
    assert glyphwire("read", labelled / "frame-0001.png").stdout == "Gift voucher\nAB-123456\n"
    assert (labelled / "frame-0001.gt.txt").read_text() == "Gift Voucher\nAB-123456\n"
    assert (
        json.loads(glyphwire("eval", labelled, "--profile", "voucher.toml", "--json", cwd=tmp_path).stdout)["right"]
        == 1
    )
    assert kiosk.till.rest() == b"3.45\r\n7.80\r\n" and "123456" not in kiosk.service.log()


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda frame: frame, None),
        (lambda frame: cv2.GaussianBlur(frame, (0, 0), 2.4), "Blurred"),
        (lambda frame: add_glare(frame, 700, 400, 45), "Glare"),
        (lambda frame: cv2.resize(frame, None, fx=0.38, fy=0.38, interpolation=cv2.INTER_AREA), "Too small"),
        (lambda frame: frame // 6, "Too dark"),
    ],
)
def test_each_meter_names_its_own_fault(spoil, complaint, text_reader):
    frame = spoil(frame_of("TOTAL 12.50\nCARD 4417"))
    advice = [meter.advice for meter in measure(frame, text_reader.read(frame).lines) if not meter.is_good]
    assert advice[0].startswith(complaint) if complaint else not advice


def test_meters_bear_an_empty_frame():
    assert not any(meter.is_good for meter in measure(np.zeros((1, 1), np.uint8), []))


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_any_pattern_survives_the_toml(pattern):
    assert tomllib.loads(Draft(pattern=pattern).profile_toml()) == {"pattern": pattern}


def test_a_region_is_given_within_the_cameras_own():
    toml = Draft(region=(0.5, 0, 1, 0.5)).camera_toml((0.2, 0.2, 0.6, 1))
    assert tomllib.loads(toml) == {"camera": {"region": [0.4, 0.2, 0.6, 0.6]}}
