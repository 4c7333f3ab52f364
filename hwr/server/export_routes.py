"""The route that gives the collection's text as a file."""

import json
import shutil
import uuid
from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from hwr.collection.journal import NAME
from hwr.exporting.writers import FORMATS, PROGRAMS
from hwr.server import schema
from hwr.server.entries import Entry
from hwr.server.jobs import Job
from hwr.server.workspace import Served, Workspace
from hwr.support.errors import InputError
from hwr.support.files import make_folder
from hwr.support.text import printable

router = APIRouter()

_MOST_PROBLEMS, _LONGEST_PROBLEM = 10, 250
ExportFormat = Literal[
    "text", "tsv", "json", "csv", "docx", "tei", "page", "alto", "hocr", "pdf", "html",
    "escriptorium", "transkribus", "xlsx",
]  # fmt: skip


@router.get("/export", response_class=FileResponse, responses={200: {"content": schema.BINARY}})
def export(
    workspace: Served,
    format: ExportFormat,
    page: str = "",
    paragraphs: bool = False,
    scans: bool = False,
) -> FileResponse:
    """All pages that have been read, or one. Formats with a file a page come as a zip. The header
    `Hwr-Problems` has a JSON list of what was left out."""
    folder, chosen = workspace.folder, (FORMATS | PROGRAMS)[format]
    inputs = layouts_of(workspace, [workspace.entry(page)] if page else None)
    is_zipped = not chosen.joinable and len(inputs) > 1
    # Beside the scans, so that the paths in it start from the folder.
    path = folder.root / f".export-{uuid.uuid4().hex}{'.zip' if is_zipped else chosen.suffix}"
    make_folder(work := folder.own("incoming", path.name))
    kind = {"program" if format in PROGRAMS else "format": format}
    model = str(folder.model_file(folder.settings.model))
    options = {"paragraphs": paragraphs, "scans": scans, "model": model, **kind}
    try:
        output = str(work if is_zipped else path)
        job = Job(folder.root, "hwr.drivers.export:export", inputs=inputs, output=output, **options)
        result = job.result()
        if not result["pages"]:
            raise InputError(next(iter(result["problems"]), "No page has any text."))
        if is_zipped:
            (work / NAME).unlink()
            shutil.make_archive(str(path.with_suffix("")), "zip", work)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    finally:
        shutil.rmtree(work, ignore_errors=True)
    stem = Path(inputs[0]).stem if page else folder.root.name
    name = printable(stem) + (f"-{format}.zip" if path.suffix == ".zip" else chosen.suffix)
    problems = [folder.without_root(problem)[:_LONGEST_PROBLEM] for problem in result["problems"]]
    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"and {len(problems) - _MOST_PROBLEMS:,} more"]
    headers = {"Hwr-Problems": json.dumps(problems)}
    return FileResponse(
        path, filename=name, headers=headers, background=BackgroundTask(path.unlink)
    )


def layouts_of(workspace: Workspace, entries: list[Entry] | None = None) -> list[str]:
    """For a job, which finds each one's scan by what the layout says. By default, of all pages."""
    if entries is None:
        workspace.catalogue.look()
        entries = workspace.catalogue.ordered()
    names = [workspace.store.settled_layout(entry) for entry in entries if entry.layout]
    if not names:
        raise InputError("No page has been read yet.")
    return names
