"""Training the line finder's network."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hwr.segmenting.learned.network import LINE_MAPS, OUTPUTS, SHAPES, LayoutNetwork, through
from hwr.support.progress import progress
from hwr.support.threads import single_threaded_libraries
from hwr.training.checkpoints import Checkpoints
from hwr.training.layout_examples import SIDE, UNKNOWN_ZONE, Cutting
from hwr.training.neural.network import Block
from hwr.training.neural.optimizer import Optimizer
from hwr.training.neural.tensors import as_array, fast_precision
from hwr.training.neural.trainer import keep_freed_memory

Draw = Callable[[np.random.Generator], Cutting]

_BATCH = 6
_STEPS_BETWEEN_CHECKPOINTS = 200
_WEIGHT_OF_LINES, _WEIGHT_OF_ZONES = 12.0, 0.25


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        inputs = [1, *(shape.channels for shape in SHAPES)]
        self.blocks = nn.Sequential(*(Block(s, inputs[i], SIDE) for i, s in enumerate(SHAPES)))
        self.output = nn.Linear(inputs[-1], OUTPUTS)
        nn.init.zeros_(self.output.weight)
        nn.init.constant_(self.output.bias[: 4 * LINE_MAPS], -4)
        self.to(memory_format=torch.channels_last)

    def forward(self, darkness: Tensor) -> Tensor:
        with fast_precision(darkness):
            features = through(list(self.blocks), _merged, darkness[..., None])
        return self.output(features.float())

    @torch.no_grad()
    def restore(self, start: LayoutNetwork, darkness: Tensor) -> None:
        def restored(index: int, values: Tensor) -> Tensor:
            self.blocks[index].restore(start.layers[index], values)
            return self.blocks[index](values)

        self.eval()
        through([partial(restored, i) for i in range(len(SHAPES))], _merged, darkness[..., None])
        self.output.weight.copy_(torch.tensor(start.weights.T))
        self.output.bias.copy_(torch.tensor(start.bias))

    @torch.no_grad()
    def export(self) -> LayoutNetwork:
        layers = tuple(block.export() for block in self.blocks)
        return LayoutNetwork(layers, as_array(self.output.weight.T), as_array(self.output.bias))


def _merged(coarse: Tensor, fine: Tensor) -> Tensor:
    doubled = functional.interpolate(coarse.permute(0, 3, 1, 2), scale_factor=2)
    return doubled.permute(0, 2, 3, 1) + fine


def train_layout_network(
    draw: Draw,
    start: LayoutNetwork | None,
    steps: int,
    rate: float,
    checkpoints: Checkpoints,
    seed: int,
    jobs: int,
) -> LayoutNetwork:
    keep_freed_memory()
    torch.set_num_threads(jobs)
    torch.manual_seed(seed)
    network, done = _Network(), 0
    if start:
        network.restore(start, next(_batch(draw, [seed], 4 * _BATCH)))
    optimizer = Optimizer(network, weight_decay=0.03)
    if saved := checkpoints.load("layout"):
        tensors = {name: torch.tensor(array) for name, array in saved.arrays.items()}
        network.load_state_dict({name: tensors[name] for name in network.state_dict()})
        optimizer.load_state(tensors)
        done = saved.header["steps"]
    network.train()
    with single_threaded_libraries():
        for step in progress("Line finder", steps, range(done + 1, steps + 1), done):
            darkness, *targets = _batch(draw, [seed, step], _BATCH)
            _loss(network(darkness), *targets).backward()
            optimizer.step(rate * min(step / steps / 0.02, 1, (1.005 - step / steps) / 0.7))
            if step % _STEPS_BETWEEN_CHECKPOINTS == 0:
                tensors = network.state_dict() | optimizer.state()
                checkpoints.save(
                    "layout", {"steps": step}, {n: t.numpy() for n, t in tensors.items()}
                )
    return network.export()


def _batch(draw: Draw, seed: list[int], count: int) -> Iterator[Tensor]:
    rng = np.random.default_rng(seed)
    cuttings = [draw(rng) for _ in range(count)]
    return (torch.from_numpy(np.stack(part)) for part in zip(*cuttings, strict=True))


def _loss(sums: Tensor, lines: Tensor, zones: Tensor, size: Tensor) -> Tensor:
    count, rows, columns, _ = sums.shape
    wanted = lines.view(count, rows, 2, columns, 2, LINE_MAPS).transpose(2, 3).flatten(3)
    # Ends are few, and each one that is missed joins two lines.
    weights = torch.tensor([1.5, 1.5, 1.5, 4.0]).repeat(4)
    on_lines = functional.binary_cross_entropy_with_logits(
        sums[..., : 4 * LINE_MAPS], wanted, pos_weight=weights
    )
    on_zones = functional.cross_entropy(
        sums[..., 4 * LINE_MAPS : -1].flatten(0, 2),
        zones.flatten().long(),
        ignore_index=UNKNOWN_ZONE,
        reduction="sum",
    )
    on_size = wanted[..., 0] * (sums[..., -1] - size.float()[:, None, None]).square()
    return (
        _WEIGHT_OF_LINES * on_lines + _WEIGHT_OF_ZONES * on_zones / zones.numel() + on_size.mean()
    )
