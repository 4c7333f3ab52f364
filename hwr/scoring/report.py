"""The error rates of a whole collection."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

from hwr.collection.inputs import Collection, read_collection
from hwr.collection.truth import Trust, as_truth
from hwr.document.marks import MarkRules
from hwr.document.page import Line, Page
from hwr.scoring.errors import ErrorRate, Tokens, count_edits, split_units, total
from hwr.scoring.matching import Comparison, compare
from hwr.support.errors import InputError
from hwr.support.files import Paths
from hwr.support.text import counted, normalize

Texts = Paths | Mapping[str, str]

# Errors cluster by page, but a bootstrap over a handful of pages says little.
_PAGES_FOR_BOOTSTRAP = 20


@dataclass(frozen=True)
class Score:
    """How recognised text differs from a reference."""

    tokens: Tokens
    words: ErrorRate
    characters: ErrorRate
    resampled: Literal["lines", "pages"]
    """What the bootstrap drew for the intervals."""
    lines: int
    """The number of lines that were compared one by one."""
    joined_pages: int
    """The number of pages that were compared whole."""
    missing: tuple[str, ...] = ()
    """Ids of the reference's lines without a hypothesis, which count as deleted."""
    unmatched: tuple[str, ...] = ()
    """Ids of the hypotheses without a reference, which are not counted."""
    problems: tuple[str, ...] = ()
    """A message for each file or row that could not be read."""

    @property
    def wer(self) -> float:
        """The word error rate in percent."""
        return self.words.percent

    @property
    def cer(self) -> float:
        """The character error rate in percent."""
        return self.characters.percent

    def to_json(self) -> dict[str, Any]:
        return {"wer": self.wer, "cer": self.cer, **asdict(self)}

    def __str__(self) -> str:
        counts = {"line": self.lines, "whole page": self.joined_pages}
        scope = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        if self.missing:
            scope += f", {len(self.missing):,} missing and counted as deleted"
        meaning = "split at white space" if self.tokens == "words" else "each mark is a word"
        rows = [
            _row("WER", self.words, "word"),
            _row("CER", self.characters, "character"),
            f"{scope}; tokens: {self.tokens} ({meaning})",
        ]
        if self.words.interval:
            rows[-1] += f"; 95% intervals by resampling {self.resampled}"
        return "\n".join(rows)


def score(
    reference: Texts,
    hypotheses: Texts,
    *,
    tokens: Tokens = "words",
    marks: Mapping[str, str] | None = None,
    use_model_text: bool = False,
    use_unclear: bool = False,
) -> Score:
    """Measure word and character error rates.

    Either side is a mapping from id to text, or paths of manifests, PAGE or ALTO files, `.gt.txt`
    files, or folders of these. With `tokens="punctuation"`, marks of punctuation are words of their
    own. `marks` gives replacements to make on both sides, as {"#": ""} to drop an editorial mark.
    Lines of the reference that a model read, or that are marked unclear, count only if asked for.
    """
    trust = Trust(use_model_text, use_unclear, doubtful=True)
    return compare_and_score(reference, hypotheses, tokens, MarkRules(marks or {}), trust)[1]


def compare_and_score(
    reference: Texts, hypotheses: Texts, tokens: Tokens, marks: MarkRules, trust: Trust
) -> tuple[list[Comparison], Score]:
    if tokens not in get_args(Tokens):
        raise InputError(f"tokens must be 'words' or 'punctuation', not {tokens!r}")
    wanted, read = _read(reference), _read(hypotheses)
    comparisons, unmatched = compare(as_truth(wanted.pages, trust), read.pages)
    if not any(comparison.reference for comparison in comparisons):
        lack = f"{_name(reference, 'the reference')}: holds no transcribed line"
        raise InputError(wanted.problems[0] if wanted.problems else lack)
    if unmatched and all(comparison.hypothesis is None for comparison in comparisons):
        raise InputError(
            f"{_name(hypotheses, 'the hypotheses')}: no id fits the reference; "
            f"one is {unmatched[0][:200]!r}, where the reference has {comparisons[0].id[:200]!r}"
        )
    result = summarize(comparisons, tokens, marks)
    problems = (*wanted.problems, *read.problems)
    return comparisons, replace(result, unmatched=tuple(unmatched), problems=problems)


def summarize(comparisons: Sequence[Comparison], tokens: Tokens, marks: MarkRules) -> Score:
    words, characters = [], []
    for comparison in comparisons:
        wanted = split_units(marks.apply(comparison.reference), tokens)
        read = split_units(marks.apply(comparison.hypothesis or ""), tokens)
        words.append(count_edits(wanted[0], read[0]))
        characters.append(count_edits(wanted[1], read[1]))
    joined = sum(comparison.line is None for comparison in comparisons)
    pages = [comparison.page.id for comparison in comparisons]
    by_page = joined == len(pages) or _PAGES_FOR_BOOTSTRAP <= len(set(pages)) < len(pages)
    groups = pages if by_page else [comparison.id for comparison in comparisons]
    return Score(
        tokens,
        total(words, groups),
        total(characters, groups),
        "pages" if by_page else "lines",
        len(comparisons) - joined,
        joined,
        tuple(comparison.id for comparison in comparisons if comparison.hypothesis is None),
    )


def _read(texts: Texts) -> Collection:
    if isinstance(texts, Mapping):
        lines = (Line(str(id_), normalize(text)) for id_, text in texts.items())
        return Collection([Page(line.id, (line,)) for line in lines])
    # A run that could read nothing leaves an empty file, and all its lines are missing.
    if isinstance(texts, str | os.PathLike) and _is_empty_file(Path(texts)):
        return Collection()
    collection = read_collection(texts, need_images=False)
    if collection.problems and not collection.pages:
        raise InputError(collection.problems[0])
    return collection


def _is_empty_file(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size == 0  # noqa: PTH113 (overlong names)


def _name(texts: Texts, default: str) -> str:
    return os.fspath(texts) if isinstance(texts, str | os.PathLike) else default


def _row(name: str, rate: ErrorRate, unit: str) -> str:
    interval = " [{:.2f}, {:.2f}]".format(*rate.interval) if rate.interval else ""
    return (
        f"{name} {rate.percent:.2f}%{interval}  {rate.substitutions:,} substituted, "
        f"{rate.deletions:,} deleted, {rate.insertions:,} inserted, "
        f"of {counted(rate.length, unit) if rate.length else 'none'}"
    )
