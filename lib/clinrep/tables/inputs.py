"""A column as a model takes it: floats or categories, whatever the file's format."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from clinrep.errors import too_long
from clinrep.gate import RARE, Gate
from clinrep.tables.layout import as_text
from clinrep.tables.roles import distinct
from clinrep.tables.values import same_value

NUMBERED = "its values may be names, so they are numbered: list it in `categories` to show them"
YES_OR_NO = "Yes is read as 1, and No as 0"


def as_numbers(column: pd.Series) -> pd.Series:
    # Formats keep 15 to 17 digits, and a difference in the last one can change a greedy search.
    numbers = column.astype("float64")
    scale = 10 ** (9 - np.floor(np.log10(numbers.abs().where(numbers != 0, 1)))).clip(0, 300)
    return (numbers * scale).round() / scale + 0.0


def as_categories(column: pd.Series, levels: Iterable[Any]) -> pd.Series:
    return column.astype("category").cat.set_categories(levels).cat.rename_categories(as_text)


def fit_to_show(column: pd.Series, patients: pd.Series, gate: Gate, people: bool) -> tuple[pd.Series, str]:
    """Pool rare categories, number those that may be people, and say what was done."""
    if set(column.cat.categories) == {"No", "Yes"}:
        return column.map({"No": 0.0, "Yes": 1.0}).astype("float64"), YES_OR_NO
    column, said = gate.categories(column, patients), []
    if RARE in column.cat.categories:
        said.append(f"categories of fewer than {gate.min_count} patients are pooled as {RARE}")
    if people:
        said.append(NUMBERED)
        levels = column.cat.categories.drop(RARE, errors="ignore")
        column = column.cat.rename_categories({old: f"#{new}" for new, old in enumerate(levels, start=1)})
    return column, "; ".join(said)


def as_before(column: pd.Series, before: pd.Series, read: pd.Series) -> pd.Series:
    """Read a column as `before` became `read`. A new value is rare if any was before, or else a gap."""
    before = distinct(before)
    known = dict(zip(map(same_value, before), read[before.index], strict=True))
    other = RARE if RARE in known.values() else np.nan
    return column.map({value: known.get(same_value(value), other) for value in distinct(column)}).astype(
        read.dtype
    )


def count_weights(X: pd.DataFrame) -> int:
    """Count the inputs as a regression sees them: each level of a category but the first."""
    return sum(column.nunique() - 1 if column.dtype == "category" else 1 for _, column in X.items())


def too_slow(X: pd.DataFrame) -> list[str]:
    """Return the refusal for a table on which even penalised regression would be slow, or nothing."""
    rows, weights = len(X), count_weights(X)
    what, remedy = "This table", "Name fewer `predictors`, or export a random sample of the patients."
    most_rows = int(min(2e7, 5e9 / max(weights, 1)) / max(weights, 1))
    inputs = "inputs (counting each level of a category)"
    too_wide = too_long(what, weights, "Name fewer `predictors`, or merge categories.", 1000, inputs)
    return too_wide or too_long(f"{what}, with {weights:,} {inputs},", rows, remedy, most_rows, "rows")
