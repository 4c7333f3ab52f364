"""Printed prose in each language, less every sentence that is also in a dev or test page."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from lxml import etree

from hwr.model.card import Source as Credit
from hwr.support.files import atomic_write
from scripts.recipes import convention
from scripts.recipes.lines import transcripts_of
from scripts.recipes.provenance import Record, fingerprint, origin
from scripts.recipes.sources import ALL_SOURCES, IAM

_ELTEC = {"en": "eng", "fr": "fra", "de": "deu", "it": "ita", "es": "spa", "pt": "por"}
LANGUAGES = (*_ELTEC, "nl", "la")
MEMOIRS = "en-memoirs"
"""Letters, diaries and memoirs, which are nearer to manuscripts than novels are."""

_NOVELS = Credit("ELTeC's novels", "COST Action Distant Reading", "public domain")
_EBOOKS = Credit("Letters, diaries and memoirs", "Standard Ebooks", "public domain in the US; CC0")
_MEMOIRS = (
    "benjamin-franklin_the-autobiography-of-benjamin-franklin",
    "booker-t-washington_up-from-slavery",
    "charles-darwin_the-voyage-of-the-beagle",
    "henry-adams_the-education-of-henry-adams",
    "jane-addams_twenty-years-at-hull-house",
    "richard-henry-dana-jr_two-years-before-the-mast",
    "samuel-pepys_the-diary",
    "samuel-richardson_clarissa",
    "solomon-northup_twelve-years-a-slave",
    "theodore-roosevelt_an-autobiography",
    "ulysses-s-grant_personal-memoirs-of-ulysses-s-grant",
)
_SHELVES = {
    **{code: {f"ELTeC-{name}": _NOVELS} for code, name in _ELTEC.items()},
    "nl": {"openboek": Credit("OpenBoek", "van Cranenburgh & van Noord 2022", "CC BY 4.0")},
    "la": {
        "lat_text_latin_library": Credit(
            "The Latin Library", "as collected by CLTK", "public domain"
        )
    },
    MEMOIRS: dict.fromkeys(_MEMOIRS, _EBOOKS),
}
_APPARATUS = re.compile("colophon|imprint|uncopyright|titlepage|endnotes|loi|preface|introduction")
_MOST_LETTERS_OF_A_MEMOIR = 3e6

_MOST_LETTERS = {"en": 45e6, "fr": 55e6}
_USUAL_LETTERS = 22e6
_SHARED_WORDS = 7
_SENTENCE_END = re.compile(r"(?<=[.!?]) +")
_INVISIBLE = dict.fromkeys(map(ord, "\u2060\ufeff\xad"))
_WORD = re.compile(r"\w+")


def origins(shelf: str, data: Path) -> list[Record]:
    return [origin(folder, credit, data) for folder, credit in _SHELVES[shelf].items()]


def prose(shelf: str, data: Path, work: Path) -> list[str]:
    """A language's or the `MEMOIRS`: a paragraph a line, by the convention of the transcripts."""
    language = shelf[:2]
    held = sorted(held_out_phrases(language, data, _SHARED_WORDS))
    path = work / f"prose-{shelf}-{fingerprint(origins(shelf, data), held)}.txt"
    if not path.exists():
        books = list(_books(shelf, data))
        letters = sum(len(paragraph) for book in books for paragraph in book)
        # The same share of each book keeps all the authors.
        share = min(_MOST_LETTERS.get(language, _USUAL_LETTERS) / letters, 1)
        chosen = (text for book in books for text in book[: round(share * len(book))])
        with atomic_write(path) as stream:
            stream.write("\n".join(unseen(chosen, language, data)).encode())
    return path.read_text("utf-8").split("\n")


def unseen(
    paragraphs: Iterable[str], language: str, data: Path, with_iam: bool = False
) -> Iterator[str]:
    held = held_out_phrases(language, data, _SHARED_WORDS, with_iam)
    for paragraph in paragraphs:
        text = convention.fold(paragraph.replace("_", "").replace("…", "...").translate(_INVISIBLE))
        if held and not held.isdisjoint(phrases(text, _SHARED_WORDS)):
            sentences = _SENTENCE_END.split(text)
            text = " ".join(s for s in sentences if held.isdisjoint(phrases(s, _SHARED_WORDS)))
        if text:
            yield text


def phrases(text: str, length: int) -> Iterator[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return zip(*(words[start:] for start in range(length)), strict=False)


@cache
def held_out_phrases(
    language: str, data: Path, length: int, with_iam: bool = False
) -> set[tuple[str, ...]]:
    """What is open must build without IAM, whose prompts are younger than all the open prose."""
    lines = [
        line
        for source in ALL_SOURCES
        if source.language == language and (with_iam or source is not IAM)
        for fold in ("dev", "test")
        for line in transcripts_of(source, data, fold)
    ]
    return set(phrases(convention.fold(" ".join(lines)), length))


def _books(shelf: str, data: Path) -> Iterator[list[str]]:
    for folder in (data / name for name in _SHELVES[shelf]):
        if shelf == MEMOIRS:
            chapters = sorted(folder.glob("src/epub/text/*.xhtml"))
            book = [
                text for c in chapters if not _APPARATUS.search(c.stem) for text in _paragraphs(c)
            ]
            # Two of the books are longer than all the others together.
            yield book[:: int(sum(map(len, book)) // _MOST_LETTERS_OF_A_MEMOIR) + 1]
        elif shelf in _ELTEC:
            yield from map(_paragraphs, sorted(folder.glob("level1/*.xml")))
        else:
            for path in sorted(folder.glob("original/*.txt" if shelf == "nl" else "**/*.txt")):
                # The Latin Library numbers its sections in brackets, and signs every page.
                paragraphs = re.split(r"\n\s*\n", re.sub(r"\[\d+\]", "", path.read_text("utf-8")))
                yield [
                    text for text in paragraphs if len(text) > 20 and "Latin Library" not in text
                ]


def _paragraphs(path: Path) -> list[str]:
    tree = etree.parse(path)
    etree.strip_elements(tree, "{*}a", with_tail=False)  # The numbers of endnotes.
    return ["".join(paragraph.itertext()) for paragraph in tree.iterfind(".//{*}body//{*}p")]
