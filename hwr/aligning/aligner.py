"""Aligning whole pages, whether their text comes line by line or in one piece."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby

from hwr.aligning import forced_alignment
from hwr.aligning.dividing import Piece, divide
from hwr.aligning.matching import Matcher, forgiving
from hwr.aligning.transcripts import Transcripts, find_transcripts
from hwr.collection.inputs import read_collection
from hwr.collection.running import Failure, map_pages
from hwr.document.page import Line, Page
from hwr.document.results import RecognizedLine, RecognizedPage
from hwr.document.transcription import Transcription
from hwr.model.file import load_model
from hwr.model.model import Model
from hwr.recognition.cutting import BareImage, Cutter
from hwr.recognition.frame_scores import ScoredLine, score_lines
from hwr.support.arrays import Array
from hwr.support.errors import InputError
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
        self._optical, self._prior_scale = model.optical, model.first_language.settings.prior_scale
        self._matcher = Matcher(model.optical.topology)
        self._transcripts, self._cutter = transcripts, cutter

    def align_page(self, page: Page) -> AlignedPage:
        if page.id in self._transcripts.problems:
            raise InputError(self._transcripts.problems[page.id])
        cut, transcript = self._cutter.cut_page(page), self._transcripts.texts.get(page.id)
        lines = [
            (line, scored and scored._replace(scores=self._forgiving(scored.scores)))
            for line, scored in score_lines(self._optical, cut)
        ]
        unplaced: tuple[str, ...] = ()
        if transcript is None:
            placed = [self._place(line, scored, line.text or "") for line, scored in lines]
        else:
            placed, unplaced = self._share_out(transcript.split(), lines)
        problems, warnings = tuple(cut.problems), tuple(cut.warnings)
        return AlignedPage(cut.page, tuple(placed), cut.size, problems, unplaced, warnings=warnings)

    def _forgiving(self, scores: Array) -> Array:
        return forgiving(self._optical.emissions.without_prior(scores, self._prior_scale))

    def _share_out(
        self, words: Sequence[str], lines: Sequence[tuple[Line, ScoredLine | None]]
    ) -> tuple[list[RecognizedLine], tuple[str, ...]]:
        written = [scored.scores for _, scored in lines if scored]
        shares = iter(divide(self._matcher, words, written) if words else [[] for _ in written])
        placed, found = [], set[int]()
        for line, scored in lines:
            pieces = next(shares) if scored else []
            found.update(piece.word for piece in pieces)
            text = self._with_hyphens(pieces, scored.scores) if scored and pieces else ""
            placed.append(self._place(line, scored, text))
        runs = groupby(range(len(words)), found.__contains__)
        return placed, tuple(" ".join(words[i] for i in run) for seen, run in runs if not seen)

    def _with_hyphens(self, pieces: Sequence[Piece], scores: Array) -> str:
        """The line's text, with a hyphen beside a broken word where the ink shows one."""
        text = " ".join(piece.text for piece in pieces)
        for is_whole, form in (pieces[-1].ends, "{}-"), (pieces[0].begins, "-{}"):
            hyphenated = form.format(text)
            if not is_whole and hyphenated.count("--") == text.count("--"):
                plain, marked = (
                    forced_alignment.place(self._matcher, t, scores) for t in (text, hyphenated)
                )
                if plain and marked and marked.score > plain.score:
                    text = hyphenated
        return text

    def _place(self, line: Line, scored: ScoredLine | None, text: str) -> RecognizedLine:
        placement = (
            forced_alignment.place(self._matcher, text, scored.scores) if text and scored else None
        )
        if scored is None or placement is None:
            line = replace(line, text=text or None, doubtful=bool(text))
            return RecognizedLine(line, Transcription(text, confidence=0.0 if text else 1.0))
        step = self._optical.emissions.columns_per_frame
        line = replace(line, text=text, doubtful=forced_alignment.is_doubtful(placement, step))
        return RecognizedLine(
            line, forced_alignment.transcription(text, placement, scored.prepared, step)
        )
