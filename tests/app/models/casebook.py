"""Writes the cases of model_cases_test.cpp into a folder: for each a pipeline, its input and its answer.

The answers come from ONNX Runtime's Python package, scikit-learn, Pillow and NumPy.
"""

import base64
import importlib
import io
import json
import sys
from pathlib import Path

import numpy as np
from onnx import helper, numpy_helper


class Book:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.random = np.random.default_rng(7)
        self.cases = []

    def file(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def model(self, name, nodes, inputs, outputs, **weights):
        """A node is (operator, inputs, output, attributes), and a port (name, type, sizes)."""

        def ports(entries):
            return [
                helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(np.dtype(t)), s)
                for n, t, s in entries
            ]

        made = [
            helper.make_node(op, given.split(), [out], **(rest[0] if rest else {}))
            for op, given, out, *rest in nodes
        ]
        constants = [numpy_helper.from_array(np.asarray(value), key) for key, value in weights.items()]
        graph = helper.make_graph(made, name, ports(inputs), ports(outputs), constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        return self.file(name + ".onnx", model.SerializeToString())

    def add(self, name, rows, stages, expected=None, says=(), code=0, tolerance=1e-5):
        """`says` must all be on standard error. Only the columns of `expected` are kept."""
        stem = f"case{len(self.cases)}"
        path = self.file(stem + ".jsonl", "".join(json.dumps(row, default=plain) + "\n" for row in rows))
        kept = [("compute", {"keep": list(expected[0])})] if expected else []
        chain = [("file", {"path": path}), *stages, *kept, ("write_file", {"path": "-"})]
        specs = [
            {"id": f"s{n}", "type": kind, "params": params, "inputs": [f"s{n - 1}"] if n else []}
            for n, (kind, params) in enumerate(chain)
        ]
        pipeline = self.file(stem + ".json", json.dumps({"millrace": 1, "stages": specs}, default=plain))
        self.cases.append(
            dict(name=name, pipeline=pipeline, expected=expected, says=says, code=code, tolerance=tolerance)
        )

    def refuse(self, name, rows, stages, *says):
        self.add(name, rows, stages, says=says, code=2)


def plain(value):
    return value.tolist()


def encoded(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return base64.b64encode(stream.getvalue()).decode()


def table(**columns):
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


if __name__ == "__main__":
    book = Book(sys.argv[1])
    for module in ("onnx_cases", "image_cases", "layer_cases", "learn_cases"):
        importlib.import_module(module).write(book)
    print(json.dumps(book.cases, default=plain))
