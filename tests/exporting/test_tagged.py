"""Documents and tags in TEI and Word."""

import json
import zipfile

import docx
import pytest
from lxml import etree

import hwr
from tests.layouts import page_region, write
from tests.tagged_letters import TEI, line, write_documents, write_letters, write_page


@pytest.fixture
def tei(tmp_path):
    def exported(source, **options):
        assert hwr.export(source, tmp_path / "out.tei.xml", **options).losses == ()
        tree = etree.parse(tmp_path / "out.tei.xml")
        return lambda query: tree.xpath(query, namespaces=TEI)

    return exported


@pytest.fixture
def table(tmp_path):
    places = ['row="0" col="0" colSpan="2" label="true"', 'row="1" col="0" rowSpan="2"']
    places += ['row="1" col="1"', 'row="2" col="1"']
    cells = "".join(
        f'<TableCell id="c{n}" {place}>{line(text, row=n + 1)}</TableCell>'
        for n, (place, text) in enumerate(zip(places, ["wide", "tall", "a", "b"], strict=True))
    )
    return write_page(tmp_path / "t.png", regions=f'<TableRegion id="t">{cells}</TableRegion>')


def test_each_document_has_its_header(tei, tmp_path):
    find = tei(write_letters(tmp_path / "in"))
    assert find("//t:titleStmt/t:title/text()") == ["Lee Papers", "To Ross <&>", "diary"]
    assert find("/t:teiCorpus/t:TEI[1]//t:pb/@n") == ["1r", "2"]
    assert find("//t:correspAction[@type='sent']/*/text()") == ["Ann Lee", "Kingston", "1851-05?"]
    assert find("//t:correspAction/t:date/@*") == ["1851-05", "low"]
    assert find("//t:msIdentifier/t:idno/text() | //t:notesStmt/*/text()") == ["blue", "MS 1/2"]
    assert find("//t:language/@ident") == ["en"]


def test_the_introduction_reaches_tei_and_word(tei, tmp_path):
    for name in "ab":
        write_page(tmp_path / f"in/{name}/1.png", name)
    write_documents(tmp_path / "in", title="Papers", about="By <Ann>.\n\nCC BY")
    assert tei(tmp_path / "in")("/*/t:teiHeader//t:publicationStmt/*/text()") == [
        "By <Ann>.",
        "CC BY",
    ]
    hwr.export(tmp_path / "in", tmp_path / "a.docx")
    texts = [paragraph.text for paragraph in docx.Document(tmp_path / "a.docx").paragraphs]
    assert texts[:4] == ["Papers", "By <Ann>.", "CC BY", "a"] and texts.count("CC BY") == 1


def test_names_point_to_the_list_which_holds_no_others(tei, tmp_path):
    find = tei(write_letters(tmp_path / "in"), documents="ross")
    assert find("/t:TEI//t:person/*/text()") == [
        "Ross, John",
        "Capt. Ross",
        "https://viaf.org/viaf/1",
    ]
    assert find("//t:persName/@ref") == [f"#{find('//t:person/@xml:id')[0]}"] * 2


def test_an_entry_s_link_stands_before_its_note_as_the_schema_demands(tei, tmp_path):
    entry = {
        "id": "o",
        "kind": "organization",
        "name": "O",
        "note": "n",
        "link": "https://o.invalid",
    }
    write(tmp_path / "hwr-names.json", json.dumps({"names": [entry]}))
    page = write_page(tmp_path / "a.png", ("Navy", "organization {offset:0; length:4; ref:o;}"))
    parts = tei(page)("//t:org/*")
    assert [etree.QName(part).localname for part in parts] == ["orgName", "idno", "note"]


def test_tags_nest_and_run_across_lines_in_tei(tei, tmp_path):
    find = tei(write_letters(tmp_path / "in"))
    assert find("//t:ab/t:persName/t:choice/*/text()") == ["Capt.", "Captain"]
    assert find("normalize-space(//t:ab/t:placeName[t:lb])") == "Port Royal"
    assert find("//t:ab/t:date/@when") == ["1851-05-03"]
    assert find("//t:del/text() | //t:hi[@rend='underline']/text()") == ["not", "never"]
    assert find("//t:ab/t:note/text()") == ["Twice <b>underlined</b>"]
    assert find("//t:lb/@resp")[-2:] == ["#person", "#model"]


def test_unknown_tags_and_attributes_stay(tei, tmp_path):
    tags = "ship {offset:0; length:4; tons:90;} person {offset:5; length:3; occupation:cook;}"
    page = write_page(tmp_path / "a.png", ("Rose Tom", tags))
    assert tei(page)("//t:seg/@* | //t:persName/@n") == ["ship", "tons: 90", "occupation: cook"]
    hwr.export(page, tmp_path / "a.docx")
    comments = docx.Document(tmp_path / "a.docx").comments
    assert [comment.text for comment in comments] == ["ship; tons: 90", "person; occupation: cook"]


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("marginalia", "t:note[@place='margin']"),
        ("MarginTextZone#2", "t:note[@place='margin']"),
        ("MarginTextZone:note#1", "t:note[@place='margin']"),
        ("footnote", "t:note[@place='foot']"),
        ("RunningTitleZone", "t:fw[@type='header']"),
        ("page-number", "t:fw[@type='pageNum']"),
        ("heading", "t:div/t:head"),
        ("MainZone:heading", "t:div/t:head"),
        ("MainZone:column#1", "t:p[2]"),
    ],
)
def test_a_region_s_type_gives_its_element(tei, tmp_path, kind, path):
    region = page_region(line("that", row=1), "r2", f'custom="structure {{type:{kind};}}"')
    find = tei(write_page(tmp_path / "a.png", "text", regions=region), paragraphs=True)
    assert find(f"normalize-space(//t:div[@type='page']/{path})") == "that"


def test_a_line_in_another_language_says_so(tei, tmp_path):
    codes = enumerate(["English", "French", "English"])
    lines = "".join(line(code, row=n, more=f'primaryLanguage="{code}"') for n, code in codes)
    find = tei(write_page(tmp_path / "a.png", regions=page_region(lines, "r2")))
    assert find("//t:ab/@xml:lang | //t:foreign/@xml:lang") == ["en", "fr"]


def test_merged_cells_stay_merged(tei, table, tmp_path):
    cells = [dict(cell.attrib) for cell in tei(table)("//t:cell")]
    assert cells == [{"cols": "2", "role": "label"}, {"rows": "2"}, {}, {}]
    hwr.export(table, tmp_path / "t.docx")
    rows = docx.Document(tmp_path / "t.docx").tables[0].rows
    assert [[c.text for c in row.cells] for row in rows] == [
        ["wide"] * 2,
        ["tall", "a"],
        ["tall", "b"],
    ]


def test_word_has_the_documents_and_every_tag(tmp_path):
    assert hwr.export(write_letters(tmp_path / "in"), tmp_path / "a.docx").losses == ()
    document = docx.Document(tmp_path / "a.docx")
    headings = [p.text for p in document.paragraphs if p.style.name.startswith("Heading")]
    assert headings == [
        "To Ross <&>",
        "Page 1r (2.png)",
        "Page 2 (1.png)",
        "diary",
        "Page 1 (1.png)",
    ]
    assert "Recipient: John Ross" in document.paragraphs[1].text
    runs = {run.text: run for run in document.paragraphs[3].runs}
    assert runs["never"].underline and runs["not"].font.strike
    assert [runs[text].style.name for text in (" Ross", "Royal")] == ["Person", "Place"]
    assert 'XE "Persons:Ross, John"' in document.element.xml
    comments = [comment.text for comment in document.comments]
    assert comments == ["Stands for: Captain", "Date: 3 May 1851", "Twice <b>underlined</b>"]


def test_a_name_within_an_addition_shows_both_in_word(tmp_path):
    tags = "add {offset:0; length:10;} person {offset:3; length:7;} abbrev {offset:3; length:2;}"
    hwr.export(write_page(tmp_path / "a.png", ("to Mr Ross", tags)), tmp_path / "a.docx")
    runs = [run for run in docx.Document(tmp_path / "a.docx").paragraphs[2].runs if run.text]
    assert [run.style.name for run in runs] == ["Addition", "Person", "Person"]
    assert [bool(run.element.xpath(".//w:position")) for run in runs] == [False, True, True]
    assert [run.element.xpath(".//w:u/@w:val") for run in runs] == [[], ["dotted"], []]


def test_transkribus_is_told_who_is_meant(tmp_path):
    result = hwr.export(write_letters(tmp_path / "in"), tmp_path / "a.zip", program="transkribus")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        layout = archive.read(next(name for name in archive.namelist() if name.endswith(".xml")))
    assert b"person {offset:5; length:10; lastname:Ross; firstname:John; ref:ross;}" in layout
    assert any("the entries of tagged names" in loss for loss in result.losses)


def test_what_a_format_cannot_hold_is_reported(tmp_path, caplog):
    result = hwr.export(write_letters(tmp_path / "in"), tmp_path / "a.txt")
    assert result.losses == ("The text format has no place for tags and styles, which 1 page has.",)
    assert result.losses[0] in caplog.text


def test_a_word_runs_on_to_the_next_page_of_its_document_only(tmp_path):
    for name, text in {"a/1": "the har-", "a/2": "bour was fu-", "b/1": "ll stop"}.items():
        write_page(tmp_path / f"in/{name}.png", text)
    hwr.export(tmp_path / "in", tmp_path / "a.txt", paragraphs=True)
    assert (tmp_path / "a.txt").read_text().split("\n\n")[:3] == [
        "the harbour",
        "was fu-",
        "ll stop",
    ]
