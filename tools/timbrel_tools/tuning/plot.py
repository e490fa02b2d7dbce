"""Accuracy against each count of memory."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from matplotlib.figure import Figure

from timbrel.plotting import image_bytes
from timbrel_tools.report.cost import MEMORIES


def size_name(candidate: Mapping[str, Any]) -> str:
    """Such as "16 words, 8 topics"."""
    sizes = (
        f"{candidate[name]} {name}" for name in ("units", "words", "topics") if name in candidate
    )
    return ", ".join(sizes) or "the one size"


def plot(summary: Mapping[str, Any]) -> bytes:
    """A PNG of a tuning's summary: a line for each size, through its weight widths."""
    name, chosen = summary["figure"], summary["chosen"]
    figure = Figure((11, 4), layout="constrained")
    panels = figure.subplots(1, len(MEMORIES), sharey=True)
    for axes, (memory, heading) in zip(panels, MEMORIES.items(), strict=True):
        for size, rows in groupby(summary["candidates"], size_name):
            points = {r["weight_bits"]: (r[memory] / 1000, r[name]) for r in rows if r[memory]}
            x, y = ([point[n] for point in points.values()] for n in range(2))
            axes.plot(x, y, ".-", linewidth=1, label=size)
            for bits, point in points.items() if memory == "weights" else ():
                axes.annotate(bits, point, (3, 3), textcoords="offset points", fontsize=7)
        least = summary["baseline"][name] - summary["max_drop"]
        axes.axhline(least, color="grey", linestyle="--", linewidth=1, label="allowed drop")
        if chosen[memory]:
            axes.plot(chosen[memory] / 1000, chosen[name], "ko", ms=12, mfc="none", label="chosen")
        axes.set(xlabel=f"{heading} (kB)", xlim=(0, 1.05 * axes.get_xlim()[1]))
    panels[0].set_ylabel(f"{name.upper()} on held-out speakers")
    legend = panels[-1].get_legend_handles_labels()
    figure.legend(*legend, loc="outside right center", title="Numbers are weight bits", fontsize=8)
    return image_bytes(figure)
