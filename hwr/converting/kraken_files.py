"""kraken's two kinds of file, as metadata and named arrays. Neither holds code."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hwr.converting import ppocr, vgsl
from hwr.converting.network import probed
from hwr.converting.protobuf import Message
from hwr.features.graph import Graph, StoredProgram
from hwr.features.onnx_file import encoded
from hwr.imaging.scaling import LineStyle
from hwr.model.ctc import CtcEmissions
from hwr.support.archive import MAX_UNPACKED_BYTES
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import read_bytes

Metadata = dict[str, Any]
Weights = dict[str, Array]
"""By PyTorch's names. Those from Core ML are flat."""

_PADDING = 16
"""kraken's default, which it uses whatever a model was trained with."""
_NO_RECOGNIZER = "holds no model that reads text; a segmentation model cannot be added"


def kraken_emissions(path: Path) -> CtcEmissions:
    metadata, weights = (_core_ml if path.suffix.lower() == ".mlmodel" else _safetensors)(path)
    graph, kind = Graph(), metadata.get("_model", "TorchVGSLModel")
    if kind == "PPOCRv6Model":
        channels, height = 3, metadata.get("height", 96)
        output = ppocr.add_to(graph, weights)
    elif kind == "TorchVGSLModel":
        channels, height, output = vgsl.add_to(graph, metadata["vgsl"], weights)
    else:
        raise InputError(f"is a {kind}; hwr knows kraken's VGSL and PP-OCRv6 models")
    shape = 1, channels, height, "columns"
    network = StoredProgram(encoded(graph.nodes, graph.constants, Graph.INPUT, shape, output))
    codec = json.loads(stated) if isinstance(stated := metadata.get("codec"), str) else stated
    if not codec:
        raise InputError("has no alphabet, so it has not been trained to read")
    is_binary, is_outlined = (
        metadata.get("one_channel_mode") == "1",
        metadata.get("seg_type") == "baselines",
    )
    style = LineStyle(
        height,
        "rgb" if channels == 3 else "binary" if is_binary else "grey",
        "outline" if is_outlined else "box" if channels == 3 else "centred box",
        "kraken",
        _PADDING,
    )
    return probed(network, style).emissions(network, codec, 0)


def _safetensors(path: Path) -> tuple[Metadata, Weights]:
    from safetensors import SafetensorError, deserialize, safe_open

    try:
        with safe_open(path, "numpy") as file:
            stated = (file.metadata() or {}).get("kraken_meta")
    except SafetensorError as error:
        raise ValueError(error) from error
    if stated is None:
        raise InputError("holds weights, but not of a kraken model")
    for prefix, metadata in json.loads(stated).items():
        if "recognition" in (metadata.get("_tasks") or ()):
            tensors = deserialize(read_bytes(path, MAX_UNPACKED_BYTES))
            return metadata, {
                name.removeprefix(f"{prefix}.nn."): _floats(tensor)
                for name, tensor in tensors
                if name.startswith(f"{prefix}.nn.") and "F" in tensor["dtype"]
            }
    raise InputError(_NO_RECOGNIZER)


def _floats(tensor: dict[str, Any]) -> Array:
    if tensor["dtype"] == "BF16":  # NumPy lacks it. It is the upper half of a float32.
        values = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
    else:
        values = np.frombuffer(tensor["data"], f"<f{int(tensor['dtype'][1:]) // 8}")
    return values.astype(np.float32).reshape(tensor["shape"])


def _core_ml(path: Path) -> tuple[Metadata, Weights]:
    """The numbers are those of the fields in Model.proto and NeuralNetwork.proto."""
    model = Message(read_bytes(path, MAX_UNPACKED_BYTES))
    stated = model.child(2).child(100).mapping(100)
    metadata = json.loads(stated.pop("kraken_meta", "{}")) | stated
    if "vgsl" not in metadata:
        raise InputError("is not a kraken model")
    if "segmentation" in (metadata.get("model_type") or ""):
        raise InputError(_NO_RECOGNIZER)
    return metadata, {
        name: np.frombuffer(b"".join(part.value(1) for part in parts), "<f4")
        for layer in model.child(500).children(1)
        for name, parts in _parts_of(layer)
    }


def _parts_of(layer: Message) -> Iterator[tuple[str, list[Message]]]:
    name = layer.text(1)
    for kind, suffix, module, weight in (100, "_conv", "co", 90), (140, "_lin", "lin", 20):
        for own in layer.children(kind):
            yield f"{name.removesuffix(suffix)}.{module}.weight", own.children(weight)
            yield f"{name.removesuffix(suffix)}.{module}.bias", own.children(weight + 1)
    for part, role in zip(layer.child(500).children(20), ("weight", "bias"), strict=False):
        yield f"{name}.layer.{role}", [part]
    for lstm in layer.children(420) + layer.children(430):
        for own, direction in zip(lstm.children(20), ("", "_reverse"), strict=False):
            for role, first in ("weight_ih", 1), ("weight_hh", 20), ("bias_hh", 40):
                gates = [own.child(first + gate) for gate in range(4)]
                yield f"{name.removesuffix('_transposed')}.layer.{role}_l0{direction}", gates
