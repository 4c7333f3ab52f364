"""The whole recipe, from transcribed lines to a model file."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from hwr.collection.inputs import read_collection
from hwr.collection.naming import check_output
from hwr.decoder.search import Decoder
from hwr.document.marks import MarkRules
from hwr.hmm.alignment_file import write_alignments
from hwr.model.card import Card, Rate
from hwr.model.catalogue import model_path
from hwr.model.file import load_model, save_model
from hwr.model.model import UNDETERMINED, Language, Model, OpticalModel
from hwr.support.errors import InputError
from hwr.support.files import PathLike, Paths, listed, read_text
from hwr.support.text import normalize, visual_order
from hwr.support.version import VERSION
from hwr.training import review
from hwr.training.checkpoints import Checkpoints
from hwr.training.devset import DevSet
from hwr.training.job import Device, Features, Job, Normalization, Options, Solver
from hwr.training.language import LanguageRecipe, candidates
from hwr.training.optical import choose_features, learns_map, train_optical
from hwr.training.samples import Samples, Survey, cut_samples, hold_out, some_runs
from hwr.training.tuning import fit_settings, most_dev_lines, starting_settings

log = logging.getLogger(__name__)

_SUSPECTS = 10


@dataclass(frozen=True)
class TrainingResult:
    wer: float
    cer: float
    """In percent, on the held-out lines, with words split at white space."""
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
    start = None if base is None else load_model(base)
    chosen = cast(Features, choose_features(features, start))
    options = Options(chosen, epochs, normalization, solver, device, seed)
    with_pytorch = learns_map(options, start)
    if lexicon_size < 1:
        raise InputError(f"the lexicon's size must be at least 1, not {lexicon_size}")
    inputs = [*data, *(dev or ()), *text, *([] if base is None else [model_path(base)])]
    if alignments is not None and Path(alignments).resolve() == Path(output).resolve():
        raise InputError(f"{output}: cannot hold both the model and the alignments")
    given = read_collection(data), read_collection(dev or [])
    for path in filter(None, (output, alignments)):
        check_output(path, given[0].pages + given[1].pages, inputs)
    texts = [[visual_order(normalize(row)) for row in read_text(p).split("\n")] for p in text]
    rules = MarkRules(dict(marks)) if marks is not None else start.marks if start else MarkRules()

    checkpoints, survey = Checkpoints(Path(output)), Survey(given[0].problems + given[1].problems)
    try:
        everything, own_dev = (
            cut_samples(part.pages, rules, survey, jobs, checkpoints.folder, part is given[1])
            for part in given
        )
        training, heldout = _split(
            data, dev, everything, own_dev, survey, options, checkpoints.folder
        )
        checkpoints.fingerprint = _fingerprint(training, options, with_pytorch, base)
        optical = train_optical(Job(training, options, checkpoints, jobs), start, with_pytorch)

        recipe = LanguageRecipe(
            "words",
            texts,
            optical.topology.alphabet,
            lexicon_size,
            closed_vocabulary,
            start.first_language.model if start else None,
        )
        dev_set = DevSet(heldout, optical.emissions, jobs, checkpoints.folder)
        model, measured = _add_language(optical, recipe, training, everything, dev_set)
        card = _card(everything, heldout, measured, text, base, start, note)
        model = replace(model, marks=rules, card=card)
        save_model(model, output)
        suspects = _review_transcripts(model, everything, alignments, jobs)
    except OSError as error:
        raise InputError(f"{error.filename or checkpoints.folder}: {error.strerror}") from error
    finally:
        checkpoints.remove_if_empty()
    checkpoints.remove()
    return TrainingResult(
        measured.wer, measured.cer, len(training), len(heldout), suspects, tuple(survey.problems)
    )


def _split(
    data: list[PathLike],
    dev: list[PathLike] | None,
    everything: Samples,
    given: Samples,
    survey: Survey,
    options: Options,
    folder: Path,
) -> tuple[Samples, Samples]:
    """Return the lines to train on, and the lines to tune on."""
    training = everything
    for problem in survey.problems:
        log.warning("%s", problem)
    if len(everything) < 2:
        names = ", ".join(map(str, data))
        raise InputError(
            f"{names}: training needs at least two usable lines, and found {len(everything)}"
        )
    if dev is None:
        held = hold_out(everything.lines, most_dev_lines(options.features), options.seed)
        training = everything.select(np.flatnonzero(~held), folder)
        heldout = everything.select(np.flatnonzero(held), folder)
    elif not given:
        raise InputError(f"--dev {', '.join(map(str, dev))}: holds no usable line")
    else:
        heldout = given.select(some_runs(given.lines, most_dev_lines(options.features)), folder)
    log.info(
        "Lines: %d to train on, %d to tune on, %d skipped, %d without a transcript.",
        len(training),
        len(heldout),
        len(survey.problems),
        survey.untranscribed,
    )
    return training, heldout


def _fingerprint(
    samples: Samples, options: Options, with_pytorch: bool, base: PathLike | None
) -> str:
    """A digest of all that the optical model depends on."""
    digest = hashlib.sha256(repr((VERSION, options, with_pytorch)).encode())
    digest.update(repr([line.text for line in samples.lines]).encode())
    digest.update(samples.inks.starts.data)
    digest.update(samples.inks.rows.data)
    if base is not None:
        digest.update(model_path(base).read_bytes())
    return digest.hexdigest()


def _add_language(
    optical: OpticalModel,
    recipe: LanguageRecipe,
    training: Samples,
    everything: Samples,
    dev: DevSet,
) -> tuple[Model, review.DevResult]:
    """Choose and tune a language model that has not seen `dev`; then give it all transcripts."""
    log.info("Building the language model.")
    heldout = [visual_order(line.text) for line in dev.lines]
    tried = []
    for variant, language in candidates(recipe, _transcripts(training), heldout):
        decoder = Decoder(optical.topology, language)
        tuned = fit_settings(dev, decoder, starting_settings(optical.emissions.name))
        tried.append((tuned, variant, decoder))
    (settings, _), variant, decoder = min(tried, key=lambda entry: entry[0].errors)
    measured = review.evaluate(dev, decoder, settings)
    language = decoder.language
    if everything is not training:
        language = variant.build(_transcripts(everything), mixture=language.mixture)
    return Model(
        optical, {UNDETERMINED: Language(language, settings, measured.calibration)}
    ), measured


def _transcripts(samples: Samples) -> list[str]:
    return [visual_order(line.text) for line in samples.lines]


def _review_transcripts(
    model: Model, samples: Samples, alignments: PathLike | None, jobs: int | None
) -> tuple[tuple[str, str], ...]:
    fits = list(review.fits(model, samples, jobs))
    if alignments is not None:
        rows = ((f.line.id, f.line.text, f.alignment.states) for f in fits if f.alignment)
        step = model.optical.emissions.columns_per_frame
        write_alignments(alignments, model.optical.topology, step, rows)
    worst = sorted(fits, key=lambda fit: -fit.misfit)[: min(_SUSPECTS, len(fits) // 4 + 1)]
    return tuple((fit.line.id, fit.line.text) for fit in worst)


def _card(
    samples: Samples,
    heldout: Samples,
    measured: review.DevResult,
    texts: Sequence[PathLike],
    base: PathLike | None,
    start: Model | None,
    note: str,
) -> Card:
    """The credits and terms of the data behind a model pass on to those made from it."""
    card = start.card if start else Card()
    notes = {
        "trained on": f"{len(samples):,} lines",
        "further text": ", ".join(Path(path).name for path in texts),
        "note": note,
    }
    if base is not None:
        inherited = [Path(base).name, card.notes.get("note"), card.notes.get("adapted from")]
        notes["adapted from"] = ": ".join(filter(None, inherited))
    rate = Rate("held out", f"{len(heldout):,} lines, also tuned on", measured.wer, measured.cer)
    return replace(card, rates=(rate,), notes=notes)
