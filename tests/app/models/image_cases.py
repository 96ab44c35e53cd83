"""Decoding against Pillow, and Prepare and Detect against NumPy."""

import base64
import io

import numpy as np
from casebook import encoded, table
from PIL import Image, PngImagePlugin

DECODE = ("image", {"behind": "lag"})


def noise(book, height, width):
    return Image.fromarray(book.random.integers(0, 256, (height, width, 3), np.uint8))


def pixels_of(text):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text))).convert("RGB"))


def decoding(book):
    photo = noise(book, 5, 7).resize((21, 15), Image.Resampling.BICUBIC)
    clear = photo.convert("RGBA")
    clear.putalpha(90)
    files = [
        encoded(image) for image in (photo, clear, photo.convert("L"), photo.convert("P"), photo.convert("1"))
    ]
    files += [
        encoded(photo, "JPEG"),
        encoded(photo, "JPEG", progressive=True),
        encoded(photo.convert("L"), "JPEG"),
    ]
    expected = table(width=[21] * 8, height=[15] * 8, _image=map(pixels_of, files))
    book.add("every kind of PNG and JPEG", table(photo=files), [DECODE], expected, tolerance=0)
    deep = encoded(Image.fromarray(np.array([[0, 257 * 100, 65535]], np.uint16)))
    book.add(
        "16 bits",
        table(photo=[deep]),
        [DECODE],
        table(_image=[[[[0] * 3, [100] * 3, [255] * 3]]]),
        tolerance=0,
    )

    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", (100_000).to_bytes(4, "big"))
    book.add(
        "a gamma is not applied",
        table(photo=[encoded(photo, pnginfo=linear)]),
        [DECODE],
        table(_image=[np.asarray(photo)]),
    )

    jpeg = base64.b64decode(files[5])
    spelled = [
        "data:image/png;base64," + files[0],
        base64.encodebytes(jpeg).decode(),
        base64.urlsafe_b64encode(jpeg).decode(),
    ]
    book.add(
        "every spelling of base64",
        table(photo=spelled),
        [DECODE],
        table(_image=map(pixels_of, [files[0], files[5], files[5]])),
    )
    broken = [
        files[5],
        files[5][:-40],
        "hello",
        None,
        files[0][:200],
        encoded(noise(book, 20, 20)),
        encoded(photo.convert("CMYK"), "JPEG"),
        files[0],
    ]
    stages = [
        ("image", {"max_pixels": 399}),
        ("prepare", {"width": 2}),
        ("compute", {"select": ["_input is null as lost"]}),
    ]
    says = [
        "offset 2",
        "Premature end",
        "not a JPEG or PNG",
        "The PNG cannot",
        "limit of 399 pixels",
        "20 by 20",
        "CMYK",
    ]
    expected = table(width=[21, *[None] * 6, 21], lost=[False, *[True] * 6, False])
    book.add("a bad image costs one row", table(photo=broken), stages, expected, says)
    book.refuse("no image at all", table(a=["x"]), [DECODE], "no JPEG or PNG")


def bilinear(pixels, height, width):
    for axis, size in enumerate((height, width)):
        have = pixels.shape[axis]
        places = (np.arange(size) + 0.5) * have / size - 0.5
        pixels = np.apply_along_axis(
            lambda line, at=places: np.interp(at, np.arange(len(line)), line), axis, pixels
        )
    return pixels


def preparing(book):
    images = [noise(book, *size) for size in [(12, 32), (24, 8), (3, 4), (1, 1)]]
    rows = table(photo=map(encoded, images))
    arrays = [np.asarray(image, np.float64) for image in images]

    def add(name, params, results):
        book.add(
            name,
            rows,
            [DECODE, ("prepare", {"width": 8, "height": 6} | params)],
            table(_input=results),
            tolerance=1e-4,
        )

    stretched = [bilinear(array, 6, 8) for array in arrays]
    mean, deviation = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
    normal = {"mean": "0.485, 0.456, 0.406", "std": [0.229, 0.224, 0.225]}
    add(
        "stretch and normalise",
        normal,
        [((array / 255 - mean) / deviation).transpose(2, 0, 1) for array in stretched],
    )
    add(
        "bgr, channels last",
        {"channels": "bgr", "layout": "nhwc", "scale": 1},
        [array[..., ::-1] for array in stretched],
    )
    add("grey", {"channels": "grey"}, [[array @ [0.299, 0.587, 0.114] / 255] for array in stretched])
    smooth = [
        [np.asarray(band.convert("F").resize((8, 6), Image.Resampling.BILINEAR)) for band in image.split()]
        for image in images
    ]
    add("smooth, as Pillow", {"resize": "smooth", "scale": 1}, smooth)
    sizes = [(3, 8), (6, 2), (6, 8), (6, 6)]
    for fit, corners in [
        ("letterbox", [(1, 0), (0, 3), (0, 0), (0, 1)]),
        ("letterbox top left", [(0, 0)] * 4),
    ]:
        boxed = [np.full((6, 8, 3), 114.0) for _ in images]
        for canvas, array, (height, width), (top, left) in zip(boxed, arrays, sizes, corners, strict=True):
            canvas[top : top + height, left : left + width] = bilinear(array, height, width)
        add(fit, {"fit": fit, "layout": "nhwc", "scale": 1}, boxed)
    cropped = [
        bilinear(arrays[0], 6, 16)[:, 4:12],
        bilinear(arrays[1], 24, 8)[9:15],
        stretched[2],
        stretched[3],
    ]
    add("crop", {"fit": "crop", "layout": "nhwc", "scale": 1}, cropped)

    nodes = [("Cast", "x", "f", {"to": 1}), ("ReduceMax", "f", "top", {"axes": [1, 2], "keepdims": 0})]
    model = book.model("bytes", nodes, [("x", "uint8", ["n", "h", "w", 3])], [("top", "float32", ["n", 3])])
    stages = [
        DECODE,
        ("prepare", {"width": 4, "height": 3, "layout": "nhwc", "scale": 1}),
        ("onnx", {"model": model}),
    ]
    book.add(
        "a model of bytes, of any size",
        rows[2:],
        stages,
        table(top=[array.max((0, 1)) for array in arrays[2:]]),
    )
    fixed = book.model(
        "fixed", [("Identity", "x", "y")], [("x", "float32", [1, 3, 20, 30])], [("y", "float32", None)]
    )
    says = ["float32[1, 3, 20, 30], but _input is float32[3, 224, 224]", "width 30, height 20"]
    book.refuse(
        "an image of the wrong size", rows, [DECODE, ("prepare", {}), ("onnx", {"model": fixed})], *says
    )
    turned = [DECODE, ("prepare", {"width": 30, "height": 20, "layout": "nhwc"}), ("onnx", {"model": fixed})]
    book.refuse("axes in another order", rows, turned, "_input is float32[20, 30, 3]", "layout nchw")
    book.refuse("an image that is not prepared", rows, [DECODE, ("onnx", {"model": fixed})], "Put a Prepare")


def suppress(corners, scores, threshold, across_classes):
    kinds, best = scores.argmax(1), scores.max(1)
    areas = (corners[:, 2:] - corners[:, :2]).prod(1)
    kept = []
    for n in sorted(np.flatnonzero(best >= threshold), key=lambda n: -best[n]):
        rivals = [k for k in kept if across_classes or kinds[k] == kinds[n]]
        sides = np.minimum(corners[rivals, 2:], corners[n, 2:]) - np.maximum(
            corners[rivals, :2], corners[n, :2]
        )
        shared = sides.clip(0).prod(1)
        if not (shared / (areas[rivals] + areas[n] - shared) > 0.3).any():
            kept.append(n)
    return kept


def detecting(book):
    """Each gives a constant for an input of 64 by 64, where a picture of 200 by 100 starts at row 16."""
    rows = table(photo=[encoded(noise(book, 100, 200))] * 2)
    lead = [DECODE, ("prepare", {"width": 64, "fit": "letterbox"})]

    def uniform(low, high, *size):
        return book.random.uniform(low, high, size).astype(np.float32)

    def model(name, **outputs):
        nodes = [("Identity", key + "_", key) for key in outputs]
        ports = [(key, "float32", [1, *value.shape]) for key, value in outputs.items()]
        weights = {key + "_": value[None].astype(np.float32) for key, value in outputs.items()}
        return (
            "onnx",
            {"model": book.model(name, nodes, [("x", "float32", [1, 3, 64, 64])], ports, **weights)},
        )

    def add(name, stage, centres, sizes, scores, params=None, first=0):
        params = {"threshold": 0.6, "iou": 0.3} | (params or {})
        corners = np.hstack([centres - sizes / 2, centres + sizes / 2])
        kept = suppress(corners, scores, 0.6, "suppress" in params)[: params.get("max_boxes")]
        assert 2 < len(kept) < (scores.max(1) >= 0.6).sum(), name
        placed = ((corners[kept] - [0, 16, 0, 16]) * 200 / 64).clip(0, [200, 100, 200, 100])
        sides = dict(zip(["x1", "y1", "x2", "y2"], placed.T, strict=True))
        boxes = table(label=map(str, scores[kept].argmax(1) + first), score=scores[kept].max(1), **sides)
        # Corners are rounded to a tenth of a pixel.
        rounded = [
            {key: round(value, 1) if key in sides else value for key, value in box.items()} for box in boxes
        ]
        book.add(name, rows, [*lead, stage, ("detect", params)], rounded * 2, tolerance=2e-3)

    centres, sizes, scores, sure = (
        uniform(0, 64, 252, 2),
        uniform(8, 30, 252, 2),
        uniform(0, 1, 252, 3),
        uniform(0.3, 1, 252, 1),
    )
    corners = np.hstack([centres - sizes / 2, centres + sizes / 2])
    add(
        "boxes and scores",
        model("ssd", scores=scores, boxes=corners / 64),
        centres,
        sizes,
        scores[:, 1:],
        first=1,
    )
    add(
        "boxes in pixels",
        model("pixels", a=corners, b=scores),
        centres,
        sizes,
        scores,
        {"units": "pixels", "background": "none", "max_boxes": 9},
    )
    add("yolov5", model("v5", out=np.hstack([centres, sizes, sure, scores])), centres, sizes, scores * sure)
    v8 = model("v8", out=np.hstack([centres, sizes, scores])[:84].T)
    add("yolov8, across classes", v8, centres[:84], sizes[:84], scores[:84], {"suppress": "any class"})
    cells = np.array(
        [(x, y, stride) for stride in (8, 16, 32) for y, x in np.ndindex(64 // stride, 64 // stride)]
    )
    raw = uniform(0, 1.2, 84, 4)
    stage = model("vx", out=np.hstack([raw, sure[:84], scores[:84]]))
    add(
        "yolox",
        stage,
        (raw[:, :2] + cells[:, :2]) * cells[:, 2:],
        np.exp(raw[:, 2:]) * cells[:, 2:],
        (scores * sure)[:84],
    )
    grid = np.array([(x, y) for y, x in np.ndindex(4, 4)])
    stage = model("fastest", out=np.hstack([sure[:16], raw[:16], scores[:16]]).T.reshape(8, 4, 4))
    add(
        "fastestdet",
        stage,
        (grid + np.tanh(raw[:16, :2])) * 16,
        64 / (1 + np.exp(-raw[:16, 2:])),
        sure[:16] ** 0.6 * scores[:16] ** 0.4,
    )

    count = ("group", {"by": ["_offset"], "select": ["count(label) as n"]})
    none = ("detect", {"threshold": 1, "empty": "keep"})
    book.add("frames without boxes can be counted", rows, [*lead, v8, none, count], table(n=[0, 0]))
    kept = suppress(corners[:84], scores[:84] * (scores[:84].argmax(1) == 1)[:, None], 0.5, False)
    one = (
        "detect",
        {"classes": ["bee"], "iou": 0.3, "labels": book.file("three.json", '["ant", "bee", "cat"]')},
    )
    book.add("one class by name", rows, [*lead, v8, one, count], table(n=[len(kept)] * 2))
    says = "yolox needs [84, 5 + classes] for an input of 64 by 64, but out is float32[7, 84]"
    book.refuse(
        "boxes without their image",
        rows,
        [*lead, v8, ("compute", {"keep": ["out"]}), ("detect", {})],
        "dropped or replaced _image",
    )
    narrow = [
        *lead,
        v8,
        ("compute", {"keep": ["_image", "out"]}),
        one,
        ("filter", {"where": "score > 0"}),
        count,
    ]
    book.add("after a keep", rows, narrow, table(n=[len(kept)] * 2))
    book.refuse("the wrong layout", rows, [*lead, v8, ("detect", {"layout": "yolox"})], says)
    book.refuse(
        "a slip in a class",
        rows,
        [*lead, v8, ("detect", one[1] | {"classes": ["bees"]})],
        "Did you mean bee?",
    )


def write(book):
    decoding(book)
    preparing(book)
    detecting(book)
