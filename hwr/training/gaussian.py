"""The Gaussian stage: a model of its own, and the first alignment for all the others."""

from typing import NamedTuple

from hwr.features.windows import COLUMNS_PER_FRAME
from hwr.hmm.alignment import Alignment
from hwr.hmm.baseline import Baseline, align_all, flat_start, improve, round_count
from hwr.hmm.topology import Topology
from hwr.model.emissions import GaussianEmissions
from hwr.support.arrays import Array
from hwr.support.progress import progress
from hwr.support.storage import Ragged
from hwr.training.frames import fit_pca, frames_of
from hwr.training.job import Job

DENSITIES_FOR_RECOGNITION = 60
"""On average for each state: about 25,000 in all for English."""


class GaussianStage(NamedTuple):
    topology: Topology
    emissions: GaussianEmissions
    frames: Ragged

    def alignments(self, job: Job) -> list[Alignment]:
        baseline = Baseline(self.topology, self.emissions.mixtures, 0)
        return align_all(baseline, self.frames, job.samples.units(self.topology.alphabet), job.jobs)


def train_gaussians(job: Job, densities_per_state: int) -> GaussianStage:
    alphabet = job.samples.alphabet()
    units = job.samples.units(alphabet)
    pca = fit_pca(job.samples)
    frames = frames_of(job.samples, pca, job.jobs, job.checkpoints.folder)
    saved = job.checkpoints.load_optical("gaussians")
    if saved and isinstance(saved[1], GaussianEmissions):
        baseline = Baseline(saved[0], saved[1].mixtures, saved[2])
    else:
        baseline = flat_start(alphabet, frames, units)
    rounds = improve(baseline, frames, units, densities_per_state, job.options.seed, job.jobs)
    total = round_count(densities_per_state)
    for baseline in progress("Gaussian baseline", total, rounds, baseline.rounds_done):  # noqa: B020
        emissions = GaussianEmissions(pca, baseline.mixtures)
        job.checkpoints.save_optical(
            "gaussians", baseline.topology, emissions, baseline.rounds_done
        )
    return GaussianStage(baseline.topology, GaussianEmissions(pca, baseline.mixtures), frames)


def grapheme_columns(job: Job) -> list[Array]:
    """For each line, the columns between its units, from a small baseline."""
    stage = train_gaussians(job, densities_per_state=2)
    return [COLUMNS_PER_FRAME * alignment.bounds for alignment in stage.alignments(job)]
