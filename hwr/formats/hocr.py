"""hOCR 1.2, as XHTML."""

from lxml import etree

from hwr.document.page import Line, Page, Region, walk
from hwr.document.shapes import bounds
from hwr.document.transcription import Word
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.placing import image_path, models_of, outline, placed, words_of
from hwr.formats.xml import building as xml
from hwr.formats.xml.parsing import Element
from hwr.support.text import is_right_to_left
from hwr.support.version import VERSION

_NAMESPACE = "http://www.w3.org/1999/xhtml"
_CAPABILITIES = "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf ocrp_dir ocrp_lang"


def render(page: Page, options: ExportOptions) -> bytes:
    page = placed(page, options)
    root = etree.Element(f"{{{_NAMESPACE}}}html", nsmap={None: _NAMESPACE})
    head = xml.add(root, "head")
    xml.add(head, "meta", charset="utf-8")
    xml.add(head, "title", f"{page.filing.document.title}, {page.filing.heading}")
    xml.add(head, "meta", name="ocr-system", content=f"{PROGRAM} {VERSION}")
    xml.add(head, "meta", name="ocr-capabilities", content=_CAPABILITIES)
    xml.add(head, "meta", name="model", content=", ".join(models_of(page)))

    assert page.size is not None
    ids = xml.Ids()
    image = image_path(page, options).replace('"', "%22")
    width, height = page.size
    title = f'image "{image}"; bbox 0 0 {width} {height}; ppageno {page.image_index}'
    body = _add(xml.add(root, "body"), "div", "ocr_page", ids.claim("page"), title)
    for region in walk(page.regions):
        if lines := page.lines_of(region):
            name = region.markup.name
            area = _add(body, "div", "ocr_carea", ids.claim(name), _bbox(region))
            paragraph = _add(area, "p", "ocr_par", ids.claim(f"{name}_par"), _bbox(region))
            for line in lines:
                _add_line(paragraph, line, ids)
    # An HTML parser takes <span/> for a start tag.
    for element in body.iter():
        if not len(element) and not element.text:
            element.text = ""
    return xml.serialize(root, doctype="<!DOCTYPE html>")


def _add_line(parent: Element, line: Line, ids: xml.Ids) -> None:
    title = _bbox(line) + _baseline(line) + _confidence(line.transcription.confidence)
    element = _add(parent, "span", "ocr_line", ids.claim(line.markup.name), title)
    if is_right_to_left(line.transcription.text):
        element.set("dir", "rtl")
    if line.transcription.language:
        element.set("lang", line.transcription.language)
    for word in words_of(line):
        title = _bbox(word) + _confidence(word.confidence)
        _add(element, "span", "ocrx_word", ids.claim(word.markup.name), title, word.text)


def _add(
    parent: Element, tag: str, kind: str, id_: str, title: str, text: str | None = None
) -> Element:
    return xml.add(parent, tag, text, **{"class": kind, "id": id_, "title": title})


def _bbox(zone: Region | Line | Word) -> str:
    return "bbox " + " ".join(map(str, bounds(outline(zone))))


def _baseline(line: Line) -> str:
    """hOCR gives a slope, and an offset from the bottom left corner of the line's box."""
    if not line.baseline:
        return ""
    (x0, y0), (x1, y1) = min(line.baseline), max(line.baseline)
    if x1 - x0 <= abs(y1 - y0):
        return ""
    left, _, _, bottom = bounds(outline(line))
    slope = (y1 - y0) / (x1 - x0)
    return f"; baseline {slope:.4f} {round(y0 + slope * (left - x0) - bottom)}"


def _confidence(value: float) -> str:
    return "" if value == 1 else f"; x_wconf {round(100 * value)}"
