"""Measure `hwr search` on transcribed lines.

    python -m scripts.figures.measure_search MANIFEST -o INDEX [--model M] [--scale-to 100000]

Every distinct word of four letters or more in the transcripts is a query, with case ignored. A line
is relevant when it holds the word. Average precision is not interpolated, and ties, those of the
lines without a hit too, go in line order. The best transcripts are those of `hwr decode`.

For the timings, a copy of the index is grown by repeating its pages. Each repeat changes a letter
in every term that has a single spot, so that the vocabulary grows as fast as it could.
"""

import argparse
import random
import re
import shutil
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

import numpy as np

from hwr import Index, Recognizer
from hwr.collection.inputs import read_collection
from scripts.benchmarks.bench import image

_WORD = re.compile(r"[^\W\d_]{4,}")
_HARD_QUERIES = ("the", "of the", "the of", "one of the most", "there")
_HARD_PREFIXES = ("s", "con", "in the")


def lines_by_word(texts: Iterable[str]) -> dict[str, set[int]]:
    lines = defaultdict(set)
    for number, text in enumerate(texts):
        for word in _WORD.findall(text.casefold()):
            lines[word].add(number)
    return dict(lines)


def average_precision(scores: Mapping[int, float], relevant: set[int], line_count: int) -> float:
    dense = np.zeros(line_count)
    dense[list(scores)] = list(scores.values())
    ranks = 1 + np.flatnonzero(np.isin(np.argsort(-dense, kind="stable"), list(relevant)))
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def line_scores(index: Index, word: str, numbers: Mapping[str, int], **options) -> dict[int, float]:
    hits = index.search(word, limit=None, **options)
    return {numbers[hit.parts[0].line]: hit.probability for hit in reversed(hits)}


def grow(path: Path, lines: int) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -1000000")
        count, pages, span = db.execute(
            "SELECT (SELECT max(id) FROM lines), max(id), max(stop) + 100 FROM pages"
        ).fetchone()
        [by_term] = db.execute("SELECT sql FROM sqlite_master WHERE name = 'spots_by_term'")
        db.execute("DROP INDEX spots_by_term")
        db.execute(
            "CREATE TEMP TABLE first AS SELECT spots.*, count FROM spots JOIN terms USING (term) "
            "ORDER BY start, term"
        )
        for copy in range(1, -(-lines // count)):
            shifts = {"copy": copy, "lines": count, "pages": pages, "span": copy * span}
            for statement in (
                "INSERT INTO pages SELECT id + :copy * :pages, source || :copy, name, digest, "
                "start + :span, stop + :span FROM pages WHERE id <= :pages",
                "INSERT INTO lines SELECT id + :copy * :lines, page + :copy * :pages, name, image, "
                "image_index, transcript FROM lines WHERE id <= :lines",
                "INSERT OR IGNORE INTO spots SELECT start + :span, iif(count > 1, term, "
                "substr(term, 1, 1 + :copy / 26) || char(97 + :copy % 26) || substr(term, 3 + "
                ":copy / 26)), stop + :span, probability, forms, line + :copy * :lines, boxes "
                "FROM first",
            ):
                db.execute(statement, shifts)
        db.execute(*by_term)
        db.execute(
            "REPLACE INTO terms SELECT term, count(*), max(probability) FROM spots GROUP BY 1"
        )


def milliseconds(index: Index, query: str, prefix: bool = False) -> float:
    started = time.process_time()
    index.search(query, prefix=prefix)
    return 1000 * (time.process_time() - started)


def time_queries(path: Path, lines: int, words: list[str], phrases: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        index = Index(shutil.copy(path, folder))
        grow(index.path, lines)
        print(
            f"{lines:,} lines or more: {index.path.stat().st_size / 1e6:,.0f} MB. CPU ms a query:"
        )
        for name, queries in ("words", words), ("pairs of words", phrases):
            sample = random.Random(0).sample(queries, min(len(queries), 200))
            times = np.percentile([milliseconds(index, query) for query in sample], [50, 95, 100])
            print("  {}: median {:.0f}, 95th percentile {:.0f}, most {:.0f}".format(name, *times))
        for queries, prefix in (_HARD_QUERIES, False), (_HARD_PREFIXES, True):
            for query in queries:
                print(f"  {'--prefix ' * prefix}{query}: {milliseconds(index, query, prefix):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", help="of line images and their transcripts")
    parser.add_argument("-o", "--output", required=True, help="the index; kept for the next run")
    parser.add_argument("--model")
    parser.add_argument("--scale-to", type=int, metavar="LINES", help="also time queries")
    options = parser.parse_args()
    pages = read_collection(options.manifest).pages
    lines = [line for page in pages for line in page.lines]
    # An index takes a transcript for certain, so it is given the images alone.
    bare = Path(options.output).with_suffix(".tsv")
    rows = (f"{image(line)}\t\t{page.id}\n" for page in pages for line in page.lines)
    bare.write_text("".join(rows), "utf-8")
    numbers = {str(image(line)): number for number, line in enumerate(lines)}
    relevant = lines_by_word(line.text or "" for line in lines)

    index, started = Index(options.output), time.process_time()
    if added := index.add(bare, model=options.model).lines:
        print(f"Indexed {added / (time.process_time() - started):.1f} lines a CPU second")
    print(f"{len(lines):,} lines, {index.path.stat().st_size / len(lines) / 1e3:.1f} kB a line")
    results = Recognizer.load(options.model).decode_files(bare)
    read = lines_by_word(item.transcription.text for page in results for item in page.lines)
    methods = {
        "best transcript": lambda word: dict.fromkeys(read.get(word, ()), 1.0),
        "index": lambda word: line_scores(index, word, numbers),
        "index, --min-probability 0": lambda w: line_scores(index, w, numbers, min_probability=0),
    }
    print(f"Mean average precision of {len(relevant):,} queries:")
    for name, scores in methods.items():
        mean = np.mean([average_precision(scores(w), relevant[w], len(lines)) for w in relevant])
        print(f"  {name}: {mean:.4f}")
    if options.scale_to:
        phrases = [" ".join((line.text or "").split()[1:3]) for line in lines]
        time_queries(index.path, options.scale_to, sorted(relevant), phrases)


if __name__ == "__main__":
    main()
