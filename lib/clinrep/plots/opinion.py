"""The figures of a second opinion."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from clinrep.plots.style import BLUE, DASHES, GREEN, GREY, ORANGE, PINK, RED, axes
from clinrep.validation.scorecard import PROTOCOLS

MARKS = {
    "as_published": (ORANGE, "s"),
    "leak_free": (BLUE, "o"),
    "fresh_patients": (GREEN, "D"),
    "external": (PINK, "^"),
}
METRIC_LABELS = {
    "auc": "AUC (0.5 is a coin toss, 1 is perfect)",
    "mae": "Mean absolute error (lower is better)",
    "balanced_accuracy": "Average of sensitivity and specificity",
}


def plot_protocols(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw one metric for one outcome, from `Scorecard.table`: a row per model, a mark per protocol."""
    models = list(table["model"].unique())
    protocols = [protocol for protocol in PROTOCOLS if protocol in set(table["protocol"])]
    ax = axes(ax, 7, 1.3 + 0.65 * len(models))
    for place, protocol in enumerate(protocols):
        part, (colour, marker) = table[table["protocol"] == protocol], MARKS[protocol]
        rows = part["model"].map(models.index) + 0.22 * (place - (len(protocols) - 1) / 2)
        ax.hlines(rows, part["low"].astype(float), part["high"].astype(float), color=colour)
        ax.plot(part["value"], rows, marker, color=colour, label=PROTOCOLS[protocol])
    metric = table["metric"].iloc[0]
    if metric in ("auc", "balanced_accuracy"):
        ax.axvline(0.5, color=GREY, linestyle=":", zorder=1)
    ax.set_yticks(range(len(models)), [model.replace("_", " ") for model in models])
    ax.set(
        xlabel=METRIC_LABELS.get(metric, metric.replace("_", " ").capitalize()),
        ylim=(len(models) - 0.5, -0.5),
    )
    ax.grid(axis="y", visible=False)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, handletextpad=0.1, columnspacing=0.8)
    return ax


def plot_roc(curves: dict[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """Draw each model's `roc_table`."""
    ax = axes(ax, 5, 4.6)
    ax.plot([0, 1], [0, 1], ":", color=GREY, label="coin toss")
    for (name, curve), dashes in zip(curves.items(), cycle(DASHES)):
        ax.plot(1 - curve["specificity"], curve["sensitivity"], dashes, label=name.replace("_", " "))
    ax.set(xlabel="False alarms (1 − specificity)", ylabel="Caught (sensitivity)", aspect="equal")
    ax.legend(loc="lower right")
    return ax


def plot_calibration(curves: dict[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """Draw each model's `calibration_curve` against the line of perfect agreement."""
    ax = axes(ax, 5.5, 4.6)
    for (name, curve), marker in zip(curves.items(), cycle("osD^v")):
        (line,) = ax.plot(curve["predicted"], curve["observed"], marker=marker, label=name.replace("_", " "))
        ax.vlines(curve["predicted"], curve["low"], curve["high"], color=line.get_color(), alpha=0.5)
    ends = [min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1])]
    ax.plot(ends, ends, ":", color=GREY, label="perfect agreement")
    ax.set(xlabel="Predicted", ylabel="Observed", xlim=ends, ylim=ends)
    ax.legend()
    return ax


def plot_decision_curve(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a `decision_curve`, whose last two columns are acting on everyone and on no one."""
    ax = axes(ax)
    for name, dashes in zip(table.columns[:-2], cycle(DASHES)):
        ax.plot(table[name], dashes, label=name.replace("_", " "))
    for name, dashes in zip(table.columns[-2:], ("--", "-"), strict=True):
        ax.plot(table[name], dashes, color=GREY, linewidth=1, label=name)
    top = max(table.max(axis=None), 0.001)
    ax.set(
        xlabel="Risk at which you would act", ylabel="Net benefit per patient", ylim=(-0.2 * top, 1.1 * top)
    )
    ax.legend()
    return ax


def plot_thousand(counts: pd.Series, ax: Axes | None = None) -> Axes:
    """Draw `per_thousand` as 1,000 small marks."""
    ax = axes(ax, 7, 3.3)
    marks = ((BLUE, "o"), (RED, "X"), (ORANGE, "^"), ("#cfcfcf", "o"))
    places = np.split(np.arange(counts.sum()), counts.cumsum().to_numpy()[:-1])
    for (name, count), place, (colour, marker) in zip(counts.items(), places, marks, strict=True):
        ax.scatter(
            place // 20, -(place % 20), 42, colour, marker=marker, linewidths=0, label=f"{count} {name}"
        )
    ax.set_axis_off()
    ax.margins(0.015, 0.04)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, handletextpad=0.1, columnspacing=1)
    return ax
