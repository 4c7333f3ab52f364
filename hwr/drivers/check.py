"""The work of `hwr align --by` and `hwr decode --reader` on one page."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hwr.aligning.aligner import AlignedPage
from hwr.aligning.checking import Checker, OwnReading, checked_page
from hwr.aligning.confirmed import is_by_large_model
from hwr.aligning.transcripts import Transcripts
from hwr.asking.answers import Answers
from hwr.asking.chat import NoAnswerError
from hwr.document.blocks import without_types
from hwr.document.page import Page
from hwr.document.transcription import DOUBTFUL_WORD
from hwr.drivers.driver import Rendered
from hwr.exporting.writers import Format
from hwr.formats.options import ExportOptions


class Claim(NamedTuple):
    """What a large model says that a page holds."""

    text: str | None
    """None if it was not asked, or failed."""
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Stored:
    """Transcripts that are already there."""

    name: str
    transcripts: Transcripts

    def claim(self, page: Page, own: OwnReading) -> Claim:
        if problem := self.transcripts.problems.get(page.id):
            return Claim(None, (problem,))
        return Claim(self.transcripts.of(page))


@dataclass(frozen=True)
class Asked:
    """Transcripts from a server. The user must have agreed to sending the scans."""

    answers: Answers
    below: float | None = None
    """Only a page whose mean confidence is lower is sent."""

    @property
    def name(self) -> str:
        return self.answers.address.model

    def claim(self, page: Page, own: OwnReading) -> Claim:
        is_sure = self.below is not None and own.confidence >= self.below
        if not own.lines or (is_sure and not self.answers.kept(page)):
            return Claim(None)
        try:
            text, is_cut_off = self.answers.of(own.scored.cut.page)
        except NoAnswerError as error:
            return Claim(None, (f"{page.id}: {self.name} {error}",))
        warning = f"{page.id}: the answer of {self.name} was cut off; hwr has read what it lacks"
        return Claim(text, warnings=(warning,) * is_cut_off)


def check_page(
    checker: Checker, source: Stored | Asked, page: Page, fate: str = "has hwr's own reading"
) -> AlignedPage:
    """`fate` tells the user what becomes of a page that gets none of the model's text."""
    own = checker.read(page)
    claim = source.claim(page, own) if own.lines or own.scored.is_open else Claim(None)
    result = checker.check(own, claim.text or "", source.name)
    notes = [
        f"{page.id}: not found on the page: {textwrap.shorten(p, 70)}" for p in result.unplaced
    ]
    if claim.text is not None and not any(is_by_large_model(item.line) for item in result.lines):
        said = textwrap.shorten(claim.text, 70) or "nothing"
        notes = [f"{page.id}: {fate}, as {source.name} wrote: {said}"]
    return replace(
        result,
        problems=(*result.problems, *(f"{p.rstrip('.')}. The page {fate}" for p in claim.problems)),
        warnings=(*result.warnings, *claim.warnings, *notes),
    )


def render_checked(
    checker: Checker,
    source: Stored | Asked,
    format_: Format,
    options: ExportOptions,
    replace_text: bool,
    without: Sequence[str],
    page: Page,
) -> Rendered:
    """A page that fell back on our reading has a problem, so that the next run asks again."""
    result = check_page(checker, source, page)
    if result.problems and not result.lines:
        return Rendered(None, {}, result.problems)
    page = checked_page(result, replace_text or format_.is_readout)
    words = [word for item in result.lines for word in item.transcription.words]
    counts = {
        "lines": len(result.lines),
        "checked": any(map(is_by_large_model, page.lines)),
        "words": len(words),
        "shaded": sum(word.confidence < DOUBTFUL_WORD for word in words),
        "unplaced": sum(len(passage.split()) for passage in result.unplaced),
    }
    content = format_.render(without_types(page, without), options)
    return Rendered(content, counts, result.problems, result.warnings)
