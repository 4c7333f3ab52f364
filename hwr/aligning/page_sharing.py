"""A transcript on its page. A layout that is only the finder's guess learns from it: the order of
its lines, those that it overlooked, and those that it ran together."""

from collections.abc import Sequence
from typing import NamedTuple

from hwr.aligning.dividing import Piece
from hwr.aligning.matching import Matcher
from hwr.aligning.reordering import in_transcript_order
from hwr.aligning.scored_page import Ink, ScoredPage, overlaps
from hwr.aligning.sharing import Shares, is_found, share_out
from hwr.document.page import Page

_LETTERS_TO_LOOK_FOR = 6
"""With this many unplaced, the page is searched for lines that were overlooked."""


class SharedPage(NamedTuple):
    page: Page
    lines: list[Ink]
    shares: Shares


def share_page(matcher: Matcher, scored: ScoredPage, transcript: str) -> SharedPage:
    def shared(lines: Sequence[Ink], spare: Sequence[Ink] = ()) -> tuple[Shares, _Pieces]:
        scores = ([ink.forgiving for ink in inks] for inks in (lines, spare))
        shares = share_out(matcher, transcript, next(scores), next(scores))
        return shares, {x.line.id: p for x, p in zip((*lines, *spare), shares.lines, strict=True)}

    if not (scored.is_open and scored.cut.size and transcript):
        return SharedPage(scored.cut.page, scored.lines, shared(scored.lines)[0])
    shares, pieces = shared(lines := _with_halves(scored.lines, scored.halves))
    halves = {id_: two for id_, two in scored.halves.items() if _are_apart(two, pieces)}
    is_short = sum(map(str.isalnum, "".join(shares.unplaced))) >= _LETTERS_TO_LOOK_FOR
    spare = scored.overlooked if is_short else []
    if spare or len(halves) < len(scored.halves):
        shares, pieces = shared(lines := _with_halves(scored.lines, halves), spare)
    added: list[Ink] = []
    for ink in sorted(spare, key=lambda ink: -len(pieces[ink.line.id])):
        if pieces[ink.line.id] and not any(overlaps(ink.line, other.line) for other in added):
            added.append(ink)
    inks = {ink.line.id: ink for ink in (*lines, *added)}
    found = (id_ for id_, ink in inks.items() if is_found(matcher, pieces[id_], ink.forgiving))
    page = in_transcript_order(
        scored.cut.page.scaled_to(scored.cut.size),
        [ink.line for ink in lines],
        [ink.line for ink in added],
        {id_: pieces[id_][len(pieces[id_]) // 2].word for id_ in found},
    )
    return SharedPage(
        page,
        [inks[line.id]._replace(line=line) for line in page.lines],
        shares._replace(lines=[pieces[line.id] for line in page.lines]),
    )


_Pieces = dict[str, list[Piece]]


def _with_halves(lines: Sequence[Ink], halves: dict[str, list[Ink]]) -> list[Ink]:
    return [part for ink in lines for part in halves.get(ink.line.id, [ink])]


def _are_apart(halves: Sequence[Ink], pieces: _Pieces) -> bool:
    """Whether other text comes between them."""
    first, second = ([piece.word for piece in pieces[ink.line.id]] for ink in halves)
    return bool(first and second) and min(abs(a - b) for a in first for b in second) > 2
