"""IIIF Presentation 3: a collection, a manifest for each document, and the lines as annotations."""

import html
import json
import logging
import re
from collections.abc import Iterable, Sequence

from hwr.document.blocks import with_region_text
from hwr.document.filing import Document
from hwr.document.page import Page
from hwr.document.shapes import bounds
from hwr.editions.edition import (
    Edition,
    EditionWriter,
    Published,
    checking_in_words,
    checking_of,
    with_web_scan,
)
from hwr.editions.folder import EditionFolder, Part
from hwr.formats.iiif import Json
from hwr.formats.xml.languages import language_tag

log = logging.getLogger(__name__)

_CONTEXT = {"@context": "http://iiif.io/api/presentation/3/context.json"}
_TRIAL_URL = "http://localhost:8000/"
_RIGHTS = re.compile(
    r"https?://((?:creativecommons\.org/(?:licenses|publicdomain)|rightsstatements\.org/vocab)/\S+)"
)


def prepare(page: Page, folder: EditionFolder) -> Part:
    page, part = with_web_scan(with_region_text(page), folder)
    texts = [
        [line.text, line.polygon and bounds(line.polygon), line.transcription.language]
        for line in page.lines
        if line.text
    ]
    size = [round(side) for side in page.size or (1000, 1414)]
    return {"size": size, **part, **checking_of(page), "texts": texts}


def publish(edition: Edition, folder: EditionFolder) -> None:
    if not (base := edition.base_url):
        base = _TRIAL_URL
        log.warning("Without --base-url, the manifests work only at %s", base)
    members = []
    for document, pages in edition.documents:
        name = f"{document.id}/manifest.json"
        member = {"id": base + name, "type": "Manifest", "label": _words(document.title)}
        member |= _thumbnail(pages[0].part, base) | _date(document)
        members.append(member)
        canvases = [_canvas(page, base, folder) for page in pages]
        described = _metadata(document, pages) | _terms(document)
        _write(folder, name, member | described | {"items": canvases})
    collection = {
        "id": f"{base}collection.json",
        "type": "Collection",
        "label": _words(edition.title),
    }
    summary = {"summary": _words(_not_html(edition.about))} if edition.about else {}
    _write(folder, "collection.json", collection | summary | {"items": members})


def _canvas(page: Published, base: str, folder: EditionFolder) -> Json:
    part, home = page.part, f"{page.filing.document.id}"
    id_ = f"{base}{home}/canvas/{page.filing.number}"
    canvas: Json = {
        "id": id_,
        "type": "Canvas",
        "label": _words(page.filing.page_name),
        "items": [],
    }
    canvas |= {"width": part["size"][0], "height": part["size"][1]} | _thumbnail(part, base)
    canvas |= {"metadata": _pairs([("Transcription", checking_in_words([part]))])}
    if "scan" in part:
        painting = _annotation(
            f"{id_}/scan", "painting", _image(part["scan"], part["size"], base), id_
        )
        canvas["items"] = [{"id": f"{id_}/images", "type": "AnnotationPage", "items": [painting]}]
    if part["texts"]:
        name = f"{home}/text-{page.filing.number}.json"
        reference = {"id": base + name, "type": "AnnotationPage"}
        lines = [_line(f"{id_}/line/{n}", id_, *text) for n, text in enumerate(part["texts"], 1)]
        _write(folder, name, reference | {"items": lines})
        canvas["annotations"] = [reference]
    return canvas


def _line(id_: str, canvas: str, text: str, box: Sequence[int] | None, language: str) -> Json:
    body = {"type": "TextualBody", "format": "text/plain", "value": text}
    body |= {"language": code} if (code := language_tag(language)) else {}
    if box:
        left, top = max(box[0], 0), max(box[1], 0)
        canvas += f"#xywh={left},{top},{max(box[2] - left, 1)},{max(box[3] - top, 1)}"
    return _annotation(id_, "supplementing", body, canvas)


def _annotation(id_: str, motivation: str, body: Json, target: str) -> Json:
    return {
        "id": id_,
        "type": "Annotation",
        "motivation": motivation,
        "body": body,
        "target": target,
    }


def _image(name: str, size: Sequence[int], base: str) -> Json:
    width, height = size
    return {
        "id": base + name,
        "type": "Image",
        "format": "image/jpeg",
        "width": width,
        "height": height,
    }


def _thumbnail(part: Part, base: str) -> Json:
    return {"thumbnail": [_image(part["thumbnail"], part["small"], base)]} if "scan" in part else {}


def _date(document: Document) -> Json:
    dating = document.dating
    return {"navDate": f"{dating.first_day}T00:00:00Z"} if dating and dating.start else {}


def _metadata(document: Document, pages: Sequence[Published]) -> Json:
    checking = checking_in_words([page.part for page in pages])
    fields = [pair for pair in document.described if pair[0] != "Transcription"]
    return {"metadata": _pairs([*fields, ("Transcription", checking)])}


def _terms(document: Document) -> Json:
    """A viewer must show the attribution. `rights` can only be one of two bodies' addresses."""
    terms: Json = {}
    if attribution := document.fields.get("Attribution"):
        terms["requiredStatement"] = _pairs([("Attribution", attribution)])[0]
    if rights := _RIGHTS.fullmatch(document.fields.get("Rights", "")):
        terms["rights"] = f"http://{rights[1]}"
    return terms


def _pairs(fields: Iterable[tuple[str, str]]) -> list[Json]:
    return [{"label": _words(label), "value": _words(_not_html(value))} for label, value in fields]


def _words(text: str) -> Json:
    return {"none": [text]}


def _not_html(text: str) -> str:
    """Viewers take a value for HTML, so one that has its signs is written as HTML."""
    return f"<span>{html.escape(text)}</span>" if "<" in text or "&" in text else text


def _write(folder: EditionFolder, name: str, content: Json) -> None:
    text = json.dumps(_CONTEXT | content, ensure_ascii=False, indent=1)
    folder.write(name, f"{text}\n".encode(errors="replace"))


WRITER = EditionWriter(prepare, publish, needs_boxes=False)
