"""Measure `hwr align` on pages whose lines are transcribed, as if their text came from an edition.

    python -m scripts.figures.measure_alignment PAGES... [--model M] [--every N]

The line breaks are removed, and 5% of the words are corrupted. In equal shares, they are
misspelled, replaced by another word of the page, dropped, or followed by a word that is not on the
page. A word is right if it is put, whole, on its own line. Misspelled and replaced words count.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from hwr.aligning.aligner import AlignedPage, Aligner
from hwr.aligning.transcripts import Transcripts
from hwr.collection.inputs import read_collection
from hwr.document.page import Page
from hwr.model.file import load_model
from hwr.recognition.cutting import Cutter


class EditedWord(NamedTuple):
    text: str
    line: str | None
    """The id of its line, unless it is not on the page."""


def edition(page: Page, corrupted: float, omitted: float, rng: random.Random) -> list[EditedWord]:
    lines = [line for line in page.lines if rng.random() >= omitted]
    words = [EditedWord(text, line.id) for line in lines for text in (line.text or "").split()]
    chosen = set(rng.sample(range(len(words)), round(corrupted * len(words))))
    edited = []
    for index, word in enumerate(words):
        other, letters = rng.choice(words).text, list(word.text)
        for at in rng.sample(range(len(letters)), 1 + len(letters) // 4):
            letters[at] = rng.choice([c for c in "abcdefghilmnoprstuv" if c != letters[at]])
        corruptions = (
            [word._replace(text="".join(letters))],
            [word._replace(text=other)],
            [],
            [word, EditedWord(other, None)],
        )
        edited += rng.choice(corruptions) if index in chosen else [word]
    return edited


def tally(page: Page, words: Sequence[EditedWord], result: AlignedPage) -> Counter[str]:
    placed = [(w, item.line.id) for item in result.lines for w in item.transcription.text.split()]
    pairs = Levenshtein.opcodes([word.text for word in words], [text for text, _ in placed])
    counts = Counter(words=sum(word.line is not None for word in words))
    for block in pairs.as_matching_blocks():
        counts["right"] += sum(
            words[block.a + i].line == placed[block.b + i][1] for i in range(block.size)
        )
    truth = {line.id: line.text or "" for line in page.lines}
    for item in result.lines:
        if text := item.transcription.text:
            kind = "doubtful" if item.line.doubtful else "kept"
            counts[kind] += 1
            counts[f"{kind} characters"] += len(truth[item.line.id])
            counts[f"{kind} errors"] += Levenshtein.distance(text, truth[item.line.id])
    return counts


def summary(counts: Counter[str]) -> str:
    rows = [f"{counts['right'] / counts['words']:.2%} of {counts['words']:,} words on their line"]
    for kind in ("kept", "doubtful"):
        rate = counts[f"{kind} errors"] / max(counts[f"{kind} characters"], 1)
        rows.append(f"{counts[kind]:,} lines {kind}, with {rate:.1%} of their characters wrong")
    return "; ".join(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", help="PAGE or ALTO files, or folders of them")
    parser.add_argument("--model")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth page")
    parser.add_argument("--corrupted", type=float, default=0.05, help="the share of words")
    parser.add_argument("--omitted", type=float, default=0.0, help="the share of lines left out")
    options = parser.parse_args()
    pages = read_collection(options.pages).pages[:: options.every]
    rng = random.Random(0)
    editions = {page.id: edition(page, options.corrupted, options.omitted, rng) for page in pages}
    texts = {id_: " ".join(word.text for word in words) for id_, words in editions.items()}
    aligner = Aligner(load_model(options.model), Transcripts(texts, {}, []), Cutter())
    counts: Counter[str] = Counter()
    started = time.process_time()
    for page in pages:
        counts += tally(page, editions[page.id], aligner.align_page(page))
    print(summary(counts))
    print(f"{len(pages)} pages, {(time.process_time() - started) / len(pages):.2f} CPU s a page")


if __name__ == "__main__":
    main()
