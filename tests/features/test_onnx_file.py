import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from hwr.features.onnx_file import IR_VERSION, OPSETS, Node, encoded

NODES = [
    Node("Conv", ["in", "", "weights"], "a", {"strides": (1, 2), "pads": [0, np.int64(300)]}),
    Node("Other", ["a"], "out", {"domain": "com.microsoft", "axis": -1, "mode": "édge"}),
    Node("Third", [], "b", {"epsilon": 1e-5, "scales": [0.5, 2.0], "alpha": np.float32(2)}),
]
CONSTANTS = {
    "weights": np.arange(600, dtype=np.float32).reshape(2, 300),
    **{name: np.array(1, name) for name in ("uint8", "int8", "int32", "int64", "bool")},
}


def test_the_file_is_what_the_package_onnx_makes():
    graph = helper.make_graph(
        [helper.make_node(op, ins, [out], **fields) for op, ins, out, fields in NODES],
        "network",
        [helper.make_tensor_value_info("in", TensorProto.FLOAT, (1, "columns", 32))],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in CONSTANTS.items()],
    )
    opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
    theirs = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    ours = encoded(NODES, CONSTANTS, "in", (1, "columns", 32), "out")
    assert onnx.load_from_string(ours) == theirs
