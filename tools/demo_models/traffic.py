"""A four-layer convolutional detector in NumPy, exported with the output layout of YOLOv8."""

import io

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

Array = NDArray[np.float32]

# In the order of the alphabet, so that boxes get the colours of a plot's lines.
CLASSES = ["bus", "car", "truck"]
WIDTH, HEIGHT, CELL = 256, 144, 8
COLUMNS, ROWS = WIDTH // CELL, HEIGHT // CELL
USUAL_SIZE = np.array([28, 12], np.float32)


class Convolution:
    """Over [batch, height, width, channels], with Adam. A stride above 1 takes no padding."""

    def __init__(self, inputs: int, outputs: int, size: tuple[int, int], stride: int, seed: int) -> None:
        self.size, self.stride = size, stride
        self.pad = (size[0] // 2, size[1] // 2) if stride == 1 else (0, 0)
        taps = size[0] * size[1] * inputs
        # The last row is the bias.
        self.weights = np.random.default_rng(seed).normal(0, (2 / taps) ** 0.5, (taps + 1, outputs))
        self.weights[-1] = 0
        self.moments = np.zeros((2, *self.weights.shape))

    def forward(self, x: Array) -> Array:
        x = np.pad(x, ((0, 0), (self.pad[0],) * 2, (self.pad[1],) * 2, (0, 0)))
        windows = np.lib.stride_tricks.sliding_window_view(x, self.size, (1, 2))
        windows = windows[:, :: self.stride, :: self.stride].transpose(0, 1, 2, 4, 5, 3)
        self.shape = x.shape
        self.patches = windows.reshape(-1, len(self.weights) - 1)
        weights = self.weights.astype(np.float32)
        sums: Array = self.patches @ weights[:-1] + weights[-1]
        return sums.reshape(*windows.shape[:3], -1)

    def blame(self, slope: Array) -> Array:
        """The slope at its input."""
        count, rows, columns, outputs = slope.shape
        taps = self.weights[:-1].astype(np.float32).reshape(*self.size, -1, outputs)
        below = np.zeros(self.shape, np.float32)
        for y, x in np.ndindex(*self.size):
            share = (slope.reshape(-1, outputs) @ taps[y, x].T).reshape(count, rows, columns, -1)
            below[:, y :: self.stride, x :: self.stride][:, :rows, :columns] += share
        return below[:, self.pad[0] : self.shape[1] - self.pad[0], self.pad[1] : self.shape[2] - self.pad[1]]

    def descend(self, slope: Array, step: int, rate: float) -> None:
        flat = slope.reshape(-1, slope.shape[-1])
        gradient = np.vstack([self.patches.T @ flat, flat.sum(0)])
        self.moments[0] += 0.1 * (gradient - self.moments[0])
        self.moments[1] += 0.01 * (gradient**2 - self.moments[1])
        spread = np.sqrt(self.moments[1] / (1 - 0.99**step)) + 1e-8
        self.weights -= rate * self.moments[0] / (1 - 0.9**step) / spread


def example(jpeg: bytes) -> tuple[NDArray[np.uint8], Array]:
    """The pixels, and for each cell its box, its classes, and whether it lies near a box's centre."""
    image = Image.open(io.BytesIO(jpeg))
    target = np.zeros((ROWS, COLUMNS, 4 + len(CLASSES) + 1), np.float32)
    for line in image.info.get("comment", b"").decode().splitlines():
        name, *corners = line.split()
        left, top, right, bottom = (float(corner) * WIDTH / image.width for corner in corners)
        left, right = max(left, 0), min(right, WIDTH)
        if right - left < 8:
            continue
        x, y = (left + right) / 2 / CELL, (top + bottom) / 2 / CELL
        size = np.log(np.array([right - left, bottom - top]) / USUAL_SIZE)
        for row, column in np.ndindex(ROWS, COLUMNS):
            across, down = x - column - 0.5, y - row - 0.5
            if abs(across) < 1.6 and abs(down) < 1.1:
                target[row, column, :4] = across, down, *size
                target[row, column, 4 + CLASSES.index(name)] = abs(across) < 0.9 and abs(down) < 0.7
                target[row, column, -1] = 1
    return np.asarray(image.reduce(image.width // WIDTH)), target


def export(layers: list[Convolution]) -> onnx.ModelProto:
    rows, columns = np.mgrid[:ROWS, :COLUMNS]
    constants = {
        "half": np.array(0.5, np.float32),
        "flat": np.array([0, 4 + len(CLASSES), ROWS * COLUMNS]),
        "parts": np.array([2, 2, len(CLASSES)]),
        "middles": np.stack([columns, rows]).reshape(2, -1).astype(np.float32) + 0.5,
        "cell": np.array(CELL, np.float32),
        "usual": USUAL_SIZE[:, None],
    }
    node = helper.make_node
    nodes = [node("Sub", ["images", "half"], ["in0"])]
    for n, layer in enumerate(layers):
        weights = layer.weights.astype(np.float32)
        constants[f"w{n}"] = weights[:-1].reshape(*layer.size, -1, weights.shape[1]).transpose(3, 2, 0, 1)
        constants[f"b{n}"] = weights[-1]
        inputs = [f"in{n}", f"w{n}", f"b{n}"]
        nodes += [node("Conv", inputs, [f"out{n}"], strides=[layer.stride] * 2, pads=layer.pad * 2)]
        nodes += [node("Relu", [f"out{n}"], [f"in{n + 1}"])] if layer is not layers[-1] else []
    nodes += [
        node("Reshape", [f"out{len(layers) - 1}", "flat"], ["cells"]),
        node("Split", ["cells", "parts"], ["shift", "growth", "logits"], axis=1),
        node("Add", ["shift", "middles"], ["place"]),
        node("Mul", ["place", "cell"], ["centre"]),
        node("Exp", ["growth"], ["factor"]),
        node("Mul", ["factor", "usual"], ["size"]),
        node("Sigmoid", ["logits"], ["scores"]),
        node("Concat", ["centre", "size", "scores"], ["detections"], axis=1),
    ]
    graph = helper.make_graph(
        nodes,
        "traffic",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, ["batch", 3, HEIGHT, WIDTH])],
        [helper.make_tensor_value_info("detections", TensorProto.FLOAT, ["batch", 7, ROWS * COLUMNS])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def train_detector(frames: list[bytes], steps: int) -> onnx.ModelProto:
    pixels, targets = (np.stack(part) for part in zip(*map(example, frames), strict=True))
    shapes = [(3, 16, (4, 4), 4), (16, 24, (2, 2), 2), (24, 24, (3, 5), 1), (24, 32, (1, 5), 1)]
    layers = [Convolution(*shape, seed) for seed, shape in enumerate([*shapes, (32, 7, (1, 1), 1)])]
    layers[-1].weights[-1, 4:] = -4
    random = np.random.default_rng(0)
    for step in range(1, steps + 1):
        chosen = random.integers(len(frames), size=6)
        levels = [pixels[chosen].astype(np.float32) / np.float32(255) - np.float32(0.5)]
        for layer in layers[:-1]:
            levels.append(np.maximum(layer.forward(levels[-1]), 0))
        output, target = layers[-1].forward(levels[-1]), targets[chosen]
        boxes = np.clip(4 * (output[..., :4] - target[..., :4]), -1, 1) * target[..., -1:]
        classes = 1 / (1 + np.exp(-np.clip(output[..., 4:], -30, 30))) - target[..., 4:-1]
        slope = np.concatenate([boxes, 2 * classes], axis=-1)
        for layer, level in zip(layers[::-1], levels[::-1], strict=True):
            below = layer.blame(slope) * (level > 0) if layer is not layers[0] else slope
            layer.descend(slope, step, 0.006 * min(step / 30, 1 - step / steps + 0.01))
            slope = below
    return export(layers)
