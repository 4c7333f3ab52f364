"""A second language model, which scores whole readings once the search has listed them."""

import math
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hwr.language.arpa import read_arpa
from hwr.language.ngram import NgramModel
from hwr.language.packing import checked, pack_ngram, unpack_ngram
from hwr.language.texts import SPACE_TOKEN
from hwr.language.tokens import tokenize
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.extras import require_package
from hwr.support.files import PathLike, read_bytes
from hwr.support.text import graphemes

MAX_KENLM_BYTES = 1 << 30
_KENLM_MAGIC = b"mmap lm http://kheafield.com/code"


class SecondModel(ABC):
    @abstractmethod
    def __contains__(self, token: str) -> bool: ...

    @abstractmethod
    def log_probs(self, tokens: list[str]) -> list[float]:
        """Return ln P of each token given those before it, the first having no history."""

    @abstractmethod
    def to_arrays(self) -> dict[str, Array]: ...

    def score(self, text: str) -> tuple[float, int]:
        """Return ln P of the known tokens, and the number of the others.

        Tools differ in what they give an unknown word, down to nothing, so its price is tuned.
        """
        tokens = self._tokens(text)
        pairs = zip(tokens, self.log_probs(tokens), strict=True)
        known = [log_prob for token, log_prob in pairs if token in self]
        return sum(known), len(tokens) - len(known)

    def _tokens(self, text: str) -> list[str]:
        if SPACE_TOKEN in self:
            return [SPACE_TOKEN if letter == " " else letter for letter in graphemes(text)]
        # A model from elsewhere may hold "Mr." or "well-known" whole.
        return [t for word in text.split() for t in ([word] if word in self else tokenize(word))]


class _Arpa(SecondModel):
    def __init__(self, ngram: NgramModel) -> None:
        self._ngram = ngram

    def __str__(self) -> str:
        return f"{self._ngram.order}-gram, {self._ngram.size:,} entries"

    def __contains__(self, token: str) -> bool:
        return token in self._ngram

    def log_probs(self, tokens: list[str]) -> list[float]:
        return self._ngram.log_probs(tokens).tolist()

    def to_arrays(self) -> dict[str, Array]:
        return pack_ngram(self._ngram, quantize=False)


class _KenlmBinary(SecondModel):
    """Kept as the bytes of its file, so that a model file still holds all that it needs."""

    def __init__(self, content: Array) -> None:
        require_package("kenlm", "a KenLM binary")
        import kenlm

        self._content = content
        config = kenlm.Config()
        config.show_progress, config.load_method = False, kenlm.LoadMethod.READ
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.binary"
            path.write_bytes(content.data)
            try:
                self._model: Any = kenlm.Model(str(path), config)
            except (OSError, UnicodeError) as error:
                raise InputError("KenLM cannot read it; it is damaged or cut short") from error

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return type(self), (self._content,)

    def __str__(self) -> str:
        return f"{self._model.order}-gram, a KenLM binary of {len(self._content):,} bytes"

    def __contains__(self, token: str) -> bool:
        return token in self._model

    def log_probs(self, tokens: list[str]) -> list[float]:
        scores = self._model.full_scores(" ".join(tokens), bos=False, eos=False)
        return [math.log(10) * log10 for log10, _, _ in scores]

    def to_arrays(self) -> dict[str, Array]:
        return {"kenlm": self._content}


def read_second_model(path: PathLike) -> SecondModel:
    """Read an ARPA file or a KenLM binary, whatever its name."""
    if not _is_kenlm_binary(Path(path)):
        return _Arpa(read_arpa(path))
    content = np.frombuffer(read_bytes(path, MAX_KENLM_BYTES), np.uint8)
    try:
        return _KenlmBinary(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def unpack_second_model(arrays: Mapping[str, Array]) -> SecondModel:
    if "kenlm" in arrays:
        return _KenlmBinary(checked(arrays, "kenlm", np.uint8, 1))
    return _Arpa(unpack_ngram(arrays))


def _is_kenlm_binary(path: Path) -> bool:
    # What cannot be opened is left to the ARPA reader, which says why; a pipe is not read twice.
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC
    except OSError:
        return False
