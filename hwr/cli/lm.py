"""`hwr lm`: build an n-gram from text, or export a model's own, as an ARPA file."""

from __future__ import annotations

import argparse
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hwr.cli.options import positive_integer
from hwr.support.errors import InputError
from hwr.support.files import check_writable, read_text

if TYPE_CHECKING:
    from hwr.language.model import LanguageModel

log = logging.getLogger(__name__)

_MAX_ORDER = 12
_TRANSCRIPT_SUFFIXES = (".tsv", ".csv", ".xml")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "texts",
        nargs="*",
        type=Path,
        metavar="TEXT",
        help="plain or gzipped text, or transcripts as a manifest, PAGE, ALTO or a folder of these",
    )
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="ARPA",
        help="the file to write; gzipped if its name ends in .gz",
    )
    add(
        "--model",
        metavar="M",
        help="export this model's n-gram or, with TEXT, mix it in",
    )
    add(
        "--language",
        default="auto",
        metavar="CODE",
        help="which of the model's (default: its first)",
    )
    add(
        "--heldout",
        type=Path,
        metavar="TEXT",
        help="a sample of what will be read, to weight each TEXT by; it is not counted itself",
    )
    add(
        "--order", type=positive_integer, metavar="N", help="default: 3 for words, 6 for characters"
    )
    add(
        "--lexicon-size",
        type=positive_integer,
        metavar="N",
        help="how many of the commonest words to keep (default: 50000)",
    )
    add("--max-entries", type=positive_integer, metavar="N", help="prune to this many n-grams")
    add("--characters", action="store_true", help="model characters, not words")
    add(
        "--sentences",
        action="store_true",
        help="put <s> and </s> around each line, as other tools expect; "
        "running text, the default, is better for reading handwriting",
    )
    add("--word-list", type=Path, metavar="FILE", help="also write the lexicon")


def run(options: argparse.Namespace) -> int:
    from hwr.language.arpa import write_arpa
    from hwr.language.pruning import prune
    from hwr.language.wordlists import write_word_list

    _check(options)
    base = None
    if options.model:
        from hwr.model.file import load_model

        base = load_model(options.model).in_language(options.language).first_language.model
    problems: list[str] = []
    language = _build(options, base, problems) if options.texts else base
    assert language
    ngram = prune(language.ngram, options.max_entries) if options.max_entries else language.ngram
    write_arpa(ngram, options.output)
    if options.word_list:
        write_word_list(ngram, options.word_list)
    sizes = (f"{s.stop - s.start:,} {n}-grams" for n, s in enumerate(ngram.levels(), 1))
    log.info("%s: %s", options.output, ", ".join(sizes))
    return 1 if problems else 0


def _build(
    options: argparse.Namespace, base: LanguageModel | None, problems: list[str]
) -> LanguageModel:
    from hwr.language.building import build_character_model, build_word_model, perplexity

    if base and options.characters and base.unit == "words":
        raise InputError(f"{options.model}: models words, and cannot be mixed with --characters")
    sources = [_read_lines(path, problems) for path in options.texts]
    heldout = _read_lines(options.heldout, problems) if options.heldout else []
    if not heldout:
        sources = [[line for lines in sources for line in lines]]
    settings: dict[str, Any] = {
        "alphabet": base.alphabet() if base else None,
        "heldout": heldout,
        "base": base,
        "sentences": options.sentences,
    }
    if options.order:
        settings["order"] = options.order
    if options.characters or (base and base.unit == "characters"):
        language = build_character_model(sources, **settings)
    else:
        if options.lexicon_size:
            settings["lexicon_size"] = options.lexicon_size
        language = build_word_model(sources, **settings)
    if heldout and language.mixture:
        for name, weight in zip(
            [*options.texts, options.model], language.mixture.weights, strict=False
        ):
            log.info("%s: weight %.3f", name, weight)
        value, unknown = perplexity(language, heldout, options.sentences)
        log.info("%s: perplexity %.1f, %.2f%% unknown", options.heldout, value, 100 * unknown)
    return language


def _read_lines(path: Path, problems: list[str]) -> list[str]:
    from hwr.collection.truth import Trust, read_truth

    if os.path.isdir(path) or path.suffix.lower() in _TRANSCRIPT_SUFFIXES:  # noqa: PTH112
        collection = read_truth(path, Trust(unclear=True, doubtful=True), need_images=False)
        for problem in collection.problems:
            log.warning("%s", problem)
        problems += collection.problems
        lines = [line.text for page in collection.pages for line in page.lines if line.text]
        if not lines:
            raise InputError(f"{path}: holds no transcripts; give plain text as .txt files")
        return lines
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: holds no text")
    return text.split("\n")


def _check(options: argparse.Namespace) -> None:
    if not options.texts:
        if not options.model:
            raise InputError("give TEXT to build a language model, or --model to export one")
        for name in "heldout", "order", "lexicon_size", "characters", "sentences":
            if getattr(options, name):
                raise InputError(f"--{name.replace('_', '-')} needs TEXT to build from")
    if options.characters and options.lexicon_size:
        raise InputError("--lexicon-size does not apply to --characters")
    if (options.order or 0) > _MAX_ORDER:
        raise InputError(f"--order {options.order}: the highest is {_MAX_ORDER}")
    taken = {os.path.realpath(p) for p in (*options.texts, options.heldout, options.model) if p}
    for output in filter(None, (options.output, options.word_list)):
        if os.path.realpath(output) in taken:
            raise InputError(f"{output}: is named twice, and would be overwritten")
        taken.add(os.path.realpath(output))
        check_writable(output)
