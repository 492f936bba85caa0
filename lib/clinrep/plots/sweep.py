"""One metric across the runs of a sweep."""

import math

import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from clinrep.plots.opinion import MARKS, METRIC_LABELS
from clinrep.validation.scorecard import PROTOCOLS

MOST_LABELS = 30


def plot_sweep(table: pd.DataFrame, across: str) -> Figure:
    """Draw a panel per model: a mark per run, and a line through the means if `across` is a number."""
    named = table["model"] + (": " + table["outcome"] if table["outcome"].nunique() > 1 else "")
    table = table.assign(panel=named.str.replace("_", " "), validation=table["protocol"].map(PROTOCOLS))
    panels, metric = list(table.groupby("panel", sort=False)), table["metric"].iloc[0]
    rows = math.ceil(len(panels) / 2)
    figure = Figure(figsize=(8, 1.2 + 2.4 * rows), layout="constrained")
    colours, markers = ({PROTOCOLS[key]: mark[part] for key, mark in MARKS.items()} for part in (0, 1))
    shared = {"x": across, "y": "value", "hue": "validation", "palette": colours}
    keys: dict[str, Artist] = {}
    for place, (name, part) in enumerate(panels):
        ax = figure.add_subplot(rows, min(2, len(panels)), place + 1, sharey=next(iter(figure.axes), None))
        sns.scatterplot(part, **shared, style="validation", markers=markers, alpha=0.7, ax=ax)
        keys |= dict(zip(*ax.get_legend_handles_labels()[::-1], strict=True))
        if pd.api.types.is_numeric_dtype(part[across]):
            sns.lineplot(part, **shared, errorbar=None, legend=False, ax=ax)
        else:
            ax.tick_params("x", rotation=90, labelbottom=part[across].nunique() <= MOST_LABELS)
        ax.set(title=name, ylabel="")
        ax.legend().remove()
    figure.supylabel(METRIC_LABELS.get(metric, metric), fontsize="medium")
    figure.legend(list(keys.values()), list(keys), loc="outside upper center", ncols=len(MARKS))
    return figure
