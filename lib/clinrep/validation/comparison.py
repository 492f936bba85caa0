"""Many models on one table: which can run, which did better, and for whom."""

from collections.abc import Sequence

import pandas as pd
from statsmodels.stats.multitest import multipletests

from clinrep.errors import InputError, refuse, suggest
from clinrep.validation.engine import Validation
from clinrep.validation.measures import compare, measure_by

MOST_LEVELS = 12
FEWEST_PATIENTS = 10  # with the event and without it; twice as many for a measurement


def refuse_slow_table(rows: int, inputs: int) -> None:
    """Refuse a table on which even penalised regression would be slow."""
    if inputs > 1000 or rows * inputs > 2e7 or rows * inputs**2 > 5e9:
        raise InputError(
            f"{rows:,} rows by {inputs:,} inputs (counting each level of a category) would take too long. "
            "Name fewer `predictors`, or export a random sample of the patients."
        )


def versus(validations: dict[str, Validation], reference: str, metric: str) -> pd.DataFrame:
    """Return each model minus the reference, with Holm's p-value, which allows for trying several."""
    others = {name: validation for name, validation in validations.items() if name != reference}
    table = pd.DataFrame(
        {name: compare(one, validations[reference], metric) for name, one in others.items()}
    ).T
    table["p"] = multipletests(table["p"].fillna(1), method="holm")[1]
    gained = table["difference"] > 0 if metric == "auc" else table["difference"] < 0
    finding = gained.map({True: "better", False: "worse"})
    return table.assign(finding=finding.where(table["p"] < 0.05, "no clear difference"))


def subgroup_labels(X: pd.DataFrame, names: Sequence[str] | None = None) -> list[pd.Series]:
    """Label each row by the inputs named, or else by the first three. Measurements split at their median."""
    refuse(
        f"`subgroups` names {name!r}, which is not one of the inputs.{suggest(name, X.columns)}"
        for name in names or ()
        if name not in X
    )
    too_many = [name for name in X.select_dtypes("category") if X[name].nunique() > MOST_LEVELS]
    refuse(
        f"{name!r} has over {MOST_LEVELS} categories. Merge them, or take it out of `subgroups`."
        for name in names or ()
        if name in too_many
    )
    return [_label(X[name]) for name in names or X.columns.drop(too_many)[:3]]


def _label(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if set(column.dropna()) == {0, 1}:
            column = column.astype("category").cat.rename_categories(["no", "yes"])
        else:
            cut = min(column.median(), column[column < column.max()].max())
            column = pd.cut(
                column, [-float("inf"), cut, float("inf")], labels=[f"up to {cut:.4g}", f"over {cut:.4g}"]
            )
    return column.cat.rename_categories(lambda level: f"{column.name}: {level}")


def by_subgroup(validation: Validation, labels: Sequence[pd.Series], metric: str) -> pd.DataFrame:
    """Measure each subgroup that is large enough to judge, beside its mean outcome and prediction."""
    table, parts = validation.predictions, []
    for label in labels:
        keys = label.iloc[table["row"]].set_axis(table.index)
        part = table.groupby(keys, observed=True).agg(
            patients=("patient", "nunique"), observed=("observed", "mean"), predicted=("predicted", "mean")
        )
        enough = part["patients"] >= 2 * FEWEST_PATIENTS
        if "called" in table:
            sides = table.groupby([keys, "observed"], observed=True)["patient"].nunique().unstack()
            enough &= (sides.reindex(columns=[0, 1]) >= FEWEST_PATIENTS).all(axis=1)
        measures = measure_by(validation, label).query("metric == @metric").set_index("subgroup")
        parts.append(part[enough].join(measures[["value", "low", "high"]]))
    columns = ["patients", "observed", "predicted", "value", "low", "high"]
    table = pd.concat(parts) if parts else pd.DataFrame(columns=columns)
    return table.set_axis(table.index.astype("str")).rename_axis("subgroup")
