"""The tables and figures that the two reports share."""

import numpy as np
import pandas as pd

from clinrep.gate import WITHHELD
from clinrep.lesson.describe import column_table
from clinrep.lesson.lesson import Lesson
from clinrep.lesson.own.equation import Equation
from clinrep.lesson.own.verdict import headline
from clinrep.lesson.page import say
from clinrep.plots.opinion import SCALES
from clinrep.plots.rows import plot_rows
from clinrep.plots.style import GREY
from clinrep.validation.scorecard import Score, Scorecard, with_intervals


def show_subgroups(lesson: Lesson, scores: Scorecard, parts: pd.DataFrame, name: str = "subgroups") -> None:
    """Draw and list what `by_subgroup` found."""
    if parts.empty:
        return say("No group is large enough to judge.")
    (metric, digits), scored = headline(scores.cohort), parts.dropna(subset="value")
    if len(scored):
        ax = plot_rows(scored, lesson.label(metric) + SCALES[metric])
        if metric == "auc":
            ax.axvline(0.5, color=GREY, linestyle=":", linewidth=1.2, zorder=1)
        lesson.show(ax, name, f"{lesson.label(metric)} in each group, with its 95% interval.")
    form = "{:.1%}" if metric == "auc" else f"{{:z,.{digits}f}}"
    means = parts.filter(["observed", "predicted", "missed", "false_alarms"])
    text = means.map(form.format, na_action="ignore").rename(
        columns=lambda key: key.replace("_", " ").capitalize()
    )
    text.insert(0, "Patients", parts["patients"])
    text.insert(1, metric, with_intervals(scored, f".{digits}f"))
    lesson.table(text, digits=0)
    if text.isna().any(axis=None):
        say(f"A dash means too few patients to judge, or withheld. {scores.cohort.gate.reason}")


def show_gaps(lesson: Lesson, scores: Scorecard) -> None:
    """Draw the share of rows that lack each input, for up to twenty inputs."""
    cohort = scores.cohort
    counts = column_table(cohort).loc[list(cohort.X), "Gaps"]
    shown = counts.index[~counts.isin(["0", WITHHELD])]
    say(f"Inputs with gaps: {cohort.X.isna().any().sum()} of {len(counts)}.")
    if len(shown):
        shares = 100 * cohort.X[shown].isna().mean().nlargest(20)
        ax = plot_rows(shares.to_frame("value"), "Rows with no value (%)")
        lesson.show(ax, "missing_values", "The share of rows that lack each input.")


def show_equation(lesson: Lesson, equation: Equation) -> None:
    """List an equation's weights, and what stands in for each gap."""
    weights = pd.Series({"(intercept)": equation.intercept} | equation.terms)
    lesson.table(weights.map("{:z.4g}".format).rename("Weight"))
    fills = (
        f"{name}: {value:{'' if isinstance(value, str) else '.4g'}}" for name, value in equation.fill.items()
    )
    if equation.fill:
        say("; ".join(fills) + ".", lead="A gap is filled with:")


def show_effects(lesson: Lesson, effects: pd.DataFrame, separated: bool) -> None:
    """List what `plain_effects` found, and say how it was fitted."""
    if effects.empty:
        return say("There are too many inputs, or too few patients, for a fit with no penalty.")
    if separated:
        say("Some inputs separate the outcomes completely, so this fit uses Firth's correction.")
    binary = lesson.cohort is not None and lesson.cohort.task == "binary"
    kind, fit = "Odds ratio" if binary else "Change in the outcome", "Firth" if separated else "unpenalised"
    text = effects.apply(lambda line: _readable(Score(*line)), axis=1)
    lesson.table(text.rename(f"{kind}, {fit}"))


def show_cut_offs(lesson: Lesson, table: pd.DataFrame) -> None:
    """List a `cut_off_table`."""
    text = table.drop(columns="rightly cleared").rename(columns=str.capitalize)
    text[["Sensitivity", "Specificity"]] = text[["Sensitivity", "Specificity"]].map("{:.0%}".format)
    lesson.table(text.rename_axis("Cut-off, for 1,000 patients"), digits=1)


def _readable(effect: Score) -> str:
    """Write enough digits to tell the interval's ends apart, whatever the input's units."""
    if not 1e-9 < (width := effect.high - effect.low) < 1e9:
        return f"{effect:.3g}"
    return f"{effect:z,.{max(2, 1 - int(np.floor(np.log10(width))))}f}"
