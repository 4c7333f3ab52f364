"""The page that shows a hypothesis's errors under each image."""

import logging
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from hwr.collection.naming import check_output
from hwr.collection.truth import Trust
from hwr.document.marks import MarkRules
from hwr.imaging.loading import load_image
from hwr.recognition.cutting import Cutter
from hwr.reports.templating import Picture, fill
from hwr.scoring.differences import Stretch, confusions, stretches
from hwr.scoring.errors import Tokens, split_units
from hwr.scoring.matching import Comparison
from hwr.scoring.report import Score, Texts, compare_and_score
from hwr.support.errors import InputError
from hwr.support.files import PathLike, listed, write_bytes
from hwr.support.progress import progress
from hwr.support.text import graphemes
from hwr.support.threads import thread_map

log = logging.getLogger(__name__)

_MOST_CONFUSIONS = 12
_PAGE_PIXELS = 1_500_000


@dataclass
class _Tally:
    """The errors of one kind of unit."""

    confusions: Counter[tuple[str, str]]
    length: int

    @property
    def errors(self) -> int:
        return self.confusions.total()

    @property
    def percent(self) -> float:
        return 100 * self.errors / max(self.length, 1)

    @property
    def commonest(self) -> list[tuple[str, str, int]]:
        pairs = self.confusions.most_common(_MOST_CONFUSIONS)
        return [(_visible(wanted), _visible(read), count) for (wanted, read), count in pairs]


@dataclass(frozen=True)
class _ShownLine:
    comparison: Comparison
    picture: Picture | None
    words: _Tally
    characters: _Tally
    stretches: list[tuple[Stretch, list[Stretch]]]
    """Of words, each with its own stretches of letters."""


@dataclass(frozen=True)
class _ShownPage:
    id: str
    lines: int
    words: _Tally
    characters: _Tally
    worst_line: int
    """Its place among the lines shown, from 1."""


def write_score_page(
    reference: Texts,
    hypotheses: Texts,
    path: PathLike,
    *,
    tokens: Tokens = "words",
    marks: Mapping[str, str] | None = None,
    use_model_text: bool = False,
    use_unclear: bool = False,
) -> Score:
    """Do what `score` does, and also write a page of the errors, with the reference's images."""
    reference, hypotheses = _listed(reference), _listed(hypotheses)
    rules = MarkRules(marks or {})
    trust = Trust(use_model_text, use_unclear, doubtful=True)
    comparisons, score = compare_and_score(reference, hypotheses, tokens, rules, trust)
    by_page = [list(group) for _, group in groupby(comparisons, lambda c: c.page.id)]
    inputs = [
        p for side in (reference, hypotheses) if not isinstance(side, Mapping) for p in listed(side)
    ]
    check_output(path, [group[0].page for group in by_page], inputs)

    pictures = progress("Cutting out lines", len(by_page), thread_map(_pictures, by_page))
    lines = [
        _shown(comparison, picture, tokens, rules)
        for group, found in zip(by_page, pictures, strict=True)
        for comparison, picture in zip(group, found, strict=True)
    ]
    if unseen := [line.comparison.id for line in lines if line.picture is None]:
        log.warning("lines shown without an image (%d), such as %s", len(unseen), unseen[0])
    lines.sort(key=lambda line: (-line.characters.errors, -line.characters.percent))
    content = fill(
        "errors",
        score=score,
        lines=lines,
        pages=_pages(lines),
        words=_sum(line.words for line in lines),
        characters=_sum(line.characters for line in lines),
    )
    write_bytes(path, content)
    return score


def _listed(texts: Texts) -> Texts:
    """An iterator of paths could be read only once."""
    return texts if isinstance(texts, str | os.PathLike | Mapping) else list(texts)


def _pictures(comparisons: Sequence[Comparison]) -> list[Picture | None]:
    """Return a picture for each comparison of one page. Scoring needs none, so some may lack."""
    page = comparisons[0].page
    if page.image and comparisons[0].line is None:
        try:
            return [Picture.of(load_image(page.image, page.image_index), pixels=_PAGE_PIXELS)]
        except InputError:
            return [None]
    cuts = {cut.line.id: cut for cut in Cutter(exact=True).cut_page(page).lines}
    found = (cuts.get(comparison.id) for comparison in comparisons)
    return [Picture.of(cut.pixels, cut.mask) if cut else None for cut in found]


def _shown(
    comparison: Comparison, picture: Picture | None, tokens: Tokens, marks: MarkRules
) -> _ShownLine:
    words, characters = split_units(marks.apply(comparison.reference), tokens)
    read_words, read_characters = split_units(marks.apply(comparison.hypothesis or ""), tokens)
    return _ShownLine(
        comparison,
        picture,
        _Tally(confusions(words, read_words), len(words)),
        _Tally(confusions(characters, read_characters), len(characters)),
        [(stretch, _letters(stretch)) for stretch in stretches(words, read_words)],
    )


def _letters(words: Stretch) -> list[Stretch]:
    return list(stretches(graphemes(" ".join(words.wanted)), graphemes(" ".join(words.read))))


def _sum(tallies: Iterable[_Tally]) -> _Tally:
    total = _Tally(Counter(), 0)
    for tally in tallies:
        total.confusions.update(tally.confusions)
        total.length += tally.length
    return total


def _pages(lines: Sequence[_ShownLine]) -> list[_ShownPage]:
    """Return the pages, worst first, or none if the lines are not grouped into pages."""
    places: dict[str, list[int]] = {}
    for place, line in enumerate(lines):
        places.setdefault(line.comparison.page.id, []).append(place)
    if all(
        line.comparison.line and line.comparison.page.id == line.comparison.id for line in lines
    ):
        return []
    pages = [
        _ShownPage(
            id_,
            len(members),
            _sum(lines[place].words for place in members),
            _sum(lines[place].characters for place in members),
            members[0] + 1,
        )
        for id_, members in places.items()
    ]
    return sorted(pages, key=lambda page: -page.characters.percent)


def _visible(unit: str) -> str:
    """Name the characters that leave no mark."""
    if unit == " ":
        return "␣"
    return "".join(f"U+{ord(c):04X}" if unicodedata.category(c)[0] == "C" else c for c in unit)
