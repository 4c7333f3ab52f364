"""`hwr lm`, from text files to an ARPA file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hwr.support.files import read_text
from scripts.benchmarks.bench import Bench, Row, run_hwr

_WORDS = 5_000_000
_COMMON_WORDS = 100
_ABOUT_LINEAR = 13
_NO_TEXT = "skipped: no text was given (see --text)"


class Build(NamedTuple):
    words: int
    ngrams: int
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s and {self.megabytes:,.0f} MB "
            f"({self.words / 1e6:.1f}M words, {self.ngrams / 1e6:.1f}M n-grams)"
        )


def trigram(bench: Bench) -> Iterator[Row]:
    """A trigram from 5M words."""
    what, target = "a trigram from 5M words", "≤ 30 s"
    if not bench.texts:
        yield Row(what, target, _NO_TEXT)
        return
    build = _build(tuple(bench.texts), bench.scaled(_WORDS), 1, bench.scratch)
    # Less text than the target names proves nothing.
    yield Row(what, target, str(build), met=build.seconds <= 30 if build.words >= _WORDS else None)


def long_trigram(bench: Bench) -> Iterator[Row]:
    """A trigram from ten times the text."""
    what, target = "a trigram from ten times the text", "about linear"
    if not bench.texts:
        yield Row(what, target, _NO_TEXT)
        return
    one, ten = (_build(tuple(bench.texts), bench.scaled(_WORDS), n, bench.scratch) for n in (1, 10))
    ratio = ten.seconds / one.seconds
    yield Row(what, target, f"{ten} against {one.seconds:.1f} s", ratio, ratio <= _ABOUT_LINEAR)


@cache
def _build(texts: tuple[Path, ...], size: int, copies: int, scratch: Path) -> Build:
    lines, words = [], 0
    for line in (line for path in texts for line in read_text(path).split("\n")):
        if words >= size:
            break
        lines.append(line.split())
        words += len(lines[-1])
    text, arpa = scratch / "text.txt", scratch / "text.arpa"
    text.write_text("the kernels compile on this\n", "utf-8")
    run_hwr("lm", text, "-o", arpa)
    with text.open("w", encoding="utf-8") as file:
        file.writelines(varied_copies(lines, copies))
    run = run_hwr("lm", text, "-o", arpa)
    with arpa.open(encoding="utf-8") as file:
        header = file.read(1000).splitlines()
    ngrams = sum(int(row.partition("=")[2]) for row in header if row.startswith("ngram "))
    return Build(copies * words, ngrams, run.seconds, run.megabytes)


def varied_copies(lines: Sequence[Sequence[str]], copies: int) -> Iterator[str]:
    """Repeat a text so that it goes on giving new n-grams, as more real text would.

    In copy k, each word but the commonest gives way to the one k places rarer.
    """
    ranked = [word for word, _ in Counter(word for line in lines for word in line).most_common()]
    common, rest = ranked[:_COMMON_WORDS], ranked[_COMMON_WORDS:]
    for copy in range(copies):
        swap = dict(zip(ranked, common + rest[copy:] + rest[:copy], strict=True))
        for line in lines:
            yield " ".join([swap[word] for word in line]) + "\n"
