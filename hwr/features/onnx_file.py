"""A graph as the bytes of an ONNX file.

The package onnx would write them too, but importing it takes a fifth of the time of a run on one
page. The fields have the numbers of onnx.proto, and a test holds the result against that package's.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hwr.support.arrays import Array

OPSETS, IR_VERSION = {"": 17, "com.microsoft": 1}, 8
_DATA_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9}
# An attribute's field and type, by its Python type and whether it is a list of such.
_ATTRIBUTES = {
    **{(float, False): (2, 1), (int, False): (3, 2), (str, False): (4, 3)},
    **{(float, True): (7, 6), (int, True): (8, 7)},
}


class Node(NamedTuple):
    operator: str
    inputs: list[str]
    output: str
    attributes: dict[str, Any]
    """The operator's `domain` may be among them."""


def encoded(
    nodes: Sequence[Node],
    constants: Mapping[str, Array],
    input_: str,
    shape: Sequence[int | str],
    output: str,
) -> bytes:
    """The input and output are float32, and `shape` has a name for each size that varies."""
    sizes = field(1, *(field(2 if isinstance(size, str) else 1, size) for size in shape))
    floats = field(1, _DATA_TYPES["float32"])
    graph = [
        field(1, *map(_node, nodes)),
        field(2, "network"),
        field(5, *(_tensor(name, array) for name, array in constants.items())),
        field(11, field(1, input_) + field(2, field(1, floats + field(2, sizes)))),
        field(12, field(1, output) + field(2, field(1, floats))),
    ]
    opsets = (field(1, domain) + field(2, version) for domain, version in OPSETS.items())
    return field(1, IR_VERSION) + field(7, b"".join(graph)) + field(8, *opsets)


def _node(node: Node) -> bytes:
    attributes = dict(sorted(node.attributes.items()))
    domain = field(7, attributes.pop("domain")) if "domain" in attributes else b""
    ends = field(1, *node.inputs) + field(2, node.output) + field(4, node.operator)
    return ends + field(5, *(_attribute(*item) for item in attributes.items())) + domain


def _attribute(name: str, value: Any) -> bytes:
    is_list = isinstance(value, list | tuple)
    values = [
        item.item() if hasattr(item, "item") else item for item in (value if is_list else [value])
    ]
    number, kind = _ATTRIBUTES[type(values[0]), is_list]
    return field(1, name) + field(number, *values) + field(20, kind)


def _tensor(name: str, array: Array) -> bytes:
    head = field(1, *array.shape) + field(2, _DATA_TYPES[array.dtype.name]) + field(8, name)
    return head + field(9, array.tobytes())


def field(number: int, *values: int | float | str | bytes) -> bytes:
    """A field of a protocol buffer, once for each value."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value % 2**64)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
