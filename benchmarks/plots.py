"""Scatter plots of irseg beside its peers."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

OUR_COLOUR, PEER_COLOUR = "#1460aa", "#666666"
BESIDE = (8, 0)


def scatter(
    path: Path,
    *,
    title: str,
    points: Mapping[str, tuple[float, float]],
    ours: Collection[str],
    label_offsets: Mapping[str, tuple[int, int]],
    note: str = "",
    **settings: Any,
) -> None:
    """A label stands to the right of its point, or where that is crowded, at its offset."""
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        colour = OUR_COLOUR if name in ours else PEER_COLOUR
        offset = label_offsets.get(name, BESIDE)
        axes.scatter(*point, color=colour, marker="o" if name in ours else "s", zorder=2)
        axes.annotate(
            name,
            point,
            xytext=offset,
            textcoords="offset points",
            color=colour,
            ha="left" if offset[0] > 0 else "right",
            va="center",
        )
    axes.set_title(f"{title} (irseg in blue circles)", loc="left")
    axes.margins(0.1)
    axes.set(**settings)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.grid(color="#e8e8e8")
    axes.spines[["top", "right"]].set_visible(False)
    if note:
        figure.supxlabel(note, fontsize="small", color=PEER_COLOUR)
    figure.savefig(path, dpi=130)
