"""Tuning a finished model anew, perhaps with a second language model."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from hwr.collection.naming import check_output
from hwr.collection.truth import read_truth
from hwr.decoder.search import Decoder
from hwr.language.second import read_second_model
from hwr.model.card import Rate
from hwr.model.catalogue import FOLDER, model_path
from hwr.model.file import load_model, save_model
from hwr.model.model import Language
from hwr.support.errors import InputError
from hwr.support.files import PathLike, Paths, listed
from hwr.training import evaluation
from hwr.training.devset import DevSet
from hwr.training.samples import Survey, cut_samples, some_runs
from hwr.training.tuning import LEAST_LINES, WEIGHTS, TuningCriterion, fit_settings, most_dev_lines

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TuningResult:
    wer: float
    cer: float
    """In percent, on the lines that were tuned on, with words split at white space."""
    wer_before: float
    cer_before: float
    lines: int
    weights: dict[str, float]
    problems: tuple[str, ...]
    """A message for each file or line that was skipped."""


def tune(
    model: PathLike,
    dev: Paths,
    output: PathLike | None = None,
    *,
    second_lm: PathLike | None = None,
    criterion: TuningCriterion = "likelihood",
    language: str = "auto",
    jobs: int | None = None,
) -> TuningResult:
    """Fit a model's weights and confidences to transcribed lines that it was not trained on.

    The arguments are those of `hwr tune`. Without `output`, the model's own file is replaced.
    Of a model with several languages, the result has only that of the lines.
    """
    if criterion not in get_args(TuningCriterion):
        choices = ", ".join(get_args(TuningCriterion))
        raise InputError(f"criterion must be one of {choices}, not {criterion!r}")
    old, dev = load_model(model).in_language(language), listed(dev)
    output = model_path(model).resolve() if output is None else output
    if Path(output).resolve().parent == FOLDER.resolve():
        raise InputError("a bundled model cannot be changed; name a new file with -o")
    collection = read_truth(dev)
    check_output(output, collection.pages, filter(None, [*dev, second_lm]))
    second = None if second_lm is None else read_second_model(second_lm)

    survey = Survey(collection.problems)
    samples = cut_samples(
        collection.pages, old.marks, survey, jobs=jobs, keep_all=True, style=old.optical.style
    )
    for problem in survey.problems:
        log.warning("%s", problem)
    if len(samples) < LEAST_LINES:
        raise InputError(
            f"{', '.join(map(str, dev))}: tuning needs at least {LEAST_LINES} transcribed lines, "
            f"and found {len(samples)}"
        )
    topology, emissions = old.optical.topology, old.optical.emissions
    samples = samples.select(some_runs(samples.lines, most_dev_lines(emissions.name)))
    code = old.language_of(" ".join(line.text for line in samples.lines))
    old = old.with_languages([code])
    settings = old.first_language.settings
    lines, decoder = DevSet(samples, emissions, jobs), Decoder(topology, old.first_language.model)
    before = lines.error_rates(lines.texts(decoder, settings))
    if second is not None:
        decoder = Decoder(topology, replace(decoder.language, second=second))
        settings = replace(settings, second_scale=0.0, second_unknown_penalty=0.0)

    settings = fit_settings(lines, decoder, settings, criterion).settings
    chosen = decoder.language
    measured = evaluation.evaluate(lines, decoder, settings)
    if chosen.second and not (settings.second_scale or settings.second_unknown_penalty):
        log.warning("%s: does not help on these lines, and is left out", second_lm)
        chosen = replace(chosen, second=None)
    rate = Rate("tuned on", f"{len(samples):,} lines", measured.wer, measured.cer)
    card = replace(old.card, rates=(*(r for r in old.card.rates if r.role != rate.role), rate))
    languages = {code: Language(chosen, settings, measured.calibration)}
    save_model(replace(old, languages=languages, profiles={}, card=card), output)
    used = [name for name in WEIGHTS if chosen.second or not name.startswith("second")]
    weights = {name: getattr(settings, name) for name in used}
    return TuningResult(
        measured.wer, measured.cer, *before, len(samples), weights, tuple(survey.problems)
    )
