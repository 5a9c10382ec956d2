import io
import struct
import sys
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from glyphwire import InputError, load_pages
from glyphwire.system.images import as_grey, decode_pages, image_files, open_document
from glyphwire_training.rendering.scenes import print_slip
from support import ROOT
from typeset_pdf import typeset_pdf

TEXT = "TOTAL 47.25"
SLIP = Image.fromarray(print_slip(TEXT))


def ink_on_nothing(colour):
    image = Image.new("RGBA", SLIP.size, colour)
    image.putalpha(SLIP.point(lambda level: max(0, 225 - level)))
    return image


def turned(orientation, method):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return SLIP.transpose(method), {"exif": exif}


DEEP = np.asarray(SLIP, np.uint16)
FORMS = {
    **{f"plain.{ending}": (SLIP, {}) for ending in ("png", "jpg", "bmp", "tif", "pgm", "webp")},
    **{
        f"one-bit.{ending}": (SLIP.point(lambda level: 255 * (level > 128)).convert("1"), {})
        for ending in ("png", "tif", "pbm", "bmp")
    },
    **{f"sixteen-bit.{ending}": (Image.fromarray(DEEP * 257), {}) for ending in ("png", "tif", "pgm")},
    "ten-bit.png": (Image.fromarray(DEEP * 4), {}),
    "palette.png": (SLIP.convert("RGB").quantize(16), {}),
    "colour.ppm": (SLIP.convert("RGB"), {}),
    **{f"cmyk.{ending}": (SLIP.convert("CMYK"), {}) for ending in ("jpg", "tif")},
    "black-on-nothing.png": (ink_on_nothing("black"), {}),
    "white-on-nothing.webp": (ink_on_nothing("white"), {"lossless": True}),
    **{f"turned.{ending}": turned(6, Image.Transpose.ROTATE_90) for ending in ("jpg", "tif", "png", "webp")},
    "upside-down.jpg": turned(3, Image.Transpose.ROTATE_180),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_file_reads_alike(name, tmp_path, text_reader):
    image, options = FORMS[name]
    image.save(tmp_path / name, **options)
    assert text_reader.read(tmp_path / name).value == TEXT


def test_every_page_of_a_tiff_is_given(tmp_path, text_reader):
    SLIP.save(tmp_path / "two.tif", save_all=True, append_images=[Image.fromarray(print_slip("PAGE 2"))])
    assert [text_reader.read(page).text for page in load_pages(tmp_path / "two.tif")] == [TEXT, "PAGE 2"]
    with pytest.raises(InputError, match="several pages"):
        text_reader.read(tmp_path / "two.tif")


def encoded(kind):
    file = io.BytesIO()
    SLIP.save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "BMP", "TIFF", "PPM", "WEBP"])
def test_a_cut_off_file_is_named_with_the_cause(kind, tmp_path):
    (tmp_path / "half").write_bytes(encoded(kind)[: len(encoded(kind)) // 2])
    with pytest.raises(InputError, match=r"half: .*cut off"):
        list(load_pages(tmp_path / "half"))


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_a_huge_image_is_refused_from_its_header(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    file = encoded("PNG")[:12] + header + struct.pack(">I", zlib.crc32(header)) + encoded("PNG")[33:]
    with pytest.raises(InputError, match="100 megapixels"):
        next(decode_pages(io.BytesIO(file)))


@given(
    st.sampled_from(["PNG", "JPEG", "BMP", "TIFF", "PPM", "WEBP"]),
    st.integers(0, 200),
    st.binary(min_size=1, max_size=4),
)
def test_a_damaged_header_gives_a_picture_or_a_clear_error(kind, place, junk):
    file = encoded(kind)
    try:
        pages = list(decode_pages(io.BytesIO(file[:place] + junk + file[place + len(junk) :]), 1_000_000))
    except InputError as error:
        assert "image" in str(error)
    else:
        assert all(page.dtype == np.uint8 and page.ndim == 2 for page in pages)


def test_frames_are_listed_by_number_without_stray_files(tmp_path):
    for name in ("10.png", "2.JPG", "1.png", "notes.txt", "._1.png", "Thumbs.db"):
        (tmp_path / name).touch()
    assert [path.name for path in image_files(tmp_path)] == ["1.png", "2.JPG", "10.png"]


def decoded(content):
    return next(decode_pages(io.BytesIO(content)))


def assert_shows_the_slip(grey):
    """However bright it came out, paper and ink are far apart and each in its place."""
    assert np.ptp(np.percentile(grey, [1, 99])) > 100 and np.corrcoef(grey.ravel(), DEEP.ravel())[0, 1] > 0.97


def spoilt(pixels, *places):
    pixels = pixels.copy()
    for place, level in places:
        pixels[place] = level
    return pixels


DEEP_FILES = {
    "pixel.tif": spoilt(DEEP * 4, ((5, 9), 65535)),
    "corner.png": spoilt(DEEP * 16, ((0, 0), 65535)),
    "scattered.tif": spoilt(DEEP, (np.s_[3::40, 7::50], 60000)),
    "cluster.tif": spoilt(DEEP * 4, (np.s_[5:8, 9:12], 65535)),
    "corner-cluster.tif": spoilt(DEEP * 4, (np.s_[:2, :2], 65535)),
    "column.tif": spoilt(DEEP * 4, (np.s_[:, 4], 65535)),
    "edge.tif": spoilt(DEEP * 4, (np.s_[:, 0], 65535)),
    **{f"colour.{ending}": np.dstack([spoilt(DEEP * 4, ((5, 9), 65535))] * 3) for ending in ("tif", "png")},
    "signed.tif": spoilt(DEEP.astype(np.int16) * 4 - 600, ((5, 9), 32767), ((9, 5), -32768)),
    "float.tif": spoilt(DEEP / np.float32(255), ((5, 9), 1e9), ((9, 5), np.nan), ((9, 9), np.inf)),
}


@pytest.mark.parametrize("name", DEEP_FILES)
def test_hot_pixels_do_not_darken_a_deep_file(name):
    assert_shows_the_slip(decoded(cv2.imencode(name[-4:], DEEP_FILES[name])[1].tobytes()))


@pytest.mark.parametrize("ground", [0, 300])
def test_thin_light_strokes_are_no_hot_pixels(ground):
    grey = decoded(
        cv2.imencode(".tif", spoilt(np.full((40, 40), ground, np.uint16), (np.s_[:, 20], 4000)))[1].tobytes()
    )
    assert grey[20, 20] == 255 and grey[20, 10] < 180


def bit_fields(bits, masks, header=108, kind=3, alpha=255, top_down=False):
    def field(levels, mask):
        lowest = mask & -mask or 1
        return np.rint(levels / 255 * (mask // lowest)).astype(np.uint32) * np.uint32(lowest)

    pixels = sum(field(DEEP, mask) for mask in masks[:3]) + sum(field(np.array(alpha), mask) for mask in masks[3:])
    rows = [row.astype(f"<u{bits // 8}").tobytes() for row in (pixels if top_down else pixels[::-1])]
    height = -SLIP.height if top_down else SLIP.height
    info = struct.pack(f"<IiiHHI20x{len(masks)}I", header, SLIP.width, height, 1, bits, kind, *masks).ljust(
        header, b"\0"
    )
    return b"BM" + struct.pack("<8xI", 14 + len(info)) + info + b"".join(row + bytes(-len(row) % 4) for row in rows)


BGRA = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)
BIT_FIELDS = {
    "565": bit_fields(16, (0xF800, 0x7E0, 0x1F), header=40),
    "444": bit_fields(16, (0xF00, 0xF0, 0xF), header=52),
    "1555": bit_fields(16, (0x7C00, 0x3E0, 0x1F, 0x8000)),
    "4444": bit_fields(16, (0xF00, 0xF0, 0xF, 0xF000), header=56, top_down=True),
    "rgbx": bit_fields(32, (0xFF, 0xFF00, 0xFF0000), header=40),
    "ten bits": bit_fields(32, (0x3FF00000, 0xFFC00, 0x3FF), header=124),
    "opaque": bit_fields(32, BGRA),
    "unused alpha": bit_fields(32, BGRA, header=124, alpha=0),
    "four masks": bit_fields(32, BGRA, header=40, kind=6),
    "ink on nothing": bit_fields(32, BGRA, alpha=255 * (DEEP < 200)),
}


@pytest.mark.parametrize("name", BIT_FIELDS)
def test_a_bmp_with_bit_fields(name):
    assert_shows_the_slip(decoded(BIT_FIELDS[name]))
    with pytest.raises(InputError, match="cut off"):
        decoded(BIT_FIELDS[name][:-9])


HEIC = ROOT / "tests/fixtures/turned.heic"  # SLIP, stored on its side with a quarter turn to undo that, as phones do


@given(
    st.sampled_from([BIT_FIELDS["1555"], BIT_FIELDS["opaque"], encoded("PDF"), HEIC.read_bytes()]),
    st.integers(0, 70) | st.integers(0, 700),
    st.binary(min_size=1, max_size=4),
)
def test_damaged_bit_fields_pdf_and_heic_give_a_picture_or_a_clear_error(file, place, junk):
    try:
        pages = list(decode_pages(io.BytesIO(file[:place] + junk + file[place + len(junk) :]), 1_000_000))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(page.dtype == np.uint8 and page.ndim == 2 for page in pages)


def test_a_heic_photo_comes_upright():
    assert_shows_the_slip(as_grey(HEIC))
    with pytest.raises(InputError, match="cut off"):
        decoded(HEIC.read_bytes()[:-500])


@pytest.mark.parametrize(
    ("module", "file", "package"),
    [("pi_heif", HEIC.read_bytes(), "pi-heif"), ("pypdfium2", encoded("PDF"), "pypdfium2")],
    ids=["heic", "pdf"],
)
def test_a_missing_extra_is_named_with_its_command(module, file, package, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"pip install {package}$"):
        decoded(file)


@pytest.mark.parametrize("dots_an_inch", [72, 300, 600])
def test_a_scanned_pdf_keeps_its_own_pixels(dots_an_inch, tmp_path):
    SLIP.save(tmp_path / "scan.pdf", resolution=dots_an_inch)
    assert np.allclose(as_grey(tmp_path / "scan.pdf").shape, DEEP.shape, atol=1)


def test_every_page_of_a_pdf_is_drawn_as_it_is_shown(text_reader):
    pdf = typeset_pdf(["Invoice 4471", "Paid 12.80"], page="/Rotate 90")
    pages = list(decode_pages(io.BytesIO(pdf)))
    assert np.allclose(pages[0].shape, (800, 400), atol=1)
    assert [text_reader.read(np.rot90(page).copy()).text for page in pages] == ["Invoice 4471", "Paid 12.80"]


@pytest.mark.parametrize(
    ("pdf", "cause"),
    [
        (typeset_pdf(["a"])[:-30], "cut off"),
        (b"%PDF-1.4\nnothing\n%%EOF", "damaged"),
        (typeset_pdf([]), "no pages"),
        (typeset_pdf(["a"] * 2001), "more than 2,000 pages"),
        (typeset_pdf(["a"], size="14400 14400"), "100 megapixels"),
        (
            typeset_pdf(["a"], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"),
            "password",
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "pdf",
)
def test_a_pdf_that_cannot_be_read_is_refused_with_the_cause(pdf, cause):
    with pytest.raises(InputError, match=cause):
        decoded(pdf)


@pytest.mark.parametrize(("small", "times"), [(None, 2), (14, 1), (20, 1), (32, 1)])
def test_a_large_jpeg_is_halved_only_if_it_has_no_small_print(small, times):
    photo = np.full((2200, 3000), DEEP[0, 0], np.uint8)
    slips = [cv2.resize(np.asarray(SLIP), None, fx=8, fy=8, interpolation=cv2.INTER_CUBIC)[:, :3000]]
    for slip, top in zip(slips + ([print_slip("per kg", small)] if small else []), (0, 2000), strict=False):
        photo[top : top + len(slip), : slip.shape[1]] = slip
    with open_document(cv2.imencode(".jpg", photo)[1].tobytes()) as document:
        grey, reduced = document.reduced_page(0)
    assert (reduced, grey.shape) == (times, (2200 // times, 3000 // times))
