"""How far each paper's way of testing lands from the truth."""

import pandas as pd
from matplotlib.axes import Axes

from clinrep.plots.opinion import MARKS
from clinrep.plots.style import GREY, axes
from clinrep.validation.scorecard import PROTOCOLS


def plot_optimism(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw `optimism` tables, stacked by paper. Their units differ, so each is a share of its truth."""
    measures = table["measure"].groupby(level=0, sort=False).first()
    ax = axes(ax, 7, 1.3 + 0.6 * len(measures))
    for protocol, shift in (("as_published", -0.13), ("leak_free", 0.13)):
        part, (colour, marker) = table.xs(PROTOCOLS[protocol], level=1), MARKS[protocol]
        percent = 100 * part[["value", "low", "high"]].div(part["truth"], axis=0)
        rows = measures.index.get_indexer(part.index) + shift
        ax.hlines(rows, percent["low"], percent["high"], color=colour)
        ax.plot(percent["value"], rows, marker, color=colour, label=PROTOCOLS[protocol])
    ax.axvline(0, color=GREY, linestyle=":", zorder=1)
    ax.set_yticks(range(len(measures)), [f"{name}\n({measure})" for name, measure in measures.items()])
    ax.set(xlabel="Optimism, as a percentage of the true score", ylim=(len(measures) - 0.5, -0.5))
    ax.grid(axis="y", visible=False)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax
