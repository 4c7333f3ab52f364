r"""The ARPA text format: log10 probability, the words, and an optional log10 back-off weight.

\data\
ngram 1=2

\1-grams:
-0.3  yes  -0.1
-0.3  no

\end\
"""

import gzip
import io
import math
import re
import unicodedata
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hwr.errors import InputError
from hwr.files import PathLike, atomic_write, read_text
from hwr.language.ngram import LOG_ZERO, MARKERS, UNKNOWN, NgramModel, TreeBuilder

_LN_10 = math.log(10)
_MAX_ORDER = 20
_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")
_HEADING = re.compile(r"\\(\d{1,9})-grams:")
_ROWS_AT_ONCE = 100_000


@dataclass
class _Section:
    """The n-grams of one order, with words numbered as the file first gives them."""

    order: int
    words: array = field(default_factory=lambda: array("i"))
    log_probs: array = field(default_factory=lambda: array("d"))
    backoffs: array = field(default_factory=lambda: array("d"))


def read_arpa(path: PathLike) -> NgramModel:
    """Read a plain or gzipped ARPA file. Markers that it lacks get a probability of zero."""
    text = unicodedata.normalize("NFC", read_text(path))
    try:
        return _assemble(*_parse(text))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def write_arpa(model: NgramModel, path: PathLike) -> None:
    """Write an ARPA file, gzipped if its name ends in .gz."""
    with atomic_write(path) as stream:
        blocks = (block.encode() for block in _format(model))
        if Path(path).suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream, mtime=0) as zipped:
                zipped.writelines(blocks)
        else:
            stream.writelines(blocks)


def _format(model: NgramModel) -> Iterator[str]:
    tables, levels, parent = model.tables, model.levels(), model.parents()
    words = np.array(model.vocabulary, object)
    yield "\\data\\\n"
    for n, level in enumerate(levels, 1):
        yield f"ngram {n}={level.stop - level.start}\n"
    for n, level in enumerate(levels, 1):
        yield f"\n\\{n}-grams:\n"
        has_backoff = n < model.order
        row = "%.6f\t" + " ".join(["%s"] * n) + "\t%.6f" * has_backoff + "\n"
        for start in range(level.start, level.stop, _ROWS_AT_ONCE):
            entries = np.arange(start, min(start + _ROWS_AT_ONCE, level.stop))
            cells = np.empty((len(entries), 1 + n + has_backoff), object)
            cells[:, 0] = tables.log_prob[entries] / _LN_10
            if has_backoff:
                cells[:, -1] = tables.backoff[entries] / _LN_10
            for column in range(n, 0, -1):
                cells[:, column] = words[tables.word[entries]]
                entries = parent[entries]
            yield row * len(cells) % tuple(cells.ravel())
    yield "\n\\end\\\n"


def _lines(text: str) -> Iterator[str]:
    """Split a block at a time, since a list of all lines would take several times the text."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + io.DEFAULT_BUFFER_SIZE) + 1 or len(text)
        yield from text[start:stop].removesuffix("\n").split("\n")
        start = stop


def _parse(text: str) -> tuple[dict[str, int], list[_Section]]:
    lines = enumerate(_lines(text), 1)
    if not any(line.strip() == "\\data\\" for _, line in lines):
        raise ValueError("not an ARPA file: it has no \\data\\ line (`hwr lm` makes one from text)")
    promised: dict[int, int] = {}
    ids: dict[str, int] = {}
    sections: list[_Section] = []
    for number, line in lines:
        line = line.strip(" \t")
        try:
            if not line or line.isspace():
                continue
            if sections and line[0] != "\\":
                _add_row(line, sections[-1], ids)
            elif line.rstrip() == "\\end\\":
                _check_counts(promised, sections)
                return ids, sections
            elif count := _COUNT.fullmatch(line):
                promised[int(count[1])] = int(count[2])
            elif (heading := _HEADING.fullmatch(line)) and int(heading[1]) == len(sections) + 1:
                sections.append(_Section(len(sections) + 1))
            else:
                raise ValueError(f"expected \\{len(sections) + 1}-grams:")
        except ValueError as error:
            raise ValueError(f"line {number} ({line[:60]!r}): {error}") from error
    raise ValueError("it ends before \\end\\, so it has probably been cut short")


def _add_row(line: str, section: _Section, ids: dict[str, int]) -> None:
    # Only spaces and tabs separate: other tools let a word hold a no-break space.
    fields = line.replace("\t", " ").split(" ")
    if "" in fields:
        fields = [*filter(None, fields)]
    order = section.order
    if not order < len(fields) <= order + 2:
        raise ValueError(f"expected a score, a {order}-gram and perhaps a back-off weight")
    log_prob = float(fields[0])
    backoff = float(fields[-1]) if len(fields) > order + 1 else 0.0
    # Rounding leaves some tools' certain events just above zero.
    if not (log_prob < 1e-3 and backoff < 100):
        raise ValueError("the scores are not logarithms of probabilities")
    if order == 1:
        ids.setdefault(fields[1], len(ids))
    try:
        section.words.extend([ids[word] for word in fields[1 : order + 1]])
    except KeyError as error:
        raise ValueError(f"{error} is not among the 1-grams") from error
    section.log_probs.append(log_prob)
    section.backoffs.append(backoff)


def _check_counts(promised: dict[int, int], sections: list[_Section]) -> None:
    found = {section.order: len(section.log_probs) for section in sections}
    for order in sorted({*promised, *found}):
        if promised.get(order, 0) != found.get(order, 0):
            raise ValueError(
                f"the header promises {promised.get(order, 0)} {order}-grams, "
                f"but there are {found.get(order, 0)}"
            )
    if not found.get(1):
        raise ValueError("there are no n-grams")
    if len(sections) > _MAX_ORDER:
        raise ValueError(f"orders above {_MAX_ORDER} are not supported")


def _assemble(ids: dict[str, int], sections: list[_Section]) -> NgramModel:
    """Build the tree, adding the prefixes and suffixes that another tool's pruning has dropped."""
    names = [UNKNOWN if word == "<UNK>" and UNKNOWN not in ids else word for word in ids]
    vocabulary = sorted({*names, *MARKERS})
    entry_of = {word: entry for entry, word in enumerate(vocabulary, 1)}
    unigrams = np.array([entry_of[name] for name in names], np.int32)
    tree = TreeBuilder(len(vocabulary))
    # In each row, the entries of all its stretches of one word, then of two, up to the whole row.
    stretches = [unigrams[np.asarray(s.words)].reshape(-1, s.order) for s in sections]
    for depth in range(1, len(sections)):
        entries = tree.add_order(
            np.concatenate([rows[:, :-1].ravel() for rows in stretches[depth:]]),
            np.concatenate([rows[:, 1:].ravel() for rows in stretches[depth:]]),
        )
        for i in range(depth, len(sections)):
            rows, width = stretches[i].shape
            own, entries = np.split(entries, [rows * (width - 1)])
            stretches[i] = own.reshape(rows, width - 1)

    log_prob, backoff = np.full(len(tree.word), np.nan), np.zeros(len(tree.word))
    log_prob[0], log_prob[tree.levels[0]] = 0, LOG_ZERO
    for section, rows in zip(sections, stretches, strict=True):
        log_prob[rows[:, 0]] = np.maximum(section.log_probs, -99) * _LN_10
        if section.order < len(sections):
            backoff[rows[:, 0]] = np.maximum(section.backoffs, -99) * _LN_10
    tree.fill_in(log_prob, backoff)
    return tree.model(vocabulary, log_prob, backoff)
