"""hOCR 1.2, as XHTML."""

from lxml import etree

from hwr.document.layout import TextLine, Zone, bounds
from hwr.document.results import RecognizedPage
from hwr.formats.merging import merged_layout, outline, words_of
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.xml import building as xml
from hwr.formats.xml.parsing import Element
from hwr.support.text import is_right_to_left
from hwr.support.version import VERSION

_NAMESPACE = "http://www.w3.org/1999/xhtml"
_CAPABILITIES = "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf ocrp_dir"


def render(page: RecognizedPage, options: ExportOptions) -> bytes:
    layout = merged_layout(page, options)
    root = etree.Element(f"{{{_NAMESPACE}}}html", nsmap={None: _NAMESPACE})
    head = xml.add(root, "head")
    xml.add(head, "meta", charset="utf-8")
    xml.add(head, "title", page.page.id)
    xml.add(head, "meta", name="ocr-system", content=f"{PROGRAM} {VERSION}")
    xml.add(head, "meta", name="ocr-capabilities", content=_CAPABILITIES)
    xml.add(head, "meta", name="model", content=options.model)

    assert layout.size is not None
    ids = xml.Ids()
    image = layout.image_path.replace('"', "%22")
    width, height = layout.size
    title = f'image "{image}"; bbox 0 0 {width} {height}; ppageno {page.page.image_index}'
    body = _add(xml.add(root, "body"), "div", "ocr_page", ids.claim("page"), title)
    for region in layout.all_regions():
        if region.lines:
            area = _add(body, "div", "ocr_carea", ids.claim(region.id), _bbox(region))
            paragraph = _add(area, "p", "ocr_par", ids.claim(f"{region.id}_par"), _bbox(region))
            for line in region.lines:
                _add_line(paragraph, line, ids)
    # An HTML parser takes <span/> for a start tag.
    for element in body.iter():
        if not len(element) and not element.text:
            element.text = ""
    return xml.serialize(root, doctype="<!DOCTYPE html>")


def _add_line(parent: Element, line: TextLine, ids: xml.Ids) -> None:
    title = _bbox(line) + _baseline(line) + _confidence(line)
    element = _add(parent, "span", "ocr_line", ids.claim(line.id), title)
    if line.text and is_right_to_left(line.text.content):
        element.set("dir", "rtl")
    for word in words_of(line):
        assert word.text is not None
        title = _bbox(word) + _confidence(word)
        _add(element, "span", "ocrx_word", ids.claim(word.id), title, word.text.content)


def _add(
    parent: Element, tag: str, kind: str, id_: str, title: str, text: str | None = None
) -> Element:
    return xml.add(parent, tag, text, **{"class": kind, "id": id_, "title": title})


def _bbox(zone: Zone) -> str:
    return "bbox " + " ".join(map(str, bounds(outline(zone))))


def _baseline(line: TextLine) -> str:
    """hOCR gives a slope, and an offset from the bottom left corner of the line's box."""
    if not line.baseline:
        return ""
    (x0, y0), (x1, y1) = min(line.baseline), max(line.baseline)
    if x1 - x0 <= abs(y1 - y0):
        return ""
    left, _, _, bottom = bounds(outline(line))
    slope = (y1 - y0) / (x1 - x0)
    return f"; baseline {slope:.4f} {round(y0 + slope * (left - x0) - bottom)}"


def _confidence(zone: Zone) -> str:
    if zone.text is None or zone.text.confidence is None:
        return ""
    return f"; x_wconf {round(100 * zone.text.confidence)}"
