import numpy as np
import pytest

from hwr.features.attention import ContextShape
from hwr.features.convolution import Shape
from hwr.hmm.alignment import occupancy
from hwr.hmm.denominator import free_occupancy, unit_bigram
from hwr.hmm.topology import Topology
from hwr.training.mmi import LatticeFreeMmi
from hwr.training.schedule import NETWORK

POOLED = (Shape(4, (3, 3), pool=(2, 2)), Shape(6, (3, 3), (1, 2), (2, 2)), Shape(8, (3, 4)))


@pytest.mark.parametrize(
    ("shapes", "context"),
    [(NETWORK, None), (POOLED, None), (NETWORK, ContextShape(7, 7, 32, 2, 4, 48))],
)
def test_an_exported_and_a_restored_network_give_pytorchs_scores(
    torch, shapes, context, monkeypatch
):
    from hwr.training.neural.network import Network

    monkeypatch.setattr(torch.cpu, "get_capabilities", dict, raising=False)  # No bfloat16.
    torch.manual_seed(0)
    inks = torch.randint(256, (1, 32, 1200), dtype=torch.uint8)
    network = Network(shapes, 9, context=context)
    for parameter in network.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    network(inks)  # Moves the running means off zero.
    expected = network.eval()(inks)[0].detach().numpy()
    features, classifier = network.export()
    ours = classifier.log_posteriors(features(inks[0].numpy()))
    np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=1e-3)

    restored = Network(shapes, 9, context=context)
    restored.restore(features, classifier, inks)
    np.testing.assert_allclose(restored(inks)[0].detach(), expected, rtol=1e-3, atol=1e-3)


def test_whitened_steps_have_singular_values_near_one(torch):
    from hwr.training.neural.optimizer import _whiten

    torch.manual_seed(0)
    matrix = torch.logspace(0, -1.3, 16)[:, None] * torch.randn(16, 80) * 1e-4
    values = torch.linalg.svdvals(_whiten(matrix))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_the_criterions_gradient_matches_finite_differences():
    topology, rng = Topology((" ", "a", "b"), (1, 2, 3), 0.5), np.random.default_rng(0)
    units = topology.units("ab a")
    bigram, log_prior = unit_bigram([units], 3), rng.normal(-2, 1, 6).astype(np.float32)
    criterion = LatticeFreeMmi(topology, bigram, sequence_weight=0.7)

    def objective(log_posteriors):
        likelihoods = np.exp(log_posteriors - criterion.prior_scale * log_prior)
        own, _ = occupancy(likelihoods, *topology.chain(units)[:2])
        free, _ = free_occupancy(likelihoods, topology.first_state, np.exp(-0.5), bigram)
        return own - 0.7 * free

    point = rng.normal(-2, 1, (10, 6)).astype(np.float32)
    steps = 0.02 * np.eye(60, dtype=np.float32).reshape(60, 10, 6)
    numeric = [(objective(point + step) - objective(point - step)) / 0.04 for step in steps]
    np.testing.assert_allclose(
        criterion(point, log_prior, units).gradient.ravel(), numeric, atol=1e-3
    )
