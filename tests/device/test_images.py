import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from glyphwire import InputError, load_pages
from glyphwire.system.images import decode_pages, image_files
from glyphwire_training.rendering.scenes import print_slip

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
