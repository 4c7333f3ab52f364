"""The two files in which a folder keeps its documents and its list of names.

Both are JSON that a person can read and mend. `docs/engineering/file-formats.md` describes them.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, get_args

from hwr.document.filing import Document
from hwr.document.names import Name, NameKind, is_web_address, name_id
from hwr.formats.listing import ListedDocument, ListedPage
from hwr.support.errors import InputError
from hwr.support.files import read_text
from hwr.support.text import normalize, slug

DOCUMENTS_FILE, NAMES_FILE = "hwr-documents.json", "hwr-names.json"
FETCHED_FILE = "hwr-fetched.json"
"""Like a documents file, but it has what a manifest said, and gives way to what users say."""

_VERSION = 1
_MOST_BYTES = 64 << 20


class DocumentsFile(NamedTuple):
    documents: list[ListedDocument]
    title: str = ""
    about: str = ""
    """The title and the introduction are the whole collection's."""


def read_documents(path: Path) -> DocumentsFile:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for overlong names)
        return DocumentsFile([])
    with _content(path) as content:
        documents = list(map(_document, content["documents"]))
        return DocumentsFile(
            documents, _text(content.get("title")), content.get("about", "").strip()
        )


def documents_json(file: DocumentsFile) -> bytes:
    def page(listed: ListedPage) -> dict[str, object]:
        number = listed.image_index and listed.image_index + 1
        return _given(scan=listed.scan, page=number, label=listed.label, digest=listed.digest)

    documents = [
        _given(id=d.id, title=d.title, fields=dict(d.fields), pages=list(map(page, pages)))
        for d, pages in file.documents
    ]
    return _json(**_given(title=file.title, about=file.about), documents=documents)


def read_names(path: Path) -> dict[str, Name]:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for overlong names)
        return {}
    with _content(path) as content:
        return {name.id: name for name in map(_name, content["names"])}


def names_json(names: Iterable[Name]) -> bytes:
    return _json(names=[_given(**vars(name)) for name in names])


@contextmanager
def _content(path: Path) -> Iterator[dict[str, Any]]:
    text = read_text(path, _MOST_BYTES)
    try:
        content = json.loads(text)
        if content.get("version", 1) > _VERSION:
            raise InputError(f"{path}: was written by a later release of hwr; upgrade to read it")
        yield content
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: is damaged ({cause}); mend it, or move it away") from error


def _document(stated: dict[str, Any]) -> ListedDocument:
    title = _text(stated["title"])
    fields = {_text(name): _text(value) for name, value in stated.get("fields", {}).items()}
    fields = {name: value for name, value in fields.items() if name and value}
    document = Document(slug(_text(stated.get("id")) or title), title, fields)
    return ListedDocument(document, list(map(_page, stated.get("pages", ()))))


def _page(stated: dict[str, Any] | str) -> ListedPage:
    stated = {"scan": stated} if isinstance(stated, str) else stated
    scan, index = stated["scan"].replace("\\", "/"), int(stated.get("page", 1)) - 1
    return ListedPage(scan, _text(stated.get("label")), "", index, _text(stated.get("digest")))


def _name(stated: dict[str, Any]) -> Name:
    kind, name, link = stated["kind"], _text(stated["name"]), _text(stated.get("link"))
    if kind not in get_args(NameKind):
        raise ValueError(f"the kind of {name} must be one of {', '.join(get_args(NameKind))}")
    if link and not is_web_address(link):
        raise ValueError(f"the link of {name} must begin with https:// or http://")
    variants = stated.get("variants", ())
    variants = tuple(map(_text, [variants] if isinstance(variants, str) else variants))
    id_ = _text(stated.get("id")) or name_id(kind, name)
    return Name(id_, kind, name, variants, link, _text(stated.get("note")))


def _text(value: object) -> str:
    return "" if value is None else normalize(str(value))


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value}


def _json(**content: object) -> bytes:
    text = json.dumps({"version": _VERSION, **content}, ensure_ascii=False, indent=1)
    # A file's name need not be valid Unicode, and JSON reads such an escape back.
    return f"{text}\n".encode(errors="backslashreplace")
