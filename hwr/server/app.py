"""The application: its routes, its answers to bad requests, and the workbench's files."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from hwr.server import collection_routes, file_routes, page_routes
from hwr.server.editing import ConflictError
from hwr.server.storing import UnsavedError
from hwr.support.errors import InputError

API = "/api/v1"


def make_app() -> FastAPI:
    """It needs `state.bench`, and a `Guard` in front of it."""
    app = FastAPI(
        title="hwr",
        version="1",
        description="Send the token as `Authorization: Bearer TOKEN`. A refusal has a `detail` "
        "that gives the cause: 409 if someone else was quicker, 507 if the disk is full.",
        openapi_url=f"{API}/openapi.json",
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    for routes in (collection_routes, page_routes, file_routes):
        app.include_router(routes.router, prefix=API)
    app.add_exception_handler(InputError, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)
    app.mount(
        "/", StaticFiles(directory=Path(__file__).parent / "static", html=True, check_dir=False)
    )
    return app


def _refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        cause = (
            "has characters that cannot be stored" if "pattern" in first["type"] else first["msg"]
        )
        return JSONResponse({"detail": ascii(f"{first['loc'][-1]}: {cause}")[1:-1]}, 422)
    status = (
        409 if isinstance(error, ConflictError) else 507 if isinstance(error, UnsavedError) else 400
    )
    return JSONResponse({"detail": request.app.state.bench.folder.without_root(str(error))}, status)
