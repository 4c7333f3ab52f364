"""What the workbench remembers of a page, so that it need not open every file to list them."""

from collections import Counter
from typing import NamedTuple

from hwr.document.page import Page, Status
from hwr.language.vocabulary import typed_words
from hwr.support.text import graphemes

_MOST_DOUBTS = 12


class Summary(NamedTuple):
    state: str = ""
    """The size and time of the layout file that this describes."""
    status: Status = "new"
    confidence: float | None = None
    lines: int = 0
    checked: int = 0
    is_unread: bool = True
    models: tuple[str, ...] = ()
    """Whose text stands on the lines that no person has checked."""
    doubts: tuple[tuple[float, str], ...] = ()
    """The worst of those lines, each with how much of it is likely to be wrong."""
    words: str = ""
    letters: str = ""
    """These two are what people have typed."""


def summarize(page: Page, state: str, is_ours: bool) -> Summary:
    """Another program's file that has any text is not read, so that looking changes nothing."""
    typed = [line.text or "" for line in page.lines if line.is_by_person]
    open_lines = [line for line in page.lines if not line.is_by_person]
    read = [line for line in open_lines if line.text]
    if is_ours:
        is_unread = any(line.author is None for line in open_lines)
    else:
        is_unread = not any(line.text or line.author for line in page.lines)
    confidences = [line.transcription.confidence for line in read]
    # A doubtful blot is not worth a person's time as a doubtful sentence is.
    doubts = [
        (round((1 - x.transcription.confidence) * min(len(x.text or "") / 20, 1), 3), x.name)
        for x in read
    ]
    letters = Counter(
        letter for text in typed for letter in graphemes(text) if not letter.isascii()
    )
    return Summary(
        state,
        "read" if page.status == "new" and not is_unread else page.status,
        round(sum(confidences) / len(confidences), 3) if confidences else None,
        len(page.lines),
        len(typed),
        is_unread and not page.is_done,
        () if page.is_done else tuple({line.author.name for line in open_lines if line.author}),
        () if page.is_done else tuple(sorted(doubts, reverse=True)[:_MOST_DOUBTS]),
        " ".join(typed_words(typed)),
        " ".join(letters),
    )
