"""The benchmark's tables and its chart."""

from pathlib import Path
from statistics import median

import matplotlib
import matplotlib.pyplot as plt
from contenders import Run
from workloads import Workload

Results = dict[str, list[Run]]


def seconds(runs: list[Run]) -> float:
    return median(run.seconds for run in runs)


def table(workload: Workload, message_bytes: float, results: Results) -> str:
    """Markdown. A peer is compared with the Millrace that reads from the same place."""
    lines = [
        f"### {workload.title}: {workload.messages:,} messages of {message_bytes:,.0f} bytes\n",
        "| Contender | Million a second | Range | Peak MB | Millrace is |",
        "|---|--:|--:|--:|--:|",
    ]
    for name, runs in results.items():
        rates = sorted(workload.messages / run.seconds / 1e6 for run in runs)
        ours = results["Millrace, from the file" if name.endswith("file") else "Millrace"]
        ratio = "" if runs is ours else f"{seconds(runs) / seconds(ours):.2f} times"
        peak = median(run.peak_bytes for run in runs) / 1e6
        lines.append(
            f"| {name} | {median(rates):.2f} | {rates[0]:.2f} to {rates[-1]:.2f} "
            f"| {f'{peak:,.0f}' if peak else ''} | {ratio} |"
        )
    return "\n".join(lines) + "\n"


def figures(title: str, measures: dict[str, list[float]]) -> str:
    lines = [f"### {title}\n", "| Measure | Median | Range |", "|---|--:|--:|"]
    for name, values in measures.items():
        lines.append(f"| {name} | {median(values):.3g} | {min(values):.3g} to {max(values):.3g} |")
    return "\n".join(lines) + "\n"


def chart(workload: Workload, results: Results, path: Path) -> None:
    matplotlib.use("agg")
    names = sorted(results, key=lambda name: seconds(results[name]), reverse=True)
    rates = [workload.messages / seconds(results[name]) / 1e6 for name in names]
    figure, axes = plt.subplots(figsize=(8, 0.9 + 0.38 * len(names)), layout="constrained")
    colors = ["#0b72b9" if name.startswith("Millrace") else "#aab1bd" for name in names]
    axes.bar_label(axes.barh(names, rates, color=colors), fmt="%.2f", padding=4)
    axes.set_xlabel(f"million messages a second, over {workload.messages:,}, on the CPU")
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0.08)
    figure.savefig(path, dpi=110, metadata={"Software": None})
