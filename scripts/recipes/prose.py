"""Printed prose in each language, less every sentence that is also in a dev or test page."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from lxml import etree

from hwr.model.card import Source as Credit
from hwr.support.files import atomic_write
from scripts.recipes import convention
from scripts.recipes.lines import pages_of
from scripts.recipes.sources import ALL_SOURCES

_ELTEC = {"en": "eng", "fr": "fra", "de": "deu", "it": "ita", "es": "spa", "pt": "por"}
LANGUAGES = (*_ELTEC, "nl", "la")
CREDITS = (
    Credit("ELTeC's novels", "COST Action Distant Reading", "public domain"),
    Credit("OpenBoek", "van Cranenburgh & van Noord 2022", "CC BY 4.0"),
    Credit("The Latin Library", "as collected by CLTK", "public domain"),
)

_MOST_LETTERS = {"en": 45e6, "fr": 55e6}
_USUAL_LETTERS = 22e6
_SHARED_WORDS = 7
_SENTENCE_END = re.compile(r"(?<=[.!?]) +")
_WORD = re.compile(r"\w+")


def prose(language: str, data: Path, work: Path) -> list[str]:
    """A paragraph a line, by the convention of the transcripts."""
    path = work / f"prose-{language}.txt"
    if not path.exists():
        books = list(_books(language, data))
        letters = sum(len(paragraph) for book in books for paragraph in book)
        # The same share of each book keeps all the authors.
        share = min(_MOST_LETTERS.get(language, _USUAL_LETTERS) / letters, 1)
        chosen = (text for book in books for text in book[: round(share * len(book))])
        with atomic_write(path) as stream:
            stream.write("\n".join(unseen(chosen, language, data)).encode())
    return path.read_text("utf-8").split("\n")


def unseen(paragraphs: Iterable[str], language: str, data: Path) -> Iterator[str]:
    held = held_out_phrases(language, data, _SHARED_WORDS)
    for paragraph in paragraphs:
        text = convention.fold(paragraph.replace("_", "").replace("…", "..."))
        if held and not held.isdisjoint(phrases(text, _SHARED_WORDS)):
            sentences = _SENTENCE_END.split(text)
            text = " ".join(s for s in sentences if held.isdisjoint(phrases(s, _SHARED_WORDS)))
        if text:
            yield text


def phrases(text: str, length: int) -> Iterator[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return zip(*(words[start:] for start in range(length)), strict=False)


@cache
def held_out_phrases(language: str, data: Path, length: int) -> set[tuple[str, ...]]:
    lines = [
        line.text or ""
        for source in ALL_SOURCES
        if source.language == language
        for fold in ("dev", "test")
        for page in pages_of(source, data, fold)
        for line in page.lines
    ]
    return set(phrases(convention.fold(" ".join(lines)), length))


def _books(language: str, data: Path) -> Iterator[list[str]]:
    if language in _ELTEC:
        for path in sorted(data.glob(f"ELTeC-{_ELTEC[language]}/level1/*.xml")):
            paragraphs = etree.parse(path).iterfind(".//{*}body//{*}p")
            yield ["".join(paragraph.itertext()) for paragraph in paragraphs]
    else:
        pattern = (
            "openboek/original/*.txt" if language == "nl" else "lat_text_latin_library/**/*.txt"
        )
        for path in sorted(data.glob(pattern)):
            # The Latin Library numbers its sections in brackets, and signs every page.
            paragraphs = re.split(r"\n\s*\n", re.sub(r"\[\d+\]", "", path.read_text("utf-8")))
            yield [text for text in paragraphs if len(text) > 20 and "Latin Library" not in text]
