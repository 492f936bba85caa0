"""Each input against a binary outcome, one at a time."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.feature_selection import r_regression


def strength(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Score for `SelectKBest`: each correlation's size, of which both t and chi-square are functions."""
    return np.abs(r_regression(X, y))


def univariate_tests(X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Student's t test for measurements, Pearson's chi-square for the rest; smallest p first.

    Each test uses the rows where its input was recorded. An input that cannot be tested gets no p.
    """
    lines = {name: _test(values.dropna(), y[values.notna()]) for name, values in X.items()}
    table = pd.DataFrame.from_dict(lines, "index", columns=["test", "statistic", "p"])
    return table.sort_values("p", kind="stable").rename_axis("input")


def _test(values: pd.Series, y: pd.Series) -> tuple:
    if values.nunique() < 2 or y.nunique() < 2:
        return "none", np.nan, np.nan
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 2:
        means, spreads, counts = values.groupby(y).agg(["mean", "std", "count"]).fillna(0).to_numpy().T
        return "t", *stats.ttest_ind_from_stats(
            means[1], spreads[1], counts[1], means[0], spreads[0], counts[0]
        )
    return "chi-square", *stats.chi2_contingency(pd.crosstab(values, y), correction=False)[:2]
