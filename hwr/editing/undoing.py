"""Taking back one change, while those that were made since stay."""

from collections.abc import Sequence
from dataclasses import replace

from hwr.document.page import Line, Page, walk
from hwr.document.results import with_lines
from hwr.document.turning import turn_of
from hwr.editing.versions import (
    ConflictError,
    line_state,
    line_version,
    outline_version,
    regions_version,
)

_CHANGED_SINCE = "That cannot be undone alone, because {} changed since. See the page’s history."


def undone(page: Page, before: Page, after: Page) -> Page:
    """`page` without the change that led from `before` to `after`."""
    now, old, new = ({line.name: line for line in p.lines} for p in (page, before, after))
    for name in old.keys() | new.keys():
        was, became, stands = old.get(name), new.get(name), now.get(name)
        if was and became and (was is became or line_state(was) == line_state(became)):
            continue
        if (stands and line_version(stands)) != (became and line_version(became)):
            raise ConflictError(_CHANGED_SINCE.format("its line has"))
        if was is None:
            del now[name]
        elif stands and became and was.region == became.region:
            now[name] = replace(was, region=stands.region)
        else:
            now[name] = was
    frame = _frame(page, before, after)
    places = {region.markup.name: place for place, region in enumerate(walk(frame.regions))}
    if any(line.region not in places for line in now.values()):
        raise ConflictError(_CHANGED_SINCE.format("the regions have"))
    order = _order([line.name for line in page.lines], list(old), list(new))
    lines = sorted((now[name] for name in order if name in now), key=lambda x: places[x.region])
    return with_lines(frame, lines)


def restored(page: Page, earlier: Page) -> Page:
    """All that `earlier` says, on the files of `page`."""
    markup = replace(earlier.markup, name=page.markup.name)
    return replace(earlier, id=page.id, layout=page.layout, markup=markup)


def with_earlier_writing(line: Line, earlier: Line) -> Line:
    """The line says what it did, with that text's author and marks, and stays where it is."""
    is_in_place = outline_version(line) == outline_version(earlier)
    words = earlier.transcription if is_in_place else replace(earlier.transcription, words=())
    place = {"baseline": line.baseline, "polygon": line.polygon, "region": line.region}
    return replace(earlier, id=line.id, transcription=words, **place)  # type: ignore[arg-type]


def _frame(page: Page, before: Page, after: Page) -> Page:
    """All but the lines. Those that it has are the ones whose text its regions repeat."""
    if regions_version(before) != regions_version(after):
        if regions_version(page) != regions_version(after):
            raise ConflictError(_CHANGED_SINCE.format("the regions have"))
        page = replace(page, regions=before.regions, lines=before.lines)
    if turn_of(before) != turn_of(after):
        if turn_of(page) != turn_of(after):
            raise ConflictError(_CHANGED_SINCE.format("the way up has"))
        page = replace(page, markup=replace(page.markup, attributes=before.markup.attributes))
    for field in ("is_done", "is_mended", "origin"):
        if getattr(before, field) != getattr(after, field):
            page = replace(page, **{field: getattr(before, field)})
    return page


def _order(now: Sequence[str], before: Sequence[str], after: Sequence[str]) -> Sequence[str]:
    """A line that comes back follows the one that it followed."""
    if now == after:
        return before
    both, gone = set(before) & set(after), set(before) - set(after)
    if [name for name in before if name in both] != [name for name in after if name in both]:
        raise ConflictError(_CHANGED_SINCE.format("the order has"))
    order, at = list(now), 0
    for name in before:
        if name in gone:
            order.insert(at, name)
        at = order.index(name) + 1 if name in order else at
    return order
