"""Finding the plain transcript of each page."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hwr.document.page import Page, walk
from hwr.document.results import has_own_text
from hwr.formats.folders import Folders
from hwr.support.errors import InputError
from hwr.support.files import PathLike, read_text
from hwr.support.text import normalize

MAX_PAGE_LENGTH = 30_000
"""In characters. Time and memory grow with the text's length times the page's."""

_MAX_BYTES = 1 << 26


class Transcripts(NamedTuple):
    """By the id of the page. A page that is in neither keeps the text of its lines."""

    texts: dict[str, str]
    problems: dict[str, str]
    files: list[Path]

    def of(self, page: Page) -> str | None:
        if page.id in self.problems:
            raise InputError(self.problems[page.id])
        return self.texts.get(page.id)


def find_transcripts(
    pages: Sequence[Page], text: PathLike | None, by_model: bool = False
) -> Transcripts:
    """`text` is a file or a folder; without it, a transcript lies beside its page.

    A model's transcripts are left as they are, and may be empty or endless.
    """
    source = None if text is None else Path(text)
    if source is not None and not source.exists():
        raise InputError(f"{text}: no such file or folder")
    folders, transcripts, problems = Folders(), dict[str, str](), dict[str, str]()
    readers: dict[Path, list[Page]] = defaultdict(list)
    for page in pages:
        is_named = source is not None and not source.is_dir()
        if path := source if is_named else _named_after(page, source, folders):
            readers[path].append(page)
        elif (
            not (source or by_model)
            and not any(x.is_by_person for x in page.lines)
            and (own := _of_regions(page))
        ):
            transcripts[page.id] = own
        elif source or by_model or not any(line.text for line in page.lines):
            advice = "name one with --text, or save it under the page's name with .txt"
            problems[page.id] = f"{page.id}: has no transcript; {advice}"
    for path, group in readers.items():
        ids = [page.id for page in group]
        try:
            parts = _parts(path, len(group))
            transcripts.update(zip(ids, parts if by_model else _tidy(path, parts), strict=True))
        except InputError as error:
            if path == source:
                raise
            problems.update({id_: f"{id_}: {error}" for id_ in ids})
    return Transcripts(transcripts, problems, list(readers))


def _of_regions(page: Page) -> str:
    texts = (r.text for r in walk(page.regions) if not r.regions and has_own_text(page, r))
    text = in_lines("\n".join(texts))
    return text if len(text) <= MAX_PAGE_LENGTH else ""


def _named_after(page: Page, folder: Path | None, folders: Folders) -> Path | None:
    files = [path for path in (page.layout, page.image) if path]
    found = [folders.find(folder or path.parent, f"{path.stem}.txt") for path in files]
    if folder and not files:  # Rows of a manifest, whose third column names the page.
        found.append(folders.find(folder, f"{Path(page.id).name}.txt"))
    return next(filter(None, found), None)


def _parts(path: Path, count: int) -> list[str]:
    text = read_text(path, _MAX_BYTES)
    parts = text.split("\f") if count > 1 else [text]
    if len(parts) == count + 1 and not parts[-1].strip():
        parts.pop()
    if len(parts) != count:
        raise InputError(
            f"{path}: is the transcript of {count} pages, but holds {len(parts)}; part the pages "
            "with form feeds, or give each page a file of its own name"
        )
    return parts


def in_lines(text: str) -> str:
    """Normalised, but with its line breaks."""
    # Soft hyphens mark where the edition broke a word, and leave no ink.
    lines = "\n".join(text.splitlines()).replace("\xad\n", "").replace("\xad", "").split("\n")
    return "\n".join(filter(None, map(normalize, lines)))


def _tidy(path: Path, parts: list[str]) -> list[str]:
    parts = list(map(in_lines, parts))
    if not any(parts):
        raise InputError(f"{path}: holds no text")
    if max(map(len, parts)) > MAX_PAGE_LENGTH:
        raise InputError(f"{path}: exceeds the limit of {MAX_PAGE_LENGTH:,} characters a page")
    return parts
