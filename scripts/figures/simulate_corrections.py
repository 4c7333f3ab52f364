"""Count the word corrections that a simulated user makes in the workbench.

    python -m scripts.figures.simulate_corrections PAGES [--model M]

The user goes through the pages in order, and always mends the first wrong word of a line by
replacing, adding or removing one word. Plain post-editing needs the word edit distance.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from functools import partial

from rapidfuzz.distance import Levenshtein

from hwr.collection.inputs import read_collection
from hwr.language.tokens import is_word, tokenize
from hwr.model.file import load_model
from hwr.server.recognizing import WorkbenchRecognizer, grey_of, in_pixels
from scripts.recipes.convention import fold


def corrections(
    truth: list[str], shown: list[str], offer: Callable[[str], str], is_choosy: bool
) -> Counter[str]:
    """A choosy user takes an offer only if it leaves less to correct."""
    counts: Counter[str] = Counter()
    while shown != truth:
        at = next(
            (n for n, pair in enumerate(zip(truth, shown, strict=False)) if len(set(pair)) > 1),
            min(len(truth), len(shown)),
        )
        replaced, added, removed = (at + 1, at + 1), (at + 1, at), (at, at + 1)
        done, rest = min(
            (replaced, added, removed),
            key=lambda cut: Levenshtein.distance(truth[: cut[0]] + shown[cut[1] :], truth),
        )
        shown = truth[:done] + shown[rest:]
        counts["corrections"] += 1
        # After a removal, the offer would only bring the word back.
        if done > at and shown != truth:
            offered = truth[:done] + fold(offer(" ".join(truth[:done]))).split()
            gain = Levenshtein.distance(shown, truth) - Levenshtein.distance(offered, truth)
            if offered != shown and (gain > 0 or not is_choosy):
                shown = offered
                counts["offers taken"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", nargs="+", help="transcribed PAGE or ALTO files, or folders")
    parser.add_argument("--model", default="general")
    given = parser.parse_args()
    plain, learning = (WorkbenchRecognizer(load_model(given.model)) for _ in range(2))
    ways = "post-editing", "typed words", "and every offer", "and the better offers"
    totals, typed = {way: Counter[str]() for way in ways}, set[str]()
    for page in map(in_pixels, read_collection(given.pages).pages):
        cut = plain.cutter.cut_pixels(page, grey_of(page))
        readings = (recognizer.reader.read(cut).lines for recognizer in (plain, learning))
        for before, item in zip(*readings, strict=True):
            if truth := fold(item.line.text or "").split():
                first, shown = (fold(x.transcription.text).split() for x in (before, item))
                offer = partial(learning.complete, page, item.line.name)
                totals[ways[0]]["corrections"] += Levenshtein.distance(first, truth)
                totals[ways[1]]["corrections"] += Levenshtein.distance(shown, truth)
                totals[ways[2]] += corrections(truth, shown, offer, is_choosy=False)
                totals[ways[3]] += corrections(truth, shown, offer, is_choosy=True)
                typed.update(filter(is_word, tokenize(" ".join(truth))))
        learning.language_of(page, [])
        learning.learn_words(typed)
    for way, counts in totals.items():
        saved = 1 - counts["corrections"] / totals[ways[0]]["corrections"]
        print(
            f"{way}: {counts['corrections']:,} corrections, {saved:.1%} fewer; "
            f"{counts['offers taken']:,} offers taken"
        )


if __name__ == "__main__":
    main()
