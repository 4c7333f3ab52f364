"""An optical model as a header and plain arrays."""

from dataclasses import asdict
from math import prod
from typing import Any

import numpy as np

from hwr.features.attention import Context, ContextShape
from hwr.features.convolution import ConvolutionalMap, Layer, Shape
from hwr.features.graph import StoredProgram
from hwr.features.polynomial import expanded_size
from hwr.features.windows import WindowPca, windows
from hwr.hmm.mixtures import Mixtures
from hwr.hmm.topology import Topology
from hwr.imaging.normalization import COLUMN_MULTIPLE, NORMALIZER, ROWS
from hwr.imaging.scaling import LineStyle
from hwr.language.packing import require
from hwr.loglinear.model import LogLinear
from hwr.model.ctc import CtcEmissions
from hwr.model.emissions import Emissions, GaussianEmissions, HybridEmissions, PolynomialMap
from hwr.model.model import OpticalModel
from hwr.support.arrays import Array

Header = dict[str, Any]
Arrays = dict[str, Array]

_CTC_FIELDS = ("codec", "blank", "label_count", "label_axis", "gives_probabilities")


def pack_optical(optical: OpticalModel) -> tuple[Header, Arrays]:
    emissions = optical.emissions
    if isinstance(emissions, CtcEmissions):
        labels = {name: getattr(emissions, name) for name in _CTC_FIELDS}
        network = {"network": np.frombuffer(emissions.network.content, np.uint8)}
        return {"features": emissions.name, "lines": asdict(emissions.style), **labels}, network
    header: Header = {
        "topology": {n: v for n, v in asdict(optical.topology).items() if n != "variants"},
        "features": emissions.name,
        "normalizer": optical.normalizer,
    }
    if isinstance(emissions, GaussianEmissions):
        return header, asdict(emissions.pca) | asdict(emissions.mixtures)
    arrays = asdict(emissions.classifier) | {"log_prior": emissions.log_prior}
    if isinstance(emissions.features, PolynomialMap):
        return header, arrays | asdict(emissions.features.pca)
    header["layers"] = [layer.shape._asdict() for layer in emissions.features.layers]
    for index, layer in enumerate(emissions.features.layers):
        arrays |= {f"layer{index}_weights": layer.weights, f"layer{index}_bias": layer.bias}
    header["peaks"] = emissions.features.peaks
    if context := emissions.features.context:
        header["context"] = context.shape._asdict()
        for name, weights in context.weights.items():
            arrays |= {
                f"context_{name}_weights": weights,
                f"context_{name}_bias": context.biases[name],
            }
    return header, arrays


def unpack_optical(header: Header, arrays: Arrays) -> OpticalModel:
    """Checks every size, since the kernels check none."""
    if header["features"] == CtcEmissions.name:
        emissions = _ctc(header, arrays)
        return OpticalModel(emissions.topology, emissions)
    topology, normalizer = _topology(**header["topology"]), header["normalizer"]
    require(normalizer in range(1, NORMALIZER + 1), "the normaliser is unknown")
    return OpticalModel(topology, _emissions(header, arrays, topology.state_count), normalizer)


def _ctc(header: Header, arrays: Arrays) -> CtcEmissions:
    codec, blank, count, axis, _ = fields = [header[name] for name in _CTC_FIELDS]
    labels = [blank, *(label for own in codec.values() for label in own)]
    require(codec and all(codec) and all(codec.values()), "the alphabet has an empty entry")
    require(all(type(n) is int and 0 <= n < count for n in labels), "a label is out of range")
    require(count in range(2, 1 << 17) and axis in range(4), "the output is impossible")
    network = StoredProgram(arrays["network"].tobytes())
    return CtcEmissions(network, LineStyle(**header["lines"]), *fields)


def _emissions(header: Header, arrays: Arrays, states: int) -> Emissions:
    name = header["features"]
    if name == "gmm":
        pca = _pca(arrays)
        return GaussianEmissions(pca, _mixtures(arrays, states, pca.components.shape[1]))
    features: PolynomialMap | ConvolutionalMap
    if name == "conv":
        features = _convolutional_map(header, arrays)
        size = features.layers[-1].shape.channels
    else:
        features = PolynomialMap(_pca(arrays), {"poly1": 1, "poly2": 2, "poly3": 3}[name])
        size = expanded_size(features.pca.components.shape[1], features.degree)
    classifier = LogLinear(
        _floats(arrays["weights"], size, states), _floats(arrays["bias"], states)
    )
    return HybridEmissions(features, classifier, _floats(arrays["log_prior"], states))


def _topology(alphabet: list[str], lengths: list[int], skip_penalty: float) -> Topology:
    require(all(isinstance(g, str) and g for g in alphabet), "a grapheme is not text")
    require(len(set(alphabet)) == len(alphabet) == len(lengths), "the alphabet does not fit")
    require(alphabet[0] == " " and lengths[0] == 1, "white space does not come first")
    require(_counts(*lengths) and min(lengths[1:]) >= 2, "a grapheme has too few states")
    require(0 <= skip_penalty < 1e6, "the skip penalty is impossible")
    return Topology(tuple(alphabet), tuple(lengths), float(skip_penalty))


def _pca(arrays: Arrays) -> WindowPca:
    size = windows(np.zeros((ROWS, COLUMN_MULTIPLE), np.uint8)).shape[1]
    components = arrays["components"]
    return WindowPca(_floats(arrays["mean"], size), _floats(components, size, components.shape[1]))


def _mixtures(arrays: Arrays, states: int, size: int) -> Mixtures:
    first, variance = arrays["first_density"].astype(np.int64), _floats(arrays["variance"], size)
    require(first.shape == (states + 1,) and first[0] == 0, "the mixtures do not fit the states")
    require((np.diff(first) > 0).all() and (variance > 0).all(), "a mixture is empty or flat")
    means = _floats(arrays["means"], first[-1], size)
    return Mixtures(means, _floats(arrays["log_weights"], first[-1]), first, variance)


def _convolutional_map(header: Header, arrays: Arrays) -> ConvolutionalMap:
    layers, channels, rows, context = [], 1, ROWS, None
    for index, entry in enumerate(header["layers"]):
        fields: Header = {k: tuple(v) if isinstance(v, list) else v for k, v in entry.items()}
        shape = Shape(**fields)
        (width, height), steps = shape.kernel, (*shape.stride, *shape.pool)
        require(
            len(steps) == 4 and _counts(width, height, shape.dilation, *steps), "a layer is odd"
        )
        reduction = shape.stride[1] * shape.pool[1]
        require(rows % reduction == 0 and height <= rows, "a layer does not fit its input")
        require(height < rows or reduction == 1, "a layer pools a single row")
        keeps_size = prod(steps) == 1 and (shape.channels, shape.rows_after(rows)) == (
            channels,
            rows,
        )
        require(keeps_size or not shape.residual, "a residual layer changes the size")
        weights = _floats(arrays[f"layer{index}_weights"], width, height, channels, shape.channels)
        layers.append(Layer(shape, weights, _floats(arrays[f"layer{index}_bias"], shape.channels)))
        channels, rows = shape.channels, shape.rows_after(rows)
        if "context" in header and header["context"]["after"] == len(layers) and rows == 1:
            context = _context(ContextShape(**header["context"]), channels, arrays)
    require(context or "context" not in header, "the context has no place among the layers")
    peaks = tuple(map(float, header.get("peaks", ())))
    require(len(peaks) <= (context.shape.after if context else len(layers)), "peaks are too many")
    require(all(1e-6 < peak < 1e6 for peak in peaks), "a peak is impossible")
    features = ConvolutionalMap(ROWS, tuple(layers), context, peaks)
    require(
        rows == 1 and COLUMN_MULTIPLE % features.columns_per_frame == 0, "the layers do not fit"
    )
    return features


def _context(shape: ContextShape, channels: int, arrays: Arrays) -> Context:
    is_sound = _counts(shape.group, shape.depth, shape.heads, shape.taps) and shape.taps % 2
    require(is_sound and shape.width > 0 and shape.width % shape.heads == 0, "the context is odd")
    sizes = dict(shape.sizes(channels))
    return Context(
        shape,
        {name: _floats(arrays[f"context_{name}_weights"], *size) for name, size in sizes.items()},
        {name: _floats(arrays[f"context_{name}_bias"], size[1]) for name, size in sizes.items()},
    )


def _floats(array: Array, *shape: int) -> Array:
    require(array.shape == shape and array.dtype.kind == "f", "an array has the wrong shape")
    require(np.isfinite(array).all(), "an array holds NaN or infinity")
    return array.astype(np.float32, copy=False)


def _counts(*values: int) -> bool:
    return all(type(value) is int and 0 < value <= 64 for value in values)
