"""Small collections of tagged letters, which need no model."""

import json
import zlib

from PIL import Image

from tests.layouts import page_region, page_xml, write

TEI = {"t": "http://www.tei-c.org/ns/1.0"}


def write_scan(path, size=(400, 300)):
    """Each has a colour of its own, and so a digest of its own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    colour = zlib.crc32("/".join(path.parts[-2:]).encode()).to_bytes(4)[:3]
    Image.new("RGB", size, tuple(colour)).save(path)
    return path


def line(text, custom="", row=0, more=""):
    """Each letter is ten pixels wide, and each line forty high."""
    top, words, left = 20 + 40 * row, [], 0
    for word in text.split():
        right = left + 10 * len(word)
        corners = f"{left},{top} {right},{top} {right},{top + 30} {left},{top + 30}"
        words.append(f'<Word><Coords points="{corners}"/>{_text(word)}</Word>')
        left = right + 10
    corners = f"0,{top} 399,{top} 399,{top + 30} 0,{top + 30}"
    return (
        f'<TextLine id="l{row}" custom="{custom}" {more}><Coords points="{corners}"/>'
        f"{''.join(words)}{_text(text)}</TextLine>"
    )


def read_by_model(text):
    return f"hwr {{act:read; by:general.hwr; sum:{zlib.crc32(text.encode()):08x};}}"


def write_page(scan, *lines, regions=""):
    """A line is its text, or its text and its `custom`."""
    pairs = [(given, "") if isinstance(given, str) else given for given in lines]
    body = page_region("".join(line(*pair, row) for row, pair in enumerate(pairs))) + regions
    return write(write_scan(scan).with_suffix(".xml"), page_xml(body, image=scan.name))


def write_documents(folder, *documents, **more):
    write(folder / "hwr-documents.json", json.dumps({"documents": documents, **more}))


def write_letters(folder):
    """A described letter of two pages with tags, and a page of a diary that a model read."""
    write_page(
        folder / "box/2.png",
        ("Dear Capt. Ross, we left Port", "abbrev {offset:5; length:5; expansion:Captain;} "
         "person {offset:5; length:10; ref:ross;} place {offset:25; length:4; continued:true;}"),
        ("Royal on 3 May for the har-", "place {offset:0; length:5; continued:true;} "
         "date {offset:9; length:5; year:1851; month:5; day:3;}"),
        ("bour, not never.", "textStyle {offset:6; length:3; strikethrough:true;} "
         "textStyle {offset:10; length:5; underlined:true;} "
         "comment {offset:10; length:5; comment:Twice <b>underlined</b>;}".replace("<", "&lt;")),
    )  # fmt: skip
    write_page(folder / "box/1.png", "Yours <script>alert(1)</script> & Zoë")
    write_page(folder / "diary/1.png", ("Rain all day", read_by_model("Rain all day")))
    fields = {
        "author": "Ann Lee",
        "recipient": "John Ross",
        "date": "1851-05?",
        "place": "Kingston",
    }
    letter = {
        "id": "ross",
        "title": "To Ross <&>",
        "fields": {**fields, "shelfmark": "MS 1/2", "language": "English", "Paper": "blue"},
        "pages": [{"scan": "box/2.png", "label": "1r"}, "box/1.png"],
    }
    write_documents(folder, letter, title="Lee Papers")
    ross = {"id": "ross", "kind": "person", "name": "Ross, John", "variants": ["Capt. Ross"]}
    unused = {"kind": "person", "name": "Never Mentioned"}
    names = [ross | {"link": "https://viaf.org/viaf/1"}, unused]
    write(folder / "hwr-names.json", json.dumps({"names": names}))
    return folder


def _text(text):
    escaped = text.replace("&", "&amp;").replace("<", "&lt;")
    return f"<TextEquiv><Unicode>{escaped}</Unicode></TextEquiv>"
