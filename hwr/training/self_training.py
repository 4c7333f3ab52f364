"""Learning a hand from the model's own surest readings of it.

The search's language model knows what the network does not, so its readings are better than the
network's own, and the network can learn from them.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from hwr.model.model import Language, Model
from hwr.recognition.language_choice import FRAMES_TO_CHOOSE_BY, Fits
from hwr.recognition.reader import Reader
from hwr.support.progress import Task, portion, progress
from hwr.support.threads import thread_map
from hwr.training import drift
from hwr.training.job import Job
from hwr.training.optical import train_round
from hwr.training.pseudo_labels import Reading, read_lines, recurring_names, sure_stretches
from hwr.training.samples import Samples, hold_out, joined
from hwr.training.tuning import LEAST_LINES

log = logging.getLogger(__name__)

LEAST_UNTRANSCRIBED = 40
_SHARES_KEPT = np.linspace(0.5, 0.85, 12)
"""Of all words, the surest, in each round."""
_COLUMNS_A_ROUND = 500_000
_JUDGED_LINES = 150
_PATIENCE = 3
"""It stops after this many rounds in a row that were no better."""


def in_their_languages(model: Model, lines: Samples, jobs: int | None) -> tuple[Model, Samples]:
    """Name each line's language, by its page. The model keeps those, the commonest first."""
    chooser, emissions = Reader(model).chooser, model.optical.emissions
    runs = groupby(range(len(lines)), lambda index: lines.lines[index].page)
    pages = [list(indices) for _, indices in runs]

    def fits_of(page: list[int]) -> Fits:
        frames = np.cumsum([len(lines.inks[n]) for n in page]) // emissions.columns_per_frame
        opening = page[: np.searchsorted(frames, FRAMES_TO_CHOOSE_BY // 3) + 1]
        return chooser.fits([emissions.scores(lines.ink(n)) for n in opening])

    def named() -> Iterator[str]:
        for place, page in enumerate(pages):
            beside = (fits[n] for n in (place - 1, place + 1) if 0 <= n < len(pages))
            yield from [chooser.of_page(fits[place], beside)] * len(page)

    fits = list(progress("Choosing languages", len(pages), thread_map(fits_of, pages, jobs)))
    codes = list(named())
    # A language with hardly any lines is more likely a mistake, and would make the file large.
    counts = Counter(codes).most_common()
    kept = [code for code, count in counts if count >= min(counts[0][1], 0.04 * len(codes))]
    log.info("Language of the lines without a transcript: %s.", ", ".join(kept))
    renamed = [
        line._replace(language=code if code in kept else kept[0])
        for line, code in zip(lines.lines, codes, strict=True)
    ]
    return model.with_languages(kept), replace(lines, lines=renamed)


def learn_from_readings(
    model: Model, job: Job, untranscribed: Samples, heldout: Samples, with_pytorch: bool
) -> Model:
    """`job` has the transcribed lines. The round after which other lines read best is kept.

    Those are `heldout`, judged by their errors. If they are too few, some untranscribed lines are
    set aside, and judged by `drift.badness`.
    """
    folder, rng = job.checkpoints.folder, np.random.default_rng(job.options.seed)
    is_learned = np.ones(len(untranscribed), bool)
    if len(heldout) < LEAST_LINES:
        is_learned = ~hold_out(untranscribed.lines, _JUDGED_LINES, job.options.seed)
        heldout = untranscribed.select(np.flatnonzero(~is_learned), folder)
    reader, truths = Reader(model), [line.text for line in heldout.lines]
    first = read_lines(model, reader, heldout, job)
    judge = partial(drift.true_errors, truths) if truths[0] else partial(drift.badness, first=first)
    best, least, kept = model, judge(first), 0
    count = max(round(_COLUMNS_A_ROUND / np.diff(untranscribed.inks.starts).mean()), 1)
    for number, share in enumerate(_SHARES_KEPT, 1):
        with portion((number - 1) / len(_SHARES_KEPT), number / len(_SHARES_KEPT)):
            Task("Reading the pages again", 1)
            chosen = np.sort(rng.permutation(np.flatnonzero(is_learned))[:count])
            lines = untranscribed.select(chosen, folder)
            readings = read_lines(model, reader, lines, job)
            sure = sure_stretches(lines, readings, share, model.optical.emissions.columns_per_frame)
            if len(sure) < LEAST_LINES:
                break
            # Each round has a seed of its own, so that the lines are disturbed afresh.
            options = replace(job.options, seed=int(rng.integers(2**32)))
            samples, checkpoints = joined([job.samples, sure], folder), job.checkpoints
            round_ = Job(samples, options, checkpoints.of_round(number), job.jobs)
            model = replace(model, optical=train_round(round_, model.optical, with_pytorch))
            if (badness := judge(read_lines(model, reader, heldout, job))) < least:
                best, least, kept = _with_names(model, lines, readings), badness, number
            if number - kept >= _PATIENCE:
                break
    outcome = f"is kept up to round {kept}" if kept else "did not help, and is left out"
    log.info("Self-training on %s lines %s.", f"{len(untranscribed):,}", outcome)
    return best


def _with_names(model: Model, lines: Samples, readings: Sequence[Reading]) -> Model:
    def change(language: Language) -> Language:
        names = recurring_names(language.model, lines.lines, readings)
        return replace(language, model=language.model.with_added_words(names))

    return model.with_languages(model.languages, change)
