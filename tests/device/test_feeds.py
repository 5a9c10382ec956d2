"""The protocols of serial feeds, a byte at a time and in random pieces."""

import io
import termios
from contextlib import closing
from functools import partial
from itertools import count, pairwise

import cv2
import numpy as np
import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from glyphwire.reading import Frame
from glyphwire.sources import ssi
from glyphwire.sources.camera import CameraSettings, controls_for, luma
from glyphwire.sources.feeds import serial_image
from glyphwire.sources.image_stream import MAX_IMAGE_BYTES, ImageSplitter
from glyphwire.sources.items import Damaged, Scan
from glyphwire.sources.text_stream import TextSplitter
from glyphwire.sources.vc0706 import Vc0706Host
from glyphwire.system.serial_line import ErrorMarks, LineSettings
from simulated_camera import SimulatedVc0706
from support import eventually

PIXELS = np.random.default_rng(0).integers(0, 256, (16, 24), np.uint8)
JPEG = cv2.imencode(".jpg", PIXELS)[1].tobytes()
PGM = b"P5\n# camera\n24 16\n255\n" + PIXELS.tobytes()
WITH_THUMBNAIL = JPEG[:2] + b"\xff\xe1" + (len(JPEG) + 2).to_bytes(2) + JPEG + JPEG[2:]
PROGRESSIVE = io.BytesIO()
Image.fromarray(PIXELS).save(PROGRESSIVE, "JPEG", progressive=True)
IMAGES = [JPEG, PGM, WITH_THUMBNAIL, PROGRESSIVE.getvalue()]
JUNK = st.binary(max_size=30) | st.sampled_from(
    [b"\xff\xd8\x00\x01len=812\r\n", b"\xff\xd8\xff\xe0\x7f\xff", b"\xff\xd9", b"P5 x"]
)


def in_pieces(feed, data, cuts=None):
    edges = range(len(data) + 1) if cuts is None else [0, *sorted(cut % (len(data) + 1) for cut in cuts), len(data)]
    return [event for start, end in pairwise(edges) for event in feed(data[start:end])]


def after_a_pause(terminator=""):
    splitter = TextSplitter(terminator)
    splitter.silence(1)
    return splitter


def whole(events):
    return [each for each in events if not isinstance(each, Damaged)]


@given(st.lists(st.tuples(JUNK, st.sampled_from(IMAGES)), max_size=4), st.none() | st.lists(st.integers(0)))
def test_images_are_found_among_junk(parts, cuts):
    splitter = ImageSplitter()
    found = in_pieces(splitter.feed, b"".join(junk + image for junk, image in parts), cuts) + splitter.silence()
    assert whole(found) == [image for _, image in parts]


@given(st.sampled_from([JPEG, PGM]), st.integers(30, 400))
def test_the_image_after_a_cut_off_one_is_found(image, length):
    splitter = ImageSplitter()
    assert whole(splitter.feed(image[:length] + image) + splitter.silence())[-1] == image


def test_an_endless_image_is_dropped_and_counted():
    splitter = ImageSplitter()
    found = splitter.feed(JPEG[:-2])
    for _ in range(MAX_IMAGE_BYTES // 65536 + 1):
        found += splitter.feed(b"\x11" * 65536)
    assert [type(each) for each in found] == [Damaged]
    assert splitter.feed(JPEG) == [JPEG]


@given(
    st.lists(
        st.tuples(
            st.text(st.characters(min_codepoint=32, max_codepoint=126), min_size=1),
            st.sampled_from(["{}\r", "{}\n", "{}\r\n", "\2{}\3"]),
        )
    ),
    st.none() | st.lists(st.integers(0)),
)
def test_text_scans_are_split_at_any_line_end(scans, cuts):
    data = "".join(shape.format(text) for text, shape in scans).encode()
    assert in_pieces(after_a_pause().feed, data, cuts) == [Scan(text) for text, _ in scans]


def texts_of(steps, terminator=""):
    """Each step is bytes that arrive, or seconds of silence. The port has just been opened."""
    splitter = TextSplitter(terminator)
    found = [
        each for step in steps for each in (splitter.feed(step) if isinstance(step, bytes) else splitter.silence(step))
    ]
    return [each.text if isinstance(each, Scan) else None for each in found]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([b"87.40\r5.00\r"], [None, "5.00"]),
        ([b"\n5.00\r"], ["5.00"]),
        ([b"\x025.00\3"], ["5.00"]),
        ([1, b"45", 0.2, b"6.78\r5.00\r"], [None, None, "5.00"]),
        ([1, b"45", 0.2, 3, b"6.78\r5.00\r"], [None, None, "5.00"]),
        ([1, b"45", 0.2, 6, b"6.78\r"], [None, "6.78"]),
        ([1, b"45", 0.2, b"\x026.78\3"], [None, "6.78"]),
        ([1, b"45", 0.2, b"\xff", 0.2, b"6.78\r"], [None, None]),
        ([1, b"45", 0.1, b"6.78\r"], ["456.78"]),
        ([1, b"4", 0.2, b"6.78\r"], [None, None]),
        ([1, b"4", 0.2, 1, b"6.78\r"], [None, "6.78"]),
        ([1, b"\xfe", 0.2, b"6.78\r", b"\0", 0.2, b"5.00\r"], ["6.78", "5.00"]),
        ([1, b"\x006.78\r1\xff.00\r" + b"9" * 9000 + b"\r5.00\r"], [None, None, None, "5.00"]),
    ],
)
def test_no_fragment_passes_for_a_scan_and_noise_costs_no_good_one(steps, expected):
    assert texts_of(steps) == expected


@given(st.lists(st.tuples(st.integers(0, 9), st.floats(0.15, 0.99)), max_size=8), st.integers(0, 8))
def test_wherever_scans_are_opened_into_or_paused_only_whole_ones_pass(pauses, lost):
    scans, steps = [f"{number}4721.75" for number in range(1, len(pauses) + 1)], []
    for text, (place, seconds) in zip(scans, pauses, strict=True):
        data = text.encode() + b"\r"
        steps += [data[:place], seconds, data[place:]] if steps else [data[lost:]]
    assert set(texts_of(steps)) <= {None, *scans}


def test_a_chosen_terminator_lets_a_scan_have_rows():
    assert texts_of([1, b"AB\r\nCD\r\n\3"], "\3") == ["AB\nCD"]


def test_a_pause_ends_the_scan_of_a_scanner_that_sends_no_suffix():
    steps = [b"7.40", 0.2, b"18.", 0.05, b"20", 0.2, b"\xff", 0.2, b"~", 0.2, 1, b"5.00", 0.2]
    assert texts_of(steps, "none") == [None, "18.20", None, "5.00"]
    unended = after_a_pause()
    assert "feed.terminator" in (unended.feed(b"5.00") + unended.silence(1))[0].cause


@given(st.lists(st.tuples(st.sampled_from(b"\0\xffa"), st.booleans())), st.none() | st.lists(st.integers(0)))
def test_the_kernels_marks_for_bad_bytes_are_undone(received, cuts):
    marked = b"".join(bytes([255, 0, byte] if is_bad else [byte] * (1 + (byte == 255))) for byte, is_bad in received)
    found = [each for run in in_pieces(ErrorMarks().split, marked, cuts) for each in ([None] if run is None else run)]
    assert found == [None if is_bad else byte for byte, is_bad in received]


def test_the_kernel_is_told_to_check_parity_and_an_image_with_a_bad_byte_is_dropped(wire):
    line = wire()
    with closing(serial_image(line.path, LineSettings(parity="even"))) as feed:
        next(feed)
        flags = termios.tcgetattr(line.descriptor)
        assert flags[0] & (termios.INPCK | termios.PARMRK | termios.IGNPAR) == termios.INPCK | termios.PARMRK
        line.send(JPEG)
        assert eventually(lambda: next(feed)).pixels.shape == PIXELS.shape
        # A pseudo-terminal makes no parity errors, so from here the test writes the marks itself.
        flags[0] &= ~termios.PARMRK
        termios.tcsetattr(line.descriptor, termios.TCSANOW, flags)
        marked = PGM.replace(b"\xff", b"\xff\xff")
        line.send(marked[:-5] + b"\xff\0" + marked[-5:] + marked)
        assert [type(eventually(lambda: next(feed))) for _ in "ab"] == [Damaged, Frame]


def decoded(text, status=0):
    return ssi.packet(ssi.DECODED, b"\x0b" + text, ssi.SCANNER, status)


def garbled(data, place=-1):
    return data[:place] + bytes([data[place] ^ 0x40]) + data[place:][1:]


def ssi_texts(*steps, opened_at=-60):
    """Each step is bytes that arrive, or seconds of silence."""
    host, now, found = ssi.SsiHost(opened_at), 0, []
    for step in steps:
        now += 0 if isinstance(step, bytes) else step
        found += in_pieces(partial(host.feed, now=now), step) if isinstance(step, bytes) else host.silence(now)
    return [each.text for each in whole(found)]


def test_ssi_packets_match_the_manuals():
    assert (ssi.packet(ssi.ACK).hex(" "), ssi.packet(0xE4).hex(" ")) == ("04 d0 04 00 ff 28", "04 e4 04 00 ff 14")


def test_ssi_drops_a_resend_and_keeps_a_second_can():
    can, again = decoded(b"111"), decoded(b"111", ssi.RESEND)
    assert ssi_texts(can, again, can, garbled(can), again, 1, decoded(b"222", ssi.RESEND)) == ["111"] * 3 + ["222"]


def test_ssi_joins_packets_and_asks_again_for_a_damaged_one():
    host = ssi.SsiHost(-60)
    assert whole(host.feed(decoded(b"AB", ssi.MORE) + garbled(decoded(b"CD")), 0)) == []
    assert host.output(0).startswith(ssi.packet(ssi.ACK) + ssi.packet(ssi.NAK, b"\1"))
    assert host.silence(1) + host.feed(decoded(b"CD", ssi.RESEND), 1) == [Scan("ABCD", "ean-13")]


FIRST, MIDDLE, LAST = decoded(b"A" * 250, ssi.MORE), decoded(b"B" * 250, ssi.MORE), decoded(b"C")


@pytest.mark.parametrize(
    "steps",
    [
        [FIRST, garbled(MIDDLE), LAST],
        [FIRST, garbled(MIDDLE, 2), LAST],
        [FIRST, garbled(MIDDLE, 2), 0.2, LAST],
        [garbled(FIRST), MIDDLE, LAST],
        [garbled(FIRST, 2), LAST],
        [FIRST, MIDDLE, garbled(LAST)],
        [FIRST, 2, LAST],
        [FIRST, 12, decoded(b"C", ssi.RESEND)],
        [FIRST, 40],
    ],
)
def test_an_ssi_scan_that_lost_a_part_is_dropped_whole(steps):
    assert ssi_texts(*steps, 0.2, decoded(b"next")) == ["next"]


@pytest.mark.parametrize("steps", [[LAST], [2, decoded(b"B", ssi.MORE | ssi.RESEND), LAST]])
def test_an_ssi_scan_that_may_have_begun_before_the_port_opened_is_dropped(steps):
    assert ssi_texts(*steps, decoded(b"next"), opened_at=0) == ["next"]


@given(st.binary(max_size=100), st.none() | st.lists(st.integers(0)))
def test_ssi_finds_its_place_after_junk(junk, cuts):
    host = ssi.SsiHost(-60)
    found = in_pieces(partial(host.feed, now=0), junk + decoded(b"4006381333931"), cuts) + host.silence(0)
    assert whole(found) == [Scan("4006381333931", "ean-13")]


def test_an_ssi_scanner_is_woken_set_to_packets_and_told_again_until_it_answers():
    host, clock = ssi.SsiHost(0), count(0, 0.1)
    use_packets, disable = bytes.fromhex("07 c6 04 00 ff ee 01 fd 41"), ssi.packet(0xEA)

    def said(seconds):
        return [output for _ in range(round(10 * seconds)) if (output := host.output(next(clock)))]

    for name in ("enable", "disable"):
        host.command(name)
    assert said(0.5) == [b"\0", use_packets]
    host.feed(ssi.packet(ssi.ACK, source=ssi.SCANNER), 0)
    assert said(0.5) == [b"\0", disable]
    host.feed(ssi.packet(ssi.NAK, b"\1", ssi.SCANNER), 0)
    assert said(20) == [b"\0", ssi.packet(0xEA, status=ssi.RESEND)] * 2
    # It has lost power, and sends bare text again.
    assert [type(each) for each in host.feed(b"4006381333931", 30) + host.silence(31)] == [Damaged]
    assert said(0.5) == [b"\0", use_packets]


@given(
    st.lists(st.integers(1, 9000).map(lambda size: (JPEG * 20)[:size]), min_size=1, max_size=2),
    st.lists(st.integers(0), max_size=5),
)
def test_vc0706_pictures_arrive_whole(pictures, cuts):
    host, camera, taken = Vc0706Host(), SimulatedVc0706(pictures), []
    while len(taken) < len(pictures):
        taken += in_pieces(host.feed, camera.feed(host.requests()), cuts)
    assert taken == pictures


def test_a_vc0706_that_answers_out_of_turn_is_a_fault():
    with pytest.raises(OSError, match="garbled"):
        in_pieces(Vc0706Host().feed, b"\x76\0\x36\3\0")


def test_adafruits_driver_accepts_the_simulated_camera(wire):
    from adafruit_vc0706 import VC0706

    line = wire()
    with SimulatedVc0706([JPEG])(line), serial.Serial(line.path, timeout=0.3) as port:
        camera, received = VC0706(port, buffer_size=250), b""
        assert camera.take_picture() and camera.frame_length == len(JPEG)
        while len(received) < len(JPEG):
            chunk = bytearray(240)
            assert camera.read_picture_into(chunk)
            received += chunk
    assert received.startswith(JPEG)


@pytest.mark.parametrize(("kind", "step"), [("YUV420", 1), ("YUYV", 2)])
def test_luma_leaves_out_row_padding_and_colour(kind, step):
    buffer = np.zeros((24, 64), np.uint8)
    buffer[:16, : 24 * step : step] = PIXELS
    assert np.array_equal(luma(buffer.ravel(), {"size": (24, 16), "stride": 64, "format": kind}), PIXELS)


def test_only_controls_that_the_camera_has_are_set():
    settings = CameraSettings(focus_metres=0.25, mains_hertz=60, exposure_microseconds=4000)
    assert controls_for(settings, {"ExposureTime": (), "AeFlickerPeriod": ()}) == {
        "ExposureTime": 4000,
        "AeFlickerPeriod": 8333,
    }
    assert controls_for(settings, {"AfMode": (), "LensPosition": ()}) == {"AfMode": 0, "LensPosition": 4}
