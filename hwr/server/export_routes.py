"""The route that gives the collection's text as a file."""

import json
import shutil
import threading
import uuid
import zipfile
from contextlib import nullcontext
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from hwr.exporting.writers import FORMATS, PROGRAMS
from hwr.formats.folders import EDITION_FOLDER, is_image
from hwr.server import schema
from hwr.server.entries import Entry
from hwr.server.jobs import Job
from hwr.server.workspace import Served, Workspace
from hwr.support.errors import InputError
from hwr.support.files import make_folder
from hwr.support.text import printable

router = APIRouter()

_one_edition_at_a_time = threading.Lock()
_MOST_PROBLEMS, _LONGEST_PROBLEM = 10, 250
ExportFormat = Literal[
    "text", "tsv", "json", "csv", "docx", "tei", "page", "alto", "hocr", "pdf", "html",
    "escriptorium", "transkribus", "xlsx", "site", "iiif", "mets",
]  # fmt: skip


@router.get("/export", response_class=FileResponse, responses={200: {"content": schema.BINARY}})
def export(
    workspace: Served,
    format: ExportFormat,
    page: str = "",
    document: schema.Chosen = (),
    finished: bool = False,
    paragraphs: bool = False,
    scans: bool = False,
    headings: bool = False,
    mirror: bool = False,
    base_url: schema.LineText = "",
) -> FileResponse:
    """All pages that have been read, or some. Formats of several files come as a zip. The headers
    `Hwr-Problems` and `Hwr-Losses` have JSON lists of what was left out, and of what the format
    cannot hold."""
    folder, chosen = workspace.folder, (FORMATS | PROGRAMS).get(format)
    workspace.catalogue.look()
    entries = [workspace.entry(page)] if page else workspace.documents.chosen(document)
    inputs = layouts_of(workspace, entries)
    is_zipped = not chosen or (not chosen.joinable and len(inputs) > 1)
    # Beside the scans, so that the paths in it start from the folder.
    suffix = chosen.suffix if chosen and not is_zipped else ".zip"
    path = folder.root / f".export-{uuid.uuid4().hex}{suffix}"
    make_folder(scratch := folder.own("incoming", path.name))
    # An edition is kept, so that the next export does only what has changed.
    output = (scratch if is_zipped else path) if chosen else folder.own("editions", format)
    options = {
        "program" if format in PROGRAMS else "format": format,
        **{"finished": finished, "paragraphs": paragraphs, "scans": scans, "headings": headings},
        **{"mirror": mirror and is_zipped, "base_url": base_url.strip()},
        "title": workspace.documents.arrangement.title,
        "model": str(folder.model_file(folder.settings.model)),
    }
    try:
        with nullcontext() if chosen else _one_edition_at_a_time:
            function = "hwr.drivers.export:export"
            result = Job(
                folder.root, function, inputs=inputs, output=str(output), **options
            ).result()
            if not result["pages"]:
                raise InputError(next(iter(result["problems"]), "No page has any text."))
            if is_zipped:
                _zip(output, path, is_copy=format in ("site", "iiif"))
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    stem = Path(inputs[0]).stem if page else folder.root.name
    name = printable(stem) + (f"-{format}.zip" if suffix == ".zip" else suffix)
    problems = [folder.without_root(problem)[:_LONGEST_PROBLEM] for problem in result["problems"]]
    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"and {len(problems) - _MOST_PROBLEMS:,} more"]
    headers = {"Hwr-Problems": json.dumps(problems), "Hwr-Losses": json.dumps(result["losses"])}
    return FileResponse(
        path, filename=name, headers=headers, background=BackgroundTask(path.unlink)
    )


def _zip(folder: Path, path: Path, is_copy: bool) -> None:
    """A copy of the scans is marked as one, in case it is unpacked among them."""
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for file in sorted(folder.rglob("*")):
            name = file.relative_to(folder)
            if file.is_file() and not any(part.startswith(".") for part in name.parts):
                archive.write(file, name, ZIP_STORED if is_image(file) else ZIP_DEFLATED)
        if is_copy:
            archive.mkdir(EDITION_FOLDER)


def layouts_of(workspace: Workspace, entries: list[Entry] | None = None) -> list[str]:
    """For a job, which finds each one's scan by what the layout says. By default, of all pages."""
    if entries is None:
        workspace.catalogue.look()
        entries = workspace.documents.chosen()
    names = [workspace.store.settled_layout(entry) for entry in entries if entry.layout]
    if not names:
        raise InputError("No page has been read yet.")
    return names
