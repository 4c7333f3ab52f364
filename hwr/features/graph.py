"""Networks as graphs of ONNX operators, which ONNX Runtime runs. Decoding needs no PyTorch."""

import os
import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np

from hwr.features.onnx_file import Node, encoded
from hwr.support.arrays import Array
from hwr.support.errors import InputError

Values = str
"""The name of a tensor in a graph."""

_FOLDER_OF_WEIGHTS = "session.model_external_initializers_file_folder_path"
_LARGEST_WEIGHT = 63
"""Without VNNI, x86 adds two products in 16 bits. Seven bits keep that sum from saturating."""


class Graph:
    """Collects operators, from one float32 input."""

    INPUT = "input"

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.constants: dict[Values, Array] = {}
        self._names = (f"v{number}" for number in count())

    def __call__(self, operator: str, *inputs: Values | Array, **attributes: Any) -> Values:
        """Add an operator, and name its result. Arrays among the inputs become constants."""
        names = [part if isinstance(part, str) else self._constant(part) for part in inputs]
        self.nodes.append(Node(operator, names, result := next(self._names), attributes))
        return result

    def reshape(self, values: Values, *shape: int) -> Values:
        return self("Reshape", values, np.array(shape, np.int64))

    def affine(self, values: Values, weights: Array, bias: Array, in_integers: bool) -> Values:
        """values[…, D] · weights[D, C] + bias[C]. Integers are scaled to each line's own range."""
        if not in_integers:
            return self("Add", self("MatMul", values, weights), bias)
        integers, steps = as_integers(weights)
        return self(
            "DynamicQuantizeMatMul", values, integers, steps, "", bias, domain="com.microsoft"
        )

    def _constant(self, array: Array) -> Values:
        self.constants[name := next(self._names)] = np.array(array, order="C")
        return name


def as_integers(weights: Array) -> tuple[Array, Array]:
    """Return int8[…, C] and float32[C], whose product is about weights[…, C]."""
    largest = np.abs(weights).reshape(-1, weights.shape[-1]).max(axis=0)
    steps = (np.maximum(largest, 1e-12) / _LARGEST_WEIGHT).astype(np.float32)
    return np.rint(weights / steps).astype(np.int8), steps


class Program:
    """A graph that is built on first use. Threads may share one, and each call takes one core."""

    def __init__(self, build: Callable[[Graph, Values], Values], *shape: int | str) -> None:
        """`shape` is the input's, with a name for each size that varies."""
        self._build, self._shape = build, shape
        self._session: Any = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Program, (self._build, *self._shape)

    def __call__(self, values: Array) -> Array:
        with self._lock:
            self._session = self._session or _start(self._encoded())
        return np.asarray(self._session.run(None, {Graph.INPUT: values})[0])

    def _encoded(self) -> bytes:
        graph = Graph()
        output = self._build(graph, Graph.INPUT)
        return encoded(graph.nodes, graph.constants, Graph.INPUT, self._shape, output)


class StoredProgram:
    """Anybody's ONNX file, from its first input to its first output. Failures are InputErrors."""

    def __init__(self, content: bytes) -> None:
        self.content, self._lock = content, threading.Lock()
        self._session: Any = None

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return StoredProgram, (self.content,)

    @property
    def session(self) -> Any:
        with self._lock, _blaming_the_network():
            self._session = self._session or _start(self.content, is_foreign=True)
        return self._session

    def __call__(self, values: Array) -> Array:
        session = self.session
        with _blaming_the_network():
            return np.asarray(session.run(None, {session.get_inputs()[0].name: values})[0])


@contextmanager
def _blaming_the_network() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # ONNX Runtime's have no base class of their own.
        cause = textwrap.shorten(str(error), 300)
        raise InputError(f"the model's network cannot be run ({cause})") from error


def _start(content: bytes, is_foreign: bool = False) -> Any:
    # The variable stops the uploader before it starts, and the call stops Windows' tracing.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Every line and page has a size of its own, and an arena would keep the largest for ever.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    if is_foreign:
        options.log_severity_level = 4
        # ONNX may name other files that hold its weights. Below a file, none can be found.
        options.add_session_config_entry(_FOLDER_OF_WEIGHTS, __file__)
    return onnxruntime.InferenceSession(
        content, options, ["CPUExecutionProvider"], enable_fallback=False
    )
