import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from hwr.features.attention import Context, ContextShape
from hwr.features.convolution import ConvolutionalMap, Layer, Shape
from hwr.features.graph import Program

SHAPES = [
    Shape(24, (4, 4), stride=(2, 2)),
    Shape(5, (3, 3), pool=(2, 2)),
    Shape(33, (3, 3), pool=(1, 2)),
    Shape(16, (1, 8)),
    Shape(7, (3, 1), dilation=6, residual=True),
    Shape(17, (1, 1), stride=(2, 2), pool=(2, 2)),
]


def plainly(layer, values):
    shape, (columns, rows, _) = layer.shape, values.shape
    left, top = shape.padding(rows)
    padded = np.pad(values, ((left, 20), (top, 20), (0, 0)))
    sums = np.zeros(
        (columns // shape.stride[0], shape.rows_after(rows) * shape.pool[1], shape.channels)
    )
    for x, y in np.ndindex(sums.shape[:2]):
        window = padded[x * shape.stride[0] :: shape.dilation, y * shape.stride[1] :]
        window = window[: shape.kernel[0], : shape.kernel[1]]
        sums[x, y] = np.tensordot(window, layer.weights, 3) + layer.bias
    groups = sums.reshape(-1, shape.pool[0], shape.rows_after(rows), shape.pool[1], shape.channels)
    result = groups.max(axis=(1, 3)).clip(0)
    return result + values if shape.residual else result


@pytest.mark.parametrize("columns", [4, 12, 52])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_layer_computes_its_definition_whatever_its_sizes(shape, columns):
    rng = np.random.default_rng(columns)
    weights = rng.standard_normal((*shape.kernel, 7, shape.channels), np.float32)
    layer = Layer(shape, weights, rng.standard_normal(shape.channels, np.float32))
    values = rng.standard_normal((columns, 8, 7), np.float32)
    found = Program(partial(layer.add_to, rows=8), 1, 7, 8, "columns")(values.T[None].copy())
    np.testing.assert_allclose(found[0].T, plainly(layer, values), atol=1e-4)


def small_map(rng):
    def matrix(*size):
        return rng.standard_normal(size, np.float32) / np.float32(np.prod(size[:-1]) ** 0.5)

    shapes = [Shape(8, (4, 4), (2, 2), (2, 2)), Shape(12, (1, 2)), Shape(12, (3, 1), residual=True)]
    layers = tuple(
        Layer(s, matrix(*s.kernel, inputs, s.channels), matrix(9, s.channels)[0])
        for s, inputs in zip(shapes, (1, 8, 12), strict=True)
    )
    shape = ContextShape(after=3, width=16, depth=1, heads=2, hidden=24)
    weights = {name: matrix(*size) for name, size in shape.sizes(12)}
    biases = {name: matrix(9, size[1])[0] for name, size in shape.sizes(12)}
    return ConvolutionalMap(8, layers, Context(shape, weights, biases))


@pytest.mark.parametrize("columns", [4, 16, 60])
def test_integers_give_nearly_what_floats_do(columns):
    rng = np.random.default_rng(0)
    exact, ink = small_map(rng), rng.integers(256, size=(8, columns), dtype=np.uint8)
    expected, found = exact(ink), replace(exact, peaks=(3, 3, 4))(ink)
    assert found.shape == (columns // 4, 12)
    assert 0 < np.abs(found - expected).mean() < 0.05 * np.abs(expected).mean()


def test_only_the_context_lets_one_end_of_a_line_change_the_other():
    rng = np.random.default_rng(0)
    whole, ink = small_map(rng), rng.integers(256, size=(8, 400), dtype=np.uint8)
    other = np.hstack([ink[:, :200], 0 * ink[:, 200:]])
    local = replace(whole, context=None)
    assert (local(ink)[0] == local(other)[0]).all()
    assert np.abs(whole(ink)[0] - whole(other)[0]).max() > 0.01


def test_a_map_that_has_run_can_go_to_another_process():
    features, ink = small_map(np.random.default_rng(0)), np.full((8, 40), 99, np.uint8)
    expected = features(ink)
    assert (pickle.loads(pickle.dumps(features))(ink) == expected).all()
