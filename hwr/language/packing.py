"""N-grams as plain arrays that deflate well and load fast.

An n-gram's last word and its suffix are both stored as one small number: the suffix's rank among
its siblings. Ranks rise within a family, so only their steps are kept.
"""

import operator
from collections.abc import Iterable, Mapping

import numpy as np

from hwr.language.ngram import LOG_ZERO, MARKERS, NgramModel, NgramTables
from hwr.support.arrays import Array
from hwr.support.jit import lean_kernel

_CODES = 256
_PIECE = 1 << 15
"""NumPy widens indices to eight bytes, and this many stay in the processor's cache."""
_MAX_ENTRIES = np.iinfo(np.int32).max - 1


def pack_ngram(model: NgramModel, quantize: bool) -> dict[str, Array]:
    """Return the model's arrays. Quantising leaves 8 bits for each score above the unigrams."""
    tables, parent = model.tables, model.parents()
    arrays = {"vocabulary": pack_strings(model.vocabulary), "order": np.array(model.order)}
    for n, level in enumerate(model.levels(), 1):
        scores = {f"log_prob{n}": tables.log_prob[level]}
        if n < model.order:
            children = np.diff(tables.first_child[level.start : level.stop + 1])
            arrays[f"children{n}"] = _pack_integers(children)
            scores[f"backoff{n}"] = tables.backoff[level]
        if n > 1:
            rank = tables.suffix[level] - tables.first_child[tables.suffix[parent[level]]]
            is_eldest = np.diff(parent[level], prepend=-1) > 0
            steps = np.where(is_eldest, rank, np.diff(rank, prepend=0) - 1)
            arrays[f"steps{n}"] = _pack_integers(steps)
        for name, values in scores.items():
            if quantize and n > 1:
                arrays[f"{name}_codebook"], arrays[name] = _quantize(values)
            else:
                arrays[name] = values
    return arrays


def unpack_ngram(arrays: Mapping[str, Array]) -> NgramModel:
    """Undo `pack_ngram`. Raises ValueError unless the result is a tree that is safe to walk."""
    vocabulary = unpack_strings(checked(arrays, "vocabulary", np.uint8, 1))
    require(all(map(operator.lt, vocabulary, vocabulary[1:])), "the words are out of order")
    has_markers = all(marker in vocabulary for marker in MARKERS)
    require(has_markers and vocabulary[0], "a marker or a word is missing")
    order = int(checked(arrays, "order", np.integer, 0))
    require(1 <= order <= len(arrays), "the order is impossible")
    sizes = [1, len(vocabulary)]
    sizes += [checked(arrays, f"steps{n}", np.uint8, 2).shape[1] for n in range(2, order + 1)]
    total = sum(sizes)
    require(total <= _MAX_ENTRIES, "there are too many n-grams")
    word, suffix = np.zeros((2, total), np.int32)
    log_prob, backoff = np.zeros((2, total), np.float32)
    first_child = np.full(total + 1, total, np.int32)
    first_child[0] = 1
    word[1 : 1 + len(vocabulary)] = np.arange(len(vocabulary))
    tables = NgramTables(word, log_prob, backoff, first_child, suffix)
    for n in range(1, order + 1):
        level = slice(sum(sizes[:n]), sum(sizes[: n + 1]))
        _unpack_scores(arrays, f"log_prob{n}", log_prob[level])
        if n < order:
            _unpack_scores(arrays, f"backoff{n}", backoff[level])
            children = _unpack_integers(checked(arrays, f"children{n}", np.uint8, 2))
            require(len(children) == sizes[n], "a table has the wrong length")
            require(children.sum() == sizes[n + 1], "the n-grams do not add up")
            steps = _unpack_integers(arrays[f"steps{n + 1}"])
            inside = _link_children(tables, level.start, children, steps)
            require(inside, "an n-gram points outside its table")
    return NgramModel(vocabulary, order, tables)


@lean_kernel
def _link_children(tables: NgramTables, start: int, children: Array, steps: Array) -> bool:
    """Fill in `first_child` of the level at `start`, and the next level's `suffix` and `word`.

    Returns False if a suffix would lie outside its family.
    """
    eldest = child = start + len(children)
    for entry in range(start, eldest):
        tables.first_child[entry] = child
        if not children[entry - start]:
            continue
        uncle = tables.suffix[entry]
        suffix = tables.first_child[uncle] - 1
        for _ in range(children[entry - start]):
            suffix += steps[child - eldest] + 1
            if suffix >= tables.first_child[uncle + 1]:
                return False
            tables.suffix[child], tables.word[child] = suffix, tables.word[suffix]
            child += 1
    return True


def pack_strings(strings: Iterable[str]) -> Array:
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), np.uint8)


def unpack_strings(array: Array) -> tuple[str, ...]:
    return tuple(array.tobytes().decode().split("\n")[:-1])


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(f"damaged language model: {complaint}")


def checked(arrays: Mapping[str, Array], name: str, dtype: type, dimensions: int) -> Array:
    """Return the named array if it is there with this type and number of dimensions."""
    require(name in arrays, f"{name} is missing")
    array = arrays[name]
    require(np.issubdtype(array.dtype, dtype) and array.ndim == dimensions, f"{name} is malformed")
    return array


def _pack_integers(values: Array) -> Array:
    """Return uint8[bytes, N], lowest first: the high bytes are mostly zero, and deflate away."""
    width = max(1, (int(values.max(initial=0)).bit_length() + 7) // 8)
    return np.array([(values >> 8 * byte).astype(np.uint8) for byte in range(width)])


def _unpack_integers(planes: Array) -> Array:
    require(1 <= len(planes) <= 4, "a table of integers is malformed")
    values = planes[-1].astype(np.uint32)
    for plane in planes[-2::-1]:
        values <<= 8
        values |= plane
    return values


def _quantize(values: Array) -> tuple[Array, Array]:
    """Return a codebook and a uint8 code for each value. Zero stays exactly zero.

    The codes are evenly spaced: that bounds the error, and leaves redundancy for deflate to take.
    """
    possible = values[values > LOG_ZERO / 2]
    low, high = possible.min(initial=0), possible.max(initial=0)
    step = max(float(high - low) / (_CODES - 3), 1e-6)
    first = round(float(low) / step) - 1
    codebook = (first + np.arange(_CODES)) * step
    codebook[0] = LOG_ZERO
    codes = np.clip(np.rint(values.astype(np.float64) / step) - first, 0, _CODES - 1)
    return codebook.astype(np.float32), codes.astype(np.uint8)


def _unpack_scores(arrays: Mapping[str, Array], name: str, scores: Array) -> None:
    """Fill `scores`."""
    if f"{name}_codebook" in arrays:
        values = checked(arrays, f"{name}_codebook", np.float32, 1)
        require(len(values) == _CODES, f"the codebook of {name} has the wrong length")
        codes = checked(arrays, name, np.uint8, 1)
        require(len(codes) == len(scores), f"{name} has the wrong length")
        for start in range(0, len(codes), _PIECE):
            piece = slice(start, start + _PIECE)
            values.take(codes[piece], out=scores[piece], mode="clip")
    else:
        values = checked(arrays, name, np.float32, 1)
        require(len(values) == len(scores), f"{name} has the wrong length")
        scores[:] = values
    require((np.abs(values) < -2 * LOG_ZERO).all(), f"{name} holds an impossible score")
