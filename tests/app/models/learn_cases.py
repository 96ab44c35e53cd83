"""Learn against the same method in NumPy, and on what only a network can learn."""

import numpy as np
from casebook import table


def logistic_regression(x, y, batch, rate):
    """Scores each row, and takes a step of Adam whenever `batch` more have had an answer."""
    weights, first, second = np.zeros((3, x.shape[1] + 1))
    learned, scores = [], []

    def design(rows, count):
        past = x[learned[:count]]
        scaled = (rows - past.mean(0)) / past.std(0) if count else np.zeros_like(rows)
        return np.hstack([scaled.clip(-10, 10), np.ones((len(rows), 1))])

    for n in range(len(x)):
        scores.append(1 / (1 + np.exp(-design(x[n : n + 1], len(learned) // batch * batch)[0] @ weights)))
        learned += [] if np.isnan(y[n]) else [n]
        if np.isnan(y[n]) or len(learned) % batch:
            continue
        inputs, step = design(x[learned[-batch:]], len(learned)), len(learned) // batch
        gradient = inputs.T @ (1 / (1 + np.exp(-inputs @ weights)) - y[learned[-batch:]]) / batch
        first, second = 0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient**2
        weights = weights - rate * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-8)
    return np.array(scores)


def write(book):
    x = book.random.normal([5000, 0], [900, 0.01], (90, 2))
    y = np.where(book.random.random(90) < 0.2, np.nan, (x[:, 0] - 5000) / 900 > x[:, 1] * 100)
    scores = logistic_regression(x, y, 7, 0.1)
    losses = [None if np.isnan(a) else -np.log(s if a else 1 - s) for a, s in zip(y, scores, strict=True)]
    rows = table(a=x[:, 0], b=x[:, 1], y=[None if np.isnan(answer) else bool(answer) for answer in y])
    expected = table(score=scores, prediction=scores >= 0.5, loss=losses)
    rows.insert(40, {"a": None, "b": 1.0, "y": True})
    expected.insert(40, dict.fromkeys(expected[0]))
    stage = {"features": ["a", "b"], "label": "y", "batch": 7, "rate": 0.1}
    book.add("logistic regression, with gaps", rows, [("learn", stage)], expected, tolerance=1e-7)
    lists = [{"w": None if row["a"] is None else [row["a"], row["b"]], "y": row["y"]} for row in rows]
    renamed = [
        ("compute", {"select": ["w as v"], "keep": ["v", "y"]}),
        ("learn", stage | {"features": ["v"]}),
    ]
    late = [{"y": True}] * 1500
    book.add(
        "a list that comes late",
        late + lists,
        renamed,
        [dict.fromkeys(expected[0])] * 1500 + expected,
        tolerance=1e-7,
    )
    book.refuse(
        "an answer of text", table(a=[1], b=[2], y=["yes"]), [("learn", stage)], "y is string", "y = 'yes'"
    )

    x = book.random.choice([-1, 1], (1200, 2)) + book.random.normal(0, 0.2, (1200, 2))
    rows = table(v=x, y=(x.prod(1) > 0).astype(int))
    verdict = [
        ("filter", {"where": "_offset > 900"}),
        ("group", {"select": ["count_if(prediction = (y = 1)) > 290 as learned"]}),
    ]
    for model, learned in [("network", True), ("logistic", False)]:
        stage = (
            "learn",
            {"features": ["v"], "label": "y", "model": model, "hidden": 8, "rate": 0.1, "batch": 16},
        )
        book.add(f"exclusive or, {model}", rows, [stage, *verdict], table(learned=[learned]))
