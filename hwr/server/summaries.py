"""What the workbench remembers of a page, so that it need not open every file to list them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hwr.document.forms import fit_of
from hwr.document.grids import Grid, grids_of
from hwr.document.page import Line, Page, Status
from hwr.document.spans import spans_of
from hwr.document.tags import CONTINUED
from hwr.document.turning import turn_of
from hwr.editing.layout import is_the_finder_s
from hwr.editing.text import import_name, imported_lines, is_unread
from hwr.kinds.verdicts import typed_names, verdicts
from hwr.language.vocabulary import typed_words
from hwr.support.text import graphemes

_MOST_DOUBTS = 12


class Summary(NamedTuple):
    status: Status = "new"
    confidence: float | None = None
    lines: int = 0
    checked: int = 0
    turn: int = 0
    is_unread: bool = True
    has_work: bool = False
    """Whether it holds anything that reading its scan again would not bring back."""
    is_mended: bool = False
    models: tuple[tuple[str, int], ...] = ()
    """Those of our models whose text stands on it, each with the number of its lines."""
    doubts: tuple[tuple[float, str], ...] = ()
    """The worst unchecked lines, each with how much of it is likely to be wrong."""
    words: str = ""
    letters: str = ""
    """These two are what people have written."""
    program: str = ""
    """From which text came without an author."""
    is_by_people: bool | None = None
    """What the user has said of that text."""
    has_tables: bool = False
    form: str = ""
    misfit: str = ""
    """These two are what `fit_of` gives."""
    cells: tuple[tuple[float, int, int, int], ...] = ()
    """The worst unchecked cells, each with its confidence, table, row and column."""
    names: tuple[tuple[str, str], ...] = ()
    """Those that people typed, each after the name of its column."""
    mentions: tuple[tuple[str, str, int, int, bool], ...] = ()
    """Each tag that points to the list of names: the entry's id, the line, its start and stop,
    and whether it is the rest of a tag on the line above."""


def summarize(page: Page, is_ours: bool) -> Summary:
    """Only a layout of ours is believed when it has no lines."""
    checked = [line.text or "" for line in page.lines if page.is_checked(line)]
    guessed = [line for line in page.lines if line.text and not line.is_by_person]
    confidences = [line.transcription.confidence for line in guessed if is_our_reading(line)]
    lacks_text = any(map(is_unread, page.lines)) if page.lines else not is_ours
    letters = (x for text in checked if not text.isascii() for x in graphemes(text))
    models = Counter(x.author.name for x in page.lines if x.author and is_our_reading(x))
    imported = imported_lines(page)
    is_answered = bool(imported) and all(line.author for line in imported)
    grids = grids_of(page)
    return Summary(
        _status(page, lacks_text),
        round(sum(confidences) / len(confidences), 3) if confidences else None,
        len(page.lines),
        len(checked),
        turn_of(page),
        lacks_text and not page.is_done,
        page.is_done or not is_the_finder_s(page),
        page.is_mended,
        () if page.is_done else tuple(models.items()),
        tuple(doubts_of(page)[:_MOST_DOUBTS]),
        " ".join(sorted(typed_words(checked))),
        " ".join(dict.fromkeys(letter for letter in letters if not letter.isascii())),
        import_name(page) if imported and (is_answered or not page.is_done) else "",
        imported[0].is_by_person if is_answered else None,
        bool(grids),
        *fit_of(page),
        () if page.is_done else tuple(sorted(_doubtful_cells(grids))[:_MOST_DOUBTS]),
        tuple((column, name) for column, own in typed_names(grids).items() for name in own),
        tuple(_mentions(page)),
    )


def _mentions(page: Page) -> Iterator[tuple[str, str, int, int, bool]]:
    going_on: set[str] = set()
    for line in page.lines:
        spans = spans_of(line) if "ref" in line.markup.custom else ()
        waiting, going_on = going_on, set()
        for _, start, stop, values in (span for span in spans if "ref" in span.values):
            is_part, ref = CONTINUED in values, values["ref"]
            yield ref, line.name, start, stop, is_part and not start and ref in waiting
            going_on.update([ref] * (is_part and stop == len(line.text or "")))


def is_our_reading(line: Line) -> bool:
    """Whether one of hwr's models read it. Only such text is ever read again unasked.

    Tags on it are a person's work, and would be lost with it.
    """
    is_ours = line.author and line.author.act == "read" and ".hwr" in line.author.name
    return bool(is_ours) and not spans_of(line)


def doubts_of(page: Page) -> list[tuple[float, str]]:
    """The worst first. A doubtful blot is not worth a person's time as a doubtful sentence is."""
    lines = (x for x in page.lines if x.text and not page.is_checked(x) and not page.is_done)
    doubts = (
        (
            (0.5 if x.doubtful else 1 - x.transcription.confidence)
            * min(len(x.text or "") / 20, 1),
            x,
        )
        for x in lines
    )
    return sorted(((round(share, 3), line.name) for share, line in doubts), reverse=True)


def _doubtful_cells(grids: list[Grid]) -> Iterator[tuple[float, int, int, int]]:
    for number, grid in enumerate(grids):
        for position, (confidence, doubt) in verdicts(grid).items():
            if confidence is not None:
                yield 0 if doubt else round(confidence, 3), number, *position


def _status(page: Page, lacks_text: bool) -> Status:
    if page.is_done:
        return "done"
    if any(line.doubtful or page.is_checked(line) for line in page.lines):
        return "in progress"
    return "new" if lacks_text and not any(line.text for line in page.lines) else "read"
