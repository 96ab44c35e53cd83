"""Independent figures for public_models_broker_test.cpp. Each command prints numbers on one line."""

import json
import sys

import numpy as np
import onnxruntime
import pandas as pd  # type: ignore[import-untyped]
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler


def rows_of(path):
    with open(path) as lines:
        return [json.loads(line) for line in lines]


def outputs(model, path):
    """The rows, and the greatest difference between our outputs and the Python package's for our `_input`."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options)
    (port,) = session.get_inputs()
    rows, worst = rows_of(path), 0
    for row in rows:
        tensor = np.array([row["_input"]], np.float32).astype(np.float16 if "16" in port.type else np.float32)
        for output, theirs in zip(session.get_outputs(), session.run(None, {port.name: tensor}), strict=True):
            ours = np.array(row[output.name])
            assert ours.shape == theirs.shape[1:]
            worst = max(worst, (abs(ours - theirs[0]) / np.maximum(1, abs(ours))).max())
    return len(rows), worst


def areas(table, path):
    """Our area under the ROC curve, and scikit-learn's when it too scores each batch before it learns."""
    frame = pd.read_csv(table)
    x, y = frame.drop(columns=["Time", "Class"]).to_numpy(), frame["Class"].to_numpy()
    ours = pd.DataFrame(rows_of(path))
    assert (ours["Class"] == y).all()
    scaler, model, scores = StandardScaler(), SGDClassifier("log_loss", shuffle=False), np.zeros(len(y))
    for first in range(0, len(y), 32):
        batch = slice(first, first + 32)
        if first:
            scores[batch] = model.decision_function(scaler.transform(x[batch]))
        model.partial_fit(scaler.partial_fit(x[batch]).transform(x[batch]), y[batch], classes=[0, 1])
    return roc_auc_score(y, ours["score"]), roc_auc_score(y, scores)


if __name__ == "__main__":
    print(*{"outputs": outputs, "areas": areas}[sys.argv[1]](*sys.argv[2:]))
