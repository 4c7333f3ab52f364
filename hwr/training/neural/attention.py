"""`features.attention.Context` as a PyTorch module."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hwr.features.attention import Context, ContextShape
from hwr.training.neural.tensors import as_array


class Transformer(nn.Module):
    """It starts as the identity, so it can join a network that has already learned."""

    def __init__(self, shape: ContextShape, channels: int) -> None:
        super().__init__()
        self.shape, self.weights, self.biases = shape, nn.ParameterDict(), nn.ParameterDict()
        for name, (inputs, outputs) in shape.sizes(channels):
            weights = torch.randn(inputs, outputs) / inputs**0.5
            is_added = name.startswith(("merge", "reduce", "up"))
            self.weights[name] = nn.Parameter(0 * weights if is_added else weights)
            self.biases[name] = nn.Parameter(torch.zeros(outputs))

    def matrices(self) -> list[Tensor]:
        return [weights for name, weights in self.weights.items() if not name.startswith("near")]

    def forward(self, values: Tensor) -> Tensor:
        """Values are [lines, 1, frames, channels]."""
        shape, (lines, _, frames, channels) = self.shape, values.shape

        def affine(name: str, x: Tensor) -> Tensor:
            return functional.linear(x, self.weights[name].T, self.biases[name])

        def normal(x: Tensor) -> Tensor:
            return functional.layer_norm(x, [shape.width])

        def near(name: str, x: Tensor) -> Tensor:
            padded = functional.pad(x, (0, 0, shape.taps // 2, shape.taps // 2))
            taps = enumerate(self.weights[name])
            return sum((padded[:, n : n + x.shape[1]] * tap for n, tap in taps), self.biases[name])

        whole = functional.pad(values, (0, 0, 0, -frames % shape.group))
        x = affine("down", whole.reshape(lines, -1, shape.group * channels))
        for block in range(shape.depth):
            parts = affine(f"attend{block}", normal(x)).unflatten(2, (3, shape.heads, -1))
            queries, keys, contents = parts.permute(2, 0, 3, 1, 4).contiguous()
            # On lines as short as these, PyTorch's fused attention is slower.
            seen = (queries @ keys.mT / queries.shape[-1] ** 0.5).softmax(-1) @ contents
            x = x + affine(f"merge{block}", seen.transpose(1, 2).flatten(2))
            hidden = affine(f"expand{block}", normal(near(f"near{block}", x))).relu()
            x = x + affine(f"reduce{block}", hidden)
        return values + affine("up", normal(x)).view(lines, 1, -1, channels)[:, :, :frames]

    def export(self) -> Context:
        weights, biases = (
            {name: as_array(value) for name, value in part.items()}
            for part in (self.weights, self.biases)
        )
        return Context(self.shape, weights, biases)

    def restore(self, context: Context) -> None:
        for name, weights in context.weights.items():
            self.weights[name].copy_(torch.tensor(weights))
            self.biases[name].copy_(torch.tensor(context.biases[name]))
