import struct
import warnings
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from hwr.imaging.loading import MAX_PIXELS, load_image, page_indexes, scan_size
from hwr.support.errors import InputError

GREY = np.full((60, 400), 255, np.uint8)
cv2.putText(GREY, "Some words to read", (8, 40), cv2.FONT_HERSHEY_SIMPLEX, 1.0, 0, 2)
IMAGE = Image.fromarray(GREY)


def ink_on_nothing(shade):
    return Image.fromarray(np.dstack([np.full_like(GREY, shade)] * 3 + [255 - GREY]))


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return {"exif": exif}


LOSSLESS = {
    "grey.PNG": (IMAGE, {}),
    "rgb é.png": (IMAGE.convert("RGB"), {}),
    "palette.png": (IMAGE.convert("P"), {}),
    "opaque.png": (IMAGE.convert("RGBA"), {}),
    "transparent.png": (ink_on_nothing(0), {}),
    "white on transparent.png": (ink_on_nothing(255), {}),
    "keyed.png": (IMAGE, {"transparency": 255}),
    "16 bits.png": (Image.fromarray(GREY.astype(np.uint16) * 257), {}),
    "12 bits.tif": (Image.fromarray((GREY * (4095 / 255)).round().astype(np.uint16)), {}),
    "float.tif": (Image.fromarray(GREY.astype(np.float32) / 255), {}),
    "cmyk.tif": (IMAGE.convert("CMYK"), {}),
    "negative.png": (Image.fromarray(255 - GREY), {}),
    "turned.png": (IMAGE.rotate(90, expand=True), turned(6)),
    "turned.tif": (IMAGE.rotate(90, expand=True), turned(6)),
    "wavelets.jp2": (IMAGE, {}),
    "web.webp": (IMAGE, {"lossless": True}),
    "png by another name.jpg": (IMAGE, {"format": "PNG"}),
}
LOSSY = {
    "photo.jpg": (IMAGE.rotate(-90, expand=True), turned(8)),
    "cmyk.jpg": (IMAGE.convert("CMYK"), {}),
    "fax.tif": (Image.fromarray(GREY > 127), {"compression": "group4"}),
    "scan.pdf": (IMAGE, {"resolution": 150}),
}


@pytest.mark.parametrize("name", LOSSLESS | LOSSY)
def test_variants_give_the_same_pixels(tmp_path, name):
    image, options = (LOSSLESS | LOSSY)[name]
    image.save(tmp_path / name, **options)
    grey = load_image(tmp_path / name)
    assert (grey.dtype, grey.shape) == (np.uint8, GREY.shape)
    assert np.abs(grey.astype(int) - GREY).mean() <= (0 if name in LOSSLESS else 4)


@pytest.mark.parametrize(
    "source", [IMAGE, GREY, GREY / 255, GREY.astype(int), np.dstack([GREY] * 3)]
)
def test_images_and_arrays(source):
    assert np.array_equal(load_image(source), GREY)


@pytest.mark.parametrize("source", [np.zeros(5), np.zeros((0, 5)), np.zeros((3, 9, 9)), None])
def test_things_that_are_no_image(source):
    with pytest.raises(InputError):
        load_image(source)


def test_wide_dark_border_does_not_make_a_negative():
    bordered = np.pad(np.tile(GREY, (6, 1)) // 2 + 80, 100, constant_values=10)
    assert np.array_equal(load_image(bordered), bordered)
    assert np.array_equal(load_image(255 - bordered), bordered)


def test_dense_black_writing_is_no_negative():
    strokes = np.tile(np.repeat(np.uint8([0, 255, 0, 255]), [14, 4, 9, 22]), (60, 12))
    assert np.array_equal(load_image(strokes), strokes)


def test_paper_cut_out_on_transparency_gets_no_edge():
    alpha = np.full_like(GREY, 255)
    alpha[:8] = 0
    assert (load_image(np.dstack([GREY // 2, alpha]))[:8] == 127).all()


def test_thumbnail_in_a_tiff_is_no_page(tmp_path):
    thumbnail = IMAGE.resize((40, 6))
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    IMAGE.save(tmp_path / "a.tif", save_all=True, append_images=[thumbnail, IMAGE])
    assert page_indexes(tmp_path / "a.tif") == [0, 2]


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.jp2", "a.webp", "a.pdf"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_truncated_image_is_named(tmp_path, name, share):
    path = tmp_path / name
    IMAGE.save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match=f"{name}: .*damaged"):
        load_image(path)


@pytest.mark.parametrize("side", [13_300, 100_000])
def test_huge_image_is_refused_from_its_header(tmp_path, side):
    path = tmp_path / "a.png"
    IMAGE.save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with (
        warnings.catch_warnings(action="ignore"),
        pytest.raises(InputError, match=f"{MAX_PIXELS:,}"),
    ):
        load_image(path)


def test_a_phone_s_heic_photo_is_read_upright():
    """The file holds `GREY` on its side, and says so. The HEIC library can only read."""
    path = Path(__file__).with_name("turned.heic")
    assert page_indexes(path) == [0]
    assert scan_size(path) == IMAGE.size
    assert np.abs(load_image(path).astype(int) - GREY).mean() < 3
