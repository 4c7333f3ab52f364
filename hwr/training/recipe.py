"""The whole recipe, from transcribed lines to a model file."""

import hashlib
import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from hwr.collection.naming import check_output
from hwr.collection.truth import Trust, read_truth
from hwr.decoder.search import Decoder
from hwr.document.marks import MarkRules
from hwr.hmm.alignment_file import write_alignments
from hwr.model.card import Card, Rate
from hwr.model.catalogue import model_path
from hwr.model.file import load_model, save_model
from hwr.model.model import AUTO, UNDETERMINED, Model
from hwr.recognition.cutting import Cutter
from hwr.support.errors import InputError
from hwr.support.files import PathLike, Paths, listed, read_text
from hwr.support.progress import portion
from hwr.support.text import normalize, visual_order
from hwr.support.version import VERSION
from hwr.training import evaluation
from hwr.training.checkpoints import Checkpoints
from hwr.training.devset import DevSet
from hwr.training.job import Device, Features, Job, Normalization, Options, Solver
from hwr.training.language import (
    LanguageRecipe,
    best_language,
    is_same_language,
    texts_of,
    with_further_text,
)
from hwr.training.optical import choose_features, learns_map, train_optical
from hwr.training.samples import (
    Samples,
    Survey,
    cut_samples,
    hold_out,
    some_runs,
    untranscribed_samples,
)
from hwr.training.self_training import LEAST_UNTRANSCRIBED, in_their_languages, learn_from_readings
from hwr.training.tuning import LEAST_LINES, most_dev_lines

log = logging.getLogger(__name__)

_SUSPECTS = 10


@dataclass(frozen=True)
class TrainingResult:
    wer: float
    cer: float
    """In percent, on the held-out lines, with words split at white space. NaN without any."""
    training_lines: int
    heldout_lines: int
    suspects: tuple[tuple[str, str], ...]
    """The ids and texts of the lines whose transcripts fit their images worst, the worst first."""
    problems: tuple[str, ...]
    """A message for each file or line that was skipped."""


def train(
    data: Paths,
    output: PathLike,
    *,
    dev: Paths | None = None,
    text: Paths = (),
    features: Features | None = None,
    base: PathLike | None = None,
    self_train: bool = False,
    language: str = "auto",
    finder: PathLike = "learned",
    use_model_text: bool = False,
    use_unclear: bool = False,
    marks: Mapping[str, str] | None = None,
    lexicon_size: int = 100_000,
    closed_vocabulary: bool = False,
    epochs: int | None = None,
    normalization: Normalization = "whiten",
    solver: Solver = "minibatch",
    alignments: PathLike | None = None,
    note: str = "",
    device: Device = "cpu",
    seed: int = 0,
    jobs: int | None = None,
) -> TrainingResult:
    """Train a model and write it to `output`. A run that was stopped resumes when started again.

    The arguments are the options of `hwr train`, with `base` for `--from` and `marks` for `--map`.
    `on_progress` follows the work, and can cancel it.
    """
    data, dev, text = listed(data), None if dev is None else listed(dev), listed(text)
    if self_train and base is None:
        raise InputError("--self-train needs a model that can already read: add --from general")
    start = None if base is None else load_model(base).in_language(language)
    chosen = cast(Features, choose_features(features, start))
    options = Options(chosen, epochs, normalization, solver, device, seed)
    with_pytorch = learns_map(options, start)
    if lexicon_size < 1:
        raise InputError(f"the lexicon's size must be at least 1, not {lexicon_size}")
    inputs = [*data, *(dev or ()), *text, *([] if base is None else [model_path(base)])]
    if alignments is not None and Path(alignments).resolve() == Path(output).resolve():
        raise InputError(f"{output}: cannot hold both the model and the alignments")
    trust, cutter = (
        Trust(use_model_text, use_unclear),
        Cutter("auto", finder, start.optical if start else None),
    )
    given = read_truth(data, trust), read_truth(dev or [], trust)
    for path in filter(None, (output, alignments)):
        check_output(path, given[0].pages + given[1].pages, inputs)
    texts = [[visual_order(normalize(row)) for row in read_text(p).split("\n")] for p in text]
    rules = MarkRules(dict(marks)) if marks is not None else start.marks if start else MarkRules()

    checkpoints, survey = Checkpoints(Path(output)), Survey(given[0].problems + given[1].problems)
    try:
        folder = checkpoints.folder
        # Each stage gets about its share of the time.
        with portion(0, 0.03):
            everything = cut_samples(given[0].pages, rules, survey, jobs, folder)
        with portion(0.03, 0.04):
            own_dev = cut_samples(given[1].pages, rules, survey, jobs, folder, keep_all=True)
        with portion(0.04, 0.08):
            unread = given[0].pages if self_train else []
            bare = untranscribed_samples(unread, survey, cutter, jobs, folder)
        for problem in survey.problems:
            log.warning("%s", problem)
        try:
            _check_enough(data, dev, everything, own_dev, bare if self_train else None)
        except InputError:
            checkpoints.remove_if_untrained()
            raise
        training, heldout = _split(everything, own_dev, options, folder)
        counts = (
            len(training),
            len(heldout),
            len(survey.problems),
            len(bare) or survey.untranscribed,
        )
        log.info(
            "Lines: %d to train on, %d to tune on, %d skipped, %d without a transcript.", *counts
        )
        checkpoints.fingerprint = _fingerprint(
            [training, bare], options, with_pytorch, base, language
        )
        job = Job(training, options, checkpoints, jobs)
        learns_alone = len(bare) >= LEAST_UNTRANSCRIBED
        trained, tuned = ((0.3, 0.35) if training else (0.1, 0.1)) if learns_alone else (0.75, 0.92)
        if start:
            with portion(0.08, 0.1):
                start, bare = _in_its_languages(start, everything or own_dev, bare, jobs)
        with portion(0.1, trained):
            if start and not training:
                optical = start.optical
            else:
                optical = train_optical(job, start, with_pytorch)
        known = start.first_language.model if start else None
        recipe = LanguageRecipe(
            "words", texts, optical.topology.alphabet, lexicon_size, closed_vocabulary, known
        )
        code = _code(language, start, everything)
        if start and not training:
            model = start.with_languages(start.languages, partial(with_further_text, recipe=recipe))
            if len(model.languages) == 1:
                model = Model(optical, {code: model.first_language})
        else:
            with portion(trained, tuned):
                scored = DevSet(heldout, optical.emissions, jobs, folder)
                recipe, first = best_language(optical, recipe, training, scored)
            model = Model(optical, {code: first})
        model = replace(model, marks=rules)
        if learns_alone:
            with portion(tuned, 0.96):
                model = learn_from_readings(model, job, bare, heldout, with_pytorch)
        model, rates = _finished(model, recipe, job, everything, heldout)
        model = replace(model, card=_card(everything, bare, rates, text, base, start, note))
        save_model(model, output)
        with portion(0.96, 1):
            suspects = _review_transcripts(model, everything, alignments, jobs)
    except OSError as error:
        raise InputError(f"{error.filename or checkpoints.folder}: {error.strerror}") from error
    finally:
        checkpoints.remove_if_empty()
    checkpoints.remove()
    wer, cer = (rates[0].wer, rates[0].cer) if rates else (math.nan, math.nan)
    return TrainingResult(wer, cer, len(training), len(heldout), suspects, tuple(survey.problems))


def _check_enough(
    data: list[PathLike],
    dev: list[PathLike] | None,
    lines: Samples,
    own_dev: Samples,
    bare: Samples | None,
) -> None:
    names = ", ".join(map(str, data))
    if len(lines) < 2 and bare is None:
        advice = "" if lines else "; to learn from scans alone, add --from general --self-train"
        raise InputError(
            f"{names}: training needs at least two usable lines, and found {len(lines)}{advice}"
        )
    if bare is not None and len(bare) < LEAST_UNTRANSCRIBED:
        lack = f"self-training needs {LEAST_UNTRANSCRIBED} lines without a transcript"
        lack += f", and found {len(bare)}"
        if len(lines) < 2:
            raise InputError(f"{names}: {lack}")
        log.warning("%s: %s; only the transcripts are learned from", names, lack)
    if dev is not None and not own_dev:
        raise InputError(f"--dev {', '.join(map(str, dev))}: holds no usable line")


def _split(
    lines: Samples, own_dev: Samples, options: Options, folder: Path
) -> tuple[Samples, Samples]:
    """Return the lines to train on, and the lines to tune on."""
    most = most_dev_lines(options.features)
    if own_dev:
        return lines, own_dev.select(some_runs(own_dev.lines, most), folder)
    held = hold_out(lines.lines, most, options.seed) if lines else np.zeros(0, bool)
    return lines.select(np.flatnonzero(~held), folder), lines.select(np.flatnonzero(held), folder)


def _fingerprint(
    parts: Sequence[Samples],
    options: Options,
    with_pytorch: bool,
    base: PathLike | None,
    language: str,
) -> str:
    """A digest of all that the optical model depends on."""
    digest = hashlib.sha256(repr((VERSION, options, with_pytorch, language)).encode())
    for samples in filter(None, parts):
        digest.update(repr([line.text for line in samples.lines]).encode())
        digest.update(samples.inks.starts.data)
        digest.update(samples.inks.rows.data)
    if base is not None:
        digest.update(model_path(base).read_bytes())
    return digest.hexdigest()


def _in_its_languages(
    model: Model, transcribed: Samples, bare: Samples, jobs: int | None
) -> tuple[Model, Samples]:
    """Transcripts make a model of one language. Without any, each page may have its own."""
    if len(transcribed) >= LEAST_LINES or not bare or len(model.languages) == 1:
        return model.with_languages([model.language_of(" ".join(texts_of(transcribed)))]), bare
    mixed, named = in_their_languages(model, bare, jobs)
    if transcribed or len(mixed.languages) == 1:
        return model.with_languages(list(mixed.languages)[:1]), bare
    return mixed, named


def _code(asked: str, start: Model | None, transcribed: Samples) -> str:
    if asked != AUTO:
        return asked
    if start and (
        not transcribed or is_same_language(start.first_language.model, texts_of(transcribed))
    ):
        return next(iter(start.languages))
    return UNDETERMINED


def _finished(
    model: Model, recipe: LanguageRecipe, job: Job, everything: Samples, heldout: Samples
) -> tuple[Model, tuple[Rate, ...]]:
    """Measure and calibrate on `heldout`. Only then does the language model learn their text."""
    if not heldout:
        return model, ()
    [(code, language)] = model.languages.items()
    dev = DevSet(heldout, model.optical.emissions, job.jobs, job.checkpoints.folder)
    measured = evaluation.evaluate(
        dev, Decoder(model.optical.topology, language.model), language.settings
    )
    language = replace(language, calibration=measured.calibration)
    if job.samples and everything is not job.samples:
        language = replace(
            language, model=recipe.build(texts_of(everything), mixture=language.model.mixture)
        )
    rate = Rate("held out", f"{len(heldout):,} lines, also tuned on", measured.wer, measured.cer)
    return replace(model, languages={code: language}), (rate,)


def _review_transcripts(
    model: Model, samples: Samples, alignments: PathLike | None, jobs: int | None
) -> tuple[tuple[str, str], ...]:
    fits = list(evaluation.fits(model, samples, jobs))
    if alignments is not None:
        rows = ((f.line.id, f.line.text, f.alignment.states) for f in fits if f.alignment)
        step = model.optical.emissions.columns_per_frame
        write_alignments(alignments, model.optical.topology, step, rows)
    worst = sorted(fits, key=lambda fit: -fit.misfit)[: min(_SUSPECTS, len(fits) // 4 + 1)]
    return tuple((fit.line.id, fit.line.text) for fit in worst)


def _card(
    samples: Samples,
    bare: Samples,
    rates: tuple[Rate, ...],
    texts: Sequence[PathLike],
    base: PathLike | None,
    start: Model | None,
    note: str,
) -> Card:
    """The credits and terms of the data behind a model pass on to those made from it."""
    card = start.card if start else Card()
    notes = {
        "trained on": f"{len(samples):,} lines",
        "self-trained on": f"{len(bare):,} lines" if bare else "",
        "further text": ", ".join(Path(path).name for path in texts),
        "note": note,
    }
    if base is not None:
        inherited = [Path(base).name, card.notes.get("note"), card.notes.get("adapted from")]
        notes["adapted from"] = ": ".join(filter(None, inherited))
    return replace(card, rates=rates, notes=notes, network={})
