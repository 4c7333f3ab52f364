r"""The ARPA text format: log10 probability, the words, and an optional log10 back-off weight.

\data\
ngram 1=2

\1-grams:
-0.3  yes  -0.1
-0.3  no

\end\
"""

import gzip
import math
import re
import unicodedata
from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hwr.language.ngram import LOG_ZERO, MARKERS, UNKNOWN, NgramModel, TreeBuilder
from hwr.support.errors import InputError
from hwr.support.files import PathLike, atomic_write, read_text

_LN_10 = math.log(10)
_MAX_ORDER = 20
_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")
_COMMAND = re.compile(r"^([ \t]*\\.*)$", re.MULTILINE)
_CHARACTERS_AT_ONCE = 1 << 17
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


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that starts with a backslash, and the rows between in blocks, numbered."""
    start, number = 0, 1
    while start < len(text):
        stop = text.find("\n", start + _CHARACTERS_AT_ONCE) + 1 or len(text)
        chunk, start = text[start:stop], stop
        for block in _COMMAND.split(chunk) if "\\" in chunk else [chunk]:
            yield number, block
            number += block.count("\n")


def _parse(text: str) -> tuple[dict[str, int], list[_Section]]:
    blocks = _blocks(text)
    if not any(block.strip() == "\\data\\" for _, block in blocks):
        raise ValueError("not an ARPA file: it has no \\data\\ line (`hwr lm` makes one from text)")
    promised: dict[int, int] = {}
    ids: dict[str, int] = {}
    sections: list[_Section] = []
    for first, block in blocks:
        if sections:
            # What is not sound rows throughout is read line by line, which also finds any fault.
            with suppress(ValueError):
                _add_rows(block, sections[-1], ids)
                continue
        for number, line in enumerate(block.split("\n"), first):
            content = line.strip()
            try:
                if not content:
                    continue
                if sections and content[0] != "\\":
                    _add_rows(line, sections[-1], ids)
                elif content == "\\end\\":
                    _check_counts(promised, sections)
                    return ids, sections
                elif count := _COUNT.fullmatch(content):
                    promised[int(count[1])] = int(count[2])
                elif content == f"\\{len(sections) + 1}-grams:":
                    sections.append(_Section(len(sections) + 1))
                else:
                    raise ValueError(f"expected \\{len(sections) + 1}-grams:")
            except ValueError as error:
                raise ValueError(f"line {number} ({content[:60]!r}): {error}") from error
    raise ValueError("it ends before \\end\\, so it has probably been cut short")


def _add_rows(block: str, section: _Section, ids: dict[str, int]) -> None:
    """Add all the rows, or none."""
    # Only spaces and tabs separate: other tools let a word hold a no-break space.
    cells = f"{block}\n".replace("\t", " ").replace("\n", " \n ").split(" ")
    fields = np.fromiter(filter(None, cells), object)
    ends = np.flatnonzero(fields == "\n")
    widths = np.diff(ends, prepend=-1) - 1
    starts, widths, order = (ends - widths)[widths > 0], widths[widths > 0], section.order
    has_backoff = widths == order + 2
    if not (has_backoff | (widths == order + 1)).all():
        raise ValueError(f"expected a score, a {order}-gram and perhaps a back-off weight")
    log_probs, backoffs = fields[starts].astype(float), np.zeros(len(starts))
    backoffs[has_backoff] = fields[starts[has_backoff] + order + 1].astype(float)
    # Rounding leaves some tools' certain events just above zero.
    if not ((log_probs < 1e-3) & (backoffs < 100)).all():
        raise ValueError("the scores are not logarithms of probabilities")
    words = fields[starts[:, None] + np.arange(1, order + 1)].ravel().tolist()
    for word in words if order == 1 else ():
        ids.setdefault(word, len(ids))
    try:
        section.words += array("i", map(ids.__getitem__, words))
    except KeyError as error:
        raise ValueError(f"{error} is not among the 1-grams") from error
    section.log_probs.frombytes(log_probs.tobytes())
    section.backoffs.frombytes(backoffs.tobytes())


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
