"""Trains the demo models of resources/models/ on what the playground's generators make up.

    ./dev models

They know only that made-up data, and are of no use on real payments or real roads.
"""

import argparse
import io
import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
from skl2onnx import to_onnx
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from traffic import CLASSES, train_detector

ROOT = Path(__file__).resolve().parents[2]
FEATURES = ["amount", "distance_km", "hour", "recent", "online", "new_device"]


def sample(topic: str, count: int, seed: int) -> list[bytes]:
    """The playground itself starts from seed 1, so training keeps away from that."""
    command = [str(ROOT / "build/playground_sample"), topic, str(count), str(seed)]
    stream = io.BytesIO(subprocess.check_output(command))
    return [stream.read(int(stream.readline())) for _ in range(count)]


def train_fraud() -> onnx.ModelProto:
    rows = [json.loads(message) for message in sample("payments", 80_000, 100)]
    x = np.array([[row[name] for name in FEATURES] for row in rows], np.float32)
    y = np.array([row["is_fraud"] for row in rows], np.int64)
    model = make_pipeline(StandardScaler(), MLPClassifier((24, 12), early_stopping=True, random_state=0))
    model.fit(x[:60_000], y[:60_000])
    print(f"fraud: AUC {roc_auc_score(y[60_000:], model.predict_proba(x[60_000:])[:, 1]):.4f} on unseen rows")
    exported: onnx.ModelProto = to_onnx(model, x[:1], "fraud", options={"zipmap": False}, target_opset=17)
    return exported


def save(model: onnx.ModelProto, name: str, topic: str, notes: dict[str, str]) -> None:
    about = f"A demo model. It was trained on the playground's {topic} topic, and knows nothing else."
    onnx.helper.set_model_props(model, {"description": about, **notes})
    onnx.checker.check_model(model)
    onnx.save(model, ROOT / f"resources/models/{name}.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1500, help="of the detector's training")
    args = parser.parse_args()
    save(train_fraud(), "fraud", "payments", {"feature_names": json.dumps(FEATURES)})
    frames = [frame for seed in range(100, 108) for frame in sample("camera", 500, seed)[::4]]
    save(train_detector(frames, args.steps), "traffic", "camera", {"names": json.dumps(CLASSES)})


if __name__ == "__main__":
    main()
