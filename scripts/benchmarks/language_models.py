"""Compare language models by perplexity on the first manifest, with unknown words spelled out.

usage: language_models.py DEV.tsv TRAIN.tsv TEXT...
"""

import io
import sys
from dataclasses import replace

import numpy as np

from hwr.collection.inputs import read_collection
from hwr.language.building import build_word_model
from hwr.language.model import LanguageModel
from hwr.language.ngram import END, START
from hwr.language.pruning import prune
from hwr.language.tokens import tokenize
from hwr.support.files import read_text
from hwr.support.text import graphemes


def transcripts(path: str) -> list[str]:
    pages = read_collection(path, need_images=False).pages
    return [line.text for page in pages for line in page.lines if line.text]


def report(name: str, model: LanguageModel, lines: list[str]) -> None:
    arrays, packed = model.to_arrays(quantize=True), io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **arrays)
    assert model.speller and model.mixture
    tokens = tokenize(" ".join(lines))
    unknown = [token for token in tokens if token not in model.ngram]
    log_prob = model.ngram.log_probs(tokens).sum()
    for token in unknown:
        log_prob += model.speller.log_probs([START, *graphemes(token), END])[1:].sum()
    print(
        f"{name:20} {model.ngram.size / 1e6:5.1f}M n-grams, "
        f"{len(unknown) / len(tokens):.1%} unknown, "
        f"perplexity {np.exp(-log_prob / len(tokens)):.0f}, {packed.tell() / 1e6:.1f} MB, "
        f"weights {np.round(model.mixture.weights, 2)}",
        flush=True,
    )


def main(dev_path: str, train_path: str, *texts: str) -> None:
    dev, train = transcripts(dev_path), transcripts(train_path)
    sources = [train, *(read_text(path).split("\n") for path in texts)]
    alphabet = set(graphemes(" ".join(train)))

    def build(sources: list[list[str]], size: int, order: int = 3) -> LanguageModel:
        return build_word_model(
            sources, alphabet=alphabet, heldout=dev, lexicon_size=size, order=order
        )

    report("pooled", build([[line for lines in sources for line in lines]], 50_000), dev)
    report("mixed", build(sources, 50_000), dev)
    full = build(sources, 100_000)
    report("up to 100,000 words", full, dev)
    for entries in 3_500_000, 2_000_000:
        report("pruned", replace(full, ngram=prune(full.ngram, entries)), dev)
    report("4-gram", build(sources, 100_000, order=4), dev)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
