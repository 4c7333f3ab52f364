"""Scans as scanners and libraries encode them, on the way in and on the way out."""

import io
import shutil
import subprocess
import zlib
from dataclasses import replace

import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import Image, PngImagePlugin

import hwr
from hwr.document.turning import turning
from hwr.imaging.loading import load_image
from tests.letters import LETTER, page_in, save, write_layout, write_scan
from tests.rendering import render_page

SCAN = render_page(LETTER).image
HEIGHT, WIDTH = SCAN.shape


def picture(pdf, pixels, **entries):
    entries = {"ColorSpace": pikepdf.Name.DeviceGray, "BitsPerComponent": 8} | entries
    data = np.packbits(pixels, axis=1) if pixels.dtype == bool else pixels
    names = {"Subtype": pikepdf.Name.Image, "Filter": pikepdf.Name.FlateDecode}
    size = {"Width": pixels.shape[1], "Height": len(pixels)}
    stated = {name: value for name, value in entries.items() if value is not None}
    return pdf.make_stream(zlib.compress(data.tobytes()), **names, **size, **stated)


def strips(pdf):
    cuts = range(0, HEIGHT, HEIGHT // 12)
    return [(picture(pdf, SCAN[y : y + HEIGHT // 12]), y, HEIGHT // 12) for y in cuts]


def layers(pdf):
    """Coarse paper, and coarse ink behind a fine mask."""
    mask = picture(pdf, SCAN > 128, ColorSpace=None, BitsPerComponent=1, ImageMask=True)
    paper = np.full((HEIGHT // 4, WIDTH // 4), 255, np.uint8)
    return [(picture(pdf, paper), 0, HEIGHT), (picture(pdf, 0 * paper, Mask=mask), 0, HEIGHT)]


@pytest.mark.parametrize("parts", [strips, layers])
def test_a_scan_in_parts_is_read_at_the_resolution_of_its_ink(tmp_path, parts):
    pdf, scale = pikepdf.new(), 72 / 400
    page = pdf.add_blank_page(page_size=(WIDTH * scale, HEIGHT * scale))
    for image, top, rows in parts(pdf):
        name = page.add_resource(image, pikepdf.Name.XObject)
        place = f"{WIDTH * scale} 0 0 {rows * scale} 0 {(HEIGHT - top - rows) * scale}"
        page.contents_add(f"q {place} cm {name} Do Q\n".encode())
    pdf.save(tmp_path / "a.pdf")
    grey = load_image(tmp_path / "a.pdf")
    assert grey.shape == SCAN.shape and np.abs(grey.astype(int) - SCAN).mean() < 4


def embedded(path):
    with pikepdf.open(path) as pdf:
        return [image.read_raw_bytes() for image in pdf.pages[0].get_images().values()]


@pytest.mark.parametrize("kind", ["JPEG", "MPO", "PDF"])
def test_the_scan_is_kept_byte_for_byte(tmp_path, kind):
    page, scan, stream = (
        page_in(write_layout(tmp_path / "a.xml")),
        Image.fromarray(SCAN),
        io.BytesIO(),
    )
    extra = {"save_all": True, "append_images": [scan.resize((64, 32))]} if kind == "MPO" else {}
    scan.save(stream, "MPO" if extra else "JPEG", **extra)
    path = tmp_path / ("scan.pdf" if kind == "PDF" else "scan.jpg")
    path.write_bytes(stream.getvalue())
    if kind == "PDF":
        scan.save(path, resolution=300)
    stored = embedded(path) if kind == "PDF" else [stream.getvalue()]
    hwr.export(save(replace(page, image=path), page.layout), tmp_path / "out.pdf")
    assert embedded(tmp_path / "out.pdf") == stored


COLOURED = Image.fromarray(np.dstack([SCAN, SCAN // 2 + 100, SCAN // 4 + 150]))
LOSSLESS = {
    "grey.png": Image.fromarray(SCAN),
    "colour.png": COLOURED,
    "bits.png": Image.fromarray(SCAN > 128),
    "bits.tif": Image.fromarray(SCAN > 128),
    "colour.jp2": COLOURED,
}


@pytest.mark.parametrize("name", LOSSLESS)
def test_a_scan_without_loss_stays_so(tmp_path, name):
    page = page_in(write_layout(tmp_path / "a.xml"))
    LOSSLESS[name].save(tmp_path / name)
    hwr.export(save(replace(page, image=tmp_path / name), page.layout), tmp_path / "out.pdf")
    with pikepdf.open(tmp_path / "out.pdf") as pdf:
        [stored] = pdf.pages[0].get_images().values()
        pixels = pikepdf.PdfImage(stored).as_pil_image().convert("RGB")
        assert [float(side) for side in pdf.pages[0].mediabox[2:]] == pytest.approx(
            [WIDTH * 72 / 300, HEIGHT * 72 / 300], abs=0.01
        )
    assert np.array_equal(pixels, LOSSLESS[name].convert("RGB"))


def by_pdfium(path):
    return pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()


def by_poppler(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on the PATH")
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True).stdout


@pytest.mark.parametrize("extract", [by_pdfium, by_poppler])
@pytest.mark.parametrize(("quarters", "skew"), [(0, 0), (0, 2), (1, 0), (2, 0), (3, 0)])
def test_text_comes_out_in_order_and_with_its_spaces(tmp_path, extract, quarters, skew):
    page = page_in(write_layout(tmp_path / "a.xml", font=1, skew=skew))
    write_scan(page.image, quarters=-quarters, font=1, skew=skew)
    page = replace(page.mapped(turning(quarters, page.size)), size=Image.open(page.image).size)
    hwr.export(save(page, page.layout), tmp_path / "out.pdf")
    assert [row for row in extract(tmp_path / "out.pdf").splitlines() if row] == list(LETTER)


def test_a_png_with_a_long_editing_history_is_sound(tmp_path):
    (notes := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", "x" * 3_000_000, zip=True)
    Image.fromarray(SCAN).save(tmp_path / "a.png", pnginfo=notes, icc_profile=bytes(2_000_000))
    assert np.array_equal(load_image(tmp_path / "a.png"), SCAN)
