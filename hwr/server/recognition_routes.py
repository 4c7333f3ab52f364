"""The route that reads an image and keeps nothing."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from hwr.document.markup import Markup
from hwr.document.page import Page
from hwr.document.results import merged
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.imaging.loading import load_image, page_indexes
from hwr.server import schema, uploads
from hwr.server.workspace import Served, Workspace
from hwr.support.errors import InputError

router = APIRouter()

_MEDIA_TYPES = {"text": "text/plain", "json": "application/jsonl"}


@router.post("/recognize", openapi_extra=schema.TAKES_A_FILE, response_class=Response)
async def recognize(
    workspace: Served,
    request: Request,
    format: Literal["text", "json", "page", "alto"] = "text",
    name: schema.Name = "image",
) -> Response:
    """Read the image in the body with the folder's model, and keep nothing."""
    with uploads.incoming(workspace.folder, Path("image")) as path:
        await uploads.receive(request.stream(), path)
        content = await run_in_threadpool(_read_alone, workspace, path, format, name)
    return Response(content, media_type=_MEDIA_TYPES.get(format, "application/xml"))


def _read_alone(workspace: Workspace, path: Path, format_: str, name: str) -> bytes:
    recognizer = workspace.worker.recognizer
    if len(page_indexes(path)) > 1:
        raise InputError(f"{path}: has several pages; send one at a time")
    cut = replace(recognizer.cutter, bare_image="auto").cut_pixels(Page(name), load_image(path))
    page = merged(recognizer.reader.read(cut), recognizer.author, replace_text=False)
    page = replace(page, layout=path, markup=Markup(name, attributes=page.markup.attributes))
    return FORMATS[format_].render(page, ExportOptions())
