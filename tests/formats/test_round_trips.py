"""Every field of the record, through every pair of the formats that are both read and written."""

import io
from dataclasses import fields, replace
from itertools import product

import pytest
from lxml import etree

from hwr.collection.inputs import read_collection
from hwr.document.markup import Markup, Tag
from hwr.document.page import Author, Line, Page, Region, walk
from hwr.document.results import typed
from hwr.document.shapes import rectangle
from hwr.document.spans import Span, spans_of, with_spans
from hwr.document.transcription import Character, Reading, ScoreParts, Transcription, Word
from hwr.exporting.writers import FORMATS, PROGRAMS
from hwr.formats.losses import losses
from hwr.formats.options import ExportOptions
from tests.layouts import write, write_page_image
from tests.letters import ADA

NAMES = ["page", "alto", "escriptorium", "transkribus"]
ODD = 'a:b; {c} \\u0041  "d"'


def zone(name, *labels, **attributes):
    return Markup(name, tuple(map(Tag, labels)), attributes)


def box(row, left=20, right=380):
    return rectangle(left, 10 + 30 * row, right, 35 + 30 * row)


def line(name, region, row, text, *labels, read=None, **more):
    return Line(
        name,
        text or None,
        polygon=box(row),
        baseline=((20, 30 + 30 * row), (380, 32 + 30 * row)),
        region=region,
        transcription=replace(read or Transcription(), text=text),
        markup=zone(name, *labels),
        **more,
    )


def cell(name, row, **role):
    return Region(zone(name), box(row), cell=role)


def rich_page(image):
    glyphs = Character("q\u0304", (20, 40, 40, 65)), Character("e", (40, 40, 90, 65))
    slanted = (100, 40), (370, 45), (380, 65), (100, 60)
    latin = zone("w2", "Name", language="Latin", comments="w")
    words = (
        Word("q\u0304e", (0, 0), (20, 40, 90, 65), 0.5, ("que",), glyphs, None, zone("w1")),
        Word("dixit", (0, 0), (100, 40, 380, 65), 0.75, (), (), slanted, latin),
    )
    read = Transcription("", words, 0.25, language="fr")
    spans = [
        Span("place", 3, 13, {"ref": ODD}),
        Span("unclear", 8, 13),
        Span("textStyle", 0, 2, {"underlined": "true"}),
        Span("gap", 13, 13),
    ]
    tagged = line("tagged", "main", 2, "at Port Royal", "Head:a#1", "Second", author=ADA)
    tagged = replace(tagged, markup=replace(tagged.markup, attributes={"comments": ODD}))
    other = Transcription(confidence=0.5, nbest=(Reading("sella", ScoreParts()),), language="grc")
    lines = (
        with_spans(tagged, spans),  # It comes first, though it lies lower.
        line("read", "main", 1, "q\u0304e dixit", read=read, author=Author("read", "m: 1")),
        line("empty", "inner", 3, "", read=Transcription(language="he")),
        line("doubted", "c1", 4, "cella", read=other, doubtful=True),
        line("plain", "c2", 5, "two words", author=Author("confirmed", "Ada", ADA.time)),
        line("aside", "note", 0, "aside"),
    )
    inner = Region(zone("inner", custom="mine {a:b;}"), box(3))
    cells = (
        cell("c1", 4, rowIndex=0, columnIndex=0, colSpan=2, header=1),
        cell("c2", 5, rowIndex=1, columnIndex=1),
        cell("c3", 6, rowIndex=1, columnIndex=0),
    )
    regions = (
        Region(zone("main", "MainZone:heading", comments="torn"), box(1), regions=(inner,)),
        Region(zone("table"), box(4), "TableRegion", cells),
        Region(zone("seal", "stamp", type="stamp"), box(7), "GraphicRegion"),
        Region(zone("rule"), box(8), "SeparatorRegion"),
        Region(zone("note", "marginalia", type="marginalia", orientation="90"), box(0)),
    )
    markup = Markup(image.name, attributes={"custom": "shelf {mark:A1;}", "type": "content"})
    return Page(
        "p",
        lines,
        image,
        0,
        None,
        (400, 300),
        None,
        7,
        regions,
        markup,
        is_done=True,
        is_mended=True,
        origin="kraken",
    )


def described(markup):
    """Its `custom` is compared as spans and other groups, in any order."""
    stated = sorted(markup.custom.replace("} ", "}\n").splitlines())
    return (
        markup.name,
        [tag.label for tag in markup.tags],
        stated,
        markup.attributes.get("comments"),
    )


def facts(page):
    """By what `losses` calls them, or under "" if no format may lose them."""
    regions, lines = list(walk(page.regions)), page.lines
    texts = [region for region in regions if region.kind == "TextRegion"]
    words = [word for x in lines if x.name == "read" for word in x.transcription.words]
    words = [word for word in words if " " not in word.text]  # ALTO's String for a whole line.
    return {
        "": (
            [(x.text, x.region, x.polygon, x.baseline, x.author, x.doubtful) for x in lines],
            [(described(x.markup), sorted(map(repr, spans_of(x)))) for x in lines],
            [(x.transcription.language, x.transcription.confidence) for x in lines],
            [(described(r.markup), sorted(r.polygon), r.text) for r in texts],
            [r.markup.attributes.get("orientation") for r in texts],
            (
                page.size,
                page.is_done,
                page.is_mended,
                page.origin,
                page.markup.name,
                page.markup.custom,
            ),
        ),
        "words' outlines": [
            (w.text, w.box, w.confidence, w.characters, described(w.markup), w.markup.attributes)
            for w in words
        ]
        + [word.polygon for word in words[1:]],
        "other readings": (
            [word.alternatives for word in words],
            [reading.text for x in lines for reading in x.transcription.nbest],
        ),
        "tables' rows and columns": [(r.markup.name, r.cell) for r in regions if r.cell],
        "regions without text": [(r.kind, described(r.markup)) for r in regions if r not in texts],
        "regions inside regions": [
            (r.markup.name, part.markup.name) for r in texts for part in r.regions
        ],
        "PAGE's further attributes": (
            [r.markup.attributes.get("type") for r in regions if r.markup.name == "note"],
            page.markup.attributes.get("type"),
        ),
        "the page's number": page.number_in_volume,
    }


def through(name, page, folder):
    format_ = {**FORMATS, **PROGRAMS}[name]
    format_.assemble([format_.render(page, ExportOptions(folder))], content := io.BytesIO())
    collection = read_collection(write(folder / f"out{format_.suffix}", content.getvalue()))
    assert not collection.problems
    return collection.pages[0]


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setattr("hwr.collection.zips.user_cache_path", lambda *_: tmp_path / "cache")
    return rich_page(write_page_image(tmp_path / "scan.png"))


def test_the_page_has_every_field_that_a_file_could_hold(page):
    of_the_input = {"id", "image", "image_index", "layout", "number_in_file", "manifest", "picture"}
    of_the_input |= {"filing", "neighbours", "scan_digest"}
    of_the_search = {"score", "frames"}
    words = [word for x in page.lines for word in x.transcription.words]
    readings = [x.transcription for x in page.lines]
    for records in ([page], page.lines, list(walk(page.regions)), readings, words):
        for field in fields(records[0]):
            is_set = any(getattr(x, field.name) not in (field.default, {}) for x in records)
            is_tested_below = isinstance(records[0], Region) and field.name == "text"
            assert is_set or is_tested_below or field.name in of_the_input | of_the_search


@pytest.mark.parametrize(("first", "second"), list(product(NAMES, NAMES)))
def test_every_field_is_kept_or_its_loss_is_reported(page, tmp_path, first, second):
    for step, name in enumerate([first, second]):
        before, reported = facts(page), set(losses(page, name))
        page = through(name, page, tmp_path / f"step{step}")
        after = facts(page)
        assert after.pop("") == before.pop("")
        assert {kind for kind in before if after[kind] != before[kind]} == reported


@pytest.mark.parametrize("name", ["page", "alto"])
def test_page_and_alto_lose_nothing(page, name):
    assert losses(page, name) == []


@pytest.mark.parametrize("name", NAMES)
def test_a_region_s_own_transcript_is_kept(page, tmp_path, name):
    page = replace(page, lines=(), regions=(Region(zone("r"), box(0), text="one\ntwo"),))
    assert FORMATS["text"].render(through(name, page, tmp_path), ExportOptions()) == b"one\ntwo\n"


@pytest.mark.parametrize(("first", "second"), list(product(["page", "alto"], repeat=2)))
def test_a_page_s_turn_is_kept(page, tmp_path, first, second):
    turned = replace(page, markup=Markup("scan.png", attributes={"orientation": "180"}))
    back = through(second, through(first, turned, tmp_path / "a"), tmp_path / "b")
    stated = [x.markup.attributes.get("orientation") for x in (back, *back.regions)]
    assert stated == ["180", None, None, None, None, "90"]


@pytest.mark.parametrize(("name", "schema"), [("page", "pagecontent"), ("alto", "alto-4-3")])
def test_the_files_are_valid(page, shared_data, name, schema):
    content = FORMATS[name].render(page, ExportOptions())
    rules = etree.XMLSchema(file=shared_data / f"formats/schemas/{schema}.xsd")
    rules.assertValid(etree.fromstring(content))


SIGNS = {
    "tags and styles": lambda x: with_spans(x, []),
    "comments": lambda x: replace(
        x, markup=Markup(x.name, x.markup.tags).with_custom(x.markup.custom)
    ),
    "languages": lambda x: replace(x, transcription=replace(x.transcription, language="")),
}


@pytest.mark.parametrize("name", ["text", "tsv", "csv", "json", "hocr", "tei", "docx"])
@pytest.mark.parametrize("kind", [*SIGNS, "tables' rows and columns"])
def test_what_leaves_no_trace_in_a_format_is_reported(page, name, kind):
    if kind in SIGNS:
        bare = replace(page, lines=tuple(map(SIGNS[kind], page.lines)))
    else:
        main, table, *others = page.regions
        table = replace(table, regions=tuple(replace(r, cell={}) for r in table.regions))
        bare = replace(page, regions=(main, table, *others))
    with_it, without_it = (FORMATS[name].render(p, ExportOptions()) for p in (page, bare))
    assert (with_it == without_it) == (kind in losses(page, name))


def test_the_language_that_a_model_chose_is_no_loss_after_a_correction():
    read = Line("a", "Paris", transcription=Transcription("Paris", language="fr"))
    corrected = typed(read, "Parys", ADA)
    assert corrected.transcription.language == "fr"
    assert losses(Page("a", (corrected,)), "xlsx") == []
    assert losses(Page("a", (read,)), "xlsx") == ["languages"]
