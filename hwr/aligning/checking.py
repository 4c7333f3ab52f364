"""A large model's transcript, checked against the ink and against our own reading."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from hwr.aligning import judging
from hwr.aligning.aligner import AlignedPage, Aligner, aligned_page
from hwr.aligning.cleaning import claimed_text
from hwr.aligning.contests import Contest, Side, contests, letters_of, with_fluency
from hwr.aligning.flukes import without_flukes
from hwr.aligning.judging import Verdict
from hwr.aligning.page_sharing import share_page
from hwr.aligning.scored_page import Ink, ScoredPage
from hwr.aligning.sharing import Shares, text_of
from hwr.aligning.transcripts import MAX_PAGE_LENGTH, Transcripts
from hwr.collection.recognizer import Recognizer
from hwr.document.page import Author, Page
from hwr.document.results import RecognizedLine, merged
from hwr.document.transcription import Transcription, Word
from hwr.recognition.transcribing import transcription

_MOST_LEFT_OVER, _MOST_IN_A_RUN = 16, 3
"""Letters on a page, and words. So little may be a page's number, which has no line."""
_LINES_TO_CHOOSE_BY = 24
_UNNAMED = Author("read")


class OwnReading(NamedTuple):
    scored: ScoredPage
    language: str
    lines: dict[str, Transcription]
    """By id."""

    @property
    def confidence(self) -> float:
        """The mean over its words. A page without any is in doubt."""
        chances = [word.confidence for line in self.lines.values() for word in line.words]
        return sum(chances) / max(len(chances), 1)


class Contested(NamedTuple):
    page: Page
    lines: list[Ink]
    contests: list[list[Contest]]
    unplaced: tuple[str, ...]


class Checker:
    """Threads may share one."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._reader, self._own = recognizer.reader, recognizer.author
        self._aligner = Aligner(self._reader.model, Transcripts({}, {}, []), recognizer.cutter)

    def read(self, page: Page) -> OwnReading:
        scored = self._aligner.score(page)
        written = [ink.scored.scores for ink in scored.lines if ink.scored]
        code, lines, previous = self._reader.choose(written[:_LINES_TO_CHOOSE_BY]), {}, ""
        for ink in scored.lines:
            lines[ink.line.id] = self._read_line(ink, code, previous)
            previous = lines[ink.line.id].text
        return OwnReading(scored, code, lines)

    def check(self, own: OwnReading, answer: str, by: str) -> AlignedPage:
        """A line's author is the model `by`, or ours where none of that one's words stand."""
        page, inks, found, unplaced = self.contested(own, answer)
        lines = []
        for ink, verdicts in zip(inks, judging.judge(found), strict=True):
            words = tuple(_with_confidence(*pair) for pair in self.standing_words(ink, verdicts))
            text = " ".join(word.text for word in words)
            chance = sum(word.confidence for word in words) / len(words) if words else 1.0
            # An empty line is theirs too, so that reading again does not fill it with show-through.
            is_ours = all(verdict.is_ours for verdict in verdicts if verdict.words or not words)
            author = self._own if is_ours else Author("read", by)
            line = replace(ink.line, text=text or None, author=author, doubtful=False)
            lines.append(
                RecognizedLine(line, Transcription(text, words, chance, language=own.language))
            )
        return aligned_page(own.scored, page, lines, unplaced)

    def contested(self, own: OwnReading, answer: str) -> Contested:
        matcher, language = self._aligner.matcher, self._reader.model.languages[own.language].model
        page, inks, shares = share_page(matcher, own.scored, claimed_text(answer)[:MAX_PAGE_LENGTH])
        readings = [own.lines.get(x.line.id) or self._read_line(x, own.language, "") for x in inks]
        scores, texts = [ink.forgiving for ink in inks], [reading.text for reading in readings]
        shares = shares._replace(lines=without_flukes(matcher, shares.lines, scores, texts))
        found, before = [], ""
        for ink, pieces, ours in zip(inks, shares.lines, readings, strict=True):
            theirs = text_of(matcher, pieces, ink.forgiving)
            line = contests(matcher, theirs, ours.words, ink.forgiving) if ink.scored else []
            found.append(with_fluency(line, language, before))
            before = theirs
        return Contested(page, inks, found, _with_left_overs(found, shares))

    def standing_words(self, ink: Ink, verdicts: Sequence[Verdict]) -> list[tuple[Word, Verdict]]:
        """Each has its fit as its confidence. One without ink gets a sliver beside the last."""
        inked = " ".join(word for v in verdicts if v.contest.frames for word in v.words)
        if not (placed := list(self._aligner.place(ink, inked).transcription.words)):
            return []
        words, (left, top, _, bottom) = [], placed[0].box
        for verdict in verdicts:
            for text in verdict.words:
                sliver = Word(text, (0, 0), (left, top, left + 1, bottom), 0.0)
                words.append((placed.pop(0) if verdict.contest.frames else sliver, verdict))
                _, top, right, bottom = words[-1][0].box
                left = right - 1
        return words

    def _read_line(self, ink: Ink, code: str, previous: str) -> Transcription:
        searched = ink.scored and self._reader.search_line(ink.scored, code, previous)
        return transcription(searched, 0) if searched else Transcription()


def checked_page(result: AlignedPage, replace_text: bool = False) -> Page:
    """The page in its image's pixels, with the checked text on each line that no person wrote."""
    page, authors = (
        merged(result, _UNNAMED, replace_text),
        {x.line.id: x.line.author for x in result.lines},
    )
    lines = (replace(x, author=authors[x.id]) if x.author is _UNNAMED else x for x in page.lines)
    return replace(page, lines=tuple(lines))


def _with_left_overs(lines: list[list[Contest]], shares: Shares) -> tuple[str, ...]:
    """Put each short passage that has no place beside its neighbour, and return the long ones."""
    homes = {
        piece.word: (line, at)
        for line, pieces in zip(lines, shares.lines, strict=True)
        if sum(len(contest.theirs.words) for contest in line) == len(pieces)
        for at, piece in enumerate(pieces)
    }
    placed, unplaced = shares.placed, []
    if len(letters_of("".join(shares.unplaced))) > _MOST_LEFT_OVER:
        return shares.unplaced
    runs = groupby(range(len(shares.words)), placed.__contains__)
    for run in reversed([list(run) for is_placed, run in runs if not is_placed]):
        side = Side(tuple(shares.words[word] for word in run), 0.0)
        before, after = homes.get(run[0] - 1), homes.get(run[-1] + 1)
        opens_line = after and (
            not before or (run[0] in shares.starts and run[-1] + 1 not in shares.starts)
        )
        home = after if opens_line else before
        if home and len(run) <= _MOST_IN_A_RUN:
            line, at = home
            owners = [n for n, c in enumerate(line) if c.frames for _ in c.theirs.words]
            line.insert(owners[at] + (not opens_line), Contest(side, Side((), 0.0), (), 0))
        else:
            unplaced.append(side.text)
    return tuple(reversed(unplaced))


def _with_confidence(word: Word, verdict: Verdict) -> Word:
    """Its alternative is what the losing side has in its place."""
    winners, rival = (
        verdict.words,
        verdict.contest.theirs if verdict.is_ours else verdict.contest.ours,
    )
    other = (
        rival.words[winners.index(word.text)] if len(rival.words) == len(winners) else rival.text
    )
    return replace(
        word,
        confidence=judging.confidence(word.text, word.confidence, verdict),
        alternatives=(other,) if letters_of(other) not in ("", letters_of(word.text)) else (),
    )
