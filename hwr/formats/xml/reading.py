"""Reading a layout file, whichever of the two formats it has."""

from pathlib import Path

from hwr.formats.alto.reading import read_alto
from hwr.formats.page_xml.reading import read_page_xml
from hwr.formats.xml.assembling import LayoutFile
from hwr.formats.xml.origin import with_origin
from hwr.formats.xml.parsing import parse
from hwr.support.errors import InputError


def read_layout(
    path: Path, with_content: bool = True, xml: bytes | None = None, with_shapes: bool = True
) -> LayoutFile | None:
    """None for XML of another kind, such as METS. Regions and lines are its content."""
    root = parse(path, with_content, xml, with_shapes)
    read = {"pcgts": read_page_xml, "alto": read_alto}.get(root.tag.lower())
    try:
        layout = read(root) if read else None
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return layout and layout._replace(page=with_origin(layout.page, root))
