"""Models of every kind of input and output, against ONNX Runtime's Python package and scikit-learn."""

import numpy as np
import onnxruntime
import pandas as pd  # type: ignore[import-untyped]
from casebook import table
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

ABC = ["a", "b", "c"]


def run(book, model, **feeds):
    return onnxruntime.InferenceSession(book.folder / model).run(None, feeds)


def linear(book, name, batch, kind="float32"):
    weights = np.array([[1, -2], [0.5, 3], [-1.5, 0.25]], kind)
    nodes = [("MatMul", "x w", "y"), ("ArgMax", "y", "best", {"axis": 1, "keepdims": 0})]
    outputs = [("y", kind, [batch, 2]), ("best", "int64", [batch])]
    return book.model(name, nodes, [("x", kind, [batch, 3])], outputs, w=weights)


def shapes(book, x, rows):
    any_batch = linear(book, "any", "n")
    y, best = run(book, any_batch, x=x)
    for name, model in [("any", any_batch), ("1", linear(book, "one", 1)), ("4", linear(book, "four", 4))]:
        book.add(
            f"two outputs, batches of {name}",
            rows,
            [("onnx", {"model": model, "features": ABC})],
            table(y=y, best=best),
        )
    half = linear(book, "half", "n", "float16")
    expected = table(y=run(book, half, x=x.astype(np.float16))[0].astype(np.float32))
    book.add("float16", rows, [("onnx", {"model": half, "features": ABC})], expected, tolerance=2e-3)

    picked = {"model": any_batch, "features": ABC, "outputs": ["y[1] as score", "best as kind"]}
    named = table(score=y[:, 1], kind=[["low", "high"][kind] for kind in best])
    book.add(
        "an item, and labels",
        rows,
        [("onnx", picked | {"labels": book.file("two.txt", "low\nhigh\n")})],
        named,
    )
    gaps = [row | {"b": None} if n % 3 == 1 else row for n, row in enumerate(rows)]
    nulls = table(score=[None if n % 3 == 1 else score for n, score in enumerate(y[:, 1])])
    book.add("a null feature gives a null score", gaps, [("onnx", picked)], nulls)
    book.add(
        "after a filter",
        rows,
        [("filter", {"where": "a > 0"}), ("onnx", picked)],
        table(score=y[x[:, 0] > 0, 1]),
    )

    lists = table(v=[x[0], x[1], [1, 2], None, [1, None, 3], x[5], [1, "two", 3]])
    scores = table(score=[y[0, 1], y[1, 1], None, None, None, y[5, 1], None])
    says = ["offset 3", "The list v must have 3 numbers. It has 2."]
    book.add("a list of features", lists, [("onnx", picked | {"features": ["v"]})], scores, says)

    ports = [("left", "float64", ["n", 2]), ("big", "int64", ["n"])]
    nodes = [("Neg", "left", "minus"), ("Add", "big one", "next")]
    pair = book.model(
        "pair", nodes, ports, [("minus", "float64", [None, None]), ("next", "int64", None)], one=np.int64(1)
    )
    stage = (
        "onnx",
        {"model": pair, "features": ['a as "left"', "9007199254740992 + _offset * 2 as big", 'c as "left"']},
    )
    exact = ("compute", {"select": ["next - 9007199254740992 as rest"]})
    book.add(
        "two inputs, and shapes that are not declared",
        rows,
        [stage, exact],
        table(minus=-x[:, ::2], rest=range(3, 2 * len(x) + 2, 2)),
    )
    whole = book.model(
        "whole",
        [("ReduceSum", "x", "sum", {"keepdims": 0})],
        [("x", "float32", [3])],
        [("sum", "float32", [])],
    )
    book.add(
        "no axis for the batch", rows, [("onnx", {"model": whole, "features": ABC})], table(sum=x.sum(1))
    )
    mixed = book.model(
        "mixed",
        [("ReduceSum", "x", "sum", {"keepdims": 0})],
        [("x", "float32", ["n", 3])],
        [("sum", "float32", [])],
    )
    book.add(
        "a model that mixes its rows gets one at a time",
        rows,
        [("onnx", {"model": mixed, "features": ABC})],
        table(sum=x.sum(1)),
    )

    echo = book.model(
        "echo", [("Neg", "x", "y")], [("x", "float32", [4, 3])], [(n, "float32", [4, 3]) for n in "yx"]
    )
    book.add(
        "an input that is an output too", rows, [("onnx", {"model": echo, "features": ABC})], table(y=-x, x=x)
    )

    nodes = [("ReduceMax", "x", "top", {"axes": [1]}), ("Squeeze", "top", "y")]
    squeezed = book.model("squeezed", nodes, [("x", "float32", ["n", 3])], [("y", "float32", None)])
    book.add(
        "a squeeze of one row",
        rows[:4],
        [("onnx", {"model": squeezed, "features": ABC})],
        table(y=x[:4].max(1)),
    )

    def refuse(name, params, *says):
        book.refuse(name, rows, [("onnx", {"model": any_batch, "features": ABC} | params)], *says)

    refuse("too few features", {"features": ["a", "b"]}, "input x is float32[n, 3]", "2 values a row (a, b)")
    refuse("a missing column", {"features": ["a", "b", "cc"]}, "features: No message has had a field cc")
    refuse("no features", {"features": []}, "List the columns that go into x (float32[n, 3])")
    refuse("text for a number", {"features": ["a", "b", "'x' as c"]}, "takes numbers, but c is string")
    refuse("a missing output", {"outputs": ["bset"]}, "no output bset", "It has y, best")
    refuse("a missing item", {"outputs": ["y[2]"]}, "no y[2]", "2 values")
    refuse("an input with nothing", {"model": pair, "features": ["a as big"]}, "input left (float64[n, 2])")
    refuse("a missing file", {"model": "none.onnx"}, "Cannot read none.onnx", "No such file")
    cut = book.file("cut.onnx", (book.folder / any_batch).read_bytes()[:70])
    refuse("a file that is cut short", {"model": cut}, "cut.onnx is not an ONNX model, or is cut short")
    refuse("a checkpoint", {"model": book.file("net.pt", b"PK\x03\x04" + bytes(60))}, "Export it to ONNX")
    odd = book.model(
        "odd", [("Frobnicate", "x", "y")], [("x", "float32", [1, 3])], [("y", "float32", [1, 3])]
    )
    refuse("an unknown operator", {"model": odd}, "Cannot load odd.onnx", "Frobnicate")


def scikit_learn(book, x, rows):
    kinds = np.array(["ham", "spam", "eggs"])[x.argmax(1)]
    forest = RandomForestClassifier(5, random_state=0).fit(x, kinds)
    stage = (
        "onnx",
        {
            "model": book.file("forest.onnx", to_onnx(forest, x, target_opset=17).SerializeToString()),
            "features": ABC,
        },
    )
    expected = table(output_label=forest.predict(x), output_probability=forest.predict_proba(x))
    book.add("a forest, with its map of classes", rows, [stage], expected)
    book.add(
        "classes named by the map",
        rows,
        [stage, ("classify", {})],
        table(label=forest.predict(x), score=forest.predict_proba(x).max(1)),
    )

    numbered = LogisticRegression().fit(x, 1 + (x[:, 0] > 0))
    name = book.file("numbered.onnx", to_onnx(numbered, x, target_opset=17).SerializeToString())
    stages = [("onnx", {"model": name, "features": ABC, "labels": "two.txt"}), ("classify", {})]
    expected = table(
        output_label=numbered.predict(x), label=np.array(["low", "high"])[numbered.predict(x) - 1]
    )
    book.add("classes that do not start at 0", rows, stages, expected)

    frame = pd.DataFrame({"shop": kinds.astype(object), "a": x[:, 0]})
    columns = ColumnTransformer([("shop", OneHotEncoder(), ["shop"])], remainder="passthrough")
    model = make_pipeline(columns, LogisticRegression()).fit(frame, x[:, 1] > 0)
    types = [("shop", StringTensorType([None, 1])), ("a", FloatTensorType([None, 1]))]
    name = book.file("columns.onnx", to_onnx(model, initial_types=types, target_opset=17).SerializeToString())
    stage = ("onnx", {"model": name, "outputs": ["output_probability[1] as score"]})
    book.add(
        "inputs that are named as columns",
        table(a=x[:, 0], shop=kinds),
        [stage],
        table(score=model.predict_proba(frame)[:, 1]),
    )
    shops = ["pub" if n in (4, 5, 30) else kind for n, kind in enumerate(kinds)]
    scores = [
        None if shop == "pub" else score
        for shop, score in zip(shops, model.predict_proba(frame)[:, 1], strict=True)
    ]
    says = ["3 rows could not be used", "offset 5. The model refused the row", "Unknown Category"]
    book.add(
        "an unknown category costs one row", table(a=x[:, 0], shop=shops), [stage], table(score=scores), says
    )
    lookup = book.model(
        "lookup", [("Gather", "two x", "y")], [("x", "int64", ["n"])], [("y", "float32", ["n"])], two=x[0, :2]
    )
    book.add(
        "a model that refuses every row",
        table(x=[7] * 120),
        [("onnx", {"model": lookup})],
        None,
        ["all of its first 100"],
        1,
    )


def classes(book):
    logits = book.random.normal(0, 3, (5, 40)).astype(np.float32)
    chances = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    same = book.model(
        "same", [("Identity", "x", "y")], [("x", "float32", ["n", 40])], [("y", "float32", ["n", 40])]
    )
    model = ("onnx", {"model": same, "features": ["v"]})
    labels = book.file("forty.txt", "".join(f"{n},kind {n}\r\n" for n in range(40)))
    top = [
        {
            "_offset": row + 1,
            "rank": rank + 1,
            "label": f"kind {kind}",
            "class": kind,
            "score": chances[row, kind],
        }
        for row in range(5)
        for rank, kind in enumerate(np.argsort(-logits[row])[:3])
    ]
    nothing = dict.fromkeys(top[0]) | {"_offset": 6}
    stages = [model, ("classify", {"top": 3, "labels": labels})]
    book.add("the top three of logits", table(v=[*logits, None]), stages, [*top, nothing])
    book.add(
        "chances stay as they are", table(v=chances), [model, ("classify", {})], table(score=chances.max(1))
    )
    wrong = [model, ("classify", {"labels": "two.txt"})]
    book.refuse(
        "labels of another model", table(v=logits), wrong, "two.txt names 2 classes, but y has scores for 40"
    )
    book.refuse("nothing to classify", table(v=logits), [("classify", {})], "its input has no tensor")


def write(book):
    x = book.random.normal(0, 2, (37, 3)).astype(np.float32)
    rows = table(a=x[:, 0], b=x[:, 1], c=x[:, 2])
    shapes(book, x, rows)
    scikit_learn(book, x, rows)
    classes(book)
