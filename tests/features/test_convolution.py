import numpy as np
import pytest

from hwr.features.convolution import Layer, Shape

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
    np.testing.assert_allclose(layer(values), plainly(layer, values), atol=1e-4)
