"""Time-synchronous Viterbi beam search.

Each frame moves hypotheses through four sets:

    active ──stay, step, skip──────────────────────────────────────► upcoming
       └─leave a grapheme─► exits ──next letter────────────────────► upcoming
                              └─end a token─► ends ──gap, first letter─► upcoming

`ends` are the nodes of the lattice. A token is read along the prefix tree, or, as <unk>, spelled
letter by letter. `reference.py` defines the same scores without any of this machinery.
"""

from typing import Any, NamedTuple

import numpy as np

from hwr.decoder import hypotheses
from hwr.decoder.graph import Graph, left_row
from hwr.decoder.hypotheses import GAP, HypothesisSet, clear, find_or_add, is_full
from hwr.decoder.lattice import EDGE, LETTER, NODE, SPELLED, WHITE_SPACE, Lattice
from hwr.decoder.lm_cache import LmCache, cached_advance, empty_cache, next_words
from hwr.decoder.lm_lookahead import look_ahead
from hwr.decoder.optical_lookahead import OpticalLookahead
from hwr.decoder.prefix_tree import ROOT
from hwr.hmm.topology import SPACE
from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel, lean_kernel

Hypothesis = Any
"""A record of type HYPOTHESIS."""
Index = Any
"""An integer, which is unsigned where that spares the check for a negative one."""

_PROGRESS = np.dtype(
    [("floor", np.float64), ("beam", np.float64), *[(name, np.int64) for name in Lattice._fields]]
)
_END_BEAM = 0.45
"""Token ends have paid all their language score, so a narrower beam serves among them."""


class Weights(NamedTuple):
    lm_scale: float
    spelling_scale: float
    word_penalty: float
    unknown_penalty: float
    beam: float
    max_active: int
    gaps_from: int
    """The first frame at which a gap may begin, besides the line's first."""


class Workspace(NamedTuple):
    """All the memory of one search, reused from line to line."""

    even: HypothesisSet
    odd: HypothesisSet
    exits: HypothesisSet
    ends: HypothesisSet
    lattice: Lattice
    progress: Array
    """One record: the least score worth keeping, and how much of the lattice is filled."""
    ngram_cache: LmCache
    speller_cache: LmCache
    histogram: Array
    best_starts: Array
    """This frame's answers of `_best_start`, or NaN."""


def new_workspace(graph: Graph, capacity: int, lattice_capacity: int) -> Workspace:
    even, odd, exits, ends = (hypotheses.empty_set(capacity) for _ in range(4))
    lattice = Lattice(*(np.zeros(lattice_capacity, kind) for kind in (NODE, EDGE, LETTER)))
    progress = np.zeros(1, _PROGRESS)
    caches = empty_cache(len(graph.first_state)), empty_cache(int(graph.speller.first_child[1]))
    histogram, starts = hypotheses.empty_histogram(), np.zeros(2 * len(graph.spacing), np.float32)
    return Workspace(even, odd, exits, ends, lattice, progress, *caches, histogram, starts)


DONE, SETS_FULL, LATTICE_FULL = range(3)


@lean_kernel
def search(
    graph: Graph,
    weights: Weights,
    work: Workspace,
    optical_lookahead: OpticalLookahead,
    history: int,
) -> int:
    """Fill `work.lattice`. Returns DONE, or what must be larger."""
    scores, prospects, ranked = optical_lookahead
    progress = work.progress[0]
    active, upcoming = work.even, work.odd
    _begin_line(graph, work, history)
    for frame in range(len(scores) + 1):
        if max(progress.nodes, progress.edges, progress.letters) + 2 * len(active.items) > len(
            work.lattice.edges
        ):
            return LATTICE_FULL
        # After the last frame, tokens only end.
        is_over = frame == len(scores)
        row, order = scores[frame - is_over], ranked[frame - is_over]
        for index in range(len(work.best_starts)):
            work.best_starts[index] = np.nan

        progress.floor, progress.beam = -np.inf, weights.beam
        if frame > 0:
            lent = prospects[frame - 1]
            _continue_graphemes(graph, weights, work, active, upcoming, row, lent, is_over)
        for index in range(work.exits.size[0]):
            leaving = work.exits.items[index]
            _end_token(graph, weights, work, leaving, frame, row, order, is_over)
            if not is_over:
                _next_letters(graph, weights, work, upcoming, leaving, row, order)
        if not is_over:
            allows_gap = frame == 0 or frame >= weights.gaps_from
            _start_tokens(graph, weights, work, upcoming, row, order, allows_gap)

        if (
            is_full(upcoming)
            or is_full(work.exits)
            or progress.letters == len(work.lattice.letters)
        ):
            return SETS_FULL if progress.letters < len(work.lattice.letters) else LATTICE_FULL
        clear(active)
        clear(work.exits)
        clear(work.ends)
        active, upcoming = upcoming, active
    return DONE


@inner_kernel
def _begin_line(graph: Graph, work: Workspace, history: int) -> None:
    clear(work.even)
    clear(work.odd)
    clear(work.exits)
    clear(work.ends)
    progress, node = work.progress[0], work.lattice.nodes[0]
    progress.nodes, progress.edges, progress.letters = 1, 0, 0
    node.frame, node.score, node.left_class, node.spaced = 0, 0.0, len(graph.spacing) - 1, 0
    start = work.ends.items[find_or_add(work.ends, history, node.left_class, 0, 0)]
    start.score, start.origin = 0.0, 0


@inner_kernel
def _continue_graphemes(
    graph: Graph,
    weights: Weights,
    work: Workspace,
    active: HypothesisSet,
    upcoming: HypothesisSet,
    row: Array,
    lent: Array,
    is_over: bool,
) -> None:
    """Prune, move within each grapheme, and collect in `exits` the hypotheses that may leave it.

    The scores of `active` include the prospects `lent`, and those of `exits` do not.
    """
    progress = work.progress[0]
    best = hypotheses.best_index(active)
    leader = active.items[best]
    beam = hypotheses.beam_for_at_most(
        active, leader.score, weights.beam, weights.max_active, work.histogram
    )
    # Letting the next frame run a little wider than this one lets a narrowed beam recover.
    progress.beam = min(weights.beam, 1.15 * beam)
    onward = row[leader.state]
    if leader.state + 1 < graph.first_state[graph.unit_of_state[leader.state] + 1]:
        onward = max(onward, row[leader.state + 1])
    progress.floor = leader.score - lent[leader.state] + onward - progress.beam
    progress.floor = np.inf if is_over else progress.floor
    # No beam can part hypotheses that tie, so their number has a hard limit too.
    allowance = 2 * weights.max_active
    for index in range(active.size[0]):
        item = active.items[index]
        if not is_over and index != best and (item.score < leader.score - beam or allowance <= 0):
            continue
        allowance -= 1
        unit = np.uint32(graph.unit_of_state[item.state])
        left = graph.first_state[unit + 1] - item.state
        own = item.score - lent[item.state]
        for step in range(min(left, 3)):
            skipping = graph.skip_penalty if step == 2 else 0.0
            score = own + row[np.uint32(item.state + step)] - skipping
            if _survives(progress, score):
                _offer(upcoming, item, item.state + step, score)
        if left <= 2:
            _offer(work.exits, item, unit, own - (graph.skip_penalty if left == 2 else 0.0))


@inner_kernel
def _survives(progress: Any, score: float) -> bool:
    """Whether a score lies within the beam, which it raises if it is the best so far."""
    if score <= progress.floor:
        return False
    progress.floor = max(progress.floor, score - progress.beam)
    return True


@inner_kernel
def _offer(group: HypothesisSet, item: Hypothesis, state: Index, score: float) -> None:
    """Add `item` in another state, unless the set has a better one with the same future."""
    target = group.items[find_or_add(group, item.history, item.place, state, item.letters)]
    if score > target.score:
        target.score, target.language = score, item.language
        target.origin, target.spelling = item.origin, item.spelling


@inner_kernel
def _with_letter(letters: int, unit: Index) -> int:
    return (letters * 16_777_619 + unit + 1) & 0x7FFFFFFF


@inner_kernel
def _next_letters(
    graph: Graph,
    weights: Weights,
    work: Workspace,
    upcoming: HypothesisSet,
    leaving: Hypothesis,
    row: Array,
    order: Array,
) -> None:
    progress = work.progress[0]
    if leaving.place > GAP:
        tree, cache = graph.tree, work.ngram_cache
        eldest, end = tree.first_child[leaving.place], tree.first_child[leaving.place + 1]
        # Asking the ink first spares most questions to the n-gram, whose tables no cache holds.
        best = np.float32(-np.inf)
        for node in range(eldest, end):
            first = graph.first_state[np.uint32(tree.unit[np.uint64(node)])]
            best = max(best, row[np.uint32(first)])
        if leaving.score + best <= progress.floor:
            return
        ways = look_ahead(
            graph.ngram, graph.ngram_maxima, tree, cache, leaving.history, leaving.place
        )
        base = leaving.score - weights.lm_scale * leaving.language
        for node in range(eldest, end):
            language = cache.values[np.uint64(ways + node - eldest)]
            state = graph.first_state[np.uint32(tree.unit[np.uint64(node)])]
            score = base + row[np.uint32(state)] + weights.lm_scale * language
            if _survives(progress, score):
                _enter_node(graph, upcoming, leaving, node, score, language)
    elif leaving.place < GAP and leaving.score + row[graph.first_state[order[0]]] > progress.floor:
        ways = next_words(graph.speller, work.speller_cache, ~leaving.place)
        for rank in range(len(order)):
            unit = np.uint32(order[rank])
            score = leaving.score + row[np.uint32(graph.first_state[unit])]
            if score <= progress.floor:
                break
            _spell(graph, weights, work, upcoming, leaving, ~leaving.place, ways, unit, score)


@inner_kernel
def _enter_node(
    graph: Graph,
    upcoming: HypothesisSet,
    before: Hypothesis,
    node: int,
    score: float,
    language: float,
) -> None:
    """Go on to a node of the tree. `score` holds the node's look-ahead, which is `language`."""
    unit = graph.tree.unit[node]
    state, letters = graph.first_state[unit], _with_letter(before.letters, unit)
    item = upcoming.items[find_or_add(upcoming, before.history, node, state, letters)]
    if score > item.score:
        item.score, item.language, item.origin, item.spelling = score, language, before.origin, -1


@inner_kernel
def _spell(
    graph: Graph,
    weights: Weights,
    work: Workspace,
    upcoming: HypothesisSet,
    before: Hypothesis,
    speller_state: int,
    ways: int,
    unit: np.uint32,
    score: float,
) -> None:
    """Add a letter to a word outside the lexicon. `ways` is from `next_words`."""
    progress, cache, known_as = work.progress[0], work.speller_cache, graph.speller_letter[unit]
    if known_as < 0:
        return
    score += weights.spelling_scale * cache.values[np.uint64(ways + known_as)]
    if _survives(progress, score) and progress.letters < len(work.lattice.letters):
        speller_state = cached_advance(graph.speller, cache, speller_state, known_as)[1]
        state, letters = graph.first_state[unit], _with_letter(before.letters, unit)
        item = upcoming.items[find_or_add(upcoming, before.history, ~speller_state, state, letters)]
        if score > item.score:
            item.score, item.language, item.origin = score, before.language, before.origin
            item.spelling, progress.letters = progress.letters, progress.letters + 1
            letter = work.lattice.letters[item.spelling]
            letter.unit, letter.previous = unit, before.spelling


@inner_kernel
def _best_start(
    graph: Graph, weights: Weights, work: Workspace, row: Array, order: Array, after: int
) -> float:
    """The most that ink and spacing can give a token that begins in this frame.

    `after` is twice the row of `graph.spacing`, plus 1 after a gap.
    """
    if np.isnan(work.best_starts[np.uint32(after)]):
        spacing, best = graph.spacing[after >> 1, :, after & 1], -np.inf
        for rank in range(len(order)):
            unit = np.uint32(order[rank])
            ink = row[np.uint32(graph.first_state[unit])]
            if ink <= best or ink < row[graph.first_state[order[0]]] - 2 * weights.beam:
                break
            if unit != SPACE or graph.tree.root_child[SPACE] >= 0:
                best = max(best, ink + weights.lm_scale * spacing[graph.spacing_class[unit]])
        work.best_starts[after] = best - weights.word_penalty
    return float(work.best_starts[np.uint32(after)])


@inner_kernel
def _end_token(
    graph: Graph,
    weights: Weights,
    work: Workspace,
    leaving: Hypothesis,
    frame: int,
    row: Array,
    order: Array,
    is_over: bool,
) -> None:
    """If a token or a gap can end here, settle its language score and record it in the lattice."""
    if leaving.place > GAP and graph.tree.word[np.uint32(leaving.place)] < 0:
        return
    score, language, history = leaving.score, leaving.language, leaving.history
    progress, origin = work.progress[0], work.lattice.nodes[np.uint32(leaving.origin)]
    left_class = left_row(graph.spacing, graph.spacing_class[leaving.state], origin.spaced)
    word, letters, spaced = WHITE_SPACE, leaving.letters, int(leaving.place == GAP)
    if spaced:
        left_class, letters = leaving.letters, 0
    # What scores less cannot go on in this frame. A gap has no gap after it.
    entry = _best_start(graph, weights, work, row, order, 2 * left_class + spaced)
    least = -np.inf if is_over else progress.floor - (entry if spaced else max(entry, row[SPACE]))
    if score <= least:
        return
    if leaving.place < GAP:
        word = SPELLED
        ways = next_words(graph.speller, work.speller_cache, ~leaving.place)
        score += weights.spelling_scale * work.speller_cache.values[ways + graph.speller_end]
    elif leaving.place > GAP:
        word = graph.tree.word[leaving.place]
        language, history = cached_advance(graph.ngram, work.ngram_cache, history, word)
        score += weights.lm_scale * (language - leaving.language)
    if score <= least:
        return

    end = work.ends.items[find_or_add(work.ends, history, left_class, spaced, 0)]
    if end.score == -np.inf:
        end.origin, progress.nodes = progress.nodes, progress.nodes + 1
    if score > end.score:
        node = work.lattice.nodes[end.origin]
        end.score = node.score = score
        node.frame, node.edge, node.left_class, node.spaced = (
            frame,
            progress.edges,
            left_class,
            spaced,
        )
    edge = work.lattice.edges[progress.edges]
    progress.edges += 1
    edge.source, edge.target, edge.word = leaving.origin, end.origin, word
    edge.letters, edge.spelling, edge.language = letters, leaving.spelling, language
    edge.score = score - origin.score


@inner_kernel
def _start_tokens(
    graph: Graph,
    weights: Weights,
    work: Workspace,
    upcoming: HypothesisSet,
    row: Array,
    order: Array,
    allows_gap: bool,
) -> None:
    """From each of this frame's nodes, begin a gap, a word of the tree, or a spelled word."""
    progress, tree, cache = work.progress[0], graph.tree, work.ngram_cache
    least = work.ends.items[hypotheses.best_index(work.ends)].score - _END_BEAM * weights.beam
    for index in range(work.ends.size[0]):
        end = work.ends.items[index]
        if end.score < least:
            continue
        left_class, spaced = end.place, end.state
        spacing = graph.spacing[left_class, :, spaced]
        end.language, end.spelling, end.letters = 0.0, -1, spaced
        if allows_gap and not spaced and _survives(progress, end.score + row[SPACE]):
            # The class before a gap decides its future, so it takes the place of the letters.
            gap = upcoming.items[find_or_add(upcoming, end.history, GAP, SPACE, left_class)]
            if end.score + row[SPACE] > gap.score:
                gap.score, gap.language, gap.origin = end.score + row[SPACE], 0.0, end.origin
        entry = _best_start(graph, weights, work, row, order, 2 * left_class + spaced)
        if end.score + entry <= progress.floor:
            continue
        for spelled in range(1 + (graph.unknown_word >= 0)):
            base = end.score - weights.word_penalty
            if spelled:
                end.language, end.history = cached_advance(
                    graph.ngram, cache, end.history, graph.unknown_word
                )
                base += weights.lm_scale * end.language - weights.unknown_penalty
                ways = next_words(graph.speller, work.speller_cache, graph.speller_start)
            else:
                ways = look_ahead(graph.ngram, graph.ngram_maxima, tree, cache, end.history, ROOT)
            for rank in range(len(order)):
                unit = np.uint32(order[rank])
                score = base + row[np.uint32(graph.first_state[unit])]
                if score <= progress.floor:
                    break
                score += weights.lm_scale * spacing[np.uint32(graph.spacing_class[unit])]
                node = tree.root_child[unit]
                if spelled:
                    _spell(
                        graph, weights, work, upcoming, end, graph.speller_start, ways, unit, score
                    )
                elif node >= 0:
                    language = cache.values[np.uint64(ways + node - 1)]
                    score += weights.lm_scale * language
                    if _survives(progress, score):
                        _enter_node(graph, upcoming, end, node, score, language)
