"""Versions, by which a change notices that it would overwrite another.

They cover all that people can change, and leave out a model's text: that may be read again at any
time, and nobody's work is lost with it.
"""

import hashlib

from hwr.document.forms import stated_columns
from hwr.document.page import Line, Page, walk
from hwr.document.spans import spans_of
from hwr.document.turning import turn_of
from hwr.support.errors import InputError


class ConflictError(InputError):
    """What was edited has changed since it was fetched."""


def outline_version(line: Line) -> int:
    """The hash of numbers is the same in every run, and far quicker than a digest of them."""
    return hash((line.baseline or (), line.polygon or ()))


def line_version(line: Line) -> str:
    writing = (line.text, line.author, line.doubtful) if line.is_by_person else None
    spans = [(*span[:3], sorted(span.values.items())) for span in spans_of(line)]
    return _digest((outline_version(line), writing, sorted(spans)))


def is_version_of(line: Line, version: str) -> bool:
    """A browser may still hold typing with a version of the earlier kind, which had no outline."""
    earlier = _digest((line.text, line.author, spans_of(line))) if line.is_by_person else ""
    return version in (line_version(line), earlier)


def regions_version(page: Page) -> str:
    regions = [
        (r.markup.name, r.type, hash(r.polygon or ()), sorted(r.cell.items()), len(r.regions))
        for r in walk(page.regions)
    ]
    columns = [stated_columns(r.markup) for r in walk(page.regions) if r.regions]
    return _digest([*regions, *filter(None, columns)])


def page_version(page: Page) -> str:
    lines = [(line.name, line.region, line_version(line)) for line in page.lines]
    return _digest((lines, regions_version(page), turn_of(page), page.is_done))


def line_state(line: Line) -> object:
    """All that a person can see of a line. Two lines of one state differ in details at most."""
    return line_version(line), line.region, line.text, line.author


def line_named(page: Page, name: str) -> Line:
    if (line := next((line for line in page.lines if line.name == name), None)) is None:
        raise ConflictError("That line is no longer on the page.")
    return line


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
