"""The protocols of serial feeds, a byte at a time and in random pieces."""

import io
from itertools import pairwise

import cv2
import numpy as np
import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from glyphwire.sources import ssi
from glyphwire.sources.camera import CameraSettings, controls_for, luma
from glyphwire.sources.image_stream import MAX_IMAGE_BYTES, ImageSplitter
from glyphwire.sources.items import Damaged, Scan
from glyphwire.sources.text_stream import TextSplitter
from glyphwire.sources.vc0706 import Vc0706Host
from simulated_camera import SimulatedVc0706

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
    assert in_pieces(TextSplitter().feed, data, cuts) == [Scan(text) for text, _ in scans]


def test_neither_part_of_a_broken_scan_passes_for_a_value():
    splitter = TextSplitter()
    assert whole(
        splitter.feed(b"12") + splitter.silence() + splitter.feed(b"4.99\r1\xff.00\r" + b"9" * 9000 + b"\r5.00\r")
    ) == [Scan("5.00")]


def test_a_chosen_terminator_lets_a_scan_have_rows():
    assert TextSplitter(b"\3").feed(b"\2AB\r\nCD\r\n\3") == [Scan("AB\nCD")]


def decoded(text, status=0):
    return ssi.packet(ssi.DECODED, b"\x0b" + text, ssi.SCANNER, status)


def test_ssi_packets_match_the_manuals():
    assert (ssi.packet(ssi.ACK).hex(" "), ssi.packet(0xE4).hex(" ")) == ("04 d0 04 00 ff 28", "04 e4 04 00 ff 14")


def test_ssi_drops_a_resend_and_keeps_a_second_can():
    host = ssi.SsiHost()
    data = decoded(b"111") + decoded(b"111", ssi.RESEND) + decoded(b"111") + decoded(b"222", ssi.RESEND)
    assert [each.text for each in in_pieces(lambda piece: host.feed(piece, 0), data)] == ["111", "111", "222"]
    assert host.replies() == ssi.packet(ssi.ACK) * 4


def test_ssi_joins_packets_and_asks_again_for_a_damaged_one():
    host = ssi.SsiHost()
    assert whole(host.feed(decoded(b"AB", ssi.MORE) + decoded(b"CD")[:-1] + b"\0", 0)) == []
    assert host.replies() == ssi.packet(ssi.ACK) + ssi.packet(ssi.NAK, b"\1")
    assert host.feed(b"", 0, starved=True) + host.feed(decoded(b"CD", ssi.RESEND), 1) == [Scan("ABCD", "ean-13")]


@given(st.binary(max_size=300), st.none() | st.lists(st.integers(0)))
def test_ssi_finds_its_place_after_junk(junk, cuts):
    host = ssi.SsiHost()
    found = in_pieces(lambda piece: host.feed(piece, 0), junk + decoded(b"4006381333931"), cuts) + host.feed(
        b"", 0, True
    )
    assert whole(found) == [Scan("4006381333931", "ean-13")]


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
