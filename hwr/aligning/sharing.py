"""Sharing a page's transcript among its lines, also where the two run in different orders."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from hwr.aligning import forced_alignment
from hwr.aligning.dividing import Piece, divide, spot
from hwr.aligning.matching import FLOOR, Matcher
from hwr.hmm.topology import SPACE
from hwr.support.arrays import Array

_SETTLED = 0.72
"""A line whose ink fits its share this well keeps it."""
_LEAST_MOVED, _LEAST_BETTER = 0.6, 0.08
"""Text goes to a line out of its order if it fits this well there, and this much better."""
_LEAST_GAIN = 5.0
"""In units of FLOOR. A letter or two can be found anywhere."""
_LEAST_PART = 0.5
"""A word stays broken only if each part fits this well."""
_DECOY_WORDS, _LUCK = 24, 0.7
"""Any text fits show-through fairly well. A line must gain this share of what nonsense gains."""
_LEAST_LEAD, _LEAD_A_FRAME = 3.0, 0.03
"""In units of FLOOR. Text out of its order must gain this much more than nonsense does."""
_MOST_LOOSE = 2_000
"""In words, which bounds the time on a transcript of something else."""


class Shares(NamedTuple):
    words: list[str]
    starts: set[int]
    """The words that begin a line of the transcript."""
    lines: list[list[Piece]]

    @property
    def placed(self) -> set[int]:
        return {piece.word for line in self.lines for piece in line}

    @property
    def unplaced(self) -> tuple[str, ...]:
        runs = groupby(range(len(self.words)), self.placed.__contains__)
        return tuple(" ".join(self.words[i] for i in run) for seen, run in runs if not seen)


def share_out(
    matcher: Matcher, transcript: str, lines: Sequence[Array], spare: Sequence[Array] = ()
) -> Shares:
    """`lines` are forgiving scores, float32[frames, states], and a blank one has no frames.

    The `spare` lines follow them in the result. They have no order, and take only what fits well.
    """
    rows = [row.split() for row in transcript.splitlines()]
    words, every = [word for row in rows for word in row], [*lines, *spare]
    starts = set(accumulate(map(len, rows))) - {0, len(words)}
    shares: dict[int, list[Piece]] = {n: [] for n, scores in enumerate(every) if len(scores)}
    if words:
        ordered = [line for line in shares if line < len(lines)]
        decoy = [word[::-1] for word in words[:_DECOY_WORDS]]
        luck = {line: spot(matcher, decoy, every[line])[0] for line in shares}
        sharer = _Sharer(matcher, words, starts, every, luck)
        shares |= sharer.in_order(range(len(words)), ordered)
        if moved := sharer.out_of_order(shares):
            taken = {piece.word for pieces in moved.values() for piece in pieces}
            rest = [word for word in range(len(words)) if word not in taken]
            shares |= moved | sharer.in_order(rest, [line for line in ordered if line not in moved])
    return Shares(words, starts, [shares.get(line, []) for line in range(len(every))])


def text_of(matcher: Matcher, pieces: Sequence[Piece], scores: Array) -> str:
    """The line's text, with a hyphen beside a broken word where the ink shows one."""
    if not pieces:
        return ""
    text = " ".join(piece.text for piece in pieces)
    for is_whole, form in (pieces[-1].ends, "{}-"), (pieces[0].begins, "-{}"):
        hyphenated = form.format(text)
        if not is_whole and hyphenated.count("--") == text.count("--"):
            plain, marked = (forced_alignment.place(matcher, t, scores) for t in (text, hyphenated))
            if plain and marked and marked.score > plain.score:
                text = hyphenated
    return text


class _Sharer(NamedTuple):
    matcher: Matcher
    words: list[str]
    starts: set[int]
    lines: Sequence[Array]
    luck: dict[int, float]
    """What nonsense gains on each line."""

    def in_order(self, words: Sequence[int], lines: Sequence[int]) -> dict[int, list[Piece]]:
        if not words:
            return {line: [] for line in lines}
        texts, scores = [self.words[word] for word in words], [self.lines[line] for line in lines]
        starts = [at for at, word in enumerate(words) if word in self.starts]
        unbroken, luck = set[int](), [_LUCK * self.luck[line] for line in lines]
        while True:
            shares = divide(self.matcher, texts, scores, starts, unbroken, luck)
            if not (wrong := self._wrongly_broken(shares, scores) - unbroken):
                break
            unbroken |= wrong
        return {
            line: [piece._replace(word=words[piece.word]) for piece in pieces]
            for line, pieces in zip(lines, shares, strict=True)
        }

    def _wrongly_broken(self, shares: list[list[Piece]], lines: Sequence[Array]) -> set[int]:
        """Half a word is a cheap way to explain ink that the transcript has no text for."""
        wrong = set()
        for pieces, scores in zip(shares, lines, strict=True):
            if not pieces or (pieces[0].begins and pieces[-1].ends):
                continue
            text = " ".join(piece.text for piece in pieces)
            placement = forced_alignment.place(self.matcher, text, scores)
            spans = forced_alignment.word_frames(text, placement) if placement else []
            for at, piece in enumerate(pieces):
                if piece.begins and piece.ends:
                    continue
                fit = placement.fit[slice(*spans[at])].mean() if placement else 0
                if fit < _LEAST_PART or not any(map(str.isalnum, piece.text)):
                    wrong.add(piece.word)
        return wrong

    def out_of_order(self, shares: dict[int, list[Piece]]) -> dict[int, list[Piece]]:
        """Look among the words that fit nowhere for the text of each line that nothing fits."""
        fits = {line: self._fit(pieces, line) for line, pieces in shares.items()}
        settled = {p.word for line in shares if fits[line] >= _SETTLED for p in shares[line]}
        loose = [word for word in range(len(self.words)) if word not in settled][:_MOST_LOOSE]
        found = {n: self._spot(loose, n) for n in shares if loose and fits[n] < _SETTLED}
        moved = {}
        for line in sorted(found, key=lambda line: -found[line][0]):
            gain, pieces = found[line]
            if loose and any(piece.word not in loose for piece in pieces):
                gain, pieces = self._spot(loose, line)
            least = max(_LEAST_MOVED, fits[line] + _LEAST_BETTER)
            lead = FLOOR * max(_LEAST_LEAD, _LEAD_A_FRAME * len(self.lines[line]))
            is_no_luck = gain > max(_LEAST_GAIN * FLOOR, self.luck[line] + lead)
            if loose and is_no_luck and self._fit(pieces, line) > least:
                moved[line] = pieces
                loose = sorted(set(loose) - {piece.word for piece in pieces})
        return moved

    def _spot(self, loose: list[int], line: int) -> tuple[float, list[Piece]]:
        gain, run = spot(self.matcher, [self.words[word] for word in loose], self.lines[line])
        return gain, [Piece(loose[at], self.words[loose[at]], True, True) for at in run]

    def _fit(self, pieces: Sequence[Piece], line: int) -> float:
        return _fit(self.matcher, pieces, self.lines[line])


def is_found(matcher: Matcher, pieces: Sequence[Piece], scores: Array) -> bool:
    """Whether the ink shows that this text belongs here."""
    return _fit(matcher, pieces, scores) > _LEAST_MOVED


def _fit(matcher: Matcher, pieces: Sequence[Piece], scores: Array) -> float:
    """The mean over the frames that hold ink, since any text explains paper."""
    text = " ".join(piece.text for piece in pieces)
    placement = forced_alignment.place(matcher, text, scores) if text else None
    is_ink = scores[:, SPACE] < -FLOOR / 4
    return float(placement.fit[is_ink].mean()) if placement and is_ink.any() else 0.0
