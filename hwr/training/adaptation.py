"""Starting from another model: its graphemes are kept, and new ones borrow from their kin."""

import unicodedata
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hwr.hmm.topology import Topology
from hwr.language.texts import substitutions
from hwr.loglinear.model import LogLinear
from hwr.model.emissions import HybridEmissions
from hwr.model.model import OpticalModel
from hwr.support.arrays import Array
from hwr.training.gaussian import grapheme_columns
from hwr.training.job import Job
from hwr.training.output_layer import Round, train_output_layer

_MOST_STRANGERS = 0.2
"""With a larger share of characters that have no kin, the old model cannot align the new text."""
_BORROWER_HANDICAP = 2.0


def extend_alphabet(
    topology: Topology, emissions: HybridEmissions, graphemes: Iterable[str]
) -> tuple[Topology, HybridEmissions]:
    """Add graphemes. Each starts as a copy of its kin, or else as the mean of all."""
    new = sorted(set(graphemes) - set(topology.alphabet))
    usual = round(float(np.median(topology.lengths[1:])))
    everyone = np.array(
        [_states(topology, unit, usual) for unit in range(1, len(topology.alphabet))]
    )
    # A row for each parameter: the weights, the bias and the prior.
    table = np.vstack(
        [emissions.classifier.weights, emissions.classifier.bias, emissions.log_prior]
    )
    parts = [table]
    for grapheme in new:
        unit = _kin(grapheme, topology)
        sources = (
            everyone if unit is None else _states(topology, unit, topology.lengths[unit])[None]
        )
        parts.append(table[:, sources].mean(axis=1))
        parts[-1][-2:] -= _BORROWER_HANDICAP
    table = np.ascontiguousarray(np.hstack(parts))
    lengths = (*topology.lengths, *(part.shape[1] for part in parts[1:]))
    return (
        replace(topology, alphabet=(*topology.alphabet, *new), lengths=lengths),
        HybridEmissions(emissions.features, LogLinear(table[:-2], table[-2]), table[-1]),
    )


def guidance(job: Job, known: Topology) -> list[Array] | None:
    """The baseline's columns for each unit, if the text is too foreign to align with `known`."""
    counts = job.samples.grapheme_counts()
    strangers = sum(count for g, count in counts.items() if _kin(g, known) is None)
    return grapheme_columns(job) if strangers > _MOST_STRANGERS * counts.total() else None


def refit_output_layer(
    job: Job, topology: Topology, emissions: HybridEmissions, bounds: list[Array] | None
) -> OpticalModel:
    """Adapt without touching the feature map."""
    labels, width = None, emissions.columns_per_frame
    if bounds is not None:
        labels = [
            topology.divide_evenly(units, edges, np.arange(width / 2, edges[-1], width))
            for units, edges in zip(job.samples.units(topology.alphabet), bounds, strict=True)
        ]
    rounds = [Round(passes, 0.7, anchor=1e-4) for passes in (1, 2, job.options.epochs or 4)]
    return train_output_layer(job, topology, emissions, rounds, labels)


def _kin(grapheme: str, topology: Topology) -> int | None:
    """The unit of the grapheme itself, of its plain form, or of its letter without accents."""
    known = topology.unit_of_grapheme
    plain = grapheme.translate(substitutions(known)).strip()
    bare = unicodedata.normalize("NFKD", grapheme).strip()[:1]
    return next((known[form] for form in (grapheme, plain, bare) if form in known), None)


def _states(topology: Topology, unit: int, count: int) -> Array:
    """`count` of a unit's states, from its first to its last."""
    first, stop = topology.first_state[unit : unit + 2]
    return np.linspace(first, stop - 1, count).round().astype(int)
