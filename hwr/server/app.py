"""The application: its routes, its answers to bad requests, and the workbench's files."""

import errno
import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from hwr.editing.versions import ConflictError
from hwr.server import (
    asking_routes,
    collection_routes,
    document_routes,
    export_routes,
    fetching_routes,
    filing_routes,
    folder_routes,
    name_routes,
    page_routes,
    pytorch_routes,
    recognition_routes,
    schema,
    table_routes,
)
from hwr.server.catalogue import GoneError
from hwr.server.storing import UnsavedError
from hwr.support.errors import InputError, system_cause

API = "/api/v1"

_ROUTES = (
    folder_routes,
    pytorch_routes,
    collection_routes,
    page_routes,
    filing_routes,
    document_routes,
    name_routes,
    fetching_routes,
    export_routes,
    recognition_routes,
    table_routes,
    asking_routes,
)
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".svg": "image/svg+xml",
}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
_STATUSES = {GoneError: 404, ConflictError: 409, UnsavedError: 507}


def make_app() -> FastAPI:
    """It needs `state.opener`, and a `Guard` in front of it."""
    app = FastAPI(
        title="hwr",
        version="1",
        description="Send the token as `Authorization: Bearer TOKEN`. A refusal has a `detail` "
        "that gives the cause: 409 if someone else was quicker, 507 if the disk is full.",
        openapi_url=f"{API}/openapi.json",
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses={
            422: {"model": schema.Refusal, "description": "The request does not fit its schema."},
            "default": {"model": schema.Refusal, "description": "Any other refusal."},
        },
    )
    app.state.installer = pytorch_routes.Installer()
    for routes in _ROUTES:
        app.include_router(routes.router, prefix=API)
    for kind in InputError, OSError, RequestValidationError:
        app.add_exception_handler(kind, _refusal)
    # Windows takes these from its registry, where other programs often leave wrong ones.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount(
        "/", StaticFiles(directory=Path(__file__).parent / "static", html=True, check_dir=False)
    )
    return app


def _first_fault(error: RequestValidationError) -> str:
    """An item of a list is named as people count, such as `column 2`."""
    first = error.errors()[0]
    *outer, place = first["loc"]
    if isinstance(place, int) and len(outer) > 1:
        place = f"{str(outer[-1]).removesuffix('s')} {place + 1}"
    cause = "has characters that cannot be stored" if "pattern" in first["type"] else first["msg"]
    fault = f"{place}: {cause.removeprefix('Value error, ')}".removeprefix("body: ")
    return fault.encode(errors="backslashreplace").decode()[:500]


def _refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        return JSONResponse({"detail": _first_fault(error)}, 422)
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
    status = 507 if (system := system_cause(error)) and system.errno in _NO_ROOM else status
    message = str(error)
    if isinstance(error, OSError):
        message = f"{error.filename or 'The folder'}: {error.strerror or error}"
    if workspace := request.app.state.opener.workspace:
        message = workspace.folder.without_root(message)
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status)
