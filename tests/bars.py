"""A script whose letters are bars, each in its own row, and a CTC network that reads it."""

import numpy as np

from hwr.features.graph import Graph
from hwr.features.onnx_file import encoded

LETTERS = " abcdefghijklmnopqrstuvwxyzſ\u0301α"
HEIGHT, STRIDE, PITCH, MARGIN = 3 * len(LETTERS), 8, 24, 24


def written(*letters):
    """Each is a letter, or several that are about equally clear. The first of those is clearest."""
    image = np.full((HEIGHT, 2 * MARGIN + PITCH * len(letters)), 255, np.uint8)
    for at, rivals in enumerate(letters):
        for rank, letter in enumerate(rivals):
            top, left = 3 * LETTERS.index(letter), MARGIN + PITCH * at
            image[top : top + 3, left : left + STRIDE] = 12 * rank
    return image


def network(pixels="kraken", channels=1, blank_last=False, softmax=False, width="columns"):
    """The bytes of an ONNX file. With a softmax, its frames come before its labels."""
    weights = np.zeros((len(LETTERS) + 1, channels, HEIGHT, STRIDE), np.float32)
    for label in range(len(LETTERS)):
        weights[label + 1, :, 3 * label : 3 * label + 3] = 8 / (channels * STRIDE)
    bias = np.eye(len(weights), dtype=np.float32)[0] * 12
    graph = Graph()
    gain, shift = {"kraken": (1, 0), "paddle": (-0.5, 0.5), "plain": (-1, 1)}[pixels]
    ink = graph("Add", graph("Mul", Graph.INPUT, np.array(gain, "f")), np.array(shift, "f"))
    own = (np.roll(array, -blank_last, axis=0) for array in (weights, bias))
    output = graph("Conv", ink, *own, strides=(1, STRIDE))
    if softmax:
        frames = graph("Transpose", graph.reshape(output, 1, len(bias), -1), perm=(0, 2, 1))
        output = graph("Softmax", frames)
    return encoded(graph.nodes, graph.constants, Graph.INPUT, (1, channels, HEIGHT, width), output)


def write_network(folder, **options):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "alphabet.txt").write_text("\n".join(LETTERS), "utf-8")
    (folder / "bars.onnx").write_bytes(network(**options))
    return folder / "bars.onnx"
