"""The routes that bring the pages of a IIIF manifest or a METS file into the folder."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request

from hwr.document.names import is_web_address
from hwr.server import schema, uploads
from hwr.server.workspace import Served
from hwr.support.errors import InputError

router = APIRouter(prefix="/fetching")


@router.post("")
def fetch_address(
    workspace: Served, address: Annotated[schema.LineText, Query()]
) -> schema.Fetching:
    """The pages go into a subfolder of their own. The collection shows the progress."""
    address = address.strip().replace(" ", "%20")
    if not is_web_address(address):
        raise InputError("A manifest’s address begins with https:// or http://.")
    workspace.fetching.start(address, address)
    return workspace.fetching.status


@router.post("/file", openapi_extra=schema.TAKES_A_FILE)
async def fetch_file(
    workspace: Served, request: Request, name: Annotated[schema.Name, Query()]
) -> schema.Fetching:
    """The same for the manifest in the body. It can name only web addresses."""
    with uploads.incoming(workspace.folder, Path("manifest")) as path:
        await uploads.receive(request.stream(), path)
        workspace.fetching.start(path, name)
    return workspace.fetching.status


@router.delete("")
def stop_fetching(workspace: Served) -> schema.Fetching:
    """Also clears the last one's result."""
    workspace.fetching.stop()
    return workspace.fetching.status
