"""A PDF that is made searchable keeps all that it had, but its old hidden text."""

import io
import zlib
from dataclasses import replace

import numpy as np
import pikepdf
import pypdfium2
import pytest
from pikepdf import Dictionary, Name

import hwr
from hwr.imaging.loading import load_image
from tests.letters import LETTER, page_in, save, write_layout
from tests.rendering import render_page

SCAN = render_page(LETTER).image
WIDTH, HEIGHT = (side * 72 / 300 for side in SCAN.shape[::-1])
PICTURE = f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm /Scan Do Q "
OLD = "BT /F 9 Tf 20 30 Td (rubbish) Tj ET "
STAMP = "BT 0 Tr /F 9 Tf 5 3 Td (Library) Tj ET "


def book(content, form="", pages=1):
    """Its pages share their resources, in which /Outer calls /Inner, which draws `form`."""
    pdf = pikepdf.new()
    layer = pdf.make_indirect(Dictionary(Type=Name.OCG, Name="OCR"))
    pdf.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    fonts, as_form = Dictionary(F=font), {"Subtype": Name.Form, "BBox": [0, 0, WIDTH, HEIGHT]}
    inner = pdf.make_stream(form.encode(), Resources=Dictionary(Font=fonts), **as_form)
    calls = Dictionary(XObject=Dictionary(Inner=inner))
    scan = pdf.make_stream(zlib.compress(SCAN.tobytes()), Subtype=Name.Image, BitsPerComponent=8)
    scan.Filter, scan.ColorSpace = Name.FlateDecode, Name.DeviceGray
    scan.Height, scan.Width = SCAN.shape
    outer = pdf.make_stream(b"/Inner Do", Resources=calls, **as_form)
    resources = Dictionary(Font=fonts, XObject=Dictionary(Scan=scan, Outer=outer))
    resources.ExtGState, resources.Properties = {"/Clear": {"/ca": 0}}, {"/Layer": layer}
    resources = pdf.make_indirect(resources)
    for _ in range(pages):
        page = pdf.add_blank_page(page_size=(WIDTH, HEIGHT))
        page.Resources, page.Contents = resources, pdf.make_stream(content.encode())
    return pdf


def layouts_of(path, indexes=(0,)):
    page = page_in(write_layout(path.with_name("drawn.xml")))
    return [
        save(
            replace(page, image=path, image_index=index, number_in_volume=index + 1),
            path.with_name(f"{path.stem}{index}.xml"),
        )
        for index in indexes
    ]


def searchable(pdf, folder, indexes=(0,), **saving):
    pdf.save(folder / "in.pdf", **saving)
    assert not hwr.export(layouts_of(folder / "in.pdf", indexes), folder / "out.pdf").problems
    return folder / "out.pdf"


def rows_of(path, index=0):
    return pypdfium2.PdfDocument(path)[index].get_textpage().get_text_range().splitlines()


def all_bytes(path):
    with pikepdf.open(path) as pdf:
        assert pdf.check_pdf_syntax() == []
        streams = [x for x in pdf.objects if isinstance(x, pikepdf.Stream)]
        return b"".join(stream.read_bytes() for stream in streams)


HIDDEN = {
    "invisible": (f"{PICTURE} 3 Tr {OLD} {STAMP}", ""),
    "in a form in a form": (f"{PICTURE} /Outer Do {STAMP}", f"3 Tr {OLD}"),
    "made invisible by its caller": (f"{PICTURE} q 3 Tr /Outer Do Q {STAMP}", OLD),
    "under the scan": (f"{OLD} {PICTURE} {STAMP}", ""),
    "in a form under the scan": (f"/Outer Do {PICTURE} {STAMP}", OLD),
    "transparent": (f"{PICTURE} q /Clear gs {OLD} Q {STAMP}", ""),
    "in a layer that is off": (f"{PICTURE} /OC /Layer BDC {OLD} EMC {STAMP}", ""),
    "stated twice": (f"{PICTURE} 3 Tr /Span <</ActualText (rubbish)>> BDC {OLD} EMC {STAMP}", ""),
    "a row above the stamp": (
        f"{PICTURE} BT /F 9 Tf 10 TL 5 23 Td 3 Tr (rubbish) ' 0 Tr (Library) ' ET",
        "",
    ),
    "with the page left scaled": (f"{PICTURE} {STAMP} 3 Tr {OLD} q q 2 0 0 2 9 9 cm", ""),
}


@pytest.mark.parametrize("case", HIDDEN)
def test_old_text_goes_wherever_it_lies_and_what_shows_stays(tmp_path, case):
    out = searchable(book(*HIDDEN[case]), tmp_path)
    assert rows_of(out) == [*LETTER, "Library"]
    assert np.array_equal(load_image(out), load_image(tmp_path / "in.pdf"))
    assert b"rubbish" not in all_bytes(out) and b"rubbish".hex().encode() not in all_bytes(out)


def test_making_it_searchable_again_leaves_one_text(tmp_path):
    once = searchable(book(PICTURE, pages=2), tmp_path, (0, 1))
    twice = searchable(pikepdf.open(io.BytesIO(once.read_bytes())), tmp_path, (0, 1))
    assert rows_of(twice, 0) == rows_of(twice, 1) == list(LETTER)


def test_a_form_that_shows_on_one_page_stays_though_another_covers_it(tmp_path):
    pdf = book(f"/Outer Do {PICTURE}", STAMP, pages=2)
    pdf.pages[1].Contents = pdf.make_stream(f"{PICTURE} /Outer Do".encode())
    assert rows_of(searchable(pdf, tmp_path, (0, 1)), 1) == [*LETTER, "Library"]


def furnished():
    pdf = book(PICTURE, pages=3)
    pdf.docinfo["/Title"] = "Letters"
    pdf.Root.PageLabels = Dictionary(Nums=[0, Dictionary(P="fol. ", S=Name.D, St=17)])
    pdf.attachments["notes.txt"] = b"Bought in 1871"
    with pdf.open_outline() as outline:
        outline.root += [pikepdf.OutlineItem("First", 0), pikepdf.OutlineItem("Last", 2)]
    link = Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], Dest=[pdf.pages[2].obj, Name.Fit])
    note = Dictionary(Subtype=Name.Text, Rect=[9, 9, 20, 20], Contents="Torn")
    pdf.pages[1].Annots = [pdf.make_indirect(link), pdf.make_indirect(note)]
    return pdf


def furniture(path):
    with pikepdf.open(path) as pdf, pdf.open_outline() as outline:
        numbers = {page.objgen: page.index for page in pdf.pages}
        notes = [note for page in pdf.pages for note in page.get("/Annots", [])]
        return {
            "title": pdf.docinfo.get("/Title"),
            "labels": [page.label for page in pdf.pages],
            "bookmarks": {
                item.title: numbers[(item.destination or item.action.D)[0].objgen]
                for item in outline.root
            },
            "links": [numbers[note.Dest[0].objgen] for note in notes if "/Dest" in note],
            "notes": [note.Contents for note in notes if "/Contents" in note],
            "attached": [file.get_file().read_bytes() for file in pdf.attachments.values()],
            "layers off": [layer.Name for layer in pdf.Root.OCProperties.D.OFF],
        }


@pytest.mark.parametrize(
    "saving",
    [
        {},
        {"object_stream_mode": pikepdf.ObjectStreamMode.generate},
        {"encryption": pikepdf.Encryption(owner="against editing", user="")},
    ],
)
def test_a_whole_pdf_keeps_all_that_it_had(tmp_path, saving):
    out = searchable(furnished(), tmp_path, (0, 1, 2), **saving)
    assert furniture(out) == furniture(tmp_path / "in.pdf")
    assert all(furniture(out).values()) and rows_of(out, 2) == list(LETTER)


def test_some_of_its_pages_keep_what_is_theirs(tmp_path):
    assert furniture(searchable(furnished(), tmp_path, (1, 2))) == {
        "title": "Letters",
        "labels": ["fol. 18", "fol. 19"],
        "bookmarks": {"Last": 1},
        "links": [1],
        "notes": ["Torn"],
        "attached": [],
        "layers off": ["OCR"],
    }


def test_it_keeps_it_among_other_scans(tmp_path):
    furnished().save(tmp_path / "in.pdf")
    before, after = (write_layout(tmp_path / name) for name in ("before.xml", "last.xml"))
    hwr.export([before, *layouts_of(tmp_path / "in.pdf", (0, 1, 2)), after], tmp_path / "out.pdf")
    assert furniture(tmp_path / "out.pdf") == furniture(tmp_path / "in.pdf") | {
        "labels": ["1", "fol. 17", "fol. 18", "fol. 19", "5"],
        "bookmarks": {"First": 1, "Last": 3, "in": 1, tmp_path.name: 4},
        "links": [3],
    }
