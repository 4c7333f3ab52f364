"""What a page's record holds and ALTO has no place for, kept in a step of its `Description`.

Each note is an element's id and groups in the syntax of PAGE's `custom`:

    c7 cell {rowIndex:0; columnIndex:1;} pageXml {comments:torn; kind:TextRegion; parent:r2;}
"""

from collections.abc import Mapping

from hwr.document import custom
from hwr.document.custom import Group

STEP_ID = "hwr_authors"

_OTHERS = "pageXml"


def note(stated: str, attributes: Mapping[str, str]) -> str:
    """`stated` is the element's `custom`, and `attributes` are all else."""
    others = {name: value for name, value in attributes.items() if value and name != "custom"}
    return custom.joined(stated, Group(_OTHERS, others) if others else "")


def attributes_in(text: str) -> dict[str, str]:
    """Undo `note`. The `custom` is among the attributes."""
    found = custom.named(text, _OTHERS)
    attributes = {**(found[0].values if found else {}), "custom": custom.without(text, found)}
    return {name: value for name, value in attributes.items() if value}
