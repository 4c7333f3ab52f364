"""Measure `hwr align --by` on large models' transcripts of scans that people have transcribed too.

    python -m scripts.figures.measure_checking [DATA/congress/dev [ANSWERS...]] [--model M]

It prints the table in docs/other-readers.md. The answers are by default the folders in `machine`,
which lies beside the pages.

The CER is the mean over pages, and counts only a to z and digits, without case. By the same letters
a word is wrong unless the truth has it in that place; a word that a line breaks counts as one.
`--fit` prints the weights of `hwr.aligning.judging`. Fit them on pages that the model has not seen.
"""

import argparse
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.linear_model import LogisticRegression

from hwr.aligning import judging
from hwr.aligning.checking import Checker, OwnReading
from hwr.collection.recognizer import Recognizer
from hwr.document.page import Page
from hwr.document.transcription import DOUBTFUL_WORD, Word

_PAGES = Path("../shared/data/congress/dev")


class Case(NamedTuple):
    own: OwnReading
    truth: str
    answers: dict[str, str]


def letters(text: str) -> str:
    return re.sub("[^0-9a-z]", "", text.lower())


def cer(truth: str, texts: Iterable[str]) -> float:
    return 100 * Levenshtein.distance(letters(truth), letters("".join(texts))) / len(letters(truth))


def are_right(truth: str, lines: Sequence[Sequence[Word]]) -> list[bool | None]:
    """For each word; None for one without letters."""
    true = [word for word in map(letters, re.sub(r"-\s*\n", "", truth).split()) if word]
    words = [(letters(w.text), n) for n, line in enumerate(lines) for w in line]
    whole: list[str] = []
    places, last_line = [], -1
    for word, line in words:
        if word and whole and line != last_line and whole[-1] + word in true:
            whole[-1] += word
        elif word:
            whole.append(word)
        places.append(len(whole) - 1 if word else None)
        last_line = line if word else last_line
    blocks = Levenshtein.opcodes(whole, true).as_matching_blocks()
    right = {at for block in blocks for at in range(block.a, block.a + block.size)}
    return [None if at is None else at in right for at in places]


def read_cases(checker: Checker, pages: Path, models: Sequence[Path]) -> Iterable[Case]:
    for scan in sorted(pages.glob("*.jpg")):
        paths = [folder / f"{scan.stem}.txt" for folder in models]
        if all(path.exists() for path in paths):
            answers = {path.parent.name: path.read_text("utf-8") for path in paths}
            truth = scan.with_suffix(".txt").read_text("utf-8")
            yield Case(checker.read(Page(str(scan), image=scan)), truth, answers)


def report(checker: Checker, cases: Sequence[Case]) -> None:
    print(f"{len(cases)} pages\n")
    print("| reader | CER alone | checked | words wrong | expected | shaded | wrong ones shaded |")
    print("|---|---|---|---|---|---|---|")
    alone = np.mean([cer(c.truth, (x.text for x in c.own.lines.values())) for c in cases])
    print(f"| hwr | {alone:.1f} | | | | | |")
    everything: tuple[list, list] = [], []
    for name in cases[0].answers:
        rates, words = [], []
        for own, truth, answers in cases:
            lines = [x.transcription.words for x in checker.check(own, answers[name], name).lines]
            texts = (word.text for line in lines for word in line)
            rates.append((cer(truth, answers[name]), cer(truth, texts)))
            chances = (word.confidence for line in lines for word in line)
            pairs = zip(chances, are_right(truth, lines), strict=True)
            words += [pair for pair in pairs if pair[1] is not None]
        print(_row(name, rates, words))
        everything[0].extend(rates)
        everything[1].extend(words)
    print(_row("the large models together", *everything))


def _row(name: str, rates: list[tuple[float, float]], words: list[tuple[float, bool]]) -> str:
    chances, right = np.array(words).T
    is_shaded, is_wrong = chances < DOUBTFUL_WORD, right == 0
    shares = is_wrong.mean(), 1 - chances.mean(), is_shaded.mean(), is_shaded[is_wrong].mean()
    cells = [*(f"{rate:.1f}" for rate in np.mean(rates, axis=0)), *(f"{s:.1%}" for s in shares)]
    return f"| {name} | {' | '.join(cells)} |"


def fit(checker: Checker, cases: Sequence[Case]) -> None:
    """A contest weighs as much as its outcome changes the page's errors."""
    pages = [
        (c.truth, checker.contested(c.own, text)) for c in cases for text in c.answers.values()
    ]
    rows, gains = [], []
    for truth, page in pages:
        lines = zip(page.contests, judging.judge(page.contests), strict=True)
        settled = [
            verdict for line, own in lines if not judging.is_skipped(line) for verdict in own
        ]
        texts = [letters(verdict.contest.theirs.text) for verdict in settled]
        errors = Levenshtein.distance(letters(truth), "".join(texts))
        for at, (contest, _, features, _) in enumerate(settled):
            if contest.frames and not contest.is_agreed:
                swapped = "".join([*texts[:at], letters(contest.ours.text), *texts[at + 1 :]])
                rows.append(features)
                gains.append(errors - Levenshtein.distance(letters(truth), swapped))
    judging.CHOICE_WEIGHTS = _weights(rows, np.greater(gains, 0), np.abs(gains))

    rows, rights = [], []
    for truth, page in pages:
        lines = list(map(checker.standing_words, page.lines, judging.judge(page.contests)))
        labels = are_right(truth, [[word for word, _ in line] for line in lines])
        for (word, verdict), label in zip(chain(*lines), labels, strict=True):
            if label is not None:
                rows.append(judging.confidence_features(word.text, word.confidence, verdict))
                rights.append(label)
    judging.CONFIDENCE_WEIGHTS = _weights(rows, rights, None)
    print(f"CHOICE_WEIGHTS = {judging.CHOICE_WEIGHTS}")
    print(f"CONFIDENCE_WEIGHTS = {judging.CONFIDENCE_WEIGHTS}")


def _weights(rows: list, labels: Sequence, weights: Sequence | None) -> tuple[float, ...]:
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit(rows, labels, weights)
    return tuple(model.coef_[0].round(2).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    about = "a folder of NAME.jpg and NAME.txt"
    parser.add_argument("pages", type=Path, nargs="?", default=_PAGES, help=about)
    parser.add_argument("answers", type=Path, nargs="*", help="a folder of NAME.txt for each model")
    parser.add_argument("--model")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    checker = Checker(Recognizer.load(options.model))
    answers = options.answers or sorted(options.pages.parent.glob("machine/*/"))
    if not answers or not (cases := list(read_cases(checker, options.pages, answers))):
        parser.error(f"{options.pages}: has no scan with an answer from every model")
    if options.fit:
        fit(checker, cases)
    report(checker, cases)


if __name__ == "__main__":
    main()
