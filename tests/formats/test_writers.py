import io
import json
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pypdfium2 as pdfium
import pytest
from lxml import etree
from PIL import Image

from hwr.collection.inputs import read_collection
from hwr.document.page import Author, Line, Page, walk
from hwr.document.results import RecognizedLine, RecognizedPage, as_read, merged
from hwr.document.shapes import bounds, rectangle
from hwr.document.transcription import Reading, ScoreParts, Transcription, Word
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.imaging.loading import load_image
from hwr.recognition.cutting import Cutter
from hwr.support.text import is_right_to_left
from tests.layouts import (
    alto_line,
    alto_xml,
    page_line,
    page_region,
    page_xml,
    write,
    write_page_image,
)

TEXT = 'a<b & "c"'
XML_FORMATS = ["page", "alto"]


def transcription(text, box):
    """Spread the words over the box, as a recogniser would find them."""
    left, top, right, bottom = map(int, box)
    words = text.split()
    step = (right - left) // len(words)
    starts = [left + step * number for number in range(len(words))]
    placed = zip(words, starts[::-1] if is_right_to_left(text) else starts, strict=True)
    return Transcription(
        text,
        tuple(
            Word(w, (0, 1), (x, top, x + step * 9 // 10, bottom), 0.75, ("or",)) for w, x in placed
        ),
        0.75,
        ScoreParts(-1.0, -2.0),
        (Reading(text, ScoreParts(-3.0)), Reading("other", ScoreParts(-4.0))),
    )


def recognized(page, text=TEXT):
    cut = Cutter("line").cut_page(page)
    lines = []
    for item in cut.lines:
        box = bounds(item.line.polygon or ((0, 0), item.pixels.shape[::-1]))
        lines.append(RecognizedLine(item.line, transcription(text, box)))
    return RecognizedPage(page, tuple(lines), cut.size)


@pytest.fixture
def source(tmp_path):
    write_page_image(tmp_path / "in" / "scan.png")
    return lambda xml: read_collection(write(tmp_path / "in" / "scan.xml", xml)).pages[0]


@pytest.fixture
def export(tmp_path):
    def to_file(result, name, replace_text=False):
        folder, author = tmp_path / "far" / "away", Author("read", "m.hwr")
        keeps_layout = FORMATS[name].one_image
        page = merged(result, author, replace_text) if keeps_layout else as_read(result, author)
        content = FORMATS[name].render(page, ExportOptions(folder))
        return write(folder / f"{name}{FORMATS[name].suffix}", content)

    return to_file


@pytest.fixture(scope="module")
def schemas(shared_data):
    files = {"page": "pagecontent.xsd", "alto": "alto-4-3.xsd"}
    return {k: etree.XMLSchema(file=shared_data / "formats/schemas" / v) for k, v in files.items()}


ORDER = (
    '<ReadingOrder><OrderedGroup id="g"><RegionRefIndexed index="0" regionRef="main"/>'
    "</OrderedGroup></ReadingOrder>"
)
RICH_PAGE = page_xml(
    ORDER
    + page_region(page_line("l2", ""), "note", 'type="marginalia"')
    + page_region(page_line("l1", "by a person", extra='custom="structure {type:Head;}"'), "main")
    + '<GraphicRegion id="seal" type="stamp"><Coords points="1,1 9,1 9,9"/></GraphicRegion>'
    + '<TableRegion id="t"><TableCell id="c" row="0" col="1">'
    + f"{page_line('l3', '')}</TableCell></TableRegion>",
    year=2013,
)
UNRULY_PAGE = page_xml(
    page_region(
        page_line("1", coords="-5,-5 900,-5 900,60", baseline="3,3")
        + page_line("1", "", coords="")
        + page_line("a b", coords="", baseline=""),
        "page",
        'type="unheard-of"',
    )
    + '<OddRegion id="x"/><GraphicRegion id="y" type="blot"/>'
    + '<TextRegion id="only"><TextEquiv><Unicode>all</Unicode></TextEquiv></TextRegion>',
    size="",
)
RICH_ALTO = alto_xml(
    '<TextBlock ID="b" TAGREFS="T1 gone">'
    + alto_line('<String CONTENT="in"/><SP/><String CONTENT="si"/><HYP CONTENT="-"/>')
    + alto_line("", "l2")
    + '</TextBlock><Illustration ID="i"/><GraphicalElement ID="g"/>',
    extra='<Tags><LayoutTag ID="T1" LABEL="Main; {1}"/><OtherTag ID="T2" LABEL="Unused"/></Tags>',
)


def read_layout(path):
    return next(iter(read_collection(path, need_images=False).pages), None)


def structure(page):
    """Return each zone's tags, and the lines in reading order with their regions."""
    markups = [zone.markup for zone in (*walk(page.regions), *page.lines)]
    tags = {markup.name: [tag.label for tag in markup.tags] for markup in markups}
    return tags, [(line.region, line.markup.name) for line in page.lines]


def contents(path):
    return [line.transcription.text for line in read_layout(path).lines]


def test_tsv_and_text_give_recognized_text_even_over_a_transcript(source, export):
    page = source(page_xml(page_region(page_line())))
    assert export(recognized(page), "tsv").read_text() == f"{page.id}#l1\t{TEXT}\n"
    assert export(recognized(page), "text").read_text() == f"{TEXT}\n"


def test_json_is_one_object_a_line(source, export):
    rows = export(recognized(source(RICH_PAGE)), "json").read_text().splitlines()
    first, _, _ = map(json.loads, rows)
    assert (first["text"], first["confidence"], first["score"]["total"]) == (TEXT, 0.75, -3)
    assert first["words"][0]["box"] == [20, 20, 128, 60]
    assert [entry["text"] for entry in first["nbest"]] == [TEXT, "other"]


@pytest.mark.parametrize("name", XML_FORMATS)
@pytest.mark.parametrize("xml", [RICH_PAGE, RICH_ALTO], ids=XML_FORMATS)
def test_regions_ids_tags_and_order_are_kept(source, export, name, xml):
    page = source(xml)
    path = export(recognized(page), name)
    assert structure(read_layout(path)) == structure(read_layout(page.layout))
    assert read_collection(path).pages[0].image.samefile(page.image)
    assert b"m.hwr" in path.read_bytes()


def test_alto_keeps_its_tag_declarations(source, export):
    page = source(RICH_ALTO)
    assert read_layout(export(recognized(page), "alto")).markup.tags == page.markup.tags


@pytest.mark.parametrize("name", XML_FORMATS)
def test_entered_text_is_kept_unless_replaced(source, export, name):
    result = recognized(source(RICH_PAGE))
    assert contents(export(result, name)) == ["by a person", TEXT, TEXT]
    assert contents(export(result, name, replace_text=True)) == [TEXT] * 3


def test_replacing_text_drops_its_markup_and_renews_the_regions_copy(source, export):
    line = page_line(extra='custom="readingOrder {index:0;} person {offset:0; length:3;}"')
    page = source(page_xml(page_region(line + "<TextEquiv><Unicode>one</Unicode></TextEquiv>")))
    path = export(recognized(page), "page", replace_text=True)
    stated = etree.parse(path).find(".//{*}TextLine").get("custom")
    assert stated.startswith("readingOrder {index:0;}") and "person" not in stated
    assert read_layout(path).regions[0].text == TEXT


@pytest.mark.parametrize("name", XML_FORMATS)
def test_words_have_boxes_and_confidences_in_the_images_pixels(source, export, tmp_path, name):
    write_page_image(tmp_path / "in" / "scan.png", size=(200, 150))
    layout = read_layout(
        export(recognized(source(page_xml(page_region(page_line(text=""))))), name)
    )
    (line,) = layout.lines
    word = line.transcription.words[0]
    assert (layout.size, line.baseline) == ((200, 150), ((10, 25), (190, 25)))
    assert (word.box, word.confidence) == (
        (10, 10, 64, 30),
        0.75,
    )


@pytest.mark.parametrize("name", XML_FORMATS)
def test_a_found_line_in_no_region_gets_one(source, export, name):
    page = source(
        page_xml('<TextRegion id="top"><Coords points="0,0 399,0 399,99 0,99"/></TextRegion>')
    )
    found = tuple(
        Line("", polygon=rectangle(9, y, 99, y + 20), region=region)
        for y, region in ((10, "top"), (200, ""))
    )
    cut = Cutter(finder=lambda *_: Page("", found)).cut_page(page)
    lines = tuple(RecognizedLine(item.line, Transcription("a")) for item in cut.lines)
    back = read_layout(export(RecognizedPage(page, lines, (400, 300)), name))
    assert [line.region for line in back.lines] == ["top", "found_lines"]


@pytest.mark.parametrize("name", XML_FORMATS)
def test_output_finds_its_page_of_a_tiff(tmp_path, export, name):
    image = Image.new("L", (90, 30), 255)
    image.save(tmp_path / "book.tif", save_all=True, append_images=[image, image])
    page = read_collection(tmp_path / "book.tif").pages[1]
    (back,) = read_collection(export(recognized(page), name)).pages
    assert (back.image.name, back.image_index, back.lines[0].text) == ("book.tif", 1, TEXT)


@pytest.mark.parametrize("name", XML_FORMATS)
@pytest.mark.parametrize("xml", [RICH_PAGE, UNRULY_PAGE, RICH_ALTO], ids=["page", "unruly", "alto"])
def test_output_is_valid(source, export, schemas, name, xml):
    schemas[name].assertValid(etree.parse(export(recognized(source(xml), "a\x01 \u05d0"), name)))


@pytest.mark.parametrize("name", XML_FORMATS)
def test_line_image_and_blank_page_are_valid(tmp_path, export, schemas, name):
    image = write_page_image(tmp_path / "line.png")
    line = recognized(Page("line.png", (Line("line.png", image=image),)))
    for result in (line, RecognizedPage(Page("blank", image=image), (), (400, 300))):
        schemas[name].assertValid(etree.parse(export(result, name)))


@pytest.mark.parametrize("name", XML_FORMATS)
def test_real_exports_convert_to_valid_files(shared_data, tmp_path, export, schemas, name):
    paths = [path for path in (shared_data / "formats").rglob("*.xml") if read_layout(path)]
    paths.remove(shared_data / "formats/transkribus-alto2/mets.xml")  # It names one of the others.
    assert len(paths) == 7
    for path in paths:
        (page,) = read_collection(path, need_images=False).pages
        page = replace(page, image=tmp_path / "absent.png")
        written = export(RecognizedPage(page, (), tuple(map(int, page.size))), name)
        schemas[name].assertValid(etree.parse(written))
        assert structure(read_layout(written)) == structure(read_layout(path))
        assert contents(written) == contents(path)


def test_hocr_reads_as_html(source, export):
    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            titles[dict(attributes).get("id")] = dict(attributes).get("title")

        def handle_data(self, data):
            words.extend(data.split())

    titles, words = {}, []
    content = export(recognized(source(RICH_PAGE)), "hocr").read_text()
    Reader().feed(content[content.index("<body") :])
    assert " ".join(words) == f"by a person {TEXT} {TEXT}"
    assert titles["l2"] == "bbox 20 20 380 60; baseline 0.0000 -10; x_wconf 75"
    assert titles["l2_word1"] == "bbox 20 20 128 60; x_wconf 75"


@pytest.mark.parametrize(
    "text", [TEXT, "žluť q\u0304 ꝺe", "γεια σου мир", "日本 𐌰𐌱", "שלום עולם", "كان عظيم"]
)
def test_pdf_has_searchable_text_in_any_alphabet(source, export, text):
    result = recognized(source(page_xml(page_region(page_line(text="")))), text)
    with pdfium.PdfDocument(export(result, "pdf")) as document:
        assert document[0].get_textpage().get_text_range() == text


def test_pdf_shows_only_the_scan_with_each_word_in_its_place(source, export):
    page = source(page_xml(page_region(page_line(text=""))))
    path = export(recognized(page), "pdf")
    assert np.abs(load_image(path).astype(int) - load_image(page.image)).mean() < 1
    with pdfium.PdfDocument(path) as document:
        pixels = np.multiply(document[0].get_textpage().get_charbox(0), 300 / 72)
    assert pixels == pytest.approx([20, 300 - 54, 56, 300 - 26], abs=1)


def test_pdf_pages_join(source):
    page = source(page_xml(page_region(page_line(text=""))))
    parts = [
        FORMATS["pdf"].render(as_read(recognized(page, text), None), ExportOptions())
        for text in ("ab", "γδ")
    ]
    FORMATS["pdf"].assemble(parts, joined := io.BytesIO())
    with pdfium.PdfDocument(joined.getvalue()) as document:
        assert [sheet.get_textpage().get_text_range() for sheet in document] == ["ab", "γδ"]
