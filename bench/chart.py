"""Draws the README's chart."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench.peers import Comparison


def named_after(prefix: str, comparisons: list[Comparison]) -> dict[str, Comparison]:
    return {each.name.removeprefix(prefix): each for each in comparisons if each.name.startswith(prefix)}


def draw(comparisons: list[Comparison], path: Path) -> None:
    faster = {each.name: each for each in comparisons if each.peer == "QEMU"}
    panels = [
        (faster, "Hexagon: times as fast as QEMU (more is better)", "#2a7f62"),
        (named_after("hvx-qfloat-", comparisons), "qfloat: times the native time (less is better)", "#a5703b"),
        (named_after("gpu-", comparisons), "AMDGPU: times the native time (less is better)", "#3b6ea5"),
    ]
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hexwave", "font.size": 9}):
        figure = Figure(figsize=(10.5, 4), layout="constrained")
        grid = figure.add_gridspec(2, 2, height_ratios=(2, 1))
        for place, (rows, title, colour) in zip((grid[0, 0], grid[1, 0], grid[:, 1]), panels, strict=True):
            axes = figure.add_subplot(place)
            warm = [row.ratio(row.seconds.warm) for row in rows.values()]
            cold = [row.ratio(row.seconds.cold) for row in rows.values()]
            bars = axes.barh(list(rows), warm, color=colour)
            axes.bar_label(bars, [f"{w:.1f}× ({c:.1f}×)" for w, c in zip(warm, cold, strict=True)], padding=3)
            axes.set_title(title, loc="left", fontsize=10)
            axes.invert_yaxis()
            axes.margins(x=0.25)
            axes.set_xticks([])
            axes.tick_params(length=0)
            axes.spines[["top", "right", "bottom"]].set_visible(False)
        figure.supxlabel("With a warm cache, and in brackets with an empty one", fontsize=9)
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
