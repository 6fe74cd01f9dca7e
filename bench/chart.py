"""Draws the README's chart."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench.peers import Comparison


def named_after(prefix: str, ratios: dict[str, float]) -> dict[str, float]:
    return {name.removeprefix(prefix): ratio for name, ratio in ratios.items() if name.startswith(prefix)}


def draw(comparisons: list[Comparison], path: Path) -> None:
    faster = {c.name: c.peer_seconds / c.seconds for c in comparisons if c.peer == "QEMU"}
    slower = {c.name: c.seconds / c.peer_seconds for c in comparisons if c.peer != "QEMU"}
    panels = [
        (faster, "Hexagon: times as fast as QEMU (more is better)", "#2a7f62"),
        (named_after("hvx-qfloat-", slower), "qfloat: times the native time (less is better)", "#a5703b"),
        (named_after("gpu-", slower), "AMDGPU: times the native time (less is better)", "#3b6ea5"),
    ]
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hexwave", "font.size": 9}):
        figure = Figure(figsize=(10.5, 3.8), layout="constrained")
        grid = figure.add_gridspec(2, 2, height_ratios=(2, 1))
        for place, (ratios, title, colour) in zip((grid[0, 0], grid[1, 0], grid[:, 1]), panels, strict=True):
            axes = figure.add_subplot(place)
            axes.bar_label(axes.barh(list(ratios), list(ratios.values()), color=colour), fmt="%.1f×", padding=3)
            axes.set_title(title, loc="left", fontsize=10)
            axes.invert_yaxis()
            axes.margins(x=0.15)
            axes.set_xticks([])
            axes.tick_params(length=0)
            axes.spines[["top", "right", "bottom"]].set_visible(False)
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
