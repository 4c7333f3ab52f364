"""The routes that take or give whole files."""

import shutil
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from hwr.collection.journal import NAME
from hwr.document.markup import Markup
from hwr.document.page import Page
from hwr.document.results import merged
from hwr.exporting.writers import FORMATS, PROGRAMS
from hwr.formats.options import ExportOptions
from hwr.imaging.loading import load_image, page_indexes
from hwr.server import schema, uploads
from hwr.server.bench import Bench, Served
from hwr.server.tasks import Task
from hwr.support.errors import InputError
from hwr.support.text import printable

router = APIRouter()

_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_TAKES_A_FILE = {"requestBody": {"required": True, "content": _BINARY}}
_MEDIA_TYPES = {"text": "text/plain", "json": "application/jsonl"}
ExportFormat = Literal[
    "text", "tsv", "json", "csv", "docx", "tei", "page", "alto", "hocr", "pdf", "html",
    "escriptorium", "transkribus",
]  # fmt: skip


@router.post("/files", openapi_extra=_TAKES_A_FILE)
async def add_file(bench: Served, request: Request, name: str) -> schema.Added:
    """Put an image, a PDF, a layout or a zip into the folder. The body is the file."""
    safe = uploads.safe_name(name)
    with uploads.incoming(bench.folder, safe) as path:
        await uploads.receive(request.stream(), path)
        added = await run_in_threadpool(uploads.take_in, bench.catalogue, path, safe)
    for id_ in added.pages[:1]:
        bench.worker.prefer(bench.entry(id_))
    return added


@router.post("/recognize", openapi_extra=_TAKES_A_FILE, response_class=Response)
async def recognize(
    bench: Served,
    request: Request,
    format: Literal["text", "json", "page", "alto"] = "text",
    name: schema.Name = "image",
) -> Response:
    """Read the image in the body with the folder's model, and keep nothing."""
    with uploads.incoming(bench.folder, Path("image")) as path:
        await uploads.receive(request.stream(), path)
        content = await run_in_threadpool(_read_alone, bench, path, format, name)
    return Response(content, media_type=_MEDIA_TYPES.get(format, "application/xml"))


def _read_alone(bench: Bench, path: Path, format_: str, name: str) -> bytes:
    engine = bench.worker.engine
    if len(page_indexes(path)) > 1:
        raise InputError(f"{path}: has several pages; send one at a time")
    cut = replace(engine.cutter, bare_image="auto").cut_pixels(Page(name), load_image(path))
    page = merged(engine.reader.read(cut), engine.author, replace_text=False)
    page = replace(page, layout=path, markup=Markup(name, attributes=page.markup.attributes))
    return FORMATS[format_].render(page, ExportOptions())


@router.get("/export", response_class=FileResponse, responses={200: {"content": _BINARY}})
def export(
    bench: Served,
    format: ExportFormat,
    page: str = "",
    paragraphs: bool = False,
    scans: bool = False,
) -> FileResponse:
    """All pages that have been read, or one. Formats with a file a page come as a zip."""
    entries = [bench.entry(page)] if page else bench.catalogue.entries.values()
    folder, chosen = bench.folder, (FORMATS | PROGRAMS)[format]
    inputs = [
        entry.page.id
        for entry in entries
        if entry.page.layout and all(map(folder.holds, [entry.page.layout, *entry.page.images]))
    ]
    if not inputs:
        raise InputError("No page has been read yet.")
    is_zipped = not chosen.joinable and len(inputs) > 1
    # Beside the scans, so that the paths in it start from the folder.
    path = folder.root / f".export-{uuid.uuid4().hex}{'.zip' if is_zipped else chosen.suffix}"
    output = folder.own("incoming", path.stem[1:]) if is_zipped else path
    kind = {"program" if format in PROGRAMS else "format": format}
    model = str(folder.model_file(folder.settings.model))
    options = {"paragraphs": paragraphs, "scans": scans, "model": model, **kind}
    try:
        [report] = Task(
            folder.root, "export", inputs=inputs, output=str(output), **options
        ).reports()
        if report["result"]:
            raise InputError(report["result"][0])
        if is_zipped:
            (output / NAME).unlink()
            shutil.make_archive(str(path.with_suffix("")), "zip", output)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    finally:
        if is_zipped:
            shutil.rmtree(output, ignore_errors=True)
    stem = Path(inputs[0]).stem if page else folder.root.name
    name = printable(stem) + (f"-{format}.zip" if path.suffix == ".zip" else chosen.suffix)
    return FileResponse(path, filename=name, background=BackgroundTask(path.unlink))
