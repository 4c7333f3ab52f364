"""What other programs' files say of tags, styles, languages, order and their image's name."""

import pytest
from lxml import etree

from hwr.collection.inputs import read_collection
from hwr.document.spans import spans_of
from hwr.exporting.writers import FORMATS
from hwr.formats.losses import losses
from hwr.formats.options import ExportOptions
from hwr.support.text import normalize
from tests.layouts import (
    alto_line,
    alto_xml,
    page_line,
    page_region,
    page_xml,
    write,
    write_page_image,
)


@pytest.fixture
def read(tmp_path):
    return lambda xml: read_collection(write(tmp_path / "a.xml", xml), need_images=False).pages[0]


def marked(page):
    return [
        (next(iter(span.values), span.name), line.text[span.start : span.stop])
        for line in page.lines
        for span in spans_of(line)
    ]


def again(page, name, read):
    return read(FORMATS[name].render(page, ExportOptions()))


@pytest.mark.parametrize("name", ["page", "alto"])
@pytest.mark.parametrize(
    ("before", "inside", "after"),
    [
        ("to  the   ", "Duke", " of York"),
        ("  ", "Duke", "  "),
        ("e\u0301te\u0301 a\u0300 ", "He\u0301le\u0300ne", " de\u0301ja\u0300"),
        ("\u200fa\u00a0 ", "Port  Royal", ""),
    ],
)
def test_a_tag_stays_on_its_letters_when_the_text_is_normalised(read, name, before, inside, after):
    tag = f'custom="person {{offset:{len(before)}; length:{len(inside)};}}"'
    page = read(page_xml(page_region(page_line(text=before + inside + after, extra=tag))))
    expected = [("person", normalize(inside))]
    assert marked(page) == marked(again(page, name, read)) == expected


def word(text, more="", extra=""):
    equivalent = f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>"
    return f'<Word id="{text}" {extra}><Coords points="1,1 9,9"/>{equivalent}{more}</Word>'


BOLD = '<TextStyle bold="true" italic="false"/>'
STYLED = {
    "page": page_xml(
        page_region(
            page_line("a", word("on") + word("no", BOLD) + word("account", BOLD))
            + page_line(
                "b", '<TextEquiv><Unicode>21st</Unicode></TextEquiv><TextStyle underlined="1"/>'
            )
        )
    ),
    "alto": alto_xml(
        alto_line(
            '<String CONTENT="on"/><String CONTENT="no" STYLE="bold"/>'
            '<String CONTENT="account" STYLEREFS="B"/>'
        )
        + alto_line('<String CONTENT="21st"/>', "b", 'STYLEREFS="U"'),
        extra='<Styles><TextStyle ID="B" FONTSTYLE="bold"/>'
        '<TextStyle ID="U" FONTSTYLE="underline"/></Styles>',
    ),
}


@pytest.mark.parametrize("source", STYLED)
@pytest.mark.parametrize("name", STYLED)
def test_styles_become_spans_and_are_written_as_each_format_has_them(read, source, name):
    page = read(STYLED[source])
    expected = [("bold", "no account"), ("underlined", "21st")]
    assert marked(page) == marked(again(page, name, read)) == expected
    root = etree.fromstring(FORMATS[name].render(page, ExportOptions()))
    assert len(root.xpath("//*[@bold='true' or @STYLE='bold']")) == 2


def test_a_word_s_tag_becomes_its_line_s(read):
    tagged = word("Hale,", extra='custom="person {offset:0; length:4;}"')
    page = read(page_xml(page_region(page_line(text=word("Mr") + tagged))))
    assert marked(page) == marked(again(page, "page", read)) == [("person", "Hale")]


def test_what_no_record_holds_is_reported(read):
    line = page_line(text=word("a", '<TextStyle fontSize="9"/>'))
    page = read(page_xml('<Relations><Relation id="x"/></Relations>' + page_region(line)))
    assert losses(page, "page") == ["relations between regions", "fonts and colours"]


@pytest.mark.parametrize("name", ["page", "alto"])
@pytest.mark.parametrize(
    ("xml", "code"),
    [
        (page_xml(page_region(page_line(), extra='primaryLanguage="Welsh"')), "cy"),
        (page_xml(page_region(page_line(extra='primaryLanguage="Arabic"'))), "ar"),
        (alto_xml(f'<TextBlock ID="b" LANG="ger">{alto_line()}</TextBlock>'), "de"),
        (alto_xml(alto_line('<String CONTENT="a" LANG="pl"/>')), "pl"),
        (alto_xml(alto_line(place='LANG="de-AT"')), "de-AT"),
    ],
)
def test_any_language_is_kept(read, name, xml, code):
    assert again(read(xml), name, read).lines[0].transcription.language == code


def block(name, more=""):
    line = alto_line(f'<String CONTENT="{name}"/>', f"l{name}")
    return f'<TextBlock ID="{name}" {more}>{line}</TextBlock>'


def region(name, index):
    stated = f'custom="readingOrder {{index:{index};}}"'
    return page_region(page_line(f"l{name}", name), name, stated)


@pytest.mark.parametrize(
    "xml",
    [
        page_xml(region("c", 2) + region("a", 0) + region("b", 1)),
        alto_xml(block("c") + block("a", 'IDNEXT="b"') + block("b", 'IDNEXT="c"')),
        alto_xml(
            block("c") + block("b") + block("a"),
            extra='<ReadingOrder><OrderedGroup><ElementRef REF="la"/><ElementRef REF="lb lc"/>'
            "</OrderedGroup></ReadingOrder>",
        ),
    ],
    ids=["custom", "IDNEXT", "lines"],
)
def test_every_way_of_stating_the_order_is_followed(read, xml):
    assert [line.text for line in read(xml).lines] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("stated", "saved"),
    [
        ("letter_1871.03.12", "letter_1871.03.12.png"),
        ("letter_1871.03.12", "letter_1871.03.12"),
        ("letter_1871.03.12.tif", "letter_1871.03.12.png"),
        ("scans/St. Malo v.2", "scans/St. Malo v.2.JPG"),
        ("ms.fol.r", "images/ms.fol.r.png"),
    ],
)
def test_an_image_s_name_may_lack_its_suffix_and_hold_dots(tmp_path, stated, saved):
    write_page_image(tmp_path / "scan.png").replace(write(tmp_path / saved, b""))
    for decoy in ("letter_1871.03.png", "ms.fol.png", "St.png"):
        write_page_image(tmp_path / decoy)
    layout = write(tmp_path / "a.xml", page_xml(page_region(page_line()), stated))
    assert read_collection(layout).pages[0].image == tmp_path / saved


def test_a_manifest_s_row_may_lack_the_suffix_too(tmp_path):
    image = write_page_image(tmp_path / "line_1871.03.12.png")
    [page] = read_collection(write(tmp_path / "m.tsv", "line_1871.03.12\tDear Sir\n")).pages
    assert (page.lines[0].image, page.lines[0].text) == (image, "Dear Sir")
