"""The feature map and the log-linear layer as one PyTorch module."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from hwr.features.attention import ContextShape
from hwr.features.convolution import ConvolutionalMap, Layer, Shape
from hwr.imaging.normalization import ROWS
from hwr.loglinear.model import LogLinear
from hwr.training.neural.attention import Transformer
from hwr.training.neural.tensors import as_array, fast_precision

_ONE_CLIPPED_IN = 100_000


class Block(nn.Module):
    """A `Shape` with batch normalisation, which export folds into the weights."""

    def __init__(self, shape: Shape, channels: int, rows: int) -> None:
        super().__init__()
        self.shape = shape
        self.convolution = nn.Conv2d(
            channels,
            shape.channels,
            shape.kernel[::-1],
            shape.stride[::-1],
            shape.padding(rows)[::-1],
            (1, shape.dilation),
            bias=False,
        )
        nn.init.kaiming_normal_(self.convolution.weight, nonlinearity="linear")
        self.norm = nn.BatchNorm1d(shape.channels)
        if shape.residual:
            nn.init.constant_(self.norm.weight, 0.5)

    def pooled(self, values: Tensor) -> Tensor:
        sums = self.convolution(values.permute(0, 3, 1, 2))
        if self.shape.pool != (1, 1):
            sums = functional.max_pool2d(sums, self.shape.pool[::-1])
        return sums.permute(0, 2, 3, 1)

    def forward(self, values: Tensor) -> Tensor:
        """Values are [lines, rows, columns, channels], the order that is fastest on a CPU."""
        sums = self.pooled(values)
        result = self.norm(sums.flatten(0, 2)).relu_().view(sums.shape)
        return result + values if self.shape.residual else result

    def export(self) -> Layer:
        # Pooling commutes with the normalisation because training keeps its scale positive.
        scale = self.norm.weight / torch.sqrt(self.norm.running_var + self.norm.eps)
        weights = self.convolution.weight.permute(3, 2, 1, 0) * scale
        return Layer(
            self.shape, as_array(weights), as_array(self.norm.bias - scale * self.norm.running_mean)
        )

    def restore(self, layer: Layer, example: Tensor) -> None:
        """Compute what `layer` does, with a normalisation that suits the `example` input."""
        weights = torch.tensor(layer.weights).permute(3, 2, 1, 0)
        length = weights.flatten(1).norm(dim=1).clamp(min=1e-8)
        self.convolution.weight.copy_(weights / length[:, None, None, None])
        variance, mean = torch.var_mean(self.pooled(example), dim=(0, 1, 2))
        self.norm.running_mean.copy_(mean)
        self.norm.running_var.copy_(variance)
        self.norm.weight.copy_(length * torch.sqrt(variance + self.norm.eps))
        self.norm.bias.copy_(length * mean + torch.tensor(layer.bias))


class Network(nn.Module):
    def __init__(
        self,
        shapes: Sequence[Shape],
        state_count: int,
        dropout: float = 0.0,
        context: ContextShape | None = None,
    ) -> None:
        super().__init__()
        self.blocks, self.dropout = nn.Sequential(), nn.Dropout(dropout)
        channels, rows = 1, ROWS
        for shape in shapes:
            self.blocks.append(Block(shape, channels, rows))
            channels, rows = shape.channels, shape.rows_after(rows)
        self.context = context and Transformer(context, shapes[context.after - 1].channels)
        self.output = nn.Linear(channels, state_count)
        nn.init.zeros_(self.output.weight)
        self.to(memory_format=torch.channels_last)

    def stages(self) -> list[nn.Module]:
        """The parts of the feature map, in the order in which they run."""
        stages = list(self.blocks)
        if self.context:
            stages.insert(self.context.shape.after, self.context)
        return stages

    def forward(self, inks: Tensor) -> Tensor:
        """From uint8[lines, rows, columns] to log p(s|x) as [lines, frames, states]."""
        values = _as_input(inks)
        with fast_precision(inks):
            for stage in self.stages():
                values = stage(values)
        return self.output(self.dropout(values.float())).squeeze(1).log_softmax(dim=-1)

    @torch.no_grad()
    def export(self) -> tuple[ConvolutionalMap, LogLinear]:
        classifier = LogLinear(as_array(self.output.weight.T), as_array(self.output.bias))
        layers = tuple(block.export() for block in self.blocks)
        return ConvolutionalMap(ROWS, layers, self.context and self.context.export()), classifier

    @torch.no_grad()
    def peaks(self, inks: Tensor) -> tuple[float, ...]:
        """For `ConvolutionalMap.peaks`: what the layers before the context give for `inks`."""
        self.eval()
        values, peaks = _as_input(inks), []
        for block in self.blocks[: self.context.shape.after if self.context else None]:
            values = block(values)
            # Clipping the rarest values leaves finer steps for all the others.
            highest = values.flatten().topk(values.numel() // _ONE_CLIPPED_IN + 1).values
            peaks.append(max(float(highest[-1]), 1e-3))
        return tuple(peaks)

    @torch.no_grad()
    def restore(self, features: ConvolutionalMap, classifier: LogLinear, inks: Tensor) -> None:
        """Take over an exported network. `inks` are examples of the lines it will be trained on."""
        self.eval()
        if self.context and features.context:
            self.context.restore(features.context)
        values, layers = _as_input(inks), iter(features.layers)
        for stage in self.stages():
            if isinstance(stage, Block):
                stage.restore(next(layers), values)
            values = stage(values)
        self.output.weight.copy_(torch.tensor(classifier.weights.T))
        self.output.bias.copy_(torch.tensor(classifier.bias))


def _as_input(inks: Tensor) -> Tensor:
    return inks[..., None] / 255
