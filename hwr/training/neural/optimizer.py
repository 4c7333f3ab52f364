"""Gradient descent with whitened steps for the matrices, and Adam for the rest."""

import torch
from torch import Tensor, nn

_MOMENTUM = 0.9
_ADAM_RATE = 0.2
"""Relative to that of the whitened steps."""


class Optimizer:
    """Each matrix moves along its momentum with all singular values set to about one.

    This is Muon (Jordan et al. 2024). PyTorch's own works in bfloat16, which is slow on most
    processors, and takes no four-dimensional weights.
    """

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self.network, self.weight_decay = network, weight_decay
        matrices = [block.convolution.weight for block in network.blocks[1:]]
        matrices += network.context.matrices() if getattr(network, "context", None) else []
        self.filters = [weights for weights in matrices if weights.requires_grad]
        self.momenta = [torch.zeros_like(weights) for weights in self.filters]
        learned = (p for p in network.parameters() if p.requires_grad)
        rest = [p for p in learned if not any(p is f for f in self.filters)]
        self.adam = torch.optim.AdamW(
            rest, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True
        )

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weights, momentum in zip(self.filters, self.momenta, strict=True):
            momentum.lerp_(weights.grad, 1 - _MOMENTUM)
            direction = _whiten(_as_matrix(weights.grad.lerp_(momentum, _MOMENTUM)))
            _as_matrix(weights).mul_(1 - rate * self.weight_decay).sub_(direction, alpha=rate)
        self.adam.param_groups[0]["lr"] = _ADAM_RATE * rate
        self.adam.step()
        for block in self.network.blocks:
            block.norm.weight.clamp_(min=1e-3)
        self.network.zero_grad()

    def state(self) -> dict[str, Tensor]:
        """All that a checkpoint must hold beside the network."""
        tensors = {f"momentum.{index}": value for index, value in enumerate(self.momenta)}
        for index, moments in self.adam.state_dict()["state"].items():
            tensors |= {f"adam.{index}.{name}": value for name, value in moments.items()}
        return tensors

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        for index, momentum in enumerate(self.momenta):
            momentum.copy_(tensors[f"momentum.{index}"])
        state = self.adam.state_dict()
        for index, parameter in enumerate(self.adam.param_groups[0]["params"]):
            state["state"][index] = {"step": tensors[f"adam.{index}.step"]} | {
                name: torch.empty_like(parameter).copy_(tensors[f"adam.{index}.{name}"])
                for name in ("exp_avg", "exp_avg_sq")
            }
        self.adam.load_state_dict(state)


def _as_matrix(weights: Tensor) -> Tensor:
    """A view [output channels, the rest] of a convolution that is stored with its channels last,
    or one of a matrix with its shorter side first."""
    if weights.dim() == 2:
        return weights.T if len(weights) > weights.shape[1] else weights
    return weights.permute(0, 2, 3, 1).view(len(weights), -1)


def _whiten(matrix: Tensor) -> Tensor:
    """About (M Mᵀ)^(−1/2) M, by Newton-Schulz steps on the small matrix M Mᵀ."""
    # Behind a layer that starts at zero, gradients are so small that their squares would vanish.
    matrix = matrix / (matrix.abs().max() + 1e-30)
    gram = matrix @ matrix.T
    # This bounds the largest eigenvalue, and the ridge keeps rounding from making one negative.
    size = gram.norm() + 1e-30
    identity = torch.eye(len(gram), device=gram.device)
    gram = gram / size + 1e-5 * identity
    transform = identity / size.sqrt()
    for remaining in (3, 2, 1, 0):
        step = torch.addmm(gram, gram, gram, beta=-4.7750, alpha=2.0315).add_(
            identity, alpha=3.4445
        )
        transform = step @ transform
        if remaining:
            gram = step @ gram @ step
    return transform @ matrix
