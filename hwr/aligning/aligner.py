"""Aligning whole pages, whether their text comes line by line or in one piece."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from hwr.aligning import forced_alignment
from hwr.aligning.matching import Matcher
from hwr.aligning.page_sharing import share_page
from hwr.aligning.scored_page import Ink, ScoredPage
from hwr.aligning.sharing import text_of
from hwr.aligning.transcripts import Transcripts, find_transcripts
from hwr.collection.inputs import read_collection
from hwr.collection.running import Failure, map_pages
from hwr.document.page import Page
from hwr.document.results import RecognizedLine, RecognizedPage
from hwr.document.transcription import Transcription
from hwr.model.file import load_model
from hwr.model.model import Model
from hwr.recognition.cutting import BareImage, Cutter
from hwr.support.files import PathLike, Paths


@dataclass(frozen=True)
class AlignedPage(RecognizedPage):
    """A line that the transcript leaves out has empty text. `line.doubtful` marks a poor fit.

    A word's confidence says how well it fits its ink, and is not a probability.
    """

    unplaced: tuple[str, ...] = ()
    """The passages of the transcript that were not found on the page."""


def align(
    inputs: Paths,
    text: PathLike | None = None,
    *,
    model: PathLike | None = None,
    language: str = "auto",
    layout: BareImage = "auto",
    finder: PathLike = "learned",
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[AlignedPage, None, None]:
    """Place existing text on its images, and yield the pages in order.

    text: a plain transcript, or a folder of them named after their pages. By default page.txt
        beside page.jpg or page.xml is used, or else the text that the lines already have.

    What cannot be done is reported in `problems`. Files that hold no page at all are reported
    first, in a result without lines.
    """
    collection = read_collection(inputs)
    if collection.problems:
        yield AlignedPage(Page(""), (), problems=tuple(collection.problems))
    transcripts = find_transcripts(collection.pages, text)
    loaded = load_model(model).in_language(language)
    aligner = Aligner(loaded, transcripts, Cutter(layout, finder, loaded.optical))
    results = map_pages(aligner.align_page, collection.pages, jobs=jobs, scheduler=scheduler)
    with closing(results):
        for page, result in zip(collection.pages, results, strict=True):
            if isinstance(result, Failure):
                yield AlignedPage(page, (), problems=(result.problem,))
            else:
                own = replace(result.page, image=page.image, layout=page.layout)
                yield replace(result, page=own if page.image else page)


class Aligner:
    def __init__(self, model: Model, transcripts: Transcripts, cutter: Cutter) -> None:
        self._model, self._transcripts, self._cutter = model, transcripts, cutter
        self.matcher = Matcher(model.optical.topology)

    def align_page(self, page: Page) -> AlignedPage:
        transcript, scored = self._transcripts.of(page), self.score(page)
        if transcript is None:
            placed = [self.place(ink, ink.line.text or "") for ink in scored.lines]
            return aligned_page(scored, scored.cut.page, placed, ())
        page, lines, shares = share_page(self.matcher, scored, transcript)
        placed = [
            self.place(ink, text_of(self.matcher, pieces, ink.forgiving))
            for ink, pieces in zip(lines, shares.lines, strict=True)
        ]
        return aligned_page(scored, page, placed, shares.unplaced)

    def score(self, page: Page) -> ScoredPage:
        return ScoredPage(page, self._cutter, self._model)

    def place(self, ink: Ink, text: str) -> RecognizedLine:
        line, scored, scores = ink
        placement = forced_alignment.place(self.matcher, text, scores) if text and scored else None
        if scored is None or placement is None:
            line = replace(line, text=text or None, doubtful=bool(text))
            return RecognizedLine(line, Transcription(text, confidence=0.0 if text else 1.0))
        step = self._model.optical.emissions.columns_per_frame
        line = replace(line, text=text, doubtful=forced_alignment.is_doubtful(placement, step))
        return RecognizedLine(
            line, forced_alignment.transcription(text, placement, scored.prepared, step)
        )


def aligned_page(
    scored: ScoredPage, page: Page, lines: Sequence[RecognizedLine], unplaced: Sequence[str]
) -> AlignedPage:
    cut = scored.cut
    problems, warnings = tuple(cut.problems), tuple(cut.warnings)
    return AlignedPage(page, tuple(lines), cut.size, problems, tuple(unplaced), warnings=warnings)
