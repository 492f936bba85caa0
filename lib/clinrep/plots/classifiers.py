"""How a classifier is wired, and where it draws its line."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from clinrep.plots.style import BLUE, GREY, ORANGE, axes


def plot_wiring(weights: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a network from a table with a row per hidden unit, a column per input, and last the output."""
    ax = axes(ax, 7, 3.8)
    inputs, hidden = np.linspace(0.9, 0.1, weights.shape[1] - 1), np.linspace(1, 0, len(weights))
    ends = [(0, height) for height in inputs] + [(2, 0.5)]
    for height, row in zip(hidden, weights.to_numpy(), strict=True):
        for (x, y), weight in zip(ends, row, strict=True):
            width = 3 * abs(weight) / (weights.abs().max(axis=None) or 1)
            ax.plot([x, 1], [y, height], color=BLUE if weight > 0 else ORANGE, linewidth=width, alpha=0.7)
    units = np.array([*ends, *((1, height) for height in hidden)])
    ax.scatter(units[:, 0], units[:, 1], s=110, color="white", edgecolors=GREY, zorder=3)
    for (x, y), name in zip(ends, weights.columns, strict=True):
        ax.text(x + (0.08 if x else -0.08), y, name, ha="left" if x else "right", va="center")
    ax.set_xticks([0, 1, 2], ["inputs", "hidden units", "output"])
    ax.set(yticks=[], xlim=(-0.5, 2.6), frame_on=False)
    ax.grid(False)
    return ax


def plot_boundary(risks: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Shade a grid of risks, one input down its index and one along its columns; draw the line at 0.5."""
    ax = axes(ax)
    ax.contourf(risks.columns, risks.index, risks, np.linspace(0, 1, 11), cmap="RdBu", alpha=0.55)
    if risks.min(axis=None) < 0.5 < risks.max(axis=None):
        ax.contour(risks.columns, risks.index, risks, [0.5], colors="black")
    ax.set(xlabel=risks.columns.name, ylabel=risks.index.name)
    ax.grid(False)
    return ax
