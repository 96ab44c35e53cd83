"""Convolve, Activate and Pool against NumPy."""

import numpy as np
from casebook import encoded, table
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

SOBEL = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])


def convolve(x, filters, stride=1, pad=True):
    """Gives [rows, channels, filters, height, width]."""
    height, width = filters[0].shape
    x = np.pad(x, [(0, 0), (0, 0), (pad * (height // 2),) * 2, (pad * (width // 2),) * 2])
    windows = sliding_window_view(x, (height, width), (2, 3))[:, :, ::stride, ::stride]
    return np.einsum("ncyxij,fij->ncfyx", windows, np.array(filters))


def each(maps):
    return maps.reshape(len(maps), -1, *maps.shape[3:])


def windows_of(x, size, stride):
    return sliding_window_view(x, (size, size), (2, 3))[:, :, ::stride, ::stride]


def write(book):
    pixels = book.random.integers(0, 256, (4, 9, 14, 3), np.uint8)
    rows = table(photo=[encoded(Image.fromarray(image)) for image in pixels] + [None])
    lead = [("image", {}), ("prepare", {"width": 14, "height": 9, "scale": 16, "mean": 8})]
    x = pixels.transpose(0, 3, 1, 2) / 16 - 8

    def add(name, stages, results):
        book.add(name, rows, lead + stages, table(_maps=[*results, None]), tolerance=1e-4)

    ring = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]
    compass = [np.zeros((3, 3)) for _ in ring]
    for turn, weights in enumerate(compass):
        weights[tuple(np.transpose(ring))] = np.roll([SOBEL[cell] for cell in ring], -turn)
    presets = {
        "blur": [np.outer([1, 2, 1], [1, 2, 1]) / 16],
        "sharpen": [np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])],
        "sobel": [SOBEL, SOBEL.T],
        "edges": compass,
    }
    for name, filters in presets.items():
        add(name, [("convolve", {"filters": [name]})], each(convolve(x, filters)))
    typed = {"filters": ["1 2 3 4 -5", "tall: 1/2; 0; -1.5"], "stride": 2, "bias": -3}
    filters = [np.pad([[1, 2, 3, 4, -5]], [(1, 1), (0, 0)]), np.pad([[0.5], [0], [-1.5]], [(0, 0), (2, 2)])]
    add("typed filters of two sizes", [("convolve", typed)], each(convolve(x, filters, 2)) - 3)
    summed = convolve(x, filters, 2, False).sum(1) - 3
    add("summed channels, no padding", [("convolve", typed | {"channels": "sum", "padding": "none"})], summed)
    functions = {
        "relu": np.maximum(x, 0),
        "relu6": x.clip(0, 6),
        "elu": np.where(x < 0, np.exp(x) - 1, x),
        "sigmoid": 1 / (1 + np.exp(-x)),
        "tanh": np.tanh(x),
    }
    for name, results in functions.items():
        add(name, [("activate", {"function": name})], results)
    add(
        "average pool",
        [("pool", {"function": "average", "size": 3, "stride": 2})],
        windows_of(x, 3, 2).mean((4, 5)),
    )
    first = windows_of(np.maximum(each(convolve(x, presets["sobel"])), 0), 2, 2).max((4, 5))
    stages = [
        ("convolve", {}),
        ("activate", {}),
        ("pool", {}),
        ("convolve", {"filters": ["blur"], "channels": "sum"}),
    ]
    add("two layers", stages, convolve(first, presets["blur"]).sum(1))

    last = [*lead, ("convolve", {}), ("prepare", {"layout": "nhwc"}), ("pool", {})]
    book.refuse("channels last", rows, last, "Set Prepare's layout to nchw")
    book.refuse(
        "a ragged filter",
        rows,
        [*lead, ("convolve", {"filters": ["1 2 3; 4 5"]})],
        "Row 2 of a filter has 2 weights",
    )
    book.refuse(
        "an even filter", rows, [*lead, ("convolve", {"filters": ["1 2; 3 4"]})], "2 rows of 2", "odd"
    )
    book.refuse(
        "a slip in a preset", rows, [*lead, ("convolve", {"filters": ["sobol"]})], "Did you mean sobel?"
    )
    book.refuse("too large a window", rows, [*lead, ("pool", {"size": 10})], "10 by 10", "14 by 9")
    book.refuse(
        "a layer on a raw image", rows, [lead[0], ("convolve", {})], "such as Prepare gives", "uint8[?, ?, 3]"
    )
