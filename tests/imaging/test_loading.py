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
from tests.letters import LETTER
from tests.rendering import render_page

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


SHEET = render_page(LETTER * 3).image
PAGE, OTHER = Image.fromarray(SHEET), Image.fromarray(SHEET[::-1, ::-1])


def reduced(image, scale, how=Image.Resampling.BICUBIC):
    return image.resize((round(image.width * scale), round(image.height * scale)), how)


def filled_in(scale):
    """The same form, with other words in a corner."""
    pixels, (height, width) = SHEET.copy(), np.array(SHEET.shape) // 2
    pixels[:height, :width] = SHEET[::-1, ::-1][:height, :width]
    return reduced(Image.fromarray(pixels), scale)


TIFFS = {
    "thumbnail after": ([PAGE, PAGE.resize((160, 120))], [0]),
    "thumbnail before": ([reduced(PAGE, 0.1), PAGE], [1]),
    "pyramid": ([PAGE, reduced(PAGE, 0.5), reduced(PAGE, 0.25)], [0]),
    "coarse preview": ([PAGE, reduced(PAGE, 0.4, Image.Resampling.NEAREST).convert("RGB")], [0]),
    "previews last": ([PAGE, OTHER, reduced(PAGE, 0.4), reduced(OTHER, 0.4)], [0, 1]),
    "smaller page": ([PAGE, reduced(OTHER, 0.4)], [0, 1]),
    "smaller page of the same form": ([PAGE, filled_in(0.5)], [0, 1]),
    "a page scanned twice": ([PAGE, PAGE], [0, 1]),
    "a long line and a word": ([IMAGE.resize((1600, 60)), IMAGE.crop((0, 0, 120, 60))], [0, 1]),
}


@pytest.mark.parametrize("case", TIFFS)
def test_unmarked_previews_are_no_pages_but_small_pages_are(tmp_path, case):
    (first, *others), pages = TIFFS[case]
    first.save(tmp_path / "a.tif", save_all=True, append_images=others)
    assert page_indexes(tmp_path / "a.tif") == pages


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("signs", ["+-", "-+", "+-+", "-+-"])
@pytest.mark.parametrize("border", [0, 60])
def test_negatives_beside_positives_are_inverted_alone(axis, signs, border):
    sheet = SHEET // 4 * 3 + 30
    scan = np.concatenate([sheet if sign == "+" else 255 - sheet for sign in signs], axis)
    grey = load_image(np.pad(scan, border, constant_values=25))
    inside = grey[border : border + scan.shape[0], border : border + scan.shape[1]]
    for part in np.split(inside, len(signs), axis):
        assert np.array_equal(part[20:-20, 20:-20], sheet[20:-20, 20:-20])


def test_a_label_on_a_wide_dark_ground_makes_no_negative_of_it():
    scan = np.pad(SHEET, ((40, len(SHEET) // 2), (40, 40)), constant_values=20)
    cv2.putText(scan, "Reel 12  0 1 2 3 4 cm", (60, len(scan) - 90), 0, 2.0, 240, 3)
    assert np.array_equal(load_image(scan), scan)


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
