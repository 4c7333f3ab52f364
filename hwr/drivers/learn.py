"""The work of `hwr train --reader` and `--by`: learning from a large model's transcripts."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hwr.aligning.checking import Checker, checked_page
from hwr.aligning.confirmed import confirmed_lines
from hwr.collection.due import work_through
from hwr.collection.naming import check_output
from hwr.collection.recognizer import Recognizer, adjusted_model
from hwr.document.page import Page
from hwr.drivers.check import Asked, Stored, check_page
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.model.catalogue import model_path
from hwr.support.errors import InputError
from hwr.support.files import PathLike, write_bytes
from hwr.support.text import counted
from hwr.training.frames import spread_over
from hwr.training.recipe import TrainingResult, train

log = logging.getLogger(__name__)


def pages_to_ask(pages: Sequence[Page], most: int) -> list[Page]:
    """From all over the collection, so that every hand has its turn. People's pages need none."""
    open_ = [p for p in pages if p.image and not (p.lines and all(map(p.is_checked, p.lines)))]
    return [open_[index] for index in spread_over(len(open_), most)]


def learn_from(
    source: Stored | Asked,
    chosen: Sequence[Page],
    pages: Sequence[Page],
    output: PathLike,
    **options: Any,
) -> TrainingResult:
    """Train on the confirmed words of the `chosen` pages, and on what people wrote on any.

    `options` are those of `train`.
    """
    check_output(output, pages, [model_path(options["base"])])
    model = adjusted_model(options["base"], language=options["language"])
    checker = Checker(
        Recognizer(model, model_path(options["base"]).name, "page", options["finder"])
    )
    lessons = {page.id: _by_people(page) for page in pages if page.image}
    problems = [f"{p.id}: is no scan of a page, and is left out" for p in pages if not p.image]
    work, words = partial(check_page, checker, source), 0
    for page, result in work_through(
        "Checking", chosen, work, problems.append, jobs=options["jobs"]
    ):
        problems += result.problems
        checked = checked_page(result)
        confirmed = confirmed_lines(checked)
        words += sum(len((line.text or "").split()) for line in confirmed)
        lessons[page.id] = replace(checked, lines=(*_by_people(checked).lines, *confirmed))
    for problem in problems:
        log.warning("%s", problem)
    if not words:
        raise InputError(
            f"the ink confirms no words of {source.name}, so there is nothing to learn"
        )
    log.info("The ink confirms %s of %s.", counted(words, "word"), source.name)
    note = f"{options.pop('note')} Taught from transcripts by {source.name}.".strip()
    with TemporaryDirectory() as name:
        for number, lesson in enumerate(lessons.values()):
            if lesson.lines:
                content = FORMATS["page"].render(lesson, ExportOptions(Path(name)))
                write_bytes(Path(name, f"{number}.xml"), content)
        options |= {"use_model_text": True, "note": note}
        trained = train(name, output, **options)
    # The lines that fit worst are named by files that are gone.
    return replace(trained, suspects=(), problems=(*problems, *trained.problems))


def _by_people(page: Page) -> Page:
    return replace(page, lines=tuple(line for line in page.lines if page.is_checked(line)))
