"""The language models that the bundled models share, each in a file of its own.

    python -m scripts.recipes.languages DATA WORK [NAME...]

One whose sources or settings have changed is built again.
"""

import argparse
from itertools import pairwise
from pathlib import Path

from hwr.language.building import build_character_model, build_word_model
from hwr.language.model import LanguageModel, Mixture
from hwr.language.ngram import NgramModel
from hwr.language.profiles import build_profile
from hwr.model.card import Source as Credit
from hwr.model.catalogue import shared_language_path
from hwr.model.model import UNDETERMINED
from hwr.support.archive import read_archive, write_archive
from hwr.support.files import read_text
from scripts.recipes import convention
from scripts.recipes.correspondence import formulas
from scripts.recipes.lines import transcripts_of
from scripts.recipes.period import as_written
from scripts.recipes.prose import (
    LANGUAGES,
    MEMOIRS,
    held_out_phrases,
    origins,
    phrases,
    prose,
    unseen,
)
from scripts.recipes.provenance import Record, fingerprint, origin, record_in
from scripts.recipes.sources import IAM, OPEN_SOURCES, Source

NON_COMMERCIAL_ENGLISH = "en-with-iam"
NAMES = (*LANGUAGES, UNDETERMINED, NON_COMMERCIAL_ENGLISH)

# Words in the lexicon, and n-grams.
_SIZES = {
    "en": (80_000, 1_000_000),
    "fr": (150_000, 2_000_000),
    NON_COMMERCIAL_ENGLISH: (100_000, 2_400_000),
}
_USUAL_SIZE = 90_000, 550_000
_WEIGHTS = {
    "fr": {"transcripts": 0.3, "prose": 0.7},
    "de": {"transcripts": 0.45, "prose": 0.55},
    "en": {"transcripts": 0.14, "prose": 0.46, "memoirs": 0.35, "formulas": 0.05},
    NON_COMMERCIAL_ENGLISH: {
        **{"transcripts": 0.1, "prose": 0.38, "memoirs": 0.24, "formulas": 0.04},
        **{"iam": 0.04, "brown": 0.2},
    },
}
"""Each kind of text's share, between those that suit the dev sets. The first gives the spacing."""
_UNKNOWN_FACTOR = 2.0
_SHARED_WORDS = 5
_FORMULAS = 40_000
_BROWN_FILE, _BROWN = "brown.txt.gz", Credit("Brown", "Francis & Kučera 1964", "non-commercial use")


def language_model(name: str, data: Path, work: Path) -> LanguageModel:
    path, record = shared_language_path(name), record_of(name, data)
    if record_in(path) != record:
        write_archive(path, {"record": record}, _build(name, data, work).to_arrays(quantize=True))
    return LanguageModel.from_arrays(read_archive(path, "a language model").arrays)


def record_of(name: str, data: Path) -> Record:
    codes, weights = LANGUAGES if name == UNDETERMINED else [name[:2]], _weights(name)
    sources = [part for code in codes for part in origins(code, data)]
    sources += [hand.origin(data) for hand in _hands(name[:2]) if "transcripts" in weights]
    sources += origins(MEMOIRS, data) if "memoirs" in weights else []
    sources += [IAM.origin(data)] if "iam" in weights else []
    sources += [origin(_BROWN_FILE, _BROWN, data)] if "brown" in weights else []
    settings = _SIZES.get(name, _USUAL_SIZE), weights, _UNKNOWN_FACTOR
    return {"name": name, "sources": sources, "fingerprint": fingerprint(sources, settings)}


def _weights(name: str) -> dict[str, float]:
    return _WEIGHTS.get(name, {"prose": 1.0})


def _hands(code: str) -> list[Source]:
    """DHSD has single words, which would teach a model to avoid spaces."""
    return [source for source in OPEN_SOURCES if source.language == code and source.name != "dhsd"]


def _build(name: str, data: Path, work: Path) -> LanguageModel:
    if name == UNDETERMINED:
        mixed = [line for code in LANGUAGES for line in _sample(code, data, work, 600_000)]
        return build_character_model([mixed], alphabet=convention.ALPHABET, order=3)
    weights, (words, entries) = _weights(name), _SIZES.get(name, _USUAL_SIZE)
    return build_word_model(
        [_text(kind, name[:2], data, work) for kind in weights],
        alphabet=convention.ALPHABET,
        lexicon_size=words,
        max_entries=entries,
        mixture=Mixture(tuple(weights.values()), _UNKNOWN_FACTOR),
    )


def _text(kind: str, code: str, data: Path, work: Path) -> list[str]:
    match kind:
        case "transcripts":
            return [line for source in _hands(code) for line in _transcripts(source, data)]
        case "iam":
            return _transcripts(IAM, data)
        case "brown":
            return list(unseen(read_text(data / _BROWN_FILE).splitlines(), code, data, True))
        case "formulas":
            return list(formulas(prose(MEMOIRS, data, work), _FORMULAS))
        case _:
            return list(as_written(prose(code if kind == "prose" else MEMOIRS, data, work), code))


def _transcripts(source: Source, data: Path) -> list[str]:
    """Each line once, and none that shares a phrase with a dev or test page."""
    held = held_out_phrases(source.language, data, _SHARED_WORDS, source is IAM)
    lines = [convention.transcript(line) or "" for line in transcripts_of(source, data, "train")]
    shared = {line for line in lines if not held.isdisjoint(phrases(line, _SHARED_WORDS))}
    for pair in pairwise(lines):
        if shared.isdisjoint(pair) and not held.isdisjoint(phrases(" ".join(pair), _SHARED_WORDS)):
            shared.update(pair)
    return [line for line in dict.fromkeys(lines) if line not in shared]


def _sample(code: str, data: Path, work: Path, letters: int) -> list[str]:
    paragraphs = prose(code, data, work)
    return list(as_written(paragraphs[:: sum(map(len, paragraphs)) // letters + 1], code))


def profiles(data: Path, work: Path) -> dict[str, NgramModel]:
    """That of no language in particular knows only which letter tends to follow which."""
    samples = {code: _sample(code, data, work, 1_000_000) for code in LANGUAGES}
    found = {code: build_profile(lines, convention.ALPHABET) for code, lines in samples.items()}
    mixed = [line for lines in samples.values() for line in lines[::4]]
    return found | {UNDETERMINED: build_profile(mixed, convention.ALPHABET, order=2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds each source in a folder of its name")
    parser.add_argument("work", type=Path)
    parser.add_argument("names", nargs="*", default=NAMES, metavar="NAME")
    given = parser.parse_args()
    for name in given.names:
        print(f"{name}: {language_model(name, given.data, given.work).ngram.size:,} entries")


if __name__ == "__main__":
    main()
