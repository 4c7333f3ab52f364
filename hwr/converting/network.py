"""A network in ONNX as an optical model. What its file does not state is found by running it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from hwr.features.graph import StoredProgram
from hwr.imaging.scaling import LineStyle, scaled_image
from hwr.model.ctc import CtcEmissions
from hwr.model.labels import Codec
from hwr.support.arrays import Array
from hwr.support.errors import InputError

_NARROW, _WIDE = 192, 384


class Output(NamedTuple):
    label_axis: int
    label_count: int
    gives_probabilities: bool
    likeliest: int
    """The label that it gives most often, which is the blank."""
    style: LineStyle
    """With the stride."""

    def emissions(self, network: StoredProgram, codec: Codec, blank: int) -> CtcEmissions:
        if max(label for labels in codec.values() for label in labels) >= self.label_count:
            raise InputError(f"its alphabet has more labels than its network's {self.label_count}")
        shape = self.label_count, self.label_axis, self.gives_probabilities
        return CtcEmissions(network, self.style, codec, blank, *shape)


def probed(network: StoredProgram, style: LineStyle) -> Output:
    narrow, wide = (network(style.tensor(_paper(style, width))) for width in (_NARROW, _WIDE))
    sizes = list(zip(narrow.shape, wide.shape, strict=True))
    frames = [(few, many) for few, many in sizes if few < many]
    labels = [axis for axis, (few, many) in enumerate(sizes) if few == many > 1]
    if len(frames) != 1 or len(labels) != 1 or wide.dtype.kind != "f":
        raise InputError(f"gives no scores of letters along a line, but an array of {wide.shape}")
    [(few, many)], [axis] = frames, labels
    rows = np.moveaxis(wide, axis, -1).reshape(many, -1)
    stride = (_WIDE - _NARROW) / (many - few)
    own_padding = max(few * stride - _NARROW - 2 * style.padding, 0) / 2
    return Output(
        axis,
        rows.shape[1],
        bool(rows.min() >= 0 and np.allclose(rows.sum(axis=1), 1, atol=0.01)),
        int(np.bincount(rows.argmax(axis=1)).argmax()),
        replace(style, stride=stride, own_padding=own_padding),
    )


def _paper(style: LineStyle, width: int) -> Array:
    return scaled_image(style, Image.new("L", (width, style.height), 255))
