"""Error rates, the choice of language, and calibration on unseen hands, with the lines given.

    python -m scripts.figures.measure_accuracy DATA test [--model M] [--sets NAME...]

DATA is as for the recipes. Names that are joined by + count as one set.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from hwr import RecognizedLine, Recognizer
from hwr.scoring.errors import error_rates
from hwr.support.arrays import Array
from scripts.recipes.convention import fold
from scripts.recipes.sources import Fold, named

SETS = {
    "dev": ["peraire", "htromance", "cremma-18", "copiste", "stanford", "tapuscorpus+ehri-en"],
    "test": ["cremma-19", "peraire", "copiste-test", "tapuscorpus+ehri-en+ehri-de"],
}


def calibration_error(chances: Array, right: Array) -> float:
    """The weighted mean gap between confidence and accuracy over ten equal bins."""
    bins = np.minimum((10 * chances).astype(int), 9)
    return float(np.abs(np.bincount(bins, chances - right)).sum() / len(right))


def judged_words(lines: Iterable[RecognizedLine], form: Callable[[str], str]) -> Array:
    """float[2, words]: each one's confidence, and whether its `form` is right."""
    rows = []
    for item in lines:
        words = [word for word in item.transcription.words if form(word.text)]
        truth = [*filter(None, map(form, (item.line.text or "").split()))]
        edits = Levenshtein.editops([form(word.text) for word in words], truth)
        wrong = {edit.src_pos for edit in edits if edit.tag != "insert"}
        rows += [(word.confidence, number not in wrong) for number, word in enumerate(words)]
    return np.array(rows, float).T


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, fold(word)))


def measure(recognizer: Recognizer, names: str, data: Path, part: Fold) -> str:
    lines, choices = [], []
    for source in map(named, names.split("+")):
        for page in recognizer.decode_files(source.paths(data, part)):
            own = [item for item in page.lines if fold(item.line.text or "")]
            lines += own
            codes = {item.transcription.language for item in own} - {""}
            choices += [codes == {source.language}] if own else []
    wer, cer = error_rates((fold(x.line.text or ""), fold(x.transcription.text)) for x in lines)
    return (
        f"{names}: {len(lines):,} lines, CER {cer:.1f}, WER {wer:.1f}, language right on "
        f"{sum(choices)} of {len(choices)} pages, "
        f"calibration error {calibration_error(*judged_words(lines, fold)):.3f}, "
        f"or {calibration_error(*judged_words(lines, _letters)):.3f} with punctuation aside"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("fold", choices=SETS)
    parser.add_argument("--model")
    parser.add_argument("--sets", nargs="+")
    given = parser.parse_args()
    recognizer = Recognizer.load(given.model)
    for names in given.sets or SETS[given.fold]:
        print(measure(recognizer, names, given.data, given.fold), flush=True)


if __name__ == "__main__":
    main()
