"""The language models that the bundled models share, each in a file of its own.

python -m scripts.recipes.languages DATA WORK [NAME...]
"""

import argparse
from itertools import pairwise
from pathlib import Path

from hwr.language.building import build_character_model, build_word_model
from hwr.language.model import LanguageModel, Mixture
from hwr.language.ngram import NgramModel
from hwr.language.profiles import build_profile
from hwr.model.catalogue import shared_language_path
from hwr.model.model import UNDETERMINED
from hwr.support.archive import read_archive, write_archive
from hwr.support.files import read_text
from scripts.recipes import convention
from scripts.recipes.lines import pages_of
from scripts.recipes.period import as_written
from scripts.recipes.prose import LANGUAGES, held_out_phrases, phrases, prose, unseen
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
# Of the transcripts, the prose and Brown. Dev sets are too few hands to fit these on.
_WEIGHTS = {
    "fr": (0.3, 0.7),
    "de": (0.1, 0.9),
    "en": (0.05, 0.95),
    NON_COMMERCIAL_ENGLISH: (0.12, 0.5, 0.38),
}
_UNKNOWN_FACTOR = 2.0
_SHARED_WORDS = 5


def language_model(name: str, data: Path, work: Path) -> LanguageModel:
    path = shared_language_path(name)
    if not path.exists():
        write_archive(path, {}, _build(name, data, work).to_arrays(quantize=True))
    return LanguageModel.from_arrays(read_archive(path, "a language model").arrays)


def _build(name: str, data: Path, work: Path) -> LanguageModel:
    if name == UNDETERMINED:
        mixed = [line for code in LANGUAGES for line in _sample(code, data, work, 600_000)]
        return build_character_model([mixed], alphabet=convention.ALPHABET, order=3)
    code = name[:2]
    sources = [list(as_written(prose(code, data, work), code))]
    hands = [source for source in OPEN_SOURCES if source.language == code and source.name != "dhsd"]
    if name == NON_COMMERCIAL_ENGLISH:
        hands.append(IAM)
        sources.append(list(unseen(read_text(data / "brown.txt.gz").splitlines(), code, data)))
    if hands:
        sources.insert(0, [line for source in hands for line in _transcripts(source, data)])
    words, entries = _SIZES.get(name, _USUAL_SIZE)
    return build_word_model(
        sources,
        alphabet=convention.ALPHABET,
        lexicon_size=words,
        max_entries=entries,
        mixture=Mixture(_WEIGHTS.get(name, (1.0,)), _UNKNOWN_FACTOR),
    )


def _transcripts(source: Source, data: Path) -> list[str]:
    """Each line once, and none that shares a phrase with a dev or test page."""
    held = held_out_phrases(source.language, data, _SHARED_WORDS)
    pages = pages_of(source, data, "train")
    lines = [convention.transcript(line.text or "") or "" for page in pages for line in page.lines]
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
