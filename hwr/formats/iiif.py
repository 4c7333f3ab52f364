"""Reading IIIF Presentation 2 and 3: manifests, collections of them, and images' limits."""

import html
import json
import math
import re
from pathlib import Path
from typing import Any

from hwr.formats.listing import ListedDocument, ListedPage, described
from hwr.support.errors import InputError
from hwr.support.files import read_text

Json = dict[str, Any]

MAX_MANIFEST_BYTES = 64 << 20

_ODD = (AttributeError, TypeError, ValueError, RecursionError, OverflowError)


def is_iiif(path: Path) -> bool:
    """Whether the file is JSON that names IIIF's context, at either of its ends."""
    try:
        with path.open("rb") as stream:
            head = stream.read(1 << 14)
            stream.seek(max(stream.seek(0, 2) - (1 << 14), 0))
            sample = (head + stream.read()).translate(None, b"\0\\")
    except OSError:
        return False
    is_json = sample.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{")
    return is_json and re.search(rb'iiif\.io/api/presentation|"(sc:)?Manifest"', sample) is not None


def read_iiif(path: Path, name: str) -> ListedDocument | list[str]:
    """A manifest's document, or the addresses of what a collection holds."""
    text = read_text(path, MAX_MANIFEST_BYTES)
    try:
        stated = json.loads(text)
        kind = _type(stated)
        if kind == "collection":
            keys = ("items", "members", "collections", "manifests")
            members = (_id(member) for key in keys for member in _many(stated.get(key)))
            return list(dict.fromkeys(filter(None, members)))
        if kind == "manifest":
            return _document(stated)
    except _ODD as error:
        raise InputError(f"{name}: is a damaged IIIF manifest ({error})") from error
    raise InputError(f"{name}: is neither a IIIF manifest nor a collection")


def largest_image(service: str, info: bytes, most_pixels: int) -> str:
    """The address of the whole image, as large as its `info.json` and `most_pixels` allow."""
    try:
        stated = json.loads(info)
        is_third = "image/3" in str(stated.get("@context"))
        limits = stated.copy()
        for profile in _many(stated.get("profile")):
            limits |= profile if isinstance(profile, dict) else {}
        width, height = int(stated.get("width")), int(stated.get("height"))
        widest = float(limits.get("maxWidth", math.inf))
        tallest = float(limits.get("maxHeight", widest))
        area = min(float(limits.get("maxArea", math.inf)), most_pixels)
        scale = min(1, widest / width, tallest / height, math.sqrt(area / width / height))
        sizes = [(int(s.get("width")), int(s.get("height"))) for s in _many(stated.get("sizes"))]
    except (*_ODD, ZeroDivisionError) as error:
        raise InputError(f"{service}/info.json: is damaged ({error})") from error
    size = "max" if is_third else "full"
    wanted = math.floor(width * scale + 1e-6), math.floor(height * scale + 1e-6)
    if "level0" in str(stated.get("profile")):  # It has only the sizes that it lists.
        fitting = [listed for listed in sizes if listed[0] <= wanted[0]]
        wanted = max(fitting, default=(width, height))
    if wanted[0] < width and not (is_third and width * height <= most_pixels):
        size = f"{wanted[0]},{wanted[1]}" if is_third else f"{wanted[0]},"
    return f"{service}/full/{size}/0/default.jpg"


def _document(manifest: Json) -> ListedDocument:
    fields = [(_words(p.get("label"), 1), _words(p.get("value"))) for p in _metadata(manifest)]
    fields.append(("Summary", _words(manifest.get("summary") or manifest.get("description"))))
    fields.append(("Attribution", _words(manifest.get("attribution"))))
    rights = _words(manifest.get("rights") or manifest.get("license"))
    if not any(rights.split("://")[-1] in text for name, text in fields if name == "Rights"):
        fields.append(("Rights", rights))
    document = described(_words(manifest.get("label"), 1), fields, "Manifest")
    if "date" not in document.fields and (day := str(manifest.get("navDate") or "")[:10]):
        document = described(document.title, [*document.fields.items(), ("date", day)], "")
    sequences = _many(manifest.get("sequences"))[:1]
    canvases = _many(sequences[0].get("canvases") if sequences else manifest.get("items"))
    return ListedDocument(document, list(map(_page, canvases)))


def _metadata(manifest: Json) -> list[Json]:
    return [*_many(manifest.get("metadata")), *_many(manifest.get("requiredStatement"))]


def _page(canvas: Json) -> ListedPage:
    """A canvas without an image gives a page without a scan."""
    paintings = [a for page in _many(canvas.get("items")) for a in _many(page.get("items"))]
    bodies = [a.get("body") or a.get("resource") for a in paintings or _many(canvas.get("images"))]
    label = _words(canvas.get("label"), 1).strip(" -")
    for body in (body for stated in bodies for body in _many(stated)):
        body = {"id": body} if isinstance(body, str) else body
        if _type(body) == "choice":
            body = body.get("default") or _many(body.get("items"))[0]
        body = body.get("source") or body.get("full") or body
        if _type(body) in ("image", ""):
            services = map(_id, filter(_is_image_service, _many(body.get("service"))))
            service = next(services, "").removesuffix("/info.json").rstrip("/")
            return ListedPage(_id(body), label, service=service)
    return ListedPage("", label)


def _is_image_service(service: object) -> bool:
    if not isinstance(service, dict):
        return False
    signs = f"{_type(service)} {service.get('@context')} {service.get('profile')}"
    return re.search(r"imageservice|api/image|image-api|level\d", signs) is not None


def _words(value: object, most: int | None = None) -> str:
    """A value as plain text. Of several languages, English or else the first is taken."""
    if isinstance(value, dict) and "@value" not in value:
        value = value.get("en") or value.get("none") or next(iter(value.values()), "")
    values = _many(value)
    codes = [v.get("@language", "") if isinstance(v, dict) else "" for v in values]
    chosen = "en" if "en" in codes else next(iter(codes), "")
    texts = (
        str(v.get("@value", "") if isinstance(v, dict) else v)
        for v, code in zip(values, codes, strict=True)
        if code in (chosen, "")
    )
    return "; ".join(list(map(_without_html, texts))[:most])


def _without_html(text: str) -> str:
    """IIIF takes a value for HTML if it begins with < and ends with >."""
    if not (text.startswith("<") and text.endswith(">")):
        return text
    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"<br ?/?>|</p>", " ", text))).strip()


def _many(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _id(thing: Json | str) -> str:
    return thing if isinstance(thing, str) else str(thing.get("id") or thing.get("@id") or "")


def _type(thing: Json) -> str:
    return str(thing.get("type") or thing.get("@type") or "").rpartition(":")[2].lower()
