"""Writes an ONNX graph node by node, with its weights in a file beside it."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

WEIGHTS_FILE = "weights.bin"
ALIGNMENT_BYTES = 1 << 16
CONTRIB_DOMAIN = "com.microsoft"
CONTRIB_OPERATORS = ("FusedMatMul", "MatMulIntegerToFloat", "QuickGelu")
FLOAT, INT = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64


class Graph:
    """A graph builder. Values are referenced by name; list and array inputs become constants."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._graph = onnx.GraphProto(name="model")
        self._names = (f"v{number}" for number in count())

    def add_input(self, name: str, data_type: int, shape: list[int | None]) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, data_type, shape))
        return name

    def add_output(self, name: str, data_type: int) -> None:
        self._graph.output.append(helper.make_tensor_value_info(name, data_type, None))

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.add_node(1, operator, *inputs, **attributes)[0]

    def add_node(
        self, output_count: int, operator: str, *inputs: Any, **attributes: Any
    ) -> list[str]:
        names = [next(self._names) for _ in range(output_count)]
        input_names = [
            x if isinstance(x, str) else self._add_constant(np.asarray(x)) for x in inputs
        ]
        domain = CONTRIB_DOMAIN if operator in CONTRIB_OPERATORS else None
        node = helper.make_node(operator, input_names, names, domain=domain, **attributes)
        self._graph.node.append(node)
        return names

    def save(self, name: str) -> None:
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(CONTRIB_DOMAIN, 1)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=11)
        (self._directory / name).write_bytes(model.SerializeToString())

    def _add_constant(self, array: NDArray[Any]) -> str:
        """Add an initializer. Large arrays are written to disk immediately, to bound memory."""
        name = next(self._names)
        if array.nbytes < ALIGNMENT_BYTES:
            tensor = numpy_helper.from_array(array, name)
        else:
            data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensor = onnx.TensorProto(name=name, dims=array.shape, data_type=data_type)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            with (self._directory / WEIGHTS_FILE).open("ab") as file:
                location = {"location": WEIGHTS_FILE, "offset": file.tell(), "length": array.nbytes}
                file.write(array.tobytes() + bytes(-array.nbytes % ALIGNMENT_BYTES))
            for key, value in location.items():
                tensor.external_data.add(key=key, value=str(value))
        self._graph.initializer.append(tensor)
        return name
