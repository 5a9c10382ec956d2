"""The set-up page of a real daemon, used in Chromium as an installer would."""

import json
import re
import shutil
import signal
import tomllib
from random import Random

import cv2
import pytest
from playwright.sync_api import expect, sync_playwright

from glyphwire import Reader
from glyphwire_training.rendering.scenes import Counter, Pose, add_glare, print_slip
from page_kiosks import CameraKiosk, FeedKiosk
from support import PATIENCE, frame_of, free_port, glyphwire, needs, save_frames

pytestmark = needs("chromium")
VOUCHER = "Gift voucher\nAB-123456\n<b>x</b> <img src=y>"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, errors, requests = context.new_page(), [], []
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requests.append(request.url))

    def visit(port, width=1400):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(f"http://localhost:{port}/")
        return page

    yield visit
    page.screenshot(path=tmp_path / "page.png", full_page=True)
    context.close()
    assert not errors and all(url.startswith(("http://localhost:", "data:")) for url in requests)


def drag(page, left, top, right, bottom):
    page.locator("#overlay").scroll_into_view_if_needed()
    box = page.locator("#overlay").bounding_box()
    page.mouse.move(box["x"] + right * box["width"], box["y"] + bottom * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + left * box["width"], box["y"] + top * box["height"], steps=3)
    page.mouse.up()


def click_on(page, frame, text):
    line = next(line for line in Reader().read(frame).lines if text in line.text)
    x, y = line.quad.point(((line.text.index(text) + len(text) / 2) / len(line.text) - 0.5) * line.quad.width, 0)
    drag(page, *(x / frame.shape[1], y / len(frame)) * 2)


def copied(page, path):
    page.click("#copy")
    expect(page.locator("#copied")).to_have_text("Copied.")
    path.write_text(page.evaluate("navigator.clipboard.readText()"))
    return path


def test_a_pattern_is_tried_and_labels_are_saved(daemon, wire, visit, tmp_path):
    kiosk = FeedKiosk(daemon, wire)
    page = visit(kiosk.port)
    expect(page.locator("#waiting")).to_be_visible()
    kiosk.show("Green Tea\t3.45")
    expect(page.locator("#verdict")).to_have_text("Reads: 3.45")
    expect(page.locator("#sent")).to_contain_text("3.45<CR><LF>\n33 2E 34 35 0D 0A")
    kiosk.show(VOUCHER)
    expect(page.locator("#reads tr").first).to_contain_text("nothing fits the profile")
    expect(page.locator("#reads")).to_contain_text("<b>")
    assert page.locator("#reads b, #reads img, #words b, #seen b").count() == 0

    page.fill("#pattern", r"[A-Z]{2}-(\d{6}")
    expect(page.locator("#verdict")).to_contain_text("the pattern")
    page.fill("#pattern", r"[A-Z]{2}-\d{6}")
    expect(page.locator("#verdict")).to_have_text("Reads: AB-123456")
    drag(page, 0.05, 0.05, 0.25, 0.25)
    expect(page.locator("#verdict")).to_have_text("No read: no text")
    drag(page, 0.28, 0.36, 0.72, 0.555)
    expect(page.locator("#label")).to_have_value("Gift voucher\nAB-123456")
    assert Reader(copied(page, tmp_path / "voucher.toml")).read(frame_of(VOUCHER)).value == "AB-123456"

    page.fill("#label", "")
    page.click("#save")
    expect(page.locator("#saved")).to_contain_text("Not saved: type the text")
    page.fill("#label", "Gift Voucher\nAB-123456")
    for number in 1, 2:
        page.click("#save")
        expect(page.locator("#saved")).to_contain_text(f"frame-000{number}.png")
    # The picture is held while its text is typed, whatever the camera sees meanwhile.
    page.locator("#label").press("Control+End")
    kiosk.show("7.80")
    expect(page.locator("#sent")).to_contain_text("7.80")
    page.keyboard.type("!")
    expect(page.locator("#label")).to_have_value("Gift Voucher\nAB-123456!")
    page.click("#hold")
    page.click("#clear")
    page.fill("#pattern", "")
    expect(page.locator("#verdict")).to_have_text("Reads: 7.80")
    page.locator("#reads button").last.click()
    expect(page.locator("#verdict")).to_have_text("Reads: 3.45")

    labelled = kiosk.service.state / "labelled"
    assert Reader().read(labelled / "frame-0001.png").value == "Gift voucher\nAB-123456"
    assert [path.read_text() for path in labelled.glob("*.gt.txt")] == ["Gift Voucher\nAB-123456\n"] * 2
    scored = glyphwire("eval", labelled, "--profile", "voucher.toml", "--json", cwd=tmp_path)
    assert json.loads(scored.stdout)["right"] == 2
    assert kiosk.till.rest() == b"3.45\r\n7.80\r\n" and "123456" not in kiosk.service.log()


def test_each_refused_item_that_slid_by_is_shown_whole_and_explained(daemon, visit, tmp_path):
    counter, frames, port = Counter(Random(2)), [], free_port()
    for text in "Plum jam\nWAS 6.20", "Oat cakes\nSAVE 1.15":
        frames += [counter.frame(print_slip(text), Pose(x=x)) for x in range(-100, 1400, 75)] + [counter.frame()] * 20
    folder = save_frames(tmp_path / "frames", frames)
    daemon(f'profiles = ["price"]\nsources = ["{folder}"]\n[preview]\nport = {port}\n')
    page = visit(port)
    expect(page.locator("#fault")).to_contain_text("The replay has ended")
    expect(page.locator("#reads tr")).to_have_count(2)
    for row, (seen, word) in enumerate([("Oat cakes / SAVE 1.15", "SAVE"), ("Plum jam / WAS 6.20", "WAS")]):
        page.locator("#reads button").nth(row).click()
        expect(page.locator("#seen")).to_have_text(f"Seen: {seen}")
        expect(page.locator("#verdict")).to_contain_text(word)
        expect(page.locator("#advice")).to_contain_text("drag a region")
        expect(page.locator("#lines .cause")).to_have_count(1)


def test_a_poor_picture_turns_its_meter_red(daemon, wire, visit):
    kiosk, frame = FeedKiosk(daemon, wire), frame_of("Rye bread\nTotal 6.45")
    page = visit(kiosk.port)
    for picture, warning in [
        (cv2.GaussianBlur(frame, (0, 0), 3), "Blurred"),
        (cv2.resize(frame, None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA), "Too small"),
        (add_glare(frame.copy(), 640, 360, 60), "Glare can hide"),
    ]:
        kiosk.show_frame(picture)
        expect(page.locator("#meters .bad", has_text=warning)).to_be_visible()
    kiosk.show_frame(255 - frame)
    expect(page.locator("#meters .good")).to_have_count(3)


def test_a_camera_with_a_region_is_set_up_and_then_lost(daemon, wire, visit, tmp_path):
    kiosk = CameraKiosk(daemon, wire, tmp_path, "region = [0.5, 0, 1, 1]")
    counter = Counter(Random(4))
    left, right = (counter.frame(print_slip(text), Pose(x=x)) for text, x in (("Figs 2.75", 300), ("Limes 8.10", 950)))
    frame = cv2.hconcat([left[:, :640], right[:, 640:]])
    page = visit(kiosk.port)
    expect(page.locator("#verdict")).to_have_text("No read: no text")
    kiosk.show_frame(frame)
    expect(page.locator("#verdict")).to_have_text("Reads: 8.10")
    assert page.evaluate("document.getElementById('image').naturalWidth") == 1280
    assert all(int(x) > 640 for x in page.locator("#lines .field").get_attribute("points").split(",")[:1])

    drag(page, 0.1, 0.3, 0.4, 0.7)
    expect(page.locator("#verdict")).to_have_text("Reads: 2.75")
    expect(page.locator("#caution")).to_contain_text("[camera]")
    camera = tomllib.loads(page.locator("#camera_toml").text_content())["camera"]
    assert camera["region"] == pytest.approx([0.1, 0.3, 0.4, 0.7], abs=0.005)
    cv2.imwrite(str(tmp_path / "whole.png"), frame)
    profile = copied(page, tmp_path / "left.toml")
    assert glyphwire("read", tmp_path / "whole.png", "--profile", profile).stdout == "2.75\n"

    kiosk.show_frame(cv2.rotate(frame, cv2.ROTATE_180))
    expect(page.locator("#verdict")).to_have_text("Reads: 8.10")
    page.check("#upright")
    expect(page.locator("#toml")).to_contain_text("upright = true")
    expect(page.locator("#verdict")).to_contain_text("No read")

    kiosk.service.process.send_signal(signal.SIGSTOP)
    try:
        expect(page.locator("#fault")).to_contain_text("No answer")
    finally:
        kiosk.service.process.send_signal(signal.SIGCONT)
    kiosk.unplug()
    expect(page.locator("#fault")).to_contain_text("lost")
    expect(page.locator("#stage")).to_have_class("stale")


def test_values_that_are_pointed_at_make_a_record(daemon, wire, visit, keys, tmp_path):
    kiosk = FeedKiosk(daemon, wire)
    page = visit(kiosk.port)
    label = "Order {}\nLOT {}\nPacked 03.01.2031\nUse by {}".format
    for number, (order, lot, date) in enumerate([("55T10", "24K17", "12.03.2031"), ("31P88", "7M305", "28.04.2031")]):
        kiosk.show_frame(frame := frame_of(label(order, lot, date)))
        expect(page.locator("#label")).to_have_value(re.compile(lot))
        for text in [lot, date][:: 1 - 2 * number]:
            click_on(page, frame, text)
        expect(page.locator("#verdict")).to_have_text(f"Reads: {lot}<TAB>{date}")
    expect(page.locator("#reads")).to_contain_text("Would send: 24K17<TAB>12.03.2031")
    page.fill("#name", "Jam Jars")
    page.click("#keep")
    expect(page.locator("#copied")).to_contain_text("jam-jars.toml")

    profile = kiosk.service.state / "labelled/jam-jars.toml"
    assert list(tomllib.loads(profile.read_text())["fields"]) == ["lot", "use_by"]
    folder = save_frames(tmp_path / "further", [frame_of(label("12A45", "9B412", "01.11.2032"), degrees=-5)])
    assert glyphwire("read", folder / "0.jpg", "--profile", profile).stdout == "9B412\t01.11.2032\n"
    assert "9B412\t01.11.2032" in glyphwire("run", "--source", folder, "--stills", "--profile", profile).stdout
    assert glyphwire("sign", keys.file(2), "--key", keys.secret, "--profile", profile).returncode == 0


def test_every_job_is_done_in_a_narrow_window_by_keyboard_alone(daemon, wire, visit):
    kiosk = FeedKiosk(daemon, wire)
    kiosk.show(f"Ticket RN-40718\nSeat 12\n{'W' * 18}")
    page = visit(kiosk.port, width=390)
    expect(page.locator("#reads button")).to_have_count(1)

    def tab_to(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id").startswith(name):
                return
        pytest.fail(f"{name} is out of reach")

    for side, share in ("top", "35"), ("bottom", "56"):
        tab_to(side)
        page.keyboard.type(share)
    expect(page.locator("#toml")).to_contain_text("0.35, 1.0, 0.56]")
    tab_to("words")
    page.keyboard.press("ArrowDown")
    tab_to("point")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("Reads: RN-40718")
    tab_to("keep")
    page.keyboard.press("Enter")
    expect(page.locator("#copied")).to_contain_text("draft.toml")
    tab_to("label")
    page.keyboard.press("Control+A")
    page.keyboard.type("Ticket RN-40718")
    tab_to("save")
    page.keyboard.press("Enter")
    expect(page.locator("#saved")).to_contain_text("frame-0001.png")
    tab_to("show-")
    page.keyboard.press("Enter")
    expect(page.locator("#heading")).to_have_text("Held picture")
    rights = page.evaluate("[...document.querySelectorAll('main *')].map((each) => each.getBoundingClientRect().right)")
    assert max(rights) <= 390 and page.evaluate("document.documentElement.scrollWidth") <= 390
