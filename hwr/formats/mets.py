"""METS, as far as it says which files are versions of one page."""

from pathlib import Path

from hwr.formats.xml.parsing import parse

_LINK = "{http://www.w3.org/1999/xlink}href"


def files_of_pages(path: Path) -> list[list[Path]]:
    root = parse(path)
    links = {place.getparent().get("ID"): place.get(_LINK, "") for place in root.iter("FLocat")}
    return [
        [path.parent / links[id_] for id_ in page.xpath("fptr//@FILEID") if links.get(id_)]
        for page in root.xpath("structMap//div[fptr][not(div)]")
    ]
