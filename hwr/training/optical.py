"""Which stages make the optical model."""

import logging

from hwr.model.emissions import HybridEmissions
from hwr.model.model import Model, OpticalModel
from hwr.support.errors import InputError
from hwr.training import convolutional
from hwr.training.adaptation import extend_alphabet, guidance, refit_output_layer
from hwr.training.gaussian import DENSITIES_FOR_RECOGNITION, train_gaussians
from hwr.training.job import Features, Job, Options
from hwr.training.output_layer import Round, train_output_layer, train_polynomial

log = logging.getLogger(__name__)


def choose_features(asked: Features | None, base: Model | None) -> str:
    if base is not None:
        if base.optical.style:
            raise InputError(
                "--from: hwr cannot train an added model's network. `hwr tune` fits its weights to "
                "your lines; or train it in its own program, and add it again"
            )
        if not isinstance(base.optical.emissions, HybridEmissions):
            raise InputError("--from: a gmm model has no feature map to start from")
        if asked not in (None, base.optical.emissions.name):
            raise InputError(
                f"--features {asked}: the --from model has {base.optical.emissions.name}"
            )
        return base.optical.emissions.name
    if asked is not None:
        return asked
    if convolutional.has_pytorch():
        log.info("Features: conv, the most accurate.")
        return "conv"
    log.info(
        "Features: poly2, the best that is quick without PyTorch. For about half the errors, %s",
        convolutional.HOW_TO_INSTALL,
    )
    return "poly2"


def learns_map(options: Options, base: Model | None) -> bool:
    """Whether PyTorch will run. Raises InputError if it must and cannot."""
    if options.features != "conv":
        if options.device != "cpu":
            raise InputError(f"--device {options.device}: only --features conv can use it")
        return False
    if base is not None and options.device == "cpu" and not convolutional.has_pytorch():
        log.info(
            "Without PyTorch only the log-linear layer is adapted. For fewer errors, %s",
            convolutional.HOW_TO_INSTALL,
        )
        return False
    convolutional.check_device(options.device)
    return True


def train_optical(job: Job, base: Model | None, with_pytorch: bool) -> OpticalModel:
    if base is not None:
        assert isinstance(base.optical.emissions, HybridEmissions)
        bounds = guidance(job, base.optical.topology)
        topology, emissions = extend_alphabet(
            base.optical.topology, base.optical.emissions, job.samples.alphabet()
        )
        adapt = convolutional.adapt_network if with_pytorch else refit_output_layer
        return adapt(job, topology, emissions, bounds)
    if job.options.features == "conv":
        return convolutional.train_network(job)
    if job.options.features == "gmm":
        stage = train_gaussians(job, DENSITIES_FOR_RECOGNITION)
        return OpticalModel(stage.topology, stage.emissions)
    return train_polynomial(job, int(job.options.features[-1]))


def train_round(job: Job, start: OpticalModel, with_pytorch: bool) -> OpticalModel:
    """One light pass of self-training, whose text has no new graphemes."""
    assert isinstance(start.emissions, HybridEmissions)
    if with_pytorch:
        return convolutional.adapt_lightly(job, start.topology, start.emissions)
    return train_output_layer(job, start.topology, start.emissions, [Round(1, 1.0, anchor=1e-4)])
